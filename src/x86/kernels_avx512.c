/* The vocabulary for AVX-512 (F, BW, DQ and VL): a vector is one register. */
#include "kernels/kernels.h"

#ifdef __x86_64__
#include "x86/across.h"

typedef __m512 vec;
typedef __mmask16 mask;
typedef __m512i halves;

/* clang-format off */
ALWAYS_INLINE __m512i as_bits(vec v) { return _mm512_castps_si512(v); }
ALWAYS_INLINE vec as_floats(__m512i v) { return _mm512_castsi512_ps(v); }

ALWAYS_INLINE vec vec_load(const void *at) { return _mm512_loadu_ps(at); }
ALWAYS_INLINE vec vec_load_f16(const void *at) { return _mm512_cvtph_ps(_mm256_loadu_si256(at)); }
ALWAYS_INLINE void vec_store(void *at, vec v) { _mm512_storeu_ps(at, v); }
ALWAYS_INLINE vec vec_splat(float x) { return _mm512_set1_ps(x); }
ALWAYS_INLINE vec vec_splat_bits(uint32_t x) { return as_floats(_mm512_set1_epi32((int)x)); }
ALWAYS_INLINE vec vec_add(vec a, vec b) { return _mm512_add_ps(a, b); }
ALWAYS_INLINE vec vec_sub(vec a, vec b) { return _mm512_sub_ps(a, b); }
ALWAYS_INLINE vec vec_mul(vec a, vec b) { return _mm512_mul_ps(a, b); }
ALWAYS_INLINE vec vec_fma(vec a, vec b, vec c) { return _mm512_fmadd_ps(a, b, c); }
ALWAYS_INLINE vec vec_max(vec a, vec b) { return _mm512_max_ps(a, b); }
ALWAYS_INLINE vec vec_shift_left(vec v, unsigned n) { return as_floats(_mm512_slli_epi32(as_bits(v), n)); }
ALWAYS_INLINE vec vec_keep(mask m, vec v) { return _mm512_maskz_mov_ps(m, v); }

ALWAYS_INLINE mask vec_at_least(vec a, vec b) { return _mm512_cmp_ps_mask(a, b, _CMP_GE_OQ); }
ALWAYS_INLINE mask vec_greater(vec a, vec b) { return _mm512_cmp_ps_mask(a, b, _CMP_GT_OQ); }
ALWAYS_INLINE mask mask_and(mask a, mask b) { return a & b; }
ALWAYS_INLINE unsigned mask_bits(mask m) { return m; }

ALWAYS_INLINE halves halves_load(const void *at) { return _mm512_loadu_si512(at); }
ALWAYS_INLINE void halves_store(void *at, halves h) { _mm512_storeu_si512(at, h); }
ALWAYS_INLINE halves halves_max_signed(halves a, halves b) { return _mm512_max_epi16(a, b); }
ALWAYS_INLINE halves halves_max_unsigned(halves a, halves b) { return _mm512_max_epu16(a, b); }
ALWAYS_INLINE halves halves_min_unsigned(halves a, halves b) { return _mm512_min_epu16(a, b); }
/* clang-format on */

ALWAYS_INLINE vec vec_pinned(vec v)
{
    __asm__("" : "+v"(v));
    return v;
}

ALWAYS_INLINE vec vec_load_bf16(const void *at)
{
    __m512i order = _mm512_slli_epi32(
        _mm512_set_epi32(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0), 16);
    return as_floats(_mm512_maskz_permutexvar_epi16(
        0xAAAAAAAA, order, _mm512_castsi256_si512(_mm256_loadu_si256(at))));
}

ALWAYS_INLINE vec vec_add_bits(vec a, vec b)
{
    return as_floats(_mm512_add_epi32(as_bits(a), as_bits(b)));
}

ALWAYS_INLINE vec vec_add_bits_where(mask m, vec a, vec b)
{
    return as_floats(_mm512_mask_add_epi32(as_bits(a), m, as_bits(a), as_bits(b)));
}

ALWAYS_INLINE vec vec_count(vec counts, mask m)
{
    return vec_add_bits_where(m, counts, vec_splat_bits(1));
}

ALWAYS_INLINE vec vec_from_counts(vec counts)
{
    return _mm512_cvtepi32_ps(as_bits(counts));
}

ALWAYS_INLINE uint32_t vec_or_across(vec v)
{
    return or_of_eight(_mm256_or_ps(_mm512_castps512_ps256(v), _mm512_extractf32x8_ps(v, 1)));
}

ALWAYS_INLINE vec vec_lookup(const uint32_t table[8], vec indices)
{
    __m512i twice = _mm512_broadcast_i32x8(_mm256_loadu_si256((const void *)table));
    return as_floats(_mm512_permutexvar_epi32(as_bits(indices), twice));
}

ALWAYS_INLINE vec vec_where_bits(const uint32_t *bitmap, size_t vector, vec set, vec clear)
{
    /* One load serves four vectors. Compilers would take each mask through a general register. */
    __mmask64 four;
    __asm__("kmovq %1, %0" : "=k"(four) : "m"(((const char(*)[8])bitmap)[vector / 4]));
    if (vector % 4 == 1)
        four = _kshiftri_mask64(four, 16);
    else if (vector % 4 == 2)
        four = _kshiftri_mask64(four, 32);
    else if (vector % 4 == 3)
        four = _kshiftri_mask64(four, 48);
    mask bits = (mask)four;
    return _mm512_mask_mov_ps(clear, bits, set);
}

ALWAYS_INLINE vec vec_max_where_bits(const uint32_t *bitmap, size_t vector, vec a, vec b)
{
    return vec_where_bits(bitmap, vector, vec_max(a, b), a);
}

ALWAYS_INLINE bool vec_all_bits_set(vec a, vec b)
{
    return !_mm512_cmpneq_epi32_mask(as_bits(_mm512_and_ps(a, b)), _mm512_set1_epi32(-1));
}

/* Compressing straight to memory is microcoded on Zen 4, and the zeroing form has a false
 * dependency on its destination. */
ALWAYS_INLINE void vec_pack(void *at, unsigned bits, vec v)
{
    vec_store(at, _mm512_mask_compress_ps(v, (mask)bits, v));
}

ALWAYS_INLINE float vec_max_across(vec v)
{
    return max_of_eight(_mm256_max_ps(_mm512_castps512_ps256(v), _mm512_extractf32x8_ps(v, 1)));
}

ALWAYS_INLINE float vec_sum_across(vec v)
{
    return sum_of_eight(_mm256_add_ps(_mm512_castps512_ps256(v), _mm512_extractf32x8_ps(v, 1)));
}

#define KERNELS sampling_kernels_avx512
#define KERNELS_ISA SAMPLING_ISA_AVX512
#include "kernels/template.h"
#endif
