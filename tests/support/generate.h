/* Random additions to a scenario. */
#ifndef TESTS_SUPPORT_GENERATE_H
#define TESTS_SUPPORT_GENERATE_H

#include "support/scenario.h"

/* Switches a stage on, at a setting that may leave anything from one token to nearly all. */
void add_stage(struct rng *rng, struct recipe *recipe, sampling_setting stage);

/* Some stages, perhaps in an order of their own. */
void add_stages(struct rng *rng, struct recipe *recipe);

/* Perhaps a dialect, and perhaps conventions that overrule it. */
void add_conventions(struct rng *rng, struct recipe *recipe);

/* A prompt and an output that repeat themselves, and favour the row's best tokens. */
void add_history(struct rng *rng, struct scenario *scenario);

void add_mask(struct rng *rng, struct scenario *scenario);

/* Edits aim at the history and the best tokens, so add the history first. */
void add_biases(struct rng *rng, struct scenario *scenario);
void add_penalties(struct rng *rng, struct scenario *scenario);
void add_dry(struct rng *rng, struct scenario *scenario);
void add_bans(struct rng *rng, struct scenario *scenario);
void add_sequences(struct rng *rng, struct scenario *scenario);

/* Each of the above with some chance, and now and then a NaN or a row given as a list. */
void add_anything(struct rng *rng, struct scenario *scenario);

/* A row of any shape, with anything added. */
struct scenario *random_scenario(struct rng *rng, size_t n_vocab);

#endif
