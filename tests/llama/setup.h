/* A seeded combination of row, history and settings, and each library's reading of it. */
#ifndef TESTS_LLAMA_SETUP_H
#define TESTS_LLAMA_SETUP_H

#include "llama/model.h"
#include "support/recipe.h"

enum {
    LARGEST_VOCAB = 1 << 18,
    MOST_HISTORY = 256,
    MOST_BIASES = 8,
    MOST_STAGES = 9
};

struct setup {
    struct rng rng;
    uint32_t seed;
    size_t n_vocab, n_steps;
    const struct real_rows *real; /* NULL for synthetic rows */

    llama_token history[MOST_HISTORY];
    size_t n_history, n_prompt;

    /* The numeric settings, as the floats that llama.cpp takes. NaN leaves our default. */
    float given[N_SETTINGS];
    llama_logit_bias biases[MOST_BIASES];
    size_t n_biases;
    const char **breakers;
    size_t n_breakers;

    /* The stages that llama.cpp's tools would run, in their order. */
    int32_t stages[MOST_STAGES];
    size_t n_stages;
    bool reordered;
};

void setups_load(void);
void setups_unload(void);

struct setup setup_create(uint32_t seed);
void setup_next_row(struct setup *setup, float *row);

/* The value given, or else the default of llama.cpp's tools with every cut off. */
float setup_value(const struct setup *setup, sampling_setting setting);

/* Our sampler in the llama.cpp dialect, with the history in it. */
sampling_sampler *setup_sampler(const struct setup *setup);

/* llama.cpp's chain of bias, penalties and DRY, with the history in it. */
struct llama_sampler *setup_peer_edits(const struct setup *setup);

/* llama.cpp's link for one stage. */
struct llama_sampler *setup_peer_stage(const struct setup *setup, sampling_setting stage);

#endif
