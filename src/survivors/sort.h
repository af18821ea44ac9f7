/* Sorting by rank. */
#ifndef SAMPLING_SORT_H
#define SAMPLING_SORT_H

#include "kernels/kernels.h"

/* Up to here every pair is compared, which beats a radix sort's fixed cost. */
enum {
    SORT_FEW = 256
};

/* Writes the first k of n tokens by descending logit, ties staying in their order. The input is
 * padded, and is used up. Past SORT_FEW, k must be n. */
INTERNAL void sort_by_rank(const struct kernels *kernels, struct tokens input, size_t n,
                           struct tokens output, size_t k);

#endif
