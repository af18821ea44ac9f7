#include "ours.h"

#include <algorithm>
#include <random>

namespace
{

void set_random_list(const Sampler &sampler, const std::string &name, const Inputs &inputs)
{
    sampling_setting setting;
    sampling_setting_info info = {};
    info.size = sizeof info;
    check(sampling_setting_find(name.c_str(), &setting));
    check(sampling_setting_describe(setting, &info));
    const Ids ids = inputs.list(name);
    const std::vector<float> biases = random_biases(ids.size());
    if (info.kind == SAMPLING_KIND_TOKENS)
        return check(sampling_set_tokens(sampler.get(), setting, ids.data(), ids.size()), sampler);
    if (info.kind == SAMPLING_KIND_BIAS)
        return check(sampling_set_logit_bias(sampler.get(), ids.data(), biases.data(), ids.size()),
                     sampler);

    // Each id follows up to three tokens of the history, so that some of the sequences match.
    std::mt19937 random;
    const Ids &text = inputs.history.empty() ? ids : inputs.history;
    Ids joined;
    std::vector<uint32_t> lengths;
    for (int32_t id : ids) {
        lengths.push_back(1 + random() % 4);
        for (size_t i = 1, start = random(); i < lengths.back(); i++)
            joined.push_back(text[(start + i) % text.size()]);
        joined.push_back(id);
    }
    check(sampling_set_sequences(
              sampler.get(), setting, joined.data(), joined.size(), lengths.data(),
              info.kind == SAMPLING_KIND_BIASED_SEQUENCES ? biases.data() : nullptr, ids.size()),
          sampler);
}

void shuffle_order(const Sampler &sampler, unsigned seed)
{
    sampling_list order = {};
    order.size = sizeof order;
    check(sampling_get_list(sampler.get(), SAMPLING_ORDER, &order), sampler);
    Ids stages(order.ids, order.ids + order.n_ids);
    std::shuffle(stages.begin(), stages.end(), std::mt19937(seed));
    check(sampling_set_order(sampler.get(), stages.data(), stages.size()), sampler);
}

} // namespace

void check(sampling_status status)
{
    if (status != SAMPLING_OK)
        throw std::runtime_error(sampling_status_text(status));
}

