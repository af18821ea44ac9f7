/* Runs the C of docs/llama-cpp.md, named by FRAGMENT, among the variables that it assumes. */
#include "llama/model.h"

#include <stdio.h>

int main(void)
{
    struct llama_model *model = model_load(false);
    const struct llama_vocab *vocab = llama_model_get_vocab(model);
    struct llama_context_params parameters = llama_context_default_params();
    parameters.n_threads = parameters.n_threads_batch = 1;
    struct llama_context *ctx = llama_init_from_model(model, parameters);
    llama_token prompt[8];
    size_t n_prompt = tokenize(vocab, "Once upon a time", prompt, 8);
    if (!ctx || llama_decode(ctx, llama_batch_get_one(prompt, (int32_t)n_prompt)) != 0)
        return EXIT_FAILURE;
    struct llama_sampler *chain = llama_sampler_chain_init(llama_sampler_chain_default_params());

#ifdef FRAGMENT
#include FRAGMENT

    /* The link began as a clone of the finished sampler, and has drawn one token since. */
    const sampling_sampler *linked = sampling_llama_link_sampler(link);
    size_t n_in_place, n_linked;
    sampling_history(sampler, NULL, &n_in_place);
    const int32_t *history = sampling_history(linked, NULL, &n_linked);
    if (*sampling_sampler_error(sampler) || *sampling_sampler_error(linked) || !n_in_place ||
        n_linked != n_in_place + 1 || history[n_prompt + n_in_place] != token)
        return EXIT_FAILURE;
    printf("drew %zu tokens in place and one through the link\n", n_in_place);
#endif
    llama_sampler_free(chain);
    llama_free(ctx);
    llama_model_free(model);
    return EXIT_SUCCESS;
}
