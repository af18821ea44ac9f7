/* Kernels that read the row as it was given. */

ALWAYS_INLINE vec load_allowed(const void *logits, sampling_dtype dtype, const uint32_t *allowed,
                               size_t vector)
{
    vec values = load_as(logits, dtype, vector);
    return allowed ? vec_where_bits(allowed, vector, values, vec_splat(-INFINITY)) : values;
}

/* Sums of products carry a NaN along for less than comparisons would cost. A quick probe multiplies
 * pairs of logits, masked or not, so an infinity can fool it. A careful one squares each logit that
 * counts, and needs four sums to keep up with the loads. */
struct probe {
    bool is_careful;
    vec sums[4];
};

ALWAYS_INLINE struct probe probe_start(bool is_careful)
{
    return (struct probe){is_careful, {vec_splat(0), vec_splat(0), vec_splat(0), vec_splat(0)}};
}

ALWAYS_INLINE void probe_add(struct probe *probe, size_t index, vec a, vec b)
{
    probe->sums[index] = vec_pinned(vec_fma(a, b, probe->sums[index]));
}

ALWAYS_INLINE bool probe_is_clean(const struct probe *probe)
{
    vec first = probe->sums[0], second = probe->sums[2];
    if (probe->is_careful) {
        first = vec_add(first, probe->sums[1]);
        second = vec_add(second, probe->sums[3]);
    }
    return mask_bits(mask_and(vec_at_least(first, first), vec_at_least(second, second))) == 0xFFFF;
}

/* Takes in the vectors `index` and `index + 1`, with the probe's sums from `first_sum`. */
ALWAYS_INLINE vec scan_pair(const void *logits, sampling_dtype dtype, const uint32_t *allowed,
                            size_t index, vec maxima, struct probe *probe, size_t first_sum)
{
    const uint32_t *probed = probe->is_careful ? allowed : NULL;
    vec a = vec_pinned(load_allowed(logits, dtype, probed, index));
    vec b = vec_pinned(load_allowed(logits, dtype, probed, index + 1));
    probe_add(probe, first_sum, a, probe->is_careful ? a : b);
    if (probe->is_careful)
        probe_add(probe, first_sum + 1, b, b);
    if (probe->is_careful || !allowed)
        return vec_pinned(vec_max(maxima, vec_max(a, b)));
    maxima = vec_pinned(vec_max_where_bits(allowed, index, maxima, a));
    return vec_pinned(vec_max_where_bits(allowed, index + 1, maxima, b));
}

/* One block, whose pairs of vectors take turns, or two blocks side by side. */
struct streams {
    const void *logits;
    const uint32_t *allowed;
    bool has_second;
    size_t distance; /* to the second block, in vectors */
    vec maxima[2];
};

ALWAYS_INLINE bool probe_streams(struct streams *streams, sampling_dtype dtype, bool is_careful)
{
    struct probe probe = probe_start(is_careful);
    size_t step = streams->has_second ? GROUP / 2 : GROUP;
    size_t second = streams->has_second ? streams->distance : 2;
    streams->maxima[0] = streams->maxima[1] = vec_splat(-INFINITY);
    ROLLED
    for (size_t start = 0; start < BLOCK / step; start++) {
        const void *at = logit_at(streams->logits, dtype, start * step);
        const uint32_t *bits = streams->allowed ? streams->allowed + start * (step / 32) : NULL;
        streams->maxima[0] = scan_pair(at, dtype, bits, 0, streams->maxima[0], &probe, 0);
        streams->maxima[1] = scan_pair(at, dtype, bits, second, streams->maxima[1], &probe, 2);
    }
    return probe_is_clean(&probe);
}

/* A row that has fooled the quick probe once is likely to again. */
struct findings {
    bool needs_care, has_nan;
};

ALWAYS_INLINE void scan_streams(struct streams *streams, sampling_dtype dtype,
                                struct findings *found)
{
    if (found->needs_care || !probe_streams(streams, dtype, false)) {
        found->needs_care = true;
        found->has_nan |= !probe_streams(streams, dtype, true);
    }
}

ALWAYS_INLINE vec scan_floats(const void *logits, sampling_dtype dtype, const uint32_t *allowed,
                              struct findings *found)
{
    struct streams streams = {.logits = logits, .allowed = allowed};
    scan_streams(&streams, dtype, found);
    return vec_max(streams.maxima[0], streams.maxima[1]);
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
ALWAYS_INLINE size_t scan_both_halves(const void *logits, size_t n_blocks, struct findings *found,
                                      struct maxima out)
{
    size_t half = n_blocks / 2;
    for (size_t block = 0; block < half; block++) {
        struct streams streams = {.logits = logit_at(logits, SAMPLING_F32, block * BLOCK),
                                  .has_second = true,
                                  .distance = half * LANE_DEPTH};
        scan_streams(&streams, SAMPLING_F32, found);
        store_maxima(out, block, streams.maxima[0]);
        store_maxima(out, half + block, streams.maxima[1]);
    }
    return 2 * half;
}

/* Read as integers, the greatest float is the signed maximum or, if all are negative, the unsigned
 * minimum. A NaN is the signed or the unsigned maximum. */
ALWAYS_INLINE vec scan_integers(const void *logits, sampling_dtype dtype, struct findings *found)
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
    uint16_t ends[3][2 * LANES];
    halves_store(ends[0], positive);
    halves_store(ends[1], negative);
    halves_store(ends[2], extreme);
    vec maxima = vec_splat(-INFINITY);
    struct probe probe = probe_start(false);
    UNROLLED
    for (size_t half = 0; half < 2; half++) {
        vec highest = load_as(ends[0], dtype, half), furthest = load_as(ends[2], dtype, half);
        maxima = vec_max(maxima, vec_max(highest, load_as(ends[1], dtype, half)));
        probe_add(&probe, 0, highest, highest);
        probe_add(&probe, 2, furthest, furthest);
    }
    found->has_nan |= !probe_is_clean(&probe);
    return maxima;
}

ALWAYS_INLINE bool scan_as(sampling_dtype dtype, const struct stretch *stretch, struct maxima out)
{
    const struct stretch given = *stretch;
    /* A lone block is mostly the last one, padded with -inf. */
    struct findings found = {.needs_care = given.count == 1};
    bool is_plain = dtype == SAMPLING_F32 && !given.allowed;
    size_t block = is_plain ? scan_both_halves(given.logits, given.count, &found, out) : 0;
    for (; block < given.count; block++) {
        const void *logits = logit_at(given.logits, dtype, block * BLOCK);
        const uint32_t *allowed = given.allowed ? given.allowed + block * BLOCK_WORDS : NULL;
        bool is_whole = !allowed || vec_all_bits_set(vec_load(allowed), vec_load(allowed + LANES));
        enum coverage coverage = is_whole ? COVERS_ALL : coverage_of(allowed);
        vec maxima = vec_splat(-INFINITY);
        if (coverage == COVERS_SOME)
            maxima = scan_floats(logits, dtype, allowed, &found);
        else if (coverage == COVERS_ALL && dtype == SAMPLING_F32)
            maxima = scan_floats(logits, dtype, NULL, &found);
        else if (coverage == COVERS_ALL)
            maxima = scan_integers(logits, dtype, &found);
        if (given.adds_to_maxima)
            maxima = vec_max(maxima, vec_load(out.of_lanes + block * LANES));
        store_maxima(out, block, maxima);
    }
    return found.has_nan;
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
