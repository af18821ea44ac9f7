/* The vocabulary for NEON on AArch64: a vector is four registers. */
#include "kernels/kernels.h"

#ifdef __AARCH64EL__
#include <arm_neon.h>

typedef struct {
    float32x4_t a, b, c, d;
} vec;
typedef struct {
    uint32x4_t a, b, c, d;
} mask;
typedef struct {
    uint16x8_t a, b, c, d;
} halves;

#define EACH(type, f, x, y) ((type){f(x.a, y.a), f(x.b, y.b), f(x.c, y.c), f(x.d, y.d)})
#define LOAD_EACH(type, f, at, step)                                                               \
    ((type){f(at, 0), f(at, step), f(at, 2 * (step)), f(at, 3 * (step))})

/* clang-format off */
ALWAYS_INLINE uint32x4_t as_bits(float32x4_t v) { return vreinterpretq_u32_f32(v); }
ALWAYS_INLINE float32x4_t as_floats(uint32x4_t v) { return vreinterpretq_f32_u32(v); }
ALWAYS_INLINE float32x4_t keep_four(uint32x4_t m, float32x4_t v) { return as_floats(m & as_bits(v)); }

ALWAYS_INLINE vec vec_add(vec x, vec y) { return EACH(vec, vaddq_f32, x, y); }
ALWAYS_INLINE vec vec_sub(vec x, vec y) { return EACH(vec, vsubq_f32, x, y); }
ALWAYS_INLINE vec vec_mul(vec x, vec y) { return EACH(vec, vmulq_f32, x, y); }
ALWAYS_INLINE vec vec_max(vec x, vec y) { return EACH(vec, vmaxq_f32, x, y); }
ALWAYS_INLINE vec vec_keep(mask m, vec v) { return EACH(vec, keep_four, m, v); }

ALWAYS_INLINE mask vec_at_least(vec x, vec y) { return EACH(mask, vcgeq_f32, x, y); }
ALWAYS_INLINE mask vec_greater(vec x, vec y) { return EACH(mask, vcgtq_f32, x, y); }
ALWAYS_INLINE mask mask_and(mask x, mask y) { return EACH(mask, vandq_u32, x, y); }

ALWAYS_INLINE halves halves_max_unsigned(halves x, halves y) { return EACH(halves, vmaxq_u16, x, y); }
ALWAYS_INLINE halves halves_min_unsigned(halves x, halves y) { return EACH(halves, vminq_u16, x, y); }
/* clang-format on */

ALWAYS_INLINE vec vec_pinned(vec v)
{
    return v;
}

ALWAYS_INLINE float32x4_t load_four(const void *at, size_t offset)
{
    return vreinterpretq_f32_u8(vld1q_u8((const uint8_t *)at + offset));
}

ALWAYS_INLINE float32x4_t load_four_f16(const void *at, size_t offset)
{
    return vcvt_f32_f16(vreinterpret_f16_u8(vld1_u8((const uint8_t *)at + offset)));
}

ALWAYS_INLINE float32x4_t load_four_bf16(const void *at, size_t offset)
{
    return as_floats(vshll_n_u16(vreinterpret_u16_u8(vld1_u8((const uint8_t *)at + offset)), 16));
}

ALWAYS_INLINE uint16x8_t load_eight_halves(const void *at, size_t offset)
{
    return vreinterpretq_u16_f32(load_four(at, offset));
}

ALWAYS_INLINE vec vec_load(const void *at)
{
    return LOAD_EACH(vec, load_four, at, 16);
}

ALWAYS_INLINE vec vec_load_f16(const void *at)
{
    return LOAD_EACH(vec, load_four_f16, at, 8);
}

ALWAYS_INLINE vec vec_load_bf16(const void *at)
{
    return LOAD_EACH(vec, load_four_bf16, at, 8);
}

ALWAYS_INLINE halves halves_load(const void *at)
{
    return LOAD_EACH(halves, load_eight_halves, at, 16);
}

ALWAYS_INLINE void vec_store(void *at, vec v)
{
    uint8_t *bytes = at;
    vst1q_u8(bytes, vreinterpretq_u8_f32(v.a));
    vst1q_u8(bytes + 16, vreinterpretq_u8_f32(v.b));
    vst1q_u8(bytes + 32, vreinterpretq_u8_f32(v.c));
    vst1q_u8(bytes + 48, vreinterpretq_u8_f32(v.d));
}

