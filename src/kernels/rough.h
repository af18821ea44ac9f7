/* Kernels that bound a mass without the cost of an exact exponential. */

/* 2^x with straight lines between whole x, which is how a float's bits read. Adding 1.5 * 2^15
 * leaves x in 256ths in the low bits. It is from 0.14 percent too low to 6.3 percent too high. */
ALWAYS_INLINE vec rough_weights(vec logits, const struct weighing *weighing, bool zeroes)
{
    vec floors = vec_splat(weighing->floor);
    vec rounded = vec_fma(vec_max(floors, logits), vec_splat(weighing->scale),
                          vec_splat(0x1.8p15F + 127 - weighing->offset));
    vec weights = vec_shift_left(rounded, 15);
    return zeroes ? vec_keep(vec_at_least(logits, floors), weights) : weights;
}

static void bound_by_maxima(const struct run *maxima, const struct weighing *weighing,
                            float *lane_masses, float *masses)
{
    const struct weighing given = *weighing;
    const float *logits = maxima->logits;
    for (size_t i = 0, n = maxima->size / LANES; i < n; i++) {
        vec weights = rough_weights(vec_load(logits + i * LANES), &given, true);
        vec_store(lane_masses + i * LANES, vec_mul(weights, vec_splat(LEAST_OF_ROUGH)));
        masses[i] = vec_sum_across(weights) * (LANE_DEPTH * MOST_OF_ROUGH);
    }
}

struct lane_sums {
    vec mass, other;
};

/* In pairs, so that a sum does not wait for its last addition. */
ALWAYS_INLINE struct lane_sums add_rough_pairs(sampling_dtype dtype, struct run run,
                                               const struct weighing *weighing, vec splits,
                                               bool is_split)
{
    struct lane_sums sums = {vec_splat(0), vec_splat(0)};
    ROLLED
    for (size_t i = 0; i < run.size / LANES; i += 2) {
        vec a = vec_pinned(load_as(run.logits, dtype, i)),
            b = vec_pinned(load_as(run.logits, dtype, i + 1));
        vec of_a = rough_weights(a, weighing, false), of_b = rough_weights(b, weighing, false);
        if (is_split)
            sums.other = vec_add(sums.other, vec_add(vec_keep(vec_at_least(a, splits), of_a),
                                                     vec_keep(vec_at_least(b, splits), of_b)));
        sums.mass = vec_add(sums.mass, vec_add(of_a, of_b));
    }
    return sums;
}

/* Under a cut most vectors hold no survivor. */
ALWAYS_INLINE struct lane_sums add_rough_survivors(const float *logits, size_t n,
                                                   const struct weighing *weighing, vec splits)
{
    struct lane_sums sums = {vec_splat(0), vec_splat(0)};
    for (uint64_t hits = find_hits(logits, SAMPLING_F32, n, vec_splat(weighing->floor)); hits;
         hits &= hits - 1) {
        vec found = vec_load(logits + lowest_bit(hits) * LANES);
        vec weights = rough_weights(found, weighing, true);
        sums.mass = vec_add(sums.mass, weights);
        sums.other = vec_add(sums.other, vec_keep(vec_at_least(found, splits), weights));
    }
    return sums;
}

static struct weight_sums sum_lanes_roughly(const struct run *run, const struct weighing *weighing,
                                            float split, float *lane_sums)
{
    const struct weighing given = *weighing;
    vec splits = vec_splat(split);
    struct lane_sums sums =
        given.is_cut   ? add_rough_survivors(run->logits, run->size, &given, splits)
        : isnan(split) ? FOR_DTYPE(run->dtype, add_rough_pairs, *run, &given, splits, false)
                       : FOR_DTYPE(run->dtype, add_rough_pairs, *run, &given, splits, true);
    vec_store(lane_sums, vec_mul(sums.mass, vec_splat(LEAST_OF_ROUGH)));
    return (struct weight_sums){vec_sum_across(sums.mass), vec_sum_across(sums.other)};
}
