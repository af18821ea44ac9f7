/* The GGUF model that the tests share. */
#ifndef TESTS_LLAMA_MODEL_H
#define TESTS_LLAMA_MODEL_H

#include <sampling/llama.h>

#define N_DEFAULT_BREAKERS 4
extern const char *default_breakers[N_DEFAULT_BREAKERS];

/* Loads SAMPLING_GGUF, or ends the program. */
struct llama_model *model_load(bool vocab_only);

/* Returns the number of tokens, or ends the program if they do not fit. */
size_t tokenize(const struct llama_vocab *vocab, const char *text, llama_token *tokens,
                size_t capacity);

#endif
