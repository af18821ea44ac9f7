/* Kernels that compare, count and pack. */

ALWAYS_INLINE unsigned bits_between(vec values, vec low, vec high)
{
    return mask_bits(mask_and(vec_at_least(values, low), vec_at_least(high, values)));
}

static float maximum(const float *values, size_t n)
{
    vec maxima = vec_splat(-INFINITY);
    for (size_t i = 0; i < n; i += LANES)
        maxima = vec_max(maxima, vec_load(values + i));
    return vec_max_across(maxima);
}

static size_t match(const float *values, size_t n, float low, float high, uint32_t *bits)
{
    vec lows = vec_splat(low), highs = vec_splat(high);
    size_t count = 0;
    for (size_t i = 0; i < n; i += 2 * LANES) {
        uint32_t word = bits_between(vec_load(values + i), lows, highs) |
                        bits_between(vec_load(values + i + LANES), lows, highs) << LANES;
        bits[i / 32] = word;
        count += count_bits(word);
    }
    return count;
}

/* Finding the groups with a hit before packing any keeps both loops free of unpredictable branches.
 */
static size_t collect(const float *values, size_t n, float low, int32_t first, float *out_values,
                      int32_t *out_positions)
{
    static const int32_t lane_numbers[LANES] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                8, 9, 10, 11, 12, 13, 14, 15};
    enum {
        PAIR = 2 * LANES
    };
    vec lows = vec_splat(low);
    uint32_t hits[BLOCK / PAIR];
    size_t n_hits = 0;
    UNROLLED
    for (uint32_t i = 0; i < n; i += PAIR) {
        hits[n_hits] = i;
        n_hits += mask_any(
            vec_at_least(vec_max(vec_load(values + i), vec_load(values + i + LANES)), lows));
    }
    size_t count = 0;
    for (size_t hit = 0; hit < n_hits; hit++) {
        UNROLLED
        for (uint32_t lane = 0; lane < PAIR; lane += LANES) {
            uint32_t at = hits[hit] + lane;
            vec found = vec_load(values + at);
            unsigned bits = mask_bits(vec_at_least(found, lows));
            vec positions =
                vec_add_bits(vec_load(lane_numbers), vec_splat_bits((uint32_t)first + at));
            vec_pack(out_values + count, bits, found);
            vec_pack(out_positions + count, bits, positions);
            count += count_bits(bits);
        }
    }
    return count;
}

static size_t filter(const float *keys, const void *payloads, size_t n, float low, float high,
                     float *out_keys, void *out_payloads)
{
    vec lows = vec_splat(low), highs = vec_splat(high);
    size_t count = 0;
    for (size_t i = 0; i < n; i += LANES) {
        vec found = vec_load(keys + i);
        unsigned bits = bits_between(found, lows, highs);
        vec_pack(out_keys + count, bits, found);
        if (payloads)
            vec_pack((float *)out_payloads + count, bits, vec_load((const float *)payloads + i));
        count += count_bits(bits);
    }
    return count;
}

static struct tally tally(const float *keys, const float *weights, size_t n, float pivot)
{
    vec pivots = vec_splat(pivot);
    struct tally total = {0, 0};
    for (size_t start = 0; start < n; start += BLOCK) {
        vec above = vec_splat(0), equal = above;
        for (size_t i = start; i < min_size(n, start + BLOCK); i += LANES) {
            vec found = vec_load(keys + i);
            vec weight = weights ? vec_load(weights + i) : vec_splat(1);
            above = vec_add(above, vec_keep(vec_greater(found, pivots), weight));
            equal = vec_add(equal, vec_keep(vec_equal(found, pivots), weight));
        }
        total.above += vec_sum_across(above);
        total.equal += vec_sum_across(equal);
    }
    return total;
}

static void count_greater(const float *values, size_t n, float *counts)
{
    vec one = vec_splat(1);
    for (size_t i = 0; i < n; i += LANES) {
        vec own = vec_load(values + i);
        vec even = vec_splat(0), odd = even;
        for (size_t j = 0; j < n; j += 2) {
            even = vec_add(even, vec_keep(vec_greater(vec_splat(values[j]), own), one));
            odd = vec_add(odd, vec_keep(vec_greater(vec_splat(values[j + 1]), own), one));
        }
        vec_store(counts + i, vec_add(even, odd));
    }
}
