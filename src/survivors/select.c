#include "survivors/select.h"

#include "survivors/blocks.h"

/* Rounds after which the pivots stop trusting samples, so that no row can make them all bad. */
enum {
    SAMPLED_ROUNDS = 24
};

/* The highest of the few values that has at least `rank` others above it or tied with it. */
static float value_at_rank(const struct kernels *kernels, const float *values, size_t n,
                           size_t rank)
{
    int32_t greater[GROUP];
    kernels->count_greater(values, n, greater);
    /* Ties share a count, so the value wanted has the greatest count that does not pass the rank.
     */
    int32_t best = 0;
    for (size_t i = 0; i < n; i++) {
        int32_t candidate = greater[i] <= (int32_t)rank ? greater[i] * GROUP + (int32_t)i : 0;
        best = candidate > best ? candidate : best;
    }
    return values[best % GROUP];
}

/* Aims a little past the target from the nearer end, so that the part to keep is the short one. */
static float sample_pivot(const struct kernels *kernels, const float *keys, size_t n, double share)
{
    float sample[LANES];
    for (size_t i = 0; i < LANES; i++) {
        /* Multiples of the golden ratio fall in step with no pattern of lanes or blocks. */
        uint32_t fraction = (uint32_t)(i + 1) * 0x9E3779B9U;
        sample[i] = keys[(uint64_t)fraction * n >> 32];
    }
    size_t rank = min_size((size_t)(share * LANES), LANES - 1);
    return value_at_rank(kernels, sample, LANES, rank < LANES / 2 ? rank + 1 : rank - 1);
}

static float middle_pivot(float low, float high)
{
    return ordinal_float((uint32_t)(((uint64_t)float_ordinal(low) + float_ordinal(high)) / 2));
}

struct crossing select_crossing(const struct kernels *kernels, const float *keys, float *weights,
                                size_t n, double target, float *spare)
{
    float low = LOWEST_LOGIT, high = INFINITY;
    size_t n_above = 0;
    for (size_t round = 0;; round++) {
        float pivot;
        if (!weights && n <= GROUP)
            pivot = value_at_rank(kernels, keys, n, (size_t)target - 1);
        else if (round < SAMPLED_ROUNDS)
            pivot = sample_pivot(kernels, keys, n, weights ? 0.5 : target / (double)n);
        else
            pivot = middle_pivot(low, high);

        pivot = pivot > low ? pivot : low;

        size_t padded = round_up(n, LANES);
        if (!weights && keys != spare && 4 * target < (double)n) {
            /* The pivot is most likely low enough, and the keys stay intact if it is not. */
            size_t n_reaching = kernels->filter(keys, NULL, padded, pivot, high, spare, NULL);
            if ((double)n_reaching >= target) {
                n = n_reaching;
                pad_to_group(spare, n);
                keys = spare;
                continue;
            }
        }
        struct tally tally = kernels->tally(keys, weights, padded, pivot);
        if (tally.above >= target) {
            low = float_above(pivot);
        } else if (tally.reaching >= target || (weights && tally.n_reaching == n) || pivot == low) {
            return (struct crossing){pivot, n_above + tally.n_above,
                                     tally.n_reaching - tally.n_above, target - tally.above};
        } else {
            high = float_below(pivot);
            n_above += tally.n_reaching;
            target -= tally.reaching;
        }
        n = kernels->filter(keys, weights, padded, low, high, spare, weights);
        pad_to_group(spare, n);
        if (!n)
            return (struct crossing){low, n_above, 0, target};
        keys = spare;
    }
}
