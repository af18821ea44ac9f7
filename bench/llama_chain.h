// Runs a chain of llama.cpp's, whether the links are its own or ours.
#pragma once

#include "contestant.h"

#include <llama-cpp.h>

#include <cmath>

// Whether the case does without the inputs and outputs that a chain has no place for.
inline bool is_plain(const Case &timed)
{
    return !timed.logprobs && !timed.step.n_ids && !timed.step.n_biases;
}

class LlamaChain : public Contestant
{
  public:
    LlamaChain(llama_sampler_ptr links, const Inputs &given, bool has_history = false)
        : chain(std::move(links)), inputs(given)
    {
        if (!has_history)
            accept_history(inputs.history.size());
    }

    // The steps of llama_sampler_sample, which itself needs a loaded model.
    size_t run(const void *logits, const Mask &mask) override
    {
        const auto *row = static_cast<const float *>(logits);
        const size_t n_vocab = inputs.n_vocab;
        // Shared by the chains of a batch, which keeps it in cache and so favours the peer.
        thread_local std::vector<llama_token_data> records;
        records.resize(std::max(records.size(), n_vocab));
        llama_token_data_array candidates = {records.data(), n_vocab, -1, false};
        llama_token_data *data = candidates.data;
        for (size_t id = 0; id < n_vocab; id++)
            data[id] = {static_cast<llama_token>(id), row[id], 0};
        for (size_t word = 0; word < mask.size(); word++)
            for (uint32_t removed = ~mask[word]; removed; removed &= removed - 1)
                if (size_t id = word * 32 + __builtin_ctz(removed); id < n_vocab)
                    data[id].logit = -INFINITY;

        llama_sampler_apply(chain.get(), &candidates);
        // Taking in the token that leaves the window keeps the history's counts as stated.
        if (!inputs.history.empty())
            return accept_history(1);
        llama_sampler_accept(chain.get(), candidates.data[candidates.selected].id);
        return 1;
    }

  protected:
    size_t accept_history(size_t n_tokens)
    {
        for (size_t i = 0; i < n_tokens; i++) {
            llama_sampler_accept(chain.get(), inputs.history[position]);
            position = position + 1 < inputs.history.size() ? position + 1 : 0;
        }
        return n_tokens;
    }

    llama_sampler_ptr chain;
    const Inputs &inputs;

  private:
    size_t position = 0;
};
