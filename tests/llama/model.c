#include "llama/model.h"

#include <stdio.h>

const char *default_breakers[N_DEFAULT_BREAKERS] = {"\n", ":", "\"", "*"};

static void log_errors(enum ggml_log_level level, const char *text, void *unused)
{
    (void)unused;
    if (level == GGML_LOG_LEVEL_ERROR)
        fputs(text, stderr);
}

struct llama_model *model_load(bool vocab_only)
{
    llama_log_set(log_errors, NULL);
    llama_backend_init();
    struct llama_model_params parameters = llama_model_default_params();
    parameters.vocab_only = vocab_only;
    parameters.n_gpu_layers = 0;
    struct llama_model *model = llama_model_load_from_file(SAMPLING_GGUF, parameters);
    if (!model)
        exit(EXIT_FAILURE);
    return model;
}

size_t tokenize(const struct llama_vocab *vocab, const char *text, llama_token *tokens,
                size_t capacity)
{
    int32_t n =
        llama_tokenize(vocab, text, (int32_t)strlen(text), tokens, (int32_t)capacity, false, true);
    if (n < 0) {
        fprintf(stderr, "more than %zu tokens in: %s\n", capacity, text);
        exit(EXIT_FAILURE);
    }
    return (size_t)n;
}
