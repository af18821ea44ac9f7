/* The vocabulary for AVX2 with FMA and F16C: a vector is two registers. */
#include "kernels/kernels.h"

#ifdef __x86_64__
#include "x86/across.h"

typedef struct {
    __m256 low, high;
} vec;
typedef vec mask;
typedef struct {
    __m256i low, high;
} halves;

#define BOTH(type, operation, a, b) ((type){operation(a.low, b.low), operation(a.high, b.high)})
#define COMPARE(a, b, relation)                                                                    \
    ((mask){_mm256_cmp_ps(a.low, b.low, relation), _mm256_cmp_ps(a.high, b.high, relation)})

/* clang-format off */
ALWAYS_INLINE __m256i as_bits(__m256 v) { return _mm256_castps_si256(v); }
ALWAYS_INLINE __m256 as_floats(__m256i v) { return _mm256_castsi256_ps(v); }
ALWAYS_INLINE halves vec_bits(vec v) { return (halves){as_bits(v.low), as_bits(v.high)}; }
ALWAYS_INLINE vec bits_vec(halves h) { return (vec){as_floats(h.low), as_floats(h.high)}; }
ALWAYS_INLINE const void *past(const void *at, size_t size) { return (const char *)at + size; }

ALWAYS_INLINE vec vec_splat(float x) { return (vec){_mm256_set1_ps(x), _mm256_set1_ps(x)}; }
ALWAYS_INLINE vec vec_splat_bits(uint32_t x) { return vec_splat(bits_float(x)); }
ALWAYS_INLINE vec vec_add(vec a, vec b) { return BOTH(vec, _mm256_add_ps, a, b); }
ALWAYS_INLINE vec vec_sub(vec a, vec b) { return BOTH(vec, _mm256_sub_ps, a, b); }
ALWAYS_INLINE vec vec_mul(vec a, vec b) { return BOTH(vec, _mm256_mul_ps, a, b); }
ALWAYS_INLINE vec vec_max(vec a, vec b) { return BOTH(vec, _mm256_max_ps, a, b); }
ALWAYS_INLINE vec vec_keep(mask m, vec v) { return BOTH(vec, _mm256_and_ps, m, v); }

ALWAYS_INLINE mask vec_at_least(vec a, vec b) { return COMPARE(a, b, _CMP_GE_OQ); }
ALWAYS_INLINE mask vec_greater(vec a, vec b) { return COMPARE(a, b, _CMP_GT_OQ); }
ALWAYS_INLINE mask mask_and(mask a, mask b) { return vec_keep(a, b); }

ALWAYS_INLINE float vec_max_across(vec v) { return max_of_eight(_mm256_max_ps(v.low, v.high)); }
ALWAYS_INLINE float vec_sum_across(vec v) { return sum_of_eight(_mm256_add_ps(v.low, v.high)); }
ALWAYS_INLINE uint32_t vec_or_across(vec v) { return or_of_eight(_mm256_or_ps(v.low, v.high)); }
/* clang-format on */

ALWAYS_INLINE halves halves_load(const void *at)
{
    return (halves){_mm256_loadu_si256(at), _mm256_loadu_si256(past(at, 32))};
}

ALWAYS_INLINE void halves_store(void *at, halves h)
{
    _mm256_storeu_si256(at, h.low);
    _mm256_storeu_si256((void *)((char *)at + 32), h.high);
}

ALWAYS_INLINE halves halves_max_signed(halves a, halves b)
{
    return BOTH(halves, _mm256_max_epi16, a, b);
}

ALWAYS_INLINE halves halves_max_unsigned(halves a, halves b)
{
    return BOTH(halves, _mm256_max_epu16, a, b);
}

ALWAYS_INLINE halves halves_min_unsigned(halves a, halves b)
{
    return BOTH(halves, _mm256_min_epu16, a, b);
}

ALWAYS_INLINE vec vec_load(const void *at)
{
    return (vec){_mm256_loadu_ps(at), _mm256_loadu_ps(past(at, 32))};
}

ALWAYS_INLINE void vec_store(void *at, vec v)
{
    halves_store(at, vec_bits(v));
}

ALWAYS_INLINE vec vec_pinned(vec v)
{
    __asm__("" : "+x"(v.low), "+x"(v.high));
    return v;
}

ALWAYS_INLINE vec vec_load_f16(const void *at)
{
    return (vec){_mm256_cvtph_ps(_mm_loadu_si128(at)),
                 _mm256_cvtph_ps(_mm_loadu_si128(past(at, 16)))};
}

ALWAYS_INLINE __m256 load_eight_bf16(const void *at)
{
    /* Each lane takes two bytes above two zeros, which an index of 0x80 gives. */
    __m256i order = _mm256_setr_epi32(0x01008080, 0x03028080, 0x05048080, 0x07068080, 0x09088080,
                                      0x0B0A8080, 0x0D0C8080, 0x0F0E8080);
    return as_floats(_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128(at)), order));
}

