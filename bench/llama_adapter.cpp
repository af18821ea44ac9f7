// libsampling through sampling/llama.h.
#include "llama_chain.h"
#include "ours.h"
#include "peer.h"

#include <ggml-cpp.h>
#include <sampling/llama.h>

#include <cstring>

namespace
{

// Its time includes filling llama.cpp's records, as the peer's does.
class Link : public LlamaChain
{
  public:
    using LlamaChain::LlamaChain;

    void restore() override
    {
        restore_history(sampling_llama_link_sampler(chain.get()), inputs.history);
        sampling_status status = sampling_llama_link_take_status(chain.get());
        if (status == SAMPLING_NO_TOKEN_LEFT)
            throw NoTokenLeft(sampling_status_text(status));
        check(status);
    }
};

// A model of zeros that has decoded one token. It is there for its buffer of logits.
class BlankModel
{
  public:
    explicit BlankModel(size_t n_vocab) : metadata(gguf_init_empty())
    {
        llama_log_set(
            [](ggml_log_level level, const char *text, void *) {
                if (level == GGML_LOG_LEVEL_ERROR)
                    std::fputs(text, stderr);
            },
            nullptr);
        llama_backend_init();
        gguf_set_val_str(metadata.get(), "general.architecture", "llama");
        gguf_set_val_str(metadata.get(), "tokenizer.ggml.model", "no_vocab");
        gguf_set_val_f32(metadata.get(), "llama.attention.layer_norm_rms_epsilon", 1e-5f);
        const std::pair<const char *, size_t> sizes[] = {
            {"llama.vocab_size", n_vocab}, {"llama.context_length", 256},
            {"llama.embedding_length", 2}, {"llama.feed_forward_length", 2},
            {"llama.block_count", 1},      {"llama.attention.head_count", 1}};
        for (auto [key, size] : sizes)
            gguf_set_val_u32(metadata.get(), key, static_cast<uint32_t>(size));

        llama_model_params on_cpu = llama_model_default_params();
        on_cpu.n_gpu_layers = 0;
        auto clear = [](ggml_tensor *tensor, void *) {
            std::memset(tensor->data, 0, ggml_nbytes(tensor));
        };
        model.reset(llama_model_init_from_user(metadata.get(), clear, nullptr, on_cpu));
        llama_context_params small = llama_context_default_params();
        small.n_batch = small.n_ubatch = small.n_threads = small.n_threads_batch = 1;
        small.flash_attn_type = LLAMA_FLASH_ATTN_TYPE_DISABLED;
        if (model)
            context.reset(llama_init_from_model(model.get(), small));
        llama_token token = 0;
        if (!context || llama_decode(context.get(), llama_batch_get_one(&token, 1)) != 0)
            throw std::runtime_error("llama.cpp cannot run a blank model");
    }

    gguf_context_ptr metadata;
    llama_model_ptr model;
    llama_context_ptr context;
};

class Next : public Contestant
{
  public:
    Next(const Inputs &given, sampling_isa isa, uint64_t seed)
        : inputs(given), work(shared_workspace(inputs.n_vocab, isa)),
          sampler(make_sampler(inputs, seed))
    {
        static std::map<size_t, BlankModel> models;
        context = models.try_emplace(inputs.n_vocab, inputs.n_vocab).first->second.context.get();
    }

    const void *place(const void *row) override
    {
        return std::memcpy(llama_get_logits_ith(context, -1), row, inputs.n_vocab * sizeof(float));
    }

    size_t run(const void *, const Mask &) override
    {
        llama_token token;
        check(sampling_llama_next(work, sampler.get(), context, -1, &token), sampler);
        return 1;
    }

    void restore() override
    {
        restore_history(sampler.get(), inputs.history);
    }

  private:
    const Inputs &inputs;
    sampling_workspace *work;
    Sampler sampler;
    llama_context *context;
};

} // namespace

std::unique_ptr<Contestant> make_llama_link(const Inputs &inputs, sampling_isa isa, uint64_t seed)
{
    if (inputs.timed.work != Work::draw || !is_plain(inputs.timed))
        return nullptr;
    setenv("SAMPLING_ISA", sampling_isa_name(isa), 1); // for the link's own workspace
    llama_sampler *link;
    check(sampling_llama_link_create(make_sampler(inputs, seed).get(), 0, &link));
    unsetenv("SAMPLING_ISA");
    return std::make_unique<Link>(llama_sampler_ptr(link), inputs, true);
}

std::unique_ptr<Contestant> make_llama_next(const Inputs &inputs, sampling_isa isa, uint64_t seed)
{
    const Case &timed = inputs.timed;
    if (timed.work != Work::draw || !is_plain(timed) || timed.mask.kind != MaskSpec::none)
        return nullptr;
    return std::make_unique<Next>(inputs, isa, seed);
}
