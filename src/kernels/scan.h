/* Kernels that read the row as it was given. */

ALWAYS_INLINE vec load_as(const void *logits, sampling_dtype dtype, size_t vector)
{
    const void *at = logit_at(logits, dtype, vector * LANES);
    if (dtype == SAMPLING_F32)
        return vec_load(at);
    return dtype == SAMPLING_F16 ? vec_load_f16(at) : vec_load_bf16(at);
}

ALWAYS_INLINE vec load_allowed(const void *logits, sampling_dtype dtype, const uint32_t *allowed,
                               size_t vector)
{
    vec values = load_as(logits, dtype, vector);
    return allowed ? vec_where_bits(allowed, vector, values, vec_splat(-INFINITY)) : values;
}

/* Sums of squares carry a NaN along for less than comparisons would cost, and make none of their
 * own. It takes four of them to keep up with the loads. */
struct probe {
    vec sums[4];
};

ALWAYS_INLINE void probe_add(struct probe *probe, size_t index, vec values)
{
    probe->sums[index] = vec_pinned(vec_fma(values, values, probe->sums[index]));
}

/* Takes in the vectors `index` and `index + 1`, with the probe's sums from `first_sum`. */
ALWAYS_INLINE vec scan_pair(const void *logits, sampling_dtype dtype, const uint32_t *allowed,
                            size_t index, vec maxima, struct probe *probe, size_t first_sum)
{
    vec a = vec_pinned(load_allowed(logits, dtype, allowed, index));
    vec b = vec_pinned(load_allowed(logits, dtype, allowed, index + 1));
    probe_add(probe, first_sum, a);
    probe_add(probe, first_sum + 1, b);
    return vec_pinned(vec_max(maxima, vec_max(a, b)));
}

ALWAYS_INLINE vec scan_floats(const void *logits, sampling_dtype dtype, const uint32_t *allowed,
                              struct probe *probe)
{
    vec maxima = vec_splat(-INFINITY);
    ROLLED
    for (size_t group = 0; group < BLOCK / GROUP; group++) {
        const void *at = logit_at(logits, dtype, group * GROUP);
        const uint32_t *bits = allowed ? allowed + group * GROUP / 32 : NULL;
        maxima = scan_pair(at, dtype, bits, 0, maxima, probe, 0);
        maxima = scan_pair(at, dtype, bits, 2, maxima, probe, 2);
    }
    return maxima;
}

struct maxima {
    float *of_lanes, *of_blocks;
};

ALWAYS_INLINE void store_maxima(struct maxima out, size_t block, vec maxima)
{
    vec_store(out.of_lanes + block * LANES, maxima);
    out.of_blocks[block] = vec_max_across(maxima);
}

/* Two places at once keep more cache misses in flight. Returns how many blocks it has scanned. */
ALWAYS_INLINE size_t scan_in_two_streams(const char *logits, size_t n_blocks, struct probe *probe,
                                         struct maxima out)
{
    size_t half = n_blocks / 2, block_size = BLOCK * sizeof(float);
    for (size_t block = 0; block < half; block++) {
        const char *first = logits + block * block_size, *second = first + half * block_size;
        vec of_first = vec_splat(-INFINITY), of_second = of_first;
        ROLLED
        for (size_t i = 0; i < LANE_DEPTH; i += 2) {
            of_first = scan_pair(first, SAMPLING_F32, NULL, i, of_first, probe, 0);
            of_second = scan_pair(second, SAMPLING_F32, NULL, i, of_second, probe, 2);
        }
        store_maxima(out, block, of_first);
        store_maxima(out, half + block, of_second);
    }
    return 2 * half;
}

/* Read as integers, the greatest float is the signed maximum or, if all are negative, the unsigned
 * minimum. A NaN is the signed or the unsigned maximum. */
ALWAYS_INLINE vec scan_halves(const void *logits, sampling_dtype dtype, struct probe *probe)
{
    halves positive = halves_load(logits);
    halves negative = positive;
    halves extreme = positive;
    ROLLED
    for (size_t i = 0; i < BLOCK; i += 4 * LANES) {
        halves a = halves_load((const char *)logits + 2 * i);
        halves b = halves_load((const char *)logits + 2 * (i + 2 * LANES));
        positive = halves_max_signed(positive, halves_max_signed(a, b));
        negative = halves_min_unsigned(negative, halves_min_unsigned(a, b));
        extreme = halves_max_unsigned(extreme, halves_max_unsigned(a, b));
    }
    uint16_t found[3][2 * LANES];
    halves_store(found[0], positive);
    halves_store(found[1], negative);
    halves_store(found[2], extreme);
    vec maxima = vec_splat(-INFINITY);
    UNROLLED
    for (size_t half = 0; half < 2; half++) {
        vec highest = load_as(found[0], dtype, half);
        maxima = vec_max(maxima, vec_max(highest, load_as(found[1], dtype, half)));
        probe_add(probe, 0, highest);
        probe_add(probe, 1, load_as(found[2], dtype, half));
    }
    return maxima;
}

ALWAYS_INLINE bool scan_as(sampling_dtype dtype, const struct stretch *stretch, struct maxima out)
{
    const struct stretch given = *stretch;
    struct probe probe = {{vec_splat(0), vec_splat(0), vec_splat(0), vec_splat(0)}};
    bool is_plain = dtype == SAMPLING_F32 && !given.readable;
    size_t block = is_plain ? scan_in_two_streams(given.logits, given.count, &probe, out) : 0;
    for (; block < given.count; block++) {
        const void *logits = logit_at(given.logits, dtype, block * BLOCK);
        const uint32_t *readable = given.readable ? given.readable + block * BLOCK_WORDS : NULL;
        bool is_whole =
            !readable || vec_all_bits_set(vec_load(readable), vec_load(readable + LANES));
        enum coverage coverage = is_whole ? COVERS_ALL : coverage_of(readable);
        vec maxima = vec_splat(-INFINITY);
        if (coverage == COVERS_SOME)
            maxima = scan_floats(logits, dtype, readable, &probe);
        else if (coverage == COVERS_ALL && dtype == SAMPLING_F32)
            maxima = scan_floats(logits, dtype, NULL, &probe);
        else if (coverage == COVERS_ALL)
            maxima = scan_halves(logits, dtype, &probe);
        if (given.adds_to_maxima)
            maxima = vec_max(maxima, vec_load(out.of_lanes + block * LANES));
        store_maxima(out, block, maxima);
    }
    return isnan(vec_sum_across(
        vec_add(vec_add(probe.sums[0], probe.sums[1]), vec_add(probe.sums[2], probe.sums[3]))));
}

static bool scan(const struct stretch *stretch, float *lane_maxima, float *block_maxima)
{
    return FOR_DTYPE(stretch->dtype, scan_as, stretch, (struct maxima){lane_maxima, block_maxima});
}

ALWAYS_INLINE void widen_as(sampling_dtype dtype, const void *logits, size_t n,
                            const uint32_t *allowed, float *out)
{
    for (size_t start = 0; start < n; start += GROUP) {
        const void *at = logit_at(logits, dtype, start);
        const uint32_t *bits = allowed ? allowed + start / 32 : NULL;
        UNROLLED
        for (size_t i = 0; i < GROUP / LANES; i++)
            vec_store(out + start + i * LANES, load_allowed(at, dtype, bits, i));
    }
}

static void widen(const void *logits, sampling_dtype dtype, size_t n, const uint32_t *allowed,
                  float *out)
{
    FOR_DTYPE(dtype, widen_as, logits, n, allowed, out);
}
