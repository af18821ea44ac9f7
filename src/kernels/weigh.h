/* Kernels that take exponentials and sum. */

/* A weight is `power` * `fraction`, left apart so that a sum can fuse the product. */
struct exponential {
    vec power, fraction;
};

/*
 * 2^x is 2^(k/8) * 2^r with k whole and |r| <= 1/16. Adding 1.5 * 2^20 rounds x to eighths and
 * leaves k in the low bits, where three index a table and the rest become the exponent. SLEEF's own
 * is more than twice as slow through its call; the tests compare the two on the whole domain.
 */
ALWAYS_INLINE struct exponential exponential(vec logits, const struct weighing *weighing,
                                             bool zeroes)
{
    /* The bits of 2^(k/8), less the k << 20 that comes back with the exponent. */
    static const uint32_t eighths[8] = {0x3F800000, 0x3F7B95C2, 0x3F7837F0, 0x3F75FED7,
                                        0x3F7504F3, 0x3F75672A, 0x3F7744FD, 0x3F7AC0C7};
    vec scale = vec_splat(weighing->scale), floors = vec_splat(weighing->floor);
    vec rounder = vec_splat(0x1.8p20F - weighing->offset);

    vec clamped = vec_max(floors, logits);
    vec rounded = vec_fma(clamped, scale, rounder);
    vec r = vec_fma(clamped, scale, vec_sub(rounder, rounded));
    vec power = vec_add_bits(vec_lookup(eighths, rounded), vec_shift_left(rounded, 20));

    vec fraction = vec_fma(r, vec_splat(0.05550411F), vec_splat(0.24025764F));
    fraction = vec_fma(fraction, r, vec_splat(0.69314718F));
    fraction = vec_fma(fraction, r, vec_splat(1));
    if (zeroes)
        power = vec_keep(vec_at_least(logits, floors), power);
    return (struct exponential){power, fraction};
}

enum extra {
    NO_EXTRA,
    EXTRA_STORE,
    EXTRA_SPLIT,
    EXTRA_DROP,
    EXTRA_COPY_AND_MAX,
    EXTRA_STORE_AND_MAX
};

/* A sum over one block, and what it does besides. The choices are constant at each call, so all
 * that is not chosen folds away. */
struct summing {
    enum extra extra;
    sampling_dtype dtype;
    struct weighing weighing;
    float level;
    float *weights;
    vec mass, other;
};

ALWAYS_INLINE void add_vector(struct summing *sum, const void *logits, size_t index, bool zeroes)
{
    vec values = vec_pinned(load_as(logits, sum->dtype, index));
    struct exponential weight = exponential(values, &sum->weighing, zeroes);
    sum->mass = vec_fma(weight.power, weight.fraction, sum->mass);
    if (sum->extra == EXTRA_STORE || sum->extra == EXTRA_STORE_AND_MAX)
        vec_store(sum->weights + index * LANES, vec_mul(weight.power, weight.fraction));
    if (sum->extra == EXTRA_COPY_AND_MAX)
        vec_store(sum->weights + index * LANES, values);
    if (sum->extra == EXTRA_COPY_AND_MAX || sum->extra == EXTRA_STORE_AND_MAX) {
        sum->other = vec_max(sum->other, values);
    } else if (sum->extra == EXTRA_SPLIT) {
        vec power = vec_keep(vec_at_least(values, vec_splat(sum->level)), weight.power);
        sum->other = vec_fma(power, weight.fraction, sum->other);
    } else if (sum->extra == EXTRA_DROP) {
        vec drop = vec_sub(vec_max(vec_splat(sum->weighing.floor), values), vec_splat(sum->level));
        sum->other = vec_fma(vec_mul(weight.power, weight.fraction), drop, sum->other);
    }
}

/* Two sums take turns, so that neither waits for its last multiply-add. */
ALWAYS_INLINE void add_block(struct summing *sum, const void *logits, size_t n, bool zeroes)
{
    vec waiting = vec_splat(0);
    TWICE_IF_ROOM
    for (size_t i = 0; i < n / GROUP * (GROUP / LANES); i++) {
        add_vector(sum, logits, i, zeroes);
        vec added = sum->mass;
        sum->mass = waiting;
        waiting = added;
    }
    sum->mass = vec_add(sum->mass, waiting);
}

/* Under a cut most vectors hold no survivor. */
ALWAYS_INLINE void add_survivors(struct summing *sum, const void *logits, size_t n)
{
    if (sum->dtype != SAMPLING_F32 || !sum->weighing.is_cut) {
        add_block(sum, logits, n, false);
        return;
    }
    for (uint64_t hits = find_hits(logits, SAMPLING_F32, n, vec_splat(sum->weighing.floor)); hits;
         hits &= hits - 1)
        add_vector(sum, logits, lowest_bit(hits), true);
}

ALWAYS_INLINE void add_run(sampling_dtype dtype, struct run run, struct summing sum,
                           struct weight_sums *totals)
{
    sum.dtype = dtype;
    for (size_t start = 0; start < run.size; start += BLOCK) {
        sum.mass = sum.other = vec_splat(0);
        add_survivors(&sum, logit_at(run.logits, dtype, start), min_size(BLOCK, run.size - start));
        totals->mass += vec_sum_across(sum.mass);
        if (sum.extra != NO_EXTRA)
            totals->other += vec_sum_across(sum.other);
    }
}

