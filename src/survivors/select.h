/* Finds where a sum over keys in descending order reaches a target, without sorting them. */
#ifndef SAMPLING_SELECT_H
#define SAMPLING_SELECT_H

#include "kernels/kernels.h"

struct crossing {
    float key;
    size_t n_above, n_ties;
    double remainder; /* what the ties at `key` must add */
};

/* The keys are padded. Each weighs 1 if `weights` is NULL. The work is done in `spare`, which may
 * be the keys themselves, and in the weights. Weights that fall short end at the lowest key, and a
 * count that does at -FLT_MAX. */
INTERNAL struct crossing select_crossing(const struct kernels *kernels, const float *keys,
                                         float *weights, size_t n, double target, float *spare);

#endif
