/* The vocabulary in plain C: the definition that the other instruction sets must match. */
#include "kernels/kernels.h"

typedef union {
    float lane[LANES];
    uint32_t bits[LANES];
} vec;

/* One bit a lane. */
typedef unsigned mask;

/* Two vectors of 16-bit floats, seen as integers. */
typedef struct {
    uint16_t lane[2 * LANES];
} halves;

#define RETURN_LANES(type, field, expression)                                                      \
    type result;                                                                                   \
    _Pragma("GCC unroll 1") for (size_t i = 0; i < COUNT_OF(result.field); i++) result.field[i] =  \
        (expression);                                                                              \
    return result

#define RETURN_MASK(condition)                                                                     \
    mask result = 0;                                                                               \
    _Pragma("GCC unroll 1") for (size_t i = 0; i < LANES; i++) result |= (mask)(condition) << i;   \
    return result

/* clang-format off */
static inline vec vec_load(const void *at) { vec v; memcpy(&v, at, sizeof v); return v; }
static inline void vec_store(void *at, vec v) { memcpy(at, &v, sizeof v); }
static inline vec vec_splat(float x) { RETURN_LANES(vec, lane, x); }
static inline vec vec_splat_bits(uint32_t x) { RETURN_LANES(vec, bits, x); }
static inline vec vec_add(vec a, vec b) { RETURN_LANES(vec, lane, a.lane[i] + b.lane[i]); }
static inline vec vec_sub(vec a, vec b) { RETURN_LANES(vec, lane, a.lane[i] - b.lane[i]); }
static inline vec vec_mul(vec a, vec b) { RETURN_LANES(vec, lane, a.lane[i] * b.lane[i]); }
static inline vec vec_add_bits(vec a, vec b) { RETURN_LANES(vec, bits, a.bits[i] + b.bits[i]); }
static inline vec vec_shift_left(vec v, int n) { RETURN_LANES(vec, bits, v.bits[i] << n); }
static inline vec vec_keep(mask m, vec v) { RETURN_LANES(vec, bits, m >> i & 1 ? v.bits[i] : 0); }

static inline vec vec_count(vec n, mask m) { RETURN_LANES(vec, bits, n.bits[i] + (m >> i & 1)); }
static inline vec vec_from_counts(vec n) { RETURN_LANES(vec, lane, (float)n.bits[i]); }

static inline mask vec_at_least(vec a, vec b) { RETURN_MASK(a.lane[i] >= b.lane[i]); }
static inline mask vec_greater(vec a, vec b) { RETURN_MASK(a.lane[i] > b.lane[i]); }
static inline mask mask_and(mask a, mask b) { return a & b; }
static inline unsigned mask_bits(mask m) { return m; }

static inline halves halves_load(const void *at) { halves h; memcpy(&h, at, sizeof h); return h; }
static inline void halves_store(void *at, halves h) { memcpy(at, &h, sizeof h); }
/* clang-format on */

static inline vec vec_load_f16(const void *at)
{
    RETURN_LANES(vec, lane, load_logit((const char *)at + 2 * i, SAMPLING_F16));
}

static inline vec vec_load_bf16(const void *at)
{
    RETURN_LANES(vec, lane, load_logit((const char *)at + 2 * i, SAMPLING_BF16));
}

/* A hint to hold the value in registers here, and neither load it twice nor delay computing it. */
static inline vec vec_pinned(vec v)
{
    return v;
}

/* a * b + c, rounded once. */
static inline vec vec_fma(vec a, vec b, vec c)
{
    RETURN_LANES(vec, lane, fmaf(a.lane[i], b.lane[i], c.lane[i]));
}

/* A NaN in b comes through. Sets may differ on one in a, and on the sign of zero. */
static inline vec vec_max(vec a, vec b)
{
    RETURN_LANES(vec, lane, a.lane[i] > b.lane[i] ? a.lane[i] : b.lane[i]);
}

static inline vec vec_add_bits_where(mask m, vec a, vec b)
{
    return vec_add_bits(a, vec_keep(m, b));
}

static inline vec vec_lookup(const uint32_t table[8], vec indices)
{
    RETURN_LANES(vec, bits, table[indices.bits[i] & 7]);
}

/* Chooses by the 16 bits of the bitmap that belong to this vector. */
static inline vec vec_where_bits(const uint32_t *bitmap, size_t vector, vec set, vec clear)
{
    uint32_t bits = bitmap[vector / 2] >> vector % 2 * LANES;
    RETURN_LANES(vec, bits, bits >> i & 1 ? set.bits[i] : clear.bits[i]);
}

static inline vec vec_max_where_bits(const uint32_t *bitmap, size_t vector, vec a, vec b)
{
    return vec_where_bits(bitmap, vector, vec_max(a, b), a);
}

static inline bool vec_all_bits_set(vec a, vec b)
{
    uint32_t bits = ~0U;
    for (size_t i = 0; i < LANES; i++)
        bits &= a.bits[i] & b.bits[i];
    return bits == ~0U;
}

/* Stores the chosen lanes side by side. What follows them, up to a whole vector, is undefined. */
static inline void vec_pack(void *at, unsigned bits, vec v)
{
    for (size_t count = 0; bits; bits &= bits - 1, count++)
        memcpy((char *)at + count * sizeof(float), &v.bits[lowest_bit(bits)], sizeof(float));
}

static inline float vec_max_across(vec v)
{
    float highest = v.lane[0];
    for (size_t i = 1; i < LANES; i++)
        highest = v.lane[i] > highest ? v.lane[i] : highest;
    return highest;
}

static inline uint32_t vec_or_across(vec v)
{
    uint32_t bits = 0;
    for (size_t i = 0; i < LANES; i++)
        bits |= v.bits[i];
    return bits;
}

/* Adds the upper half to the lower until one lane is left. */
static inline float vec_sum_across(vec v)
{
    for (size_t half = LANES / 2; half; half /= 2)
        for (size_t i = 0; i < half; i++)
            v.lane[i] += v.lane[i + half];
    return v.lane[0];
}

static inline halves halves_max_signed(halves a, halves b)
{
    RETURN_LANES(halves, lane, (int16_t)a.lane[i] > (int16_t)b.lane[i] ? a.lane[i] : b.lane[i]);
}

static inline halves halves_max_unsigned(halves a, halves b)
{
    RETURN_LANES(halves, lane, a.lane[i] > b.lane[i] ? a.lane[i] : b.lane[i]);
}

static inline halves halves_min_unsigned(halves a, halves b)
{
    RETURN_LANES(halves, lane, a.lane[i] < b.lane[i] ? a.lane[i] : b.lane[i]);
}

/* Forcing every variant of every kernel inline would gain little here and take long to compile. */
#undef ALWAYS_INLINE
#define ALWAYS_INLINE static

#define KERNELS sampling_kernels_scalar
#define KERNELS_ISA SAMPLING_ISA_SCALAR
#include "kernels/template.h"
