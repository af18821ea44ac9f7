#include "read_kernels.h"

#include <cmath>

#if defined(__aarch64__)
#include <arm_neon.h>
#endif

namespace
{

#if defined(__AVX512F__)
constexpr size_t lanes = 16;
#elif defined(__AVX2__)
constexpr size_t lanes = 8;
#else
constexpr size_t lanes = 4;
#endif

using Vector = float __attribute__((vector_size(lanes * sizeof(float)), may_alias));

// One instruction: x86 defines its maximum by this very comparison.
template <typename Value> Value larger(Value a, Value b)
{
    return a > b ? a : b;
}

#if defined(__aarch64__)
Vector larger(Vector a, Vector b)
{
    return vmaxq_f32(a, b);
}
#endif

// Walks `streams` parts of the row side by side, which can keep more cache misses in flight.
template <size_t streams, size_t unroll> float maximum(const float *values, size_t n_values)
{
    const auto *vectors = reinterpret_cast<const Vector *>(values);
    const size_t n_vectors = n_values / lanes;
    const size_t part = n_vectors / (streams * unroll) * unroll;
    const Vector lowest = Vector{} - INFINITY;

    Vector maxima[streams * unroll];
    for (Vector &start : maxima)
        start = lowest;
    for (size_t i = 0; i < part; i += unroll)
        for (size_t j = 0; j < streams * unroll; j++)
            maxima[j] = larger(maxima[j], vectors[j / unroll * part + i + j % unroll]);

    Vector top = lowest;
    for (Vector found : maxima)
        top = larger(top, found);
    for (size_t i = streams * part; i < n_vectors; i++)
        top = larger(top, vectors[i]);
    float result = -INFINITY;
    for (size_t lane = 0; lane < lanes; lane++)
        result = larger(result, top[lane]);
    for (size_t i = n_vectors * lanes; i < n_values; i++)
        result = larger(result, values[i]);
    return result;
}

} // namespace

const ReadKernels READ_KERNELS = {maximum<1, 2>, maximum<1, 4>, maximum<1, 8>, maximum<1, 16>,
                                  maximum<2, 4>, maximum<4, 2>, maximum<8, 2>};
