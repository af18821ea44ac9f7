// libsampling, through its public API. Every failure throws.
#pragma once

#include "inputs.h"

using Workspace = std::unique_ptr<sampling_workspace, void (*)(sampling_workspace *)>;
using Sampler = std::unique_ptr<sampling_sampler, void (*)(sampling_sampler *)>;

Workspace make_workspace(size_t n_vocab);
Workspace make_workspace(size_t n_vocab, sampling_isa isa);
Sampler make_sampler(const Settings &settings, size_t n_vocab, uint64_t seed);
sampling_step step_for(const Mask &mask);

void check(sampling_status status);
void check(sampling_status status, const Sampler &sampler);

// Does the work of one case, a row at a time.
class Ours
{
  public:
    Ours(const Case &timed_case, const Matrix &matrix, sampling_isa isa, const History &history);

    void run(const void *row, const Mask &mask);

    // Between runs and outside the timing: returns a history to its stated size.
    void restore();

  private:
    static constexpr size_t n_top = 20;

    const Case &timed;
    const Matrix &rows;
    Workspace work;
    Sampler sampler;
    const double temperature;
    uint64_t stream = 0;
    Matrix probs;
    int32_t top_ids[n_top] = {};
    float top_logprobs[n_top] = {};
    sampling_logprobs logprobs = {};
};