ALWAYS_INLINE void halves_store(void *at, halves h)
{
    vec_store(at, (vec){vreinterpretq_f32_u16(h.a), vreinterpretq_f32_u16(h.b),
                        vreinterpretq_f32_u16(h.c), vreinterpretq_f32_u16(h.d)});
}

ALWAYS_INLINE uint16x8_t max_eight_signed(uint16x8_t x, uint16x8_t y)
{
    return vreinterpretq_u16_s16(vmaxq_s16(vreinterpretq_s16_u16(x), vreinterpretq_s16_u16(y)));
}

ALWAYS_INLINE halves halves_max_signed(halves x, halves y)
{
    return EACH(halves, max_eight_signed, x, y);
}

ALWAYS_INLINE vec vec_splat(float x)
{
    float32x4_t four = vdupq_n_f32(x);
    return (vec){four, four, four, four};
}

ALWAYS_INLINE vec vec_splat_bits(uint32_t x)
{
    return vec_splat(bits_float(x));
}

ALWAYS_INLINE vec vec_fma(vec x, vec y, vec z)
{
    return (vec){vfmaq_f32(z.a, x.a, y.a), vfmaq_f32(z.b, x.b, y.b), vfmaq_f32(z.c, x.c, y.c),
                 vfmaq_f32(z.d, x.d, y.d)};
}

ALWAYS_INLINE float32x4_t add_four_bits(float32x4_t x, float32x4_t y)
{
    return as_floats(as_bits(x) + as_bits(y));
}

ALWAYS_INLINE vec vec_add_bits(vec x, vec y)
{
    return EACH(vec, add_four_bits, x, y);
}

ALWAYS_INLINE float32x4_t count_four(float32x4_t counts, uint32x4_t m)
{
    return as_floats(as_bits(counts) - m);
}

ALWAYS_INLINE vec vec_count(vec counts, mask m)
{
    return EACH(vec, count_four, counts, m);
}

ALWAYS_INLINE vec vec_from_counts(vec n)
{
    return (vec){vcvtq_f32_u32(as_bits(n.a)), vcvtq_f32_u32(as_bits(n.b)),
                 vcvtq_f32_u32(as_bits(n.c)), vcvtq_f32_u32(as_bits(n.d))};
}

ALWAYS_INLINE uint32_t vec_or_across(vec v)
{
    uint32x4_t four = (as_bits(v.a) | as_bits(v.b)) | (as_bits(v.c) | as_bits(v.d));
    uint64_t two = vget_lane_u64(vreinterpret_u64_u32(vget_low_u32(four) | vget_high_u32(four)), 0);
    return (uint32_t)(two | two >> 32);
}

ALWAYS_INLINE vec vec_shift_left(vec v, int n)
{
    return (vec){as_floats(as_bits(v.a) << n), as_floats(as_bits(v.b) << n),
                 as_floats(as_bits(v.c) << n), as_floats(as_bits(v.d) << n)};
}

ALWAYS_INLINE vec vec_add_bits_where(mask m, vec a, vec b)
{
    return vec_add_bits(a, vec_keep(m, b));
}

/* A lookup in one register is the fast one, so the table is taken as its low and high halves. */
ALWAYS_INLINE float32x4x2_t lookup_eight(const uint32_t table[8], float32x4_t first,
                                         float32x4_t second)
{
    uint16x8_t front = load_eight_halves(table, 0), back = load_eight_halves(table, 16);
    uint16x8_t indices = vuzp1q_u16(vreinterpretq_u16_f32(first), vreinterpretq_u16_f32(second));
    uint8x16_t bytes = vreinterpretq_u8_u16((indices & 7) * 0x0202 | 0x0100);
    uint16x8_t low =
        vreinterpretq_u16_u8(vqtbl1q_u8(vreinterpretq_u8_u16(vuzp1q_u16(front, back)), bytes));
    uint16x8_t high =
        vreinterpretq_u16_u8(vqtbl1q_u8(vreinterpretq_u8_u16(vuzp2q_u16(front, back)), bytes));
    return (float32x4x2_t){{vreinterpretq_f32_u16(vzip1q_u16(low, high)),
                            vreinterpretq_f32_u16(vzip2q_u16(low, high))}};
}

