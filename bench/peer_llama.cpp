// llama.cpp's own samplers in its own order, with only the links that a case switches on.
#include "peer.h"

#include "llama_chain.h"

#include <cmath>

namespace
{

// Null if a setting has no counterpart. Values that a case leaves out are both libraries' defaults.
llama_sampler_ptr make_chain(const Inputs &inputs)
{
    Settings settings = inputs.timed.settings;
    const auto n_vocab = static_cast<int32_t>(inputs.n_vocab);
    const auto window = static_cast<int32_t>(inputs.history.size());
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

    for (const auto &[name, count] : inputs.timed.lists) {
        if (name != "logit_bias" && name != "banned_tokens")
            return nullptr;
        const Ids ids = inputs.list(name);
        const std::vector<float> biases = random_biases(ids.size());
        std::vector<llama_logit_bias> entries;
        for (size_t i = 0; i < ids.size(); i++)
            entries.push_back({ids[i], name == "logit_bias" ? biases[i] : -INFINITY});
        add(llama_sampler_init_logit_bias(n_vocab, static_cast<int32_t>(ids.size()),
                                          entries.data()));
    }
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

class LlamaChore : public LlamaChain
{
  public:
    using LlamaChain::LlamaChain;

    size_t run(const void *, const Mask &) override
    {
        switch (inputs.timed.work) {
        case Work::set_up:
            make_chain(inputs);
            return 1;
        case Work::clone:
            llama_sampler_free(llama_sampler_clone(chain.get()));
            return 1;
        case Work::prompt:
            llama_sampler_reset(chain.get());
            return accept_history(inputs.history.size());
        default:
            return accept_history(Inputs::chore_tokens);
        }
    }
};

} // namespace

std::unique_ptr<Contestant> make_peer(const Inputs &inputs)
{
    const Case &timed = inputs.timed;
    llama_sampler_ptr chain = make_chain(inputs);
    if (!chain || !is_plain(timed) || timed.order_seed)
        return nullptr;
    if (timed.work == Work::draw)
        return std::make_unique<LlamaChain>(std::move(chain), inputs);
    for (Work chore : {Work::set_up, Work::clone, Work::prompt, Work::accept})
        if (timed.work == chore)
            return std::make_unique<LlamaChore>(std::move(chain), inputs);
    return nullptr;
}
