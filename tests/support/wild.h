/* Calls with any arguments that are safe to pass, valid or not. Too extreme for the reference, they
 * are held to what is always true: a refusal has a message and changes nothing, a distribution sums
 * to 1 and holds the token drawn, and a saved sampler loads as itself. */
#ifndef TESTS_SUPPORT_WILD_H
#define TESTS_SUPPORT_WILD_H

#include "support/testing.h"

/* Ordinary, extreme, infinite or NaN. */
double wild_number(struct rng *rng);

void wild_setting(struct rng *rng, sampling_sampler *sampler);

/* Draws from a row of any shape, and perhaps accepts. */
void wild_draw(struct rng *rng, sampling_sampler *sampler);

/* One of those, or any other call that takes a sampler. */
void wild_call(struct rng *rng, sampling_sampler *sampler);

#endif
