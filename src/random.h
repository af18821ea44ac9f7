/* Random numbers are a hash of where they are used, so there is no state to save or roll back. */
#ifndef SAMPLING_RANDOM_H
#define SAMPLING_RANDOM_H

#include "internal.h"

/* The numbers are part of seeded output. */
enum purpose {
    PURPOSE_DRAW = 0,
    PURPOSE_XTC = 1,
    PURPOSE_ACCEPT_DRAFT = 2,
    PURPOSE_AFTER_DRAFT = 3, /* a draft model with the same seed has used PURPOSE_DRAW */
};

struct random {
    uint64_t seed;
    uint64_t stream;
    uint64_t position;
    uint64_t retry;
    enum purpose purpose;
    uint32_t counter;
};

/* From 0 up to but not including 1, in 53 bits. */
INTERNAL double random_uniform(struct random *random);

/* The stream of a fork. */
INTERNAL uint64_t random_branch(uint64_t stream, uint64_t branch);

INTERNAL sampling_status random_fresh_seed(uint64_t *seed);

/* The index at which the running sum of weights[i * stride] passes `uniform` of their total. Its
 * weight is never 0, and some weight must not be. */
INTERNAL size_t pick_weighted(const float *weights, size_t n, size_t stride, double uniform);

#endif
