/* A scenario is everything that one draw depends on. */
#ifndef TESTS_SUPPORT_SCENARIO_H
#define TESTS_SUPPORT_SCENARIO_H

#include "support/recipe.h"
#include "support/rows.h"

struct scenario {
    struct recipe recipe;
    float *logits; /* n_vocab values that `dtype` holds exactly */
    sampling_dtype dtype;
    const uint32_t *mask;
    size_t n_mask_words;
    struct list step_bias;
    uint64_t retry;
    bool as_list; /* pass the row as ids with logits */
};

struct scenario *scenario_of(const float *logits, size_t n_vocab, const struct number *numbers,
                             size_t n_numbers);

/* The same for a row given as probabilities. */
struct scenario *scenario_of_ln(const float *probs, size_t n_vocab, const struct number *numbers,
                                size_t n_numbers);

/* A row of that shape in a random element type, with a random seed and neutral settings. */
struct scenario *scenario_of_shape(struct rng *rng, enum shape shape, size_t n_vocab);

/* The same for a whole recorded row. */
struct scenario *scenario_of_real_row(struct rng *rng, size_t index);

struct scenario *scenario_copy(const struct scenario *scenario);
void scenario_allow_only(struct scenario *scenario, const int32_t *ids, size_t n);
bool scenario_allows(const struct scenario *scenario, size_t id);

/* Prints the scenario if a check fails. */
void watch_scenario(const struct scenario *scenario);

/* The arguments of a call, laid out at random and read-only between guard pages. A dense row may
 * get padding; a list is shuffled, may leave out tokens at -inf, and may lie in records. */
struct call {
    const void *logits;
    sampling_dtype dtype;
    size_t n_logits;
    sampling_step step;
};

#define ROW(call) (call).logits, (call).dtype, (call).n_logits

struct call scenario_call(struct rng *rng, const struct scenario *scenario);

/* A float32 row where it lies, with no per-call input. */
struct call plain_call(const float *logits, size_t n_logits);

struct distribution {
    int32_t *ids;
    float *probs;
    size_t n;
};

/* These use the shared workspace and must succeed. */
struct distribution distribution_of(sampling_sampler *sampler, struct call call);
int32_t draw_token(sampling_sampler *sampler, struct call call);
int32_t next_token(sampling_sampler *sampler, struct call call);

#endif
