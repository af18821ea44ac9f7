/* What every edit keeps true: a finite logit stays finite, and a ban beats anything. */
#ifndef SAMPLING_ARITHMETIC_H
#define SAMPLING_ARITHMETIC_H

#include <float.h>
#include <math.h>

static inline float saturate(float before, float after)
{
    return isinf(after) && !isinf(before) ? copysignf(FLT_MAX, after) : after;
}

static inline float add_bias(float logit, float bias)
{
    if (logit == -INFINITY || bias == -INFINITY)
        return -INFINITY;
    return bias == INFINITY ? logit + bias : saturate(logit, logit + bias);
}

#endif
