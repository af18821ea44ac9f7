/* The last three steps of a reduction, which AVX2 and AVX-512 share. */
#ifndef SAMPLING_X86_ACROSS_H
#define SAMPLING_X86_ACROSS_H

#include "internal.h"

#include <immintrin.h>

ALWAYS_INLINE float sum_of_eight(__m256 v)
{
    __m128 four = _mm_add_ps(_mm256_castps256_ps128(v), _mm256_extractf128_ps(v, 1));
    __m128 two = _mm_add_ps(four, _mm_movehl_ps(four, four));
    return _mm_cvtss_f32(_mm_add_ss(two, _mm_movehdup_ps(two)));
}

ALWAYS_INLINE float max_of_eight(__m256 v)
{
    __m128 four = _mm_max_ps(_mm256_castps256_ps128(v), _mm256_extractf128_ps(v, 1));
    __m128 two = _mm_max_ps(four, _mm_movehl_ps(four, four));
    return _mm_cvtss_f32(_mm_max_ss(two, _mm_movehdup_ps(two)));
}

ALWAYS_INLINE uint32_t or_of_eight(__m256 v)
{
    __m128 four = _mm_or_ps(_mm256_castps256_ps128(v), _mm256_extractf128_ps(v, 1));
    __m128 two = _mm_or_ps(four, _mm_movehl_ps(four, four));
    return (uint32_t)_mm_cvtsi128_si32(_mm_castps_si128(_mm_or_ps(two, _mm_movehdup_ps(two))));
}

#endif
