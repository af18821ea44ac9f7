// llama.cpp as a peer and as a host. All take float32 rows and borrow the inputs, and are null if
// the build lacks llama.cpp or they cannot do the case's work.
#pragma once

#include "contestant.h"

std::unique_ptr<Contestant> make_peer(const Inputs &inputs);

// The two ways of sampling/llama.h.
std::unique_ptr<Contestant> make_llama_link(const Inputs &inputs, sampling_isa isa, uint64_t seed);
std::unique_ptr<Contestant> make_llama_next(const Inputs &inputs, sampling_isa isa, uint64_t seed);
