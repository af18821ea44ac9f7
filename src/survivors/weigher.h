/* Turns logits into weights: probabilities times a constant that puts the top one near 1. */
#ifndef SAMPLING_WEIGHER_H
#define SAMPLING_WEIGHER_H

#include "survivors/blocks.h"

struct weigher {
    const struct kernels *kernels;
    float *rescaled;
    float lowest; /* logits below this weigh 0 */
    struct weighing weighing;

    /* Scales that float32 cannot hold first go through float64, to (z - top) / temperature. */
    bool extreme;
    struct rescaling rescaling;
};

/* Logits and a weighing, ready for a kernel. */
struct weighable {
    struct run run;
    struct weighing weighing;
};

/* Whether the kernels can take logits up to `top` as they are, and if so how. */
INTERNAL bool scale_is_ordinary(float top, double temperature);
INTERNAL struct weighing weighing_for(float top, double temperature);

INTERNAL struct weigher weigher_for(const struct survivors *survivors);
INTERNAL struct weighable weigher_prepare(const struct weigher *weigher, const struct block *block);

/* Writes the block's weights, and returns its mass. */
INTERNAL float weigh_block(const struct weigher *weigher, const struct block *block,
                           float *weights);

/* The same for a padded array of any length. */
INTERNAL double weigh_array(const struct weigher *weigher, const float *logits, size_t n,
                            float *weights);
INTERNAL float weigh_logit(const struct weigher *weigher, float logit);

/* Of all the survivors, without regard to a pending nucleus. */
INTERNAL double total_mass(struct survivors *survivors, const struct weigher *weigher);

/* The mean of (z - top) / temperature under the survivors' distribution. */
INTERNAL double mean_log_ratio(struct survivors *survivors, const struct weigher *weigher);

/* Takes z to ln(p / p_top) - offset. */
static inline struct rescaling log_ratio_rescaling(const struct survivors *survivors, double offset)
{
    /* The inverse of a denormal temperature would overflow. */
    double factor = survivors->temperature > 1e-300 ? 1 / survivors->temperature : 1e300;
    return (struct rescaling){survivors->top_logit, factor, offset, LOWEST_LOGIT};
}

#endif
