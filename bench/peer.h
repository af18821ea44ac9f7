// The sampler that we are compared with.
#pragma once

#include "inputs.h"

class Peer
{
  public:
    virtual ~Peer() = default;
    virtual void run(const float *row, const Mask &mask) = 0;
};

// Null if the build has no peer, or the peer cannot do the case's work. It borrows the history.
std::unique_ptr<Peer> make_peer(const Case &timed, size_t n_vocab, const History &history);
