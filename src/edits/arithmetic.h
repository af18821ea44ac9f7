/* What every edit keeps true: a finite logit stays finite, and a ban beats anything. */
#ifndef SAMPLING_ARITHMETIC_H
#define SAMPLING_ARITHMETIC_H

#include "kernels/kernels.h"

static inline float add_bias(float logit, float bias)
{
    if (logit == -INFINITY || bias == -INFINITY)
        return -INFINITY;
    return bias == INFINITY ? logit + bias : saturate(logit, logit + bias);
}

#endif
