/*
 * The table of kernels. Each is written once, over a vocabulary of 16-lane vectors that every
 * instruction set implements, so all sets add in the same order and give the same bits.
 *
 * Unless a kernel says otherwise its arrays are padded with -inf to a multiple of GROUP, and may
 * have any alignment.
 */
#ifndef SAMPLING_KERNELS_H
#define SAMPLING_KERNELS_H

#include "internal.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    LANES = 16,
    GROUP = 64,
    BLOCK = 1024,
    LANE_DEPTH = BLOCK / LANES,
    BLOCK_WORDS = BLOCK / 32, /* of a bitmap */
};

/* Consecutive whole blocks of a row. Either bitmap may be NULL. */
struct blocks {
    const void *logits;
    sampling_dtype dtype;
    size_t count;
    const uint32_t *allowed;
    const uint32_t *edited;
};

/* The weight of a logit z is 2^(z * scale - offset), or 0 below `floor`. The offset is whole and
 * puts the top weight near 1. */
struct weighing {
    float scale;
    float offset;
    float floor;
};

/* Weights end here, so that no product or quotient of them is denormal. */
#define LOWEST_EXPONENT (-100)
/* Beyond this the range reduction is no longer exact. */
#define LARGEST_OFFSET 65536.0

/* Takes a logit z to (z - top) * factor - offset in float64, or to -inf below `floor`. */
struct rescaling {
    double top;
    double factor;
    double offset;
    float floor;
};

struct weight_sums {
    float mass;
    float other;
};

struct moments {
    float count;
    float sum;
    float sum_of_squares;
};

struct tally {
    double above;
    double equal;
};

struct kernels {
    sampling_isa isa;

    /* Writes the 16 lane maxima and the maximum of each block, over the allowed logits. Edited ones
     * are skipped, and the lane maxima must then already hold the maxima of their replacements.
     * Returns true if it met a NaN. */
    bool (*scan)(const struct blocks *blocks, float *lane_maxima, float *block_maxima);

    /* Widens n logits, putting -inf where `allowed` (which may be NULL) has no bit. */
    void (*widen)(const void *logits, sampling_dtype dtype, size_t n, const uint32_t *allowed,
                  float *out);

    /* Needs padding to LANES only, as do `filter`, `tally` and `count_greater`. */
    float (*maximum)(const float *values, size_t n);

    /* Sets a bit for each value from low to high, and counts them. */
    size_t (*match)(const float *values, size_t n, float low, float high, uint32_t *bits);

    /* Packs the values of at most a block that reach `low`, with their positions from `first`. May
     * write a vector past the result, as may `filter`. */
    size_t (*collect)(const float *values, size_t n, float low, int32_t first, float *out_values,
                      int32_t *out_positions);

    /* Packs the keys from low to high, with their 32-bit payloads if any. Works in place too. */
    size_t (*filter)(const float *keys, const void *payloads, size_t n, float low, float high,
                     float *out_keys, void *out_payloads);

    /* The weights (1 each if NULL) of the keys above the pivot and equal to it. */
    struct tally (*tally)(const float *keys, const float *weights, size_t n, float pivot);

    /* For each value, how many of the n are greater. */
    void (*count_greater)(const float *values, size_t n, float *counts);

    /* These four sum the weights of at most a block, to the same bits. `weigh` also writes them,
     * and their 16 lane sums. `other` is the mass from `split` up, or the sum of weight * (z -
     * top). */
    float (*mass)(const float *logits, size_t n, const struct weighing *weighing);
    float (*weigh)(const float *logits, size_t n, const struct weighing *weighing, float *weights,
                   float *lane_sums);
    struct weight_sums (*split_mass)(const float *logits, size_t n, const struct weighing *weighing,
                                     float split);
    struct weight_sums (*mass_and_drop)(const float *logits, size_t n,
                                        const struct weighing *weighing, float top);

    /* The mass of each run of 16 logits. */
    void (*vector_masses)(const float *logits, size_t n_vectors, const struct weighing *weighing,
                          float *masses);

    /* Of z - center, over the values of at most a block that reach `low`. */
    struct moments (*moments)(const float *values, size_t n, float low, float center);

    /* These take any n, and work in place too. */
    void (*rescale)(const float *logits, size_t n, const struct rescaling *rescaling, float *out);
    void (*multiply)(float *values, size_t n, float factor);
};

extern const struct kernels sampling_kernels_scalar;
extern const struct kernels sampling_kernels_avx2;
extern const struct kernels sampling_kernels_avx512;
extern const struct kernels sampling_kernels_neon;

static inline size_t dtype_size(sampling_dtype dtype)
{
    return dtype == SAMPLING_F32 ? sizeof(float) : sizeof(uint16_t);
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

/* One element of the `rescale` kernel. A finite logit stays finite, and +inf at the top gives 0. */
ALWAYS_INLINE float rescale_logit(float logit, const struct rescaling *rescaling)
{
    double drop = logit == rescaling->top ? 0 : logit - rescaling->top;
    float scaled = (float)(drop * rescaling->factor - rescaling->offset);
    float finite = scaled < -FLT_MAX ? -FLT_MAX : scaled;
    return logit >= rescaling->floor ? finite : -INFINITY;
}

static inline unsigned count_bits(uint32_t bits)
{
    return (unsigned)__builtin_popcount(bits);
}

static inline unsigned lowest_bit(uint64_t bits)
{
    return (unsigned)__builtin_ctzll(bits);
}

#endif
