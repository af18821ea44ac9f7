/* Kernels in which each element stands alone. IEEE 754 fixes their results, so plain loops can be
 * left to the compiler to vectorise. */

static void rescale(const float *logits, size_t n, const struct rescaling *rescaling, float *out)
{
    const struct rescaling given = *rescaling;
    for (size_t i = 0; i < n; i++)
        out[i] = rescale_logit(logits[i], &given);
}

static void nearness(float *logits, size_t n, const struct centering *centering)
{
    const struct centering given = *centering;
    for (size_t i = 0; i < n; i++)
        logits[i] = -fabsf(center_logit(logits[i], &given));
}

static void multiply(float *values, size_t n, float factor, float least)
{
    for (; n % LANES; n--)
        values[n - 1] = (values[n - 1] >= least ? values[n - 1] : 0) * factor;
    vec factors = vec_splat(factor), leasts = vec_splat(least);
    for (; n; n -= LANES) {
        vec found = vec_pinned(vec_load(values + n - LANES));
        vec_store(values + n - LANES,
                  vec_mul(vec_keep(vec_at_least(found, leasts), found), factors));
    }
}

static void add_biases(float *restrict logits, const float *biases, size_t n)
{
    for (size_t i = 0; i < n; i++)
        logits[i] = add_bias(logits[i], biases[i]);
}

static void penalise(float *restrict logits, const int32_t *in_prompt, const int32_t *in_output,
                     size_t n, const struct penalties *penalties)
{
    const struct penalties given = *penalties;
    int32_t repetition_bits = -given.repetition_counts_prompt,
            frequency_bits = -given.frequency_counts_prompt;
    for (size_t i = 0; i < n; i++) {
        int32_t n_seen = in_output[i] + (in_prompt[i] & repetition_bits);
        int32_t count = in_output[i] + (in_prompt[i] & frequency_bits);
        float logit = logits[i];
        float repetition = n_seen ? given.repetition : 1;
        float divided = logit / repetition, multiplied = logit * repetition;
        logit = saturate(logit, logit > 0 ? divided : multiplied);
        /* The settings' ranges keep this too small to overflow a logit. */
        logits[i] = logit - ((float)count * given.frequency + (count ? given.presence : 0));
    }
}

static bool unpack_records(const void *restrict records, uint32_t first, float *restrict logits)
{
    uint32_t differences = 0;
    for (uint32_t i = 0; i < BLOCK; i++) {
        const char *record = (const char *)records + (size_t)i * RECORD_SIZE;
        uint32_t id, logit;
        memcpy(&id, record, sizeof id);
        memcpy(&logit, record + sizeof id, sizeof logit);
        differences |= id ^ (first + i);
        logits[i] = bits_float(logit);
    }
    return !differences;
}