ALWAYS_INLINE vec vec_lookup(const uint32_t table[8], vec indices)
{
    float32x4x2_t low = lookup_eight(table, indices.a, indices.b);
    float32x4x2_t high = lookup_eight(table, indices.c, indices.d);
    return (vec){low.val[0], low.val[1], high.val[0], high.val[1]};
}

ALWAYS_INLINE unsigned mask_bits(mask m)
{
    static const uint16_t bits[8] = {1, 2, 4, 8, 16, 32, 64, 128};
    uint16x8_t low = vuzp1q_u16(vreinterpretq_u16_u32(m.a), vreinterpretq_u16_u32(m.b));
    uint16x8_t high = vuzp1q_u16(vreinterpretq_u16_u32(m.c), vreinterpretq_u16_u32(m.d));
    return vaddvq_u16(vsliq_n_u16(low, high, 8) & (vld1q_u16(bits) * 0x101));
}

ALWAYS_INLINE float32x4_t where_four(uint32x4_t word, unsigned first_bit, float32x4_t set,
                                     float32x4_t clear)
{
    return vbslq_f32(vtstq_u32(word, (uint32x4_t){1, 2, 4, 8} << first_bit), set, clear);
}

ALWAYS_INLINE vec vec_where_bits(const uint32_t *bitmap, size_t vector, vec set, vec clear)
{
    uint32x4_t word = vdupq_n_u32(bitmap[vector / 2] >> vector % 2 * LANES);
    return (vec){where_four(word, 0, set.a, clear.a), where_four(word, 4, set.b, clear.b),
                 where_four(word, 8, set.c, clear.c), where_four(word, 12, set.d, clear.d)};
}

ALWAYS_INLINE vec vec_max_where_bits(const uint32_t *bitmap, size_t vector, vec a, vec b)
{
    return vec_max(a, vec_where_bits(bitmap, vector, b, vec_splat(-INFINITY)));
}

ALWAYS_INLINE bool vec_all_bits_set(vec x, vec y)
{
    uint32x4_t first = (as_bits(x.a) & as_bits(x.b)) & (as_bits(x.c) & as_bits(x.d));
    return vminvq_u32(first & (as_bits(y.a) & as_bits(y.b)) & (as_bits(y.c) & as_bits(y.d))) == ~0U;
}

ALWAYS_INLINE uint8_t *pack_four(uint8_t *at, unsigned bits, float32x4_t v)
{
    /* The bytes of each lane, and for each set of lanes their list and its size. */
    enum {
        A = 0x03020100,
        B = 0x07060504,
        C = 0x0B0A0908,
        D = 0x0F0E0D0C
    };
    static const uint32_t packings[16][4] = {
        {0}, {A},    {B},    {A, B},    {C},    {A, C},    {B, C},    {A, B, C},
        {D}, {A, D}, {B, D}, {A, B, D}, {C, D}, {A, C, D}, {B, C, D}, {A, B, C, D}};
    static const uint8_t sizes[16] = {0, 4, 4, 8, 4, 8, 8, 12, 4, 8, 8, 12, 8, 12, 12, 16};
    vst1q_u8(at,
             vqtbl1q_u8(vreinterpretq_u8_f32(v), vld1q_u8((const uint8_t *)packings[bits & 15])));
    return at + sizes[bits & 15];
}

ALWAYS_INLINE void vec_pack(void *at, unsigned bits, vec v)
{
    uint8_t *next = pack_four(at, bits, v.a);
    next = pack_four(next, bits >> 4, v.b);
    next = pack_four(next, bits >> 8, v.c);
    pack_four(next, bits >> 12, v.d);
}

ALWAYS_INLINE float vec_max_across(vec v)
{
    return vmaxvq_f32(vmaxq_f32(vmaxq_f32(v.a, v.b), vmaxq_f32(v.c, v.d)));
}

ALWAYS_INLINE float vec_sum_across(vec v)
{
    float32x4_t four = (v.a + v.c) + (v.b + v.d);
    return vpadds_f32(vget_low_f32(four) + vget_high_f32(four));
}

#define TWICE_IF_ROOM ROLLED
#define KERNELS sampling_kernels_neon
#define KERNELS_ISA SAMPLING_ISA_NEON
#include "kernels/template.h"
#endif
