/* Kernels that read the row as it was given. */

ALWAYS_INLINE vec load_as(const void *logits, sampling_dtype dtype, size_t vector)
{
    const char *at = (const char *)logits + vector * LANES * dtype_size(dtype);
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

ALWAYS_INLINE vec scan_floats(const void *logits, sampling_dtype dtype, const uint32_t *allowed,
                              struct probe *probe)
{
    vec maxima = vec_splat(-INFINITY);
    ROLLED
    for (size_t group = 0; group < BLOCK / GROUP; group++) {
        const char *at = (const char *)logits + group * GROUP * dtype_size(dtype);
        const uint32_t *bits = allowed ? allowed + group * GROUP / 32 : NULL;
        UNROLLED
        for (size_t i = 0; i < 4; i += 2) {
            vec a = vec_pinned(load_allowed(at, dtype, bits, i));
            vec b = vec_pinned(load_allowed(at, dtype, bits, i + 1));
            probe_add(probe, i, a);
            probe_add(probe, i + 1, b);
            maxima = vec_pinned(vec_max(maxima, vec_max(a, b)));
        }
    }
    return maxima;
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

ALWAYS_INLINE bool scan_as(const struct blocks *blocks, sampling_dtype dtype, float *lane_maxima,
                           float *block_maxima)
{
    const struct blocks given = *blocks;
    struct probe probe = {{vec_splat(0), vec_splat(0), vec_splat(0), vec_splat(0)}};
    for (size_t block = 0; block < given.count; block++) {
        const char *logits = (const char *)given.logits + block * BLOCK * dtype_size(dtype);
        const uint32_t *readable = given.readable ? given.readable + block * BLOCK_WORDS : NULL;
        enum coverage coverage = readable ? coverage_of(readable) : COVERS_ALL;
        vec maxima = vec_splat(-INFINITY);
        if (coverage == COVERS_SOME)
            maxima = scan_floats(logits, dtype, readable, &probe);
        else if (coverage == COVERS_ALL && dtype == SAMPLING_F32)
            maxima = scan_floats(logits, dtype, NULL, &probe);
        else if (coverage == COVERS_ALL)
            maxima = scan_halves(logits, dtype, &probe);
        if (given.adds_to_maxima)
            maxima = vec_max(maxima, vec_load(lane_maxima + block * LANES));
        vec_store(lane_maxima + block * LANES, maxima);
        block_maxima[block] = vec_max_across(maxima);
    }
    return isnan(vec_sum_across(
        vec_add(vec_add(probe.sums[0], probe.sums[1]), vec_add(probe.sums[2], probe.sums[3]))));
}

static bool scan(const struct blocks *blocks, float *lane_maxima, float *block_maxima)
{
    if (blocks->dtype == SAMPLING_F32)
        return scan_as(blocks, SAMPLING_F32, lane_maxima, block_maxima);
    if (blocks->dtype == SAMPLING_F16)
        return scan_as(blocks, SAMPLING_F16, lane_maxima, block_maxima);
    return scan_as(blocks, SAMPLING_BF16, lane_maxima, block_maxima);
}

ALWAYS_INLINE void widen_as(const void *logits, sampling_dtype dtype, size_t n,
                            const uint32_t *allowed, float *out)
{
    for (size_t start = 0; start < n; start += GROUP) {
        const char *at = (const char *)logits + start * dtype_size(dtype);
        const uint32_t *bits = allowed ? allowed + start / 32 : NULL;
        UNROLLED
        for (size_t i = 0; i < GROUP / LANES; i++)
            vec_store(out + start + i * LANES, load_allowed(at, dtype, bits, i));
    }
}

static void widen(const void *logits, sampling_dtype dtype, size_t n, const uint32_t *allowed,
                  float *out)
{
    if (dtype == SAMPLING_F32)
        widen_as(logits, SAMPLING_F32, n, allowed, out);
    else if (dtype == SAMPLING_F16)
        widen_as(logits, SAMPLING_F16, n, allowed, out);
    else
        widen_as(logits, SAMPLING_BF16, n, allowed, out);
}
