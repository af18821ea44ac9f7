/* Arithmetic on one logit in plain C, which the kernels and their callers share. */
#ifndef SAMPLING_ELEMENT_H
#define SAMPLING_ELEMENT_H

#include "internal.h"

#include <float.h>
#include <math.h>
#include <string.h>

static inline size_t dtype_size(sampling_dtype dtype)
{
    return dtype == SAMPLING_F32 ? sizeof(float) : sizeof(uint16_t);
}

static inline const void *logit_at(const void *logits, sampling_dtype dtype, size_t index)
{
    return (const char *)logits + index * dtype_size(dtype);
}

static inline uint32_t float_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float bits_float(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline float widen_f16(uint16_t half)
{
    uint32_t magnitude = half & 0x7FFFU;
    uint32_t sign = (uint32_t)(half & 0x8000U) << 16;
    if (magnitude < 0x400)
        return bits_float(sign | float_bits((float)magnitude * 0x1p-24F));
    uint32_t rebias = magnitude < 0x7C00 ? 127 - 15 : 255 - 31;
    return bits_float(sign | ((magnitude << 13) + (rebias << 23)));
}

ALWAYS_INLINE float load_logit(const void *at, sampling_dtype dtype)
{
    if (dtype == SAMPLING_F32) {
        float value;
        memcpy(&value, at, sizeof value);
        return value;
    }
    uint16_t half;
    memcpy(&half, at, sizeof half);
    return dtype == SAMPLING_F16 ? widen_f16(half) : bits_float((uint32_t)half << 16);
}

/* The index of the first NaN, or n. The first loop has no exit, and so is vectorised. */
static inline size_t find_nan(const float *values, size_t n)
{
    int32_t found = 0;
    for (size_t i = 0; i < n; i++)
        found |= -(isnan(values[i]) != 0);
    size_t index = found ? 0 : n;
    while (index < n && !isnan(values[index]))
        index++;
    return index;
}

/* Keeps the result of an edit finite if its logit was. */
static inline float saturate(float before, float after)
{
    float limit = fabsf(before) > FLT_MAX ? INFINITY : FLT_MAX;
    return fabsf(after) > limit ? copysignf(limit, after) : after;
}

/* A ban beats any bias. */
static inline float add_bias(float logit, float bias)
{
    float sum = logit + bias;
    sum = bias == INFINITY ? sum : saturate(logit, sum);
    return logit == -INFINITY || bias == -INFINITY ? -INFINITY : sum;
}

/* Takes a logit z to (z - top) * factor - offset in float64, or to -inf below `floor`. */
struct rescaling {
    double top;
    double factor;
    double offset;
    float floor;
};

/* One element of the `rescale` kernel. A finite logit stays finite, and +inf at the top gives 0. */
ALWAYS_INLINE float rescale_logit(float logit, const struct rescaling *rescaling)
{
    double drop = logit == rescaling->top ? 0 : logit - rescaling->top;
    float scaled = (float)(drop * rescaling->factor - rescaling->offset);
    float finite = scaled < -FLT_MAX ? -FLT_MAX : scaled;
    return logit >= rescaling->floor ? finite : -INFINITY;
}

/* Takes a logit z to its signed distance from a centre, (z - top) * unit - offset. */
struct centering {
    float top, unit, offset;
};

/* The distance of one finite logit, or of +inf at the top. It never falls as the logit rises. */
ALWAYS_INLINE float center_logit(float logit, const struct centering *centering)
{
    float drop =
        logit == centering->top ? 0 : logit * centering->unit - centering->top * centering->unit;
    float distance = drop - centering->offset;
    return distance > -FLT_MAX ? distance : -FLT_MAX;
}

#endif
