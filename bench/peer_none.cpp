#include "peer.h"

std::unique_ptr<Peer> make_peer(const Case &, size_t, const History &)
{
    return nullptr;
}
