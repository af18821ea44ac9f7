/*
 * Drawing from a description, by rejection. The lane maxima bound each block's mass from above. A
 * block is proposed by its bound, which gives way to a rough sum and that to the true mass, with
 * which it is accepted. That is exact, and opens a few blocks instead of all.
 */
#ifndef SAMPLING_URN_H
#define SAMPLING_URN_H

#include "survivors/weigher.h"

/* Survivors in description form, with what is known of their blocks' masses. */
struct urn {
    const struct survivors *survivors;
    struct weigher weigher;
    struct block_masses *blocks;
    size_t n_blocks;
};

INTERNAL struct urn urn_fill(const struct survivors *survivors, struct block_masses *blocks);
INTERNAL int32_t urn_draw(struct urn *urn, struct random *random);

/* Returns the sums of a `sum_lanes` kernel, and keeps the bounds that they give. */
INTERNAL struct weight_sums urn_sum_block(struct urn *urn, size_t index, float split, bool roughly);

#endif
