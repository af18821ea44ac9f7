/* Whatever calls a sampler has been through, it equals a new one that is given only the tokens
 * that remain, each under the settings of its time. */
#ifndef TESTS_API_MODEL_H
#define TESTS_API_MODEL_H

#include "support/rng.h"

void a_random_life(struct rng *rng);

#endif