void check(sampling_status status, const Sampler &sampler)
{
    if (status == SAMPLING_NO_TOKEN_LEFT)
        throw NoTokenLeft(sampling_sampler_error(sampler.get()));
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

sampling_workspace *shared_workspace(size_t n_vocab, sampling_isa isa)
{
    static std::map<std::pair<size_t, sampling_isa>, Workspace> made;
    if (!made.count({n_vocab, isa}))
        made.emplace(std::pair{n_vocab, isa}, make_workspace(n_vocab, isa));
    return made.at({n_vocab, isa}).get();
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

Sampler make_sampler(const Inputs &inputs, uint64_t seed)
{
    Sampler sampler = make_sampler(inputs.timed.settings, inputs.n_vocab, seed);
    for (const auto &list : inputs.timed.lists)
        set_random_list(sampler, list.first, inputs);
    if (inputs.timed.order_seed)
        shuffle_order(sampler, inputs.timed.order_seed);
    for (int32_t token : inputs.history)
        check(sampling_accept(sampler.get(), token), sampler);
    return sampler;
}

void restore_history(sampling_sampler *sampler, const History &history)
{
    if (history.empty())
        return;
    size_t n_prompt, n_output;
    sampling_history(sampler, &n_prompt, &n_output);
    if (n_prompt + n_output > history.size())
        check(sampling_rollback(sampler, n_prompt + n_output - history.size()));
    for (size_t i = n_prompt + n_output; i < history.size(); i++)
        check(sampling_accept(sampler, history[i]));
    // The position repeats, so fresh randomness has to come from the stream.
    check(sampling_set_stream(sampler, sampling_get_stream(sampler) + 1));
}

Ours::Ours(const Inputs &given, sampling_dtype type, sampling_isa isa, uint64_t seed)
    : inputs(given), dtype(type), work(shared_workspace(inputs.n_vocab, isa)),
      sampler(make_sampler(inputs, seed)), named_ranks(inputs.named.size()),
      named_logprobs(inputs.named.size())
{
    if (const auto &wanted = inputs.timed.logprobs) {
        logprobs.size = sizeof logprobs;
        logprobs.mode = wanted->mode;
        logprobs.want_entropy = wanted->entropy;
        logprobs.top_capacity = std::min(wanted->n_top, inputs.n_vocab);
        logprobs.named_ids = inputs.named.data();
        logprobs.named_logprobs = named_logprobs.data();
        logprobs.named_ranks = named_ranks.data();
        logprobs.n_named = inputs.named.size();
    }
    static const Matrix outputs(2, SAMPLING_LIMIT_VOCAB, SAMPLING_F32);
    logprobs.top_ids = ids = static_cast<int32_t *>(outputs.row(0));
    logprobs.top_logprobs = values = outputs.floats(1);
    restore();
}

size_t Ours::run(const void *row, const Mask &mask)
{
    size_t n_tokens = 1;
    check(call(row, mask, n_tokens), sampler);
    return n_tokens;
}

sampling_status Ours::call(const void *row, const Mask &mask, size_t &n_tokens)
{
    sampling_step step = step_for(mask);
    step.ids = inputs.ids.empty() ? nullptr : inputs.ids.data();
    step.bias_ids = inputs.bias_ids.data();
    step.biases = inputs.biases.data();
    step.n_biases = inputs.biases.size();
    sampling_logprobs *wanted = logprobs.size ? &logprobs : nullptr;
    sampling_sampler *s = sampler.get();
    const size_t n = inputs.n_logits;
    int32_t token;
    size_t n_found;
    double sum;

    switch (inputs.timed.work) {
    case Work::draw:
    case Work::first_draw:
        if (!step.mask && !step.ids && !step.n_biases && !wanted)
            return sampling_next(work, s, row, dtype, n, &token);
        return sampling_next_with(work, s, row, dtype, n, &step, wanted, &token);
    case Work::score:
        return sampling_score(work, s, row, dtype, n, &step, wanted, 0);
    case Work::distribution:
        return sampling_distribution(work, s, row, dtype, n, &step, ids, values, n, &n_found);
    case Work::candidates:
        return sampling_candidates(work, s, row, dtype, n, &step, inputs.top_k, ids, values,
                                   &n_found);
    case Work::verify:
    case Work::verify_probs: {
        const std::vector<float> &probs = inputs.draft_probs;
        sampling_draft draft = {sizeof draft,    inputs.draft.data(),
                                Inputs::n_draft, probs.empty() ? nullptr : probs.data(),
                                nullptr,         probs.size() / Inputs::n_draft};
        sampling_step steps[Inputs::n_draft + 1];
        std::fill(std::begin(steps), std::end(steps), step);
        sampling_rows rows = {};
        rows.size = sizeof rows;
        rows.logits = row;
        rows.dtype = dtype;
        rows.repeat_row = 1;
        rows.n_logits = n;
        rows.n_rows = std::size(steps);
        rows.steps = steps;
        rows.step_stride = sizeof step;
        return sampling_verify(work, s, &rows, &draft, ids, std::size(steps), &n_tokens);
    }
    case Work::argmax:
        return sampling_argmax(work, row, dtype, n, &token);
    case Work::softmax:
        return sampling_softmax(work, row, dtype, n, inputs.temperature, values, n);
    case Work::log_softmax:
        return sampling_log_softmax(work, row, dtype, n, inputs.temperature, values, n);
    case Work::log_sum_exp:
        return sampling_log_sum_exp(work, row, dtype, n, inputs.temperature, &sum);
    case Work::top_k:
        return sampling_top_k(work, row, dtype, n, inputs.top_k, ids, values, &n_found);
    case Work::top_p:
        return sampling_top_p(work, row, dtype, n, inputs.temperature, inputs.top_p, ids, values, n,
                              &n_found);
    default:
        throw std::logic_error("a chore takes no row");
    }
}

void Ours::restore()
{
    if (inputs.timed.work == Work::first_draw) {
        check(sampling_reset(sampler.get()), sampler);
        check(sampling_prompt(sampler.get(), inputs.history.data(), inputs.history.size()),
              sampler);
    }
    restore_history(sampler.get(), inputs.history);
}
