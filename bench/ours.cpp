#include "ours.h"

#include <stdexcept>

void check(sampling_status status)
{
    if (status != SAMPLING_OK)
        throw std::runtime_error(sampling_status_text(status));
}

void check(sampling_status status, const Sampler &sampler)
{
    if (status != SAMPLING_OK)
        throw std::runtime_error(sampling_sampler_error(sampler.get()));
}

Workspace make_workspace(size_t n_vocab)
{
    sampling_workspace *work;
    check(sampling_workspace_create(n_vocab, &work));
    return {work, sampling_workspace_destroy};
}

Workspace make_workspace(size_t n_vocab, sampling_isa isa)
{
    Workspace work = make_workspace(n_vocab);
    check(sampling_workspace_set_isa(work.get(), isa));
    return work;
}

Sampler make_sampler(const Settings &settings, size_t n_vocab, uint64_t seed)
{
    sampling_sampler *created;
    check(sampling_sampler_create(n_vocab, &created));
    Sampler sampler(created, sampling_sampler_destroy);
    check(sampling_set_seed(created, seed), sampler);
    for (const auto &[name, value] : settings) {
        sampling_setting setting;
        check(sampling_setting_find(name.c_str(), &setting));
        check(sampling_set(created, setting, value), sampler);
    }
    return sampler;
}

sampling_step step_for(const Mask &mask)
{
    sampling_step step = {};
    step.size = sizeof step;
    step.mask = mask.empty() ? nullptr : mask.data();
    step.n_mask_words = mask.size();
    return step;
}

Ours::Ours(const Case &timed_case, const Matrix &matrix, sampling_isa isa, const History &history)
    : timed(timed_case), rows(matrix), work(make_workspace(rows.n_vocab, isa)),
      sampler(make_sampler(timed.settings, rows.n_vocab, 0)),
      temperature(value_or(timed.settings, "temperature", 1)), probs(1, rows.n_vocab, SAMPLING_F32)
{
    for (int32_t token : history)
        check(sampling_accept(sampler.get(), token), sampler);
    logprobs.size = sizeof logprobs;
    logprobs.top_ids = top_ids;
    logprobs.top_logprobs = top_logprobs;
    logprobs.top_capacity = n_top;
}

void Ours::run(const void *row, const Mask &mask)
{
    int32_t token;
    if (timed.work == Work::softmax) {
        check(sampling_softmax(work.get(), row, rows.dtype, rows.n_vocab, temperature,
                               probs.floats(0), rows.n_vocab));
    } else if (timed.work == Work::draw && mask.empty()) {
        check(sampling_next(work.get(), sampler.get(), row, rows.dtype, rows.n_vocab, &token),
              sampler);
    } else {
        sampling_step step = step_for(mask);
        check(sampling_next_with(work.get(), sampler.get(), row, rows.dtype, rows.n_vocab, &step,
                                 timed.work == Work::draw ? nullptr : &logprobs, &token),
              sampler);
    }
}

void Ours::restore()
{
    if (timed.history.n_tokens == 0)
        return;
    // The position repeats, so fresh randomness has to come from the stream.
    check(sampling_rollback(sampler.get(), 1), sampler);
    check(sampling_set_stream(sampler.get(), ++stream), sampler);
}
