/*
 * Defines the table KERNELS for KERNELS_ISA. The including file first supplies the vocabulary,
 * which kernels_scalar.c spells out in plain C.
 */

#define UNROLLED _Pragma("GCC unroll 4")
/* Unrolled in full, a block's loads come out of order and defeat the prefetcher. */
#define ROLLED _Pragma("GCC unroll 1")

/* A vocabulary whose vectors take many registers sets this to ROLLED. */
#ifndef TWICE_IF_ROOM
#define TWICE_IF_ROOM _Pragma("GCC unroll 2")
#endif

/* Calls an inlined function with the element type as a constant first argument. */
#define FOR_DTYPE(dtype, function, ...)                                                            \
    ((dtype) == SAMPLING_F32   ? function(SAMPLING_F32, __VA_ARGS__)                               \
     : (dtype) == SAMPLING_F16 ? function(SAMPLING_F16, __VA_ARGS__)                               \
                               : function(SAMPLING_BF16, __VA_ARGS__))

ALWAYS_INLINE vec load_as(const void *logits, sampling_dtype dtype, size_t vector)
{
    const void *at = logit_at(logits, dtype, vector * LANES);
    if (dtype == SAMPLING_F32)
        return vec_load(at);
    return dtype == SAMPLING_F16 ? vec_load_f16(at) : vec_load_bf16(at);
}

#include "kernels/compare.h"
#include "kernels/elementwise.h"
#include "kernels/rough.h"
#include "kernels/scan.h"
#include "kernels/weigh.h"

const struct kernels KERNELS = {
    .isa = KERNELS_ISA,
    .scan = scan,
    .widen = widen,
    .unpack_records = unpack_records,
    .maximum = maximum,
    .fold = fold,
    .match = match,
    .collect = collect,
    .filter = filter,
    .tally = tally,
    .sum_reaching = sum_reaching,
    .count = count,
    .count_greater = count_greater,
    .add_mass = add_mass,
    .weigh = weigh,
    .sum_lanes = sum_lanes,
    .sum_lanes_roughly = sum_lanes_roughly,
    .add_mass_and_drop = add_mass_and_drop,
    .weigh_unscanned = weigh_unscanned,
    .to_logprobs = to_logprobs,
    .bound_by_maxima = bound_by_maxima,
    .add_moments = add_moments,
    .fill = fill_floats,
    .rescale = rescale,
    .add_biases = add_biases,
    .penalise = penalise,
    .nearness = nearness,
    .multiply = multiply,
};
