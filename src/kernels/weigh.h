/* Kernels that take exponentials and sum. */

/* A weight is `power` * `fraction`, left apart so that a sum can fuse the product. */
struct exponential {
    vec power;
    vec fraction;
};

/*
 * 2^x is 2^(k/8) * 2^r with k whole and |r| <= 1/16. Adding 1.5 * 2^20 rounds x to eighths and
 * leaves k in the low bits, where three index a table and the rest become the exponent. SLEEF's own
 * is more than twice as slow through its call; the tests compare the two on the whole domain.
 */
ALWAYS_INLINE struct exponential exponential(vec logits, const struct weighing *weighing)
{
    /* The bits of 2^(k/8), less the k << 20 that comes back with the exponent. */
    static const uint32_t eighths[8] = {0x3F800000, 0x3F7B95C2, 0x3F7837F0, 0x3F75FED7,
                                        0x3F7504F3, 0x3F75672A, 0x3F7744FD, 0x3F7AC0C7};
    vec scale = vec_splat(weighing->scale), floors = vec_splat(weighing->floor);
    vec rounder = vec_splat(0x1.8p20F - weighing->offset);

    vec clamped = vec_max(logits, floors);
    vec rounded = vec_fma(clamped, scale, rounder);
    vec r = vec_fma(clamped, scale, vec_sub(rounder, rounded));
    vec power = vec_add_bits(vec_lookup(eighths, rounded), vec_shift_left_20(rounded));

    vec fraction = vec_fma(r, vec_splat(0.05550411F), vec_splat(0.24025764F));
    fraction = vec_fma(fraction, r, vec_splat(0.69314718F));
    fraction = vec_fma(fraction, r, vec_splat(1));
    return (struct exponential){vec_keep(vec_at_least(logits, floors), power), fraction};
}

enum extra {
    NO_EXTRA,
    EXTRA_STORE,
    EXTRA_SPLIT,
    EXTRA_DROP
};

ALWAYS_INLINE struct weight_sums sum_weights(const float *logits, size_t n,
                                             const struct weighing *weighing, enum extra extra,
                                             float level, float *weights, float *lane_sums)
{
    const struct weighing given = *weighing;
    vec levels = vec_splat(level);
    vec mass[2] = {vec_splat(0), vec_splat(0)};
    vec other[2] = {vec_splat(0), vec_splat(0)};
    for (size_t i = 0; i < n; i += 2 * LANES) {
        UNROLLED
        for (size_t j = 0; j < 2; j++) {
            vec values = vec_load(logits + i + j * LANES);
            struct exponential weight = exponential(values, &given);
            mass[j] = vec_fma(weight.power, weight.fraction, mass[j]);
            if (extra == EXTRA_STORE) {
                vec_store(weights + i + j * LANES, vec_mul(weight.power, weight.fraction));
            } else if (extra == EXTRA_SPLIT) {
                vec power = vec_keep(vec_at_least(values, levels), weight.power);
                other[j] = vec_fma(power, weight.fraction, other[j]);
            } else if (extra == EXTRA_DROP) {
                vec drop = vec_sub(vec_max(values, vec_splat(given.floor)), levels);
                other[j] = vec_fma(vec_mul(weight.power, weight.fraction), drop, other[j]);
            }
        }
    }
    vec lanes = vec_add(mass[0], mass[1]);
    if (extra == EXTRA_STORE)
        vec_store(lane_sums, lanes);
    return (struct weight_sums){vec_sum_across(lanes), vec_sum_across(vec_add(other[0], other[1]))};
}

static float mass(const float *logits, size_t n, const struct weighing *weighing)
{
    return sum_weights(logits, n, weighing, NO_EXTRA, 0, NULL, NULL).mass;
}

static float weigh(const float *logits, size_t n, const struct weighing *weighing, float *weights,
                   float *lane_sums)
{
    return sum_weights(logits, n, weighing, EXTRA_STORE, 0, weights, lane_sums).mass;
}

static struct weight_sums split_mass(const float *logits, size_t n, const struct weighing *weighing,
                                     float split)
{
    return sum_weights(logits, n, weighing, EXTRA_SPLIT, split, NULL, NULL);
}

static struct weight_sums mass_and_drop(const float *logits, size_t n,
                                        const struct weighing *weighing, float top)
{
    return sum_weights(logits, n, weighing, EXTRA_DROP, top, NULL, NULL);
}

static void vector_masses(const float *logits, size_t n_vectors, const struct weighing *weighing,
                          float *masses)
{
    const struct weighing given = *weighing;
    for (size_t i = 0; i < n_vectors; i++) {
        struct exponential weight = exponential(vec_load(logits + i * LANES), &given);
        masses[i] = vec_sum_across(vec_mul(weight.power, weight.fraction));
    }
}

static struct moments moments(const float *values, size_t n, float low, float center)
{
    vec lows = vec_splat(low), centers = vec_splat(center), zero = vec_splat(0);
    vec count = zero, sum = zero, squares = zero;
    for (size_t i = 0; i < n; i += 2 * LANES) {
        vec a = vec_load(values + i), b = vec_load(values + i + LANES);
        mask has_a = vec_at_least(a, lows), has_b = vec_at_least(b, lows);
        a = vec_keep(has_a, vec_sub(a, centers));
        b = vec_keep(has_b, vec_sub(b, centers));
        count =
            vec_add(count, vec_add(vec_keep(has_a, vec_splat(1)), vec_keep(has_b, vec_splat(1))));
        sum = vec_add(sum, vec_add(a, b));
        squares = vec_add(squares, vec_fma(a, a, vec_mul(b, b)));
    }
    return (struct moments){vec_sum_across(count), vec_sum_across(sum), vec_sum_across(squares)};
}

/* The compiler vectorises these two, and each element's result is fixed by IEEE 754. */
static void rescale(const float *logits, size_t n, const struct rescaling *rescaling, float *out)
{
    const struct rescaling given = *rescaling;
    for (size_t i = 0; i < n; i++)
        out[i] = rescale_logit(logits[i], &given);
}

static void multiply(float *values, size_t n, float factor)
{
    for (size_t i = 0; i < n; i++)
        values[i] *= factor;
}
