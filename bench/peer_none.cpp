#include "peer.h"

std::unique_ptr<Contestant> make_peer(const Inputs &)
{
    return nullptr;
}

std::unique_ptr<Contestant> make_llama_link(const Inputs &, sampling_isa, uint64_t)
{
    return nullptr;
}

std::unique_ptr<Contestant> make_llama_next(const Inputs &, sampling_isa, uint64_t)
{
    return nullptr;
}