static void add_mass(const struct run *run, const struct weighing *weighing,
                     struct weight_sums *totals)
{
    struct summing sum = {.weighing = *weighing};
    FOR_DTYPE(run->dtype, add_run, *run, sum, totals);
}

static void add_mass_and_drop(const struct run *run, const struct weighing *weighing, float top,
                              struct weight_sums *totals)
{
    struct summing sum = {.extra = EXTRA_DROP, .weighing = *weighing, .level = top};
    FOR_DTYPE(run->dtype, add_run, *run, sum, totals);
}

static float weigh(const float *logits, size_t n, const struct weighing *weighing, float *weights,
                   float *lane_sums)
{
    struct summing sum = {.extra = EXTRA_STORE, .weighing = *weighing, .weights = weights};
    add_block(&sum, logits, n, true);
    vec_store(lane_sums, sum.mass);
    return vec_sum_across(sum.mass);
}

static struct weight_sums sum_lanes(const struct run *run, const struct weighing *weighing,
                                    float split, float *lane_sums)
{
    struct summing sum = {.extra = EXTRA_SPLIT, .weighing = *weighing, .level = split};
    add_survivors(&sum, run->logits, run->size);
    vec_store(lane_sums, sum.mass);
    return (struct weight_sums){vec_sum_across(sum.mass), vec_sum_across(sum.other)};
}

ALWAYS_INLINE void weigh_unscanned_as(sampling_dtype dtype, enum extra extra, struct run run,
                                      const struct weighing *weighing, float *weights,
                                      struct weight_sums *totals)
{
    struct summing sum = {.extra = extra,
                          .dtype = dtype,
                          .weighing = *weighing,
                          .other = vec_splat((float)totals->other)};
    for (size_t start = 0; start < run.size; start += BLOCK) {
        sum.mass = vec_splat(0);
        sum.weights = weights + start;
        add_block(&sum, logit_at(run.logits, dtype, start), min_size(BLOCK, run.size - start),
                  false);
        totals->mass += vec_sum_across(sum.mass);
    }
    totals->other = vec_max_across(sum.other);
}

static void weigh_unscanned(const struct run *run, const struct weighing *weighing,
                            bool writes_logits, float *out, struct weight_sums *totals)
{
    if (writes_logits)
        FOR_DTYPE(run->dtype, weigh_unscanned_as, EXTRA_COPY_AND_MAX, *run, weighing, out, totals);
    else
        FOR_DTYPE(run->dtype, weigh_unscanned_as, EXTRA_STORE_AND_MAX, *run, weighing, out, totals);
}

/* It runs backwards, since the end was written last. */
static void to_logprobs(float *logits, size_t n, const struct rescaling *rescaling)
{
    vec top = vec_splat((float)rescaling->top), factor = vec_splat((float)rescaling->factor);
    vec shift = vec_splat((float)-rescaling->offset);
    for (; n; n -= LANES) {
        vec found = vec_pinned(vec_load(logits + n - LANES));
        /* This is -inf for -inf, and the lowest float for any other logit. */
        vec least = vec_fma(found, vec_splat(1e-30F), vec_splat(-FLT_MAX));
        vec_store(logits + n - LANES, vec_max(least, vec_fma(vec_sub(found, top), factor, shift)));
    }
}

/* Without `masks` it takes every value to reach `low`. */
ALWAYS_INLINE struct moments block_moments(struct run block, float low, float center, bool masks)
{
    vec lows = vec_splat(low), shift = vec_splat(-center), zero = vec_splat(0);
    /* Some CPUs compare and add on the same units, so the shift goes through a multiply-add. */
    vec one = vec_pinned(vec_splat(1));
    vec counts = zero, sum = zero, squares = zero;
    for (size_t i = 0; i < block.size / LANES; i += 2) {
        vec shifted[2];
        UNROLLED
        for (size_t j = 0; j < 2; j++) {
            vec found = vec_pinned(load_as(block.logits, block.dtype, i + j));
            shifted[j] = vec_fma(found, one, shift);
            if (masks) {
                shifted[j] = vec_keep(vec_at_least(found, lows), shifted[j]);
                counts = vec_count(counts, vec_at_least(found, lows));
            }
        }
        sum = vec_add(sum, vec_add(shifted[0], shifted[1]));
        squares =
            vec_add(squares, vec_fma(shifted[0], shifted[0], vec_mul(shifted[1], shifted[1])));
    }
    return (struct moments){masks ? sum_counts(counts) : block.size, vec_sum_across(sum),
                            vec_sum_across(squares)};
}

/* Most rows hold no -inf, and one that does gives itself away in the sum. */
ALWAYS_INLINE void add_moments_as(sampling_dtype dtype, struct run run, float low, float center,
                                  struct moments *totals)
{
    bool masks = low > -FLT_MAX;
    for (size_t start = 0; start < run.size; start += BLOCK) {
        struct run block = {logit_at(run.logits, dtype, start), dtype,
                            min_size(BLOCK, run.size - start)};
        struct moments found = {0};
        if (!masks)
            found = block_moments(block, low, center, false);
        if (masks || !isfinite(found.sum)) {
            found = block_moments(block, low, center, true);
            masks = true;
        }
        totals->count += found.count;
        totals->sum += found.sum;
        totals->sum_of_squares += found.sum_of_squares;
    }
}

static void add_moments(const struct run *run, float low, float center, struct moments *totals)
{
    FOR_DTYPE(run->dtype, add_moments_as, *run, low, center, totals);
}
