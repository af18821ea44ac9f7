/* Random calls on a matcher, against a model that compares strings and rolls back by copying. */
#ifndef TESTS_STOP_MODEL_H
#define TESTS_STOP_MODEL_H

#include "support/rng.h"

#define N_MATCHER_CALLS 60

/* Returns after how many of the calls a stop had matched. */
size_t run_matcher_calls(struct rng *rng);

#endif
