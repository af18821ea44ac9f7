// llama.cpp's own samplers in its own order, with only the links that a case switches on.
#include "peer.h"

#include <llama-cpp.h>

#include <cmath>

namespace
{

// Null if a setting has no counterpart. Values that a case leaves out are both libraries' defaults.
llama_sampler_ptr make_chain(Settings settings, int32_t n_vocab, int32_t window)
{
    llama_sampler_chain_params parameters = llama_sampler_chain_default_params();
    parameters.no_perf = true;
    llama_sampler_ptr chain(llama_sampler_chain_init(parameters));
    auto add = [&](llama_sampler *link) { llama_sampler_chain_add(chain.get(), link); };
    auto take = [&](const char *name, double fallback = 0) {
        auto value = static_cast<float>(value_or(settings, name, fallback));
        settings.erase(name);
        return value;
    };
    const uint32_t seed = 0;

    take("dialect");
    float repetition = take("repetition_penalty", 1);
    float frequency = take("frequency_penalty"), presence = take("presence_penalty");
    if (repetition != 1 || frequency != 0 || presence != 0)
        add(llama_sampler_init_penalties(window, repetition, frequency, presence));
    if (float multiplier = take("dry_multiplier"); multiplier > 0)
        add(llama_sampler_init_dry(nullptr, window, multiplier, 1.75f, 2, window, nullptr, 0));
    if (float n = take("top_n_sigma"); n > 0)
        add(llama_sampler_init_top_n_sigma(n));
    if (float k = take("top_k"); k > 0)
        add(llama_sampler_init_top_k(static_cast<int32_t>(k)));
    if (float p = take("typical_p", 1); p < 1)
        add(llama_sampler_init_typical(p, 0));
    if (float p = take("top_p", 1); p < 1)
        add(llama_sampler_init_top_p(p, 0));
    if (float p = take("min_p"); p > 0)
        add(llama_sampler_init_min_p(p, 0));
    if (float p = take("xtc_probability"); p > 0)
        add(llama_sampler_init_xtc(p, 0.1f, 0, seed));
    float temperature = take("temperature", 1), range = take("dynatemp_range");
    if (temperature > 0 && (temperature != 1 || range > 0))
        add(llama_sampler_init_temp_ext(temperature, range, 1));

    float mirostat = take("mirostat"), adaptive_target = take("adaptive_target", -1);
    if (temperature == 0)
        add(llama_sampler_init_greedy());
    else if (mirostat == 1)
        add(llama_sampler_init_mirostat(n_vocab, seed, 5, 0.1f, 100));
    else if (mirostat == 2)
        add(llama_sampler_init_mirostat_v2(seed, 5, 0.1f));
    else if (adaptive_target >= 0)
        add(llama_sampler_init_adaptive_p(adaptive_target, 0.9f, seed));
    else
        add(llama_sampler_init_dist(seed));
    return settings.empty() ? std::move(chain) : nullptr;
}

class Llama : public Peer
{
  public:
    Llama(llama_sampler_ptr links, size_t row_size, const History &tokens)
        : chain(std::move(links)), n_vocab(row_size), history(tokens)
    {
        for (int32_t token : history)
            llama_sampler_accept(chain.get(), token);
    }

    // The steps of llama_sampler_sample, which itself needs a loaded model.
    void run(const float *row, const Mask &mask) override
    {
        // Shared by the chains of a batch, which keeps it in cache and so favours the peer.
        thread_local std::vector<llama_token_data> records;
        records.resize(n_vocab);
        llama_token_data_array candidates = {records.data(), n_vocab, -1, false};
        llama_token_data *data = candidates.data;
        for (size_t id = 0, end = n_vocab; id < end; id++)
            data[id] = {static_cast<llama_token>(id), row[id], 0};
        if (!mask.empty())
            for (size_t word = 0; word < mask.size(); word++)
                for (uint32_t removed = ~mask[word]; removed; removed &= removed - 1)
                    if (size_t id = word * 32 + __builtin_ctz(removed); id < n_vocab)
                        data[id].logit = -INFINITY;

        llama_sampler_apply(chain.get(), &candidates);
        llama_token token = candidates.data[candidates.selected].id;
        // Taking in the token that leaves the window keeps the history's counts as stated.
        if (!history.empty())
            token = history[position++ % history.size()];
        llama_sampler_accept(chain.get(), token);
    }

  private:
    llama_sampler_ptr chain;
    size_t n_vocab;
    const History &history;
    size_t position = 0;
};

} // namespace

std::unique_ptr<Peer> make_peer(const Case &timed, size_t n_vocab, const History &history)
{
    llama_sampler_ptr chain = make_chain(timed.settings, static_cast<int32_t>(n_vocab),
                                         static_cast<int32_t>(history.size()));
    if (!chain || timed.work != Work::draw)
        return nullptr;
    return std::make_unique<Llama>(std::move(chain), n_vocab, history);
}
