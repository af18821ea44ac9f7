/* Kernels that compare, count and pack. */

ALWAYS_INLINE mask between(vec values, vec low, vec high)
{
    values = vec_pinned(values);
    return mask_and(vec_at_least(values, low), vec_at_least(high, values));
}

static float maximum(const float *values, size_t n)
{
    vec maxima = vec_splat(-INFINITY);
    for (size_t i = 0; i < n; i += LANES)
        maxima = vec_max(maxima, vec_load(values + i));
    return vec_max_across(maxima);
}

static void fold(const float *values, size_t n, size_t stride, size_t width, float *out)
{
    for (size_t column = 0; column < width; column += GROUP) {
        vec lowest = vec_splat(-INFINITY);
        vec maxima[GROUP / LANES] = {lowest, lowest, lowest, lowest};
        for (size_t start = column; start < n; start += stride) {
            UNROLLED
            for (size_t i = 0; i < GROUP / LANES; i++)
                maxima[i] = vec_max(maxima[i], vec_load(values + start + i * LANES));
        }
        UNROLLED
        for (size_t i = 0; i < GROUP / LANES; i++)
            vec_store(out + column + i * LANES, maxima[i]);
    }
}

static void match(const float *values, size_t n, float low, float high, uint32_t *bits)
{
    vec lows = vec_splat(low), highs = vec_splat(high);
    for (size_t i = 0; i < n; i += 2 * LANES)
        bits[i / 32] = mask_bits(between(vec_load(values + i), lows, highs)) |
                       mask_bits(between(vec_load(values + i + LANES), lows, highs)) << LANES;
}

/* A bit for each of up to 32 vectors that has a value reaching `lows`. The bits gather lane by
 * lane, because moving each comparison to a general register would take longer than the load. */
ALWAYS_INLINE uint32_t find_32_hits(const void *logits, sampling_dtype dtype, size_t n_vectors,
                                    vec lows)
{
    vec even = vec_splat(0), odd = even, bit = vec_splat_bits(1);
    TWICE_IF_ROOM
    for (size_t i = 0; i < n_vectors; i += 2, bit = vec_shift_left(bit, 2)) {
        even = vec_add_bits_where(vec_at_least(load_as(logits, dtype, i), lows), even, bit);
        odd = vec_add_bits_where(vec_at_least(load_as(logits, dtype, i + 1), lows), odd, bit);
    }
    return vec_or_across(vec_add_bits(even, vec_shift_left(odd, 1)));
}

ALWAYS_INLINE uint64_t find_hits(const void *logits, sampling_dtype dtype, size_t n, vec lows)
{
    uint64_t hits = find_32_hits(logits, dtype, min_size(n / LANES, 32), lows);
    if (n > BLOCK / 2)
        hits |=
            (uint64_t)find_32_hits(logit_at(logits, dtype, BLOCK / 2), dtype, n / LANES - 32, lows)
            << 32;
    return hits;
}

/* A bit for each vector of a block that may have an allowed token in one of the lanes. Only a mask
 * that begins sparsely is worth the look. */
ALWAYS_INLINE uint64_t find_allowed(const uint32_t *allowed, unsigned lanes)
{
    if ((allowed[0] | allowed[1] | allowed[2] | allowed[3]) & (lanes | lanes << LANES))
        return UINT64_MAX;
    const uint64_t ones = UINT64_C(0x0001000100010001), low_bits = 0x7FFF * ones;
    uint64_t found = 0;
    ROLLED
    for (size_t i = 0; i < BLOCK_WORDS; i += 2) {
        uint64_t four = (allowed[i] | (uint64_t)allowed[i + 1] << 32) & lanes * ones;
        uint64_t tops = (((four & low_bits) + low_bits) | four) & ~low_bits;
        /* The product moves the top bits of the four quarters side by side. */
        found |= tops * UINT64_C(0x0000200040008001) >> 60 << 2 * i;
    }
    return found;
}

/* So few vectors are quicker to pack than to search. */
enum {
    UNSEARCHED_VECTORS = 8
};

ALWAYS_INLINE size_t collect_as(sampling_dtype dtype, struct search search, struct tokens out)
{
    static const int32_t offsets[LANES] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    vec lows = vec_splat(search.low);
    uint64_t hits = UINT64_MAX;
    if (search.allowed) {
        vec maxima = vec_load(search.lane_maxima);
        hits = find_allowed(search.allowed, mask_bits(vec_at_least(maxima, lows)));
        /* In the other lanes, all that reach the level are masked. */
        lows = vec_add(lows, vec_keep(vec_greater(lows, maxima), vec_splat(NAN)));
    }
    if (__builtin_popcountll(hits) > UNSEARCHED_VECTORS)
        hits &= find_hits(search.run.logits, dtype, search.run.size, lows);
    size_t n_packed = 0;
    for (; hits; hits &= hits - 1) {
        uint32_t vector = lowest_bit(hits);
        vec found = load_as(search.run.logits, dtype, vector);
        unsigned bits = mask_bits(vec_at_least(found, lows));
        if (search.allowed)
            bits &= search.allowed[vector / 2] >> vector % 2 * LANES;
        vec_pack(out.logits + n_packed, bits, found);
        if (out.ids)
            vec_pack(out.ids + n_packed, bits,
                     vec_add_bits(vec_load(offsets),
                                  vec_splat_bits((uint32_t)search.first + vector * LANES)));
        n_packed += count_bits(bits);
    }
    return n_packed;
}

