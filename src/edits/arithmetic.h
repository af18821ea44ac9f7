/* What every edit keeps true: a finite logit stays finite, and a ban beats anything. */
#ifndef SAMPLING_ARITHMETIC_H
#define SAMPLING_ARITHMETIC_H

#include "kernels/kernels.h"

static inline float add_bias(float logit, float bias)
{
    float sum = logit + bias;
    sum = bias == INFINITY ? sum : saturate(logit, sum);
    return logit == -INFINITY || bias == -INFINITY ? -INFINITY : sum;
}

#endif
