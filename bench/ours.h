// libsampling, through its public API. Every failure throws.
#pragma once

#include "contestant.h"

#include <stdexcept>

using Workspace = std::unique_ptr<sampling_workspace, void (*)(sampling_workspace *)>;
using Sampler = std::unique_ptr<sampling_sampler, void (*)(sampling_sampler *)>;

Workspace make_workspace(size_t n_vocab);
Workspace make_workspace(size_t n_vocab, sampling_isa isa);

// Kept for the whole run, as a server's is, so that page faults stay out of the timings.
sampling_workspace *shared_workspace(size_t n_vocab, sampling_isa isa);

Sampler make_sampler(const Settings &settings, size_t n_vocab, uint64_t seed);
Sampler make_sampler(const Inputs &inputs, uint64_t seed); // with its lists and history
sampling_step step_for(const Mask &mask);

struct NoTokenLeft : std::runtime_error {
    using std::runtime_error::runtime_error;
};

void check(sampling_status status);
void check(sampling_status status, const Sampler &sampler);

// Returns a history to its stated size, unless that is 0.
void restore_history(sampling_sampler *sampler, const History &history);

// Does the work of one case, a row at a time. All of them share the output buffers.
class Ours : public Contestant
{
  public:
    Ours(const Inputs &given, sampling_dtype type, sampling_isa isa, uint64_t seed);

    size_t run(const void *row, const Mask &mask) override;
    void restore() override;

  private:
    sampling_status call(const void *row, const Mask &mask, size_t &n_tokens);

    const Inputs &inputs;
    const sampling_dtype dtype;
    sampling_workspace *work;
    Sampler sampler;
    int32_t *ids;
    float *values;
    Ids named_ranks;
    std::vector<float> named_logprobs;
    sampling_logprobs logprobs = {};
};