ALWAYS_INLINE vec vec_load_bf16(const void *at)
{
    return (vec){load_eight_bf16(at), load_eight_bf16(past(at, 16))};
}

ALWAYS_INLINE vec vec_fma(vec a, vec b, vec c)
{
    return (vec){_mm256_fmadd_ps(a.low, b.low, c.low), _mm256_fmadd_ps(a.high, b.high, c.high)};
}

ALWAYS_INLINE vec vec_add_bits(vec a, vec b)
{
    return bits_vec(BOTH(halves, _mm256_add_epi32, vec_bits(a), vec_bits(b)));
}

ALWAYS_INLINE vec vec_count(vec counts, mask m)
{
    return bits_vec(BOTH(halves, _mm256_sub_epi32, vec_bits(counts), vec_bits(m)));
}

ALWAYS_INLINE vec vec_from_counts(vec counts)
{
    return (vec){_mm256_cvtepi32_ps(as_bits(counts.low)), _mm256_cvtepi32_ps(as_bits(counts.high))};
}

ALWAYS_INLINE vec vec_shift_left(vec v, int n)
{
    halves bits = vec_bits(v);
    return bits_vec((halves){_mm256_slli_epi32(bits.low, n), _mm256_slli_epi32(bits.high, n)});
}

ALWAYS_INLINE vec vec_add_bits_where(mask m, vec a, vec b)
{
    return vec_add_bits(a, vec_keep(m, b));
}

ALWAYS_INLINE vec vec_lookup(const uint32_t table[8], vec indices)
{
    __m256i entries = _mm256_loadu_si256((const void *)table);
    halves twice = {entries, entries};
    return bits_vec(BOTH(halves, _mm256_permutevar8x32_epi32, twice, vec_bits(indices)));
}

ALWAYS_INLINE unsigned mask_bits(mask m)
{
    return (unsigned)(_mm256_movemask_ps(m.low) | _mm256_movemask_ps(m.high) << 8);
}

/* A blend reads only the sign of each lane, so each lane shifts its own bit there. */
ALWAYS_INLINE __m256 where_eight(__m256i word, int first_bit, __m256 set, __m256 clear)
{
    __m256i shifts = _mm256_sub_epi32(_mm256_setr_epi32(31, 30, 29, 28, 27, 26, 25, 24),
                                      _mm256_set1_epi32(first_bit));
    return _mm256_blendv_ps(clear, set, as_floats(_mm256_sllv_epi32(word, shifts)));
}

ALWAYS_INLINE vec vec_where_bits(const uint32_t *bitmap, size_t vector, vec set, vec clear)
{
    __m256i word = _mm256_set1_epi32((int)bitmap[vector / 2]);
    int first_bit = (int)(vector % 2) * LANES;
    return (vec){where_eight(word, first_bit, set.low, clear.low),
                 where_eight(word, first_bit + 8, set.high, clear.high)};
}

ALWAYS_INLINE vec vec_max_where_bits(const uint32_t *bitmap, size_t vector, vec a, vec b)
{
    return vec_max(a, vec_where_bits(bitmap, vector, b, vec_splat(-INFINITY)));
}

ALWAYS_INLINE bool vec_all_bits_set(vec a, vec b)
{
    vec both = vec_keep(a, b);
    return _mm256_testc_si256(as_bits(_mm256_and_ps(both.low, both.high)), _mm256_set1_epi32(-1));
}

/* Entry m lists the set bits of m, lowest first, one to a byte. Each level puts its own bit's
 * number in front of the list that the higher bits made. */
#define PACK_0(list) (list), (list) << 8
#define PACK_1(list) PACK_0(list), PACK_0((list) << 8 | 1)
#define PACK_2(list) PACK_1(list), PACK_1((list) << 8 | 2)
#define PACK_3(list) PACK_2(list), PACK_2((list) << 8 | 3)
#define PACK_4(list) PACK_3(list), PACK_3((list) << 8 | 4)
#define PACK_5(list) PACK_4(list), PACK_4((list) << 8 | 5)
#define PACK_6(list) PACK_5(list), PACK_5((list) << 8 | 6)
static const uint64_t packings[256] = {PACK_6(0ULL), PACK_6(7ULL)};

ALWAYS_INLINE void pack_eight(void *at, unsigned bits, __m256 v)
{
    __m256i order = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)&packings[bits]));
    _mm256_storeu_ps(at, _mm256_permutevar8x32_ps(v, order));
}

ALWAYS_INLINE void vec_pack(void *at, unsigned bits, vec v)
{
    pack_eight(at, bits & 0xFF, v.low);
    pack_eight((float *)at + count_bits(bits & 0xFF), bits >> 8, v.high);
}

#define KERNELS sampling_kernels_avx2
#define KERNELS_ISA SAMPLING_ISA_AVX2
#include "kernels/template.h"
#endif