static size_t collect(const struct search *search, struct tokens out)
{
    return FOR_DTYPE(search->run.dtype, collect_as, *search, out);
}

static size_t filter(const float *keys, const void *payloads, size_t n, float low, float high,
                     float *out_keys, void *out_payloads)
{
    vec lows = vec_splat(low), highs = vec_splat(high);
    size_t n_packed = 0;
    for (size_t i = 0; i < n; i += LANES) {
        vec found = vec_load(keys + i);
        unsigned bits = mask_bits(between(found, lows, highs));
        vec_pack(out_keys + n_packed, bits, found);
        if (payloads)
            vec_pack((float *)out_payloads + n_packed, bits, vec_load((const float *)payloads + i));
        n_packed += count_bits(bits);
    }
    return n_packed;
}

ALWAYS_INLINE size_t sum_counts(vec counts)
{
    return (size_t)(int32_t)vec_sum_across(vec_from_counts(counts));
}

ALWAYS_INLINE struct tally tally_as(const float *keys, const float *weights, size_t n, float pivot)
{
    vec pivots = vec_splat(pivot), zero = vec_splat(0);
    vec n_above = zero, n_reaching = zero;
    struct tally total = {0};
    for (size_t start = 0; start < n; start += BLOCK) {
        vec above = zero, reaching = zero;
        for (size_t i = start, end = min_size(n, start + BLOCK); i < end; i += LANES) {
            vec found = vec_load(keys + i);
            mask is_above = vec_greater(found, pivots), reaches = vec_at_least(found, pivots);
            n_above = vec_count(n_above, is_above);
            n_reaching = vec_count(n_reaching, reaches);
            if (weights) {
                above = vec_add(above, vec_keep(is_above, vec_load(weights + i)));
                reaching = vec_add(reaching, vec_keep(reaches, vec_load(weights + i)));
            }
        }
        total.above += weights ? vec_sum_across(above) : 0;
        total.reaching += weights ? vec_sum_across(reaching) : 0;
    }
    total.n_above = sum_counts(n_above);
    total.n_reaching = sum_counts(n_reaching);
    if (!weights) {
        total.above = (double)total.n_above;
        total.reaching = (double)total.n_reaching;
    }
    return total;
}

static struct tally tally(const float *keys, const float *weights, size_t n, float pivot)
{
    return weights ? tally_as(keys, weights, n, pivot) : tally_as(keys, NULL, n, pivot);
}

static void sum_reaching(const float *keys, const float *weights, size_t n_vectors, float low,
                         float *sums)
{
    for (size_t i = 0; i < n_vectors; i++)
        sums[i] = vec_sum_across(vec_keep(vec_at_least(vec_load(keys + i * LANES), vec_splat(low)),
                                          vec_load(weights + i * LANES)));
}

ALWAYS_INLINE size_t count_as(const float *values, size_t n, float low, float high, bool has_high)
{
    vec lows = vec_splat(low), highs = vec_splat(high);
    vec counts[2] = {vec_splat(0), vec_splat(0)};
    TWICE_IF_ROOM
    for (size_t i = 0; i < n; i += 2 * LANES) {
        UNROLLED
        for (size_t j = 0; j < 2; j++) {
            vec found = vec_load(values + i + j * LANES);
            counts[j] = vec_count(counts[j], has_high ? between(found, lows, highs)
                                                      : vec_at_least(found, lows));
        }
    }
    return sum_counts(vec_add_bits(counts[0], counts[1]));
}

static size_t count(const float *values, size_t n, float low, float high)
{
    return high == INFINITY ? count_as(values, n, low, high, false)
                            : count_as(values, n, low, high, true);
}

static void count_greater(const float *values, size_t n, int32_t *counts)
{
    for (size_t i = 0; i < n; i += LANES) {
        vec own = vec_load(values + i);
        vec greater[4] = {vec_splat(0), vec_splat(0), vec_splat(0), vec_splat(0)};
        for (size_t other = 0; other < n; other += 4) {
            UNROLLED
            for (size_t j = 0; j < 4; j++)
                greater[j] = vec_count(greater[j], vec_greater(vec_splat(values[other + j]), own));
        }
        vec_store(counts + i, vec_add_bits(vec_add_bits(greater[0], greater[1]),
                                           vec_add_bits(greater[2], greater[3])));
    }
}
