/* A recipe is a sampler as plain data. It configures both the library and the reference. */
#ifndef TESTS_SUPPORT_RECIPE_H
#define TESTS_SUPPORT_RECIPE_H

#include "support/testing.h"

#define N_SETTINGS (SAMPLING_THINKING_END + 1)

/* Ids with a bias each, or sequences end to end with a length and perhaps a bias each. */
struct list {
    const int32_t *ids;
    size_t n_ids;
    const uint32_t *lengths;
    const float *biases;
    size_t n_entries;
};

/* Copying a recipe is safe: its arrays are replaced, never changed. */
struct recipe {
    size_t n_vocab;
    uint64_t seed, stream;
    bool given[N_SETTINGS];
    double numbers[N_SETTINGS];
    struct list lists[N_SETTINGS];
    const int32_t *history;
    size_t n_prompt, n_output;
};

struct number {
    sampling_setting setting;
    double value;
};

/* SETTINGS({SAMPLING_TOP_K, 2}, {SAMPLING_TOP_P, 0.5}) stands for an array and its length. */
#define SETTINGS(...) ARRAY(struct number, __VA_ARGS__)
#define NO_SETTINGS NULL, 0

void recipe_set(struct recipe *recipe, sampling_setting setting, double value);
void recipe_set_all(struct recipe *recipe, const struct number *numbers, size_t n);

/* For the order of the stages too. */
void recipe_set_tokens(struct recipe *recipe, sampling_setting setting, const int32_t *ids,
                       size_t n);
void recipe_add_bias(struct recipe *recipe, int32_t id, float bias);
void recipe_add_sequence(struct recipe *recipe, sampling_setting setting, const int32_t *ids,
                         size_t n, float bias);
void recipe_add_prompt(struct recipe *recipe, const int32_t *tokens, size_t n);
void recipe_add_output(struct recipe *recipe, const int32_t *tokens, size_t n);

void list_add_bias(struct list *list, int32_t id, float bias);

/* Gives the sampler one setting, or the seed and every setting that was given. */
sampling_status recipe_apply_one(const struct recipe *recipe, sampling_setting setting,
                                 sampling_sampler *sampler);
void recipe_apply(const struct recipe *recipe, sampling_sampler *sampler);

/* A new sampler with the settings and the history. */
sampling_sampler *recipe_sampler(const struct recipe *recipe);

/* A sampler with seed 0 and no history. */
sampling_sampler *sampler_with(size_t n_vocab, const struct number *numbers, size_t n);

sampling_setting_info describe_setting(sampling_setting setting);
void print_list(const char *name, const struct list *list);
void print_recipe(const struct recipe *recipe);

#endif
