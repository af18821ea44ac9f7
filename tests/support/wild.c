#include "support/wild.h"

#include "support/fingerprint.h"

#define MAX_ROWS 4

double wild_number(struct rng *rng)
{
    static const double extremes[] = {
        0,       1,        -1,        2,        0.5,       0.99,      1e-9,      1e9,  -1e9,
        1e-40,   1e-300,   0x1p-1074, 1e38,     1e300,     DBL_MAX,   INT32_MAX, 100,  -100,
        FLT_MAX, -FLT_MAX, 0x1p31,    INFINITY, -INFINITY, 1 - 1e-16, 1 + 1e-15, 1e-7, NAN};
    switch (rng_below(rng, 5)) {
    case 0:
        return rng_uniform(rng, 0, 1);
    case 1:
        return floor(exp(rng_uniform(rng, 0, 8))) - 2;
    case 2:
        return exp(rng_uniform(rng, -100, 25));
    default:
        return RNG_PICK(rng, extremes);
    }
}

/* Low ids often, so that lists meet each other and the history. The last may be out of range. */
static int32_t *wild_ids(struct rng *rng, size_t n_vocab, size_t n)
{
    static const int32_t outside[] = {-1, INT32_MIN, INT32_MAX};
    struct rng bulk = {rng_bits(rng)};
    size_t limit = rng_one_in(rng, 2) ? n_vocab : MIN(n_vocab, 3);
    int32_t *ids = NEW(int32_t, n);
    for (size_t i = 0; i < n; i++)
        ids[i] = rng_id(i < 4 ? rng : &bulk, limit);
    if (n && rng_one_in(rng, 20))
        ids[n - 1] = rng_one_in(rng, 2) ? (int32_t)n_vocab : RNG_PICK(rng, outside);
    return ids;
}

static float *wild_floats(struct rng *rng, size_t n)
{
    float *values = NEW(float, n);
    for (size_t i = 0; i < n; i++)
        values[i] = i < 4 ? (float)wild_number(rng) : values[i - 4];
    return values;
}

static size_t wild_length(struct rng *rng)
{
    return rng_below(rng, rng_one_in(rng, 6) ? 1100 : 6);
}

static bool succeeded(sampling_status status, const sampling_sampler *sampler, struct bytes before)
{
    if (status == SAMPLING_OK)
        return true;
    CHECK(*sampling_sampler_error(sampler), "status %d came with no message", (int)status);
    CHECK(is_unchanged(sampler, before), "a refusal changed the sampler: %s",
          sampling_sampler_error(sampler));
    return false;
}

static sampling_status set_wild_list(struct rng *rng, sampling_sampler *sampler,
                                     sampling_setting setting, int32_t kind)
{
    size_t n = wild_length(rng), n_sequences = 0;
    if (kind == SAMPLING_KIND_STAGES) {
        int32_t *stages = NEW(int32_t, N_SETTINGS);
        size_t n_stages = 0;
        for (sampling_setting stage = 0; stage < N_SETTINGS; stage++)
            if (describe_setting(stage).is_stage)
                stages[n_stages++] = (int32_t)stage;
        rng_shuffle(rng, stages, n_stages);
        return sampling_set_order(sampler, stages, rng_below(rng, n_stages + 2));
    }
    const int32_t *ids = wild_ids(rng, sampling_sampler_n_vocab(sampler), n);
    if (kind == SAMPLING_KIND_TOKENS)
        return sampling_set_tokens(sampler, setting, ids, n);
    if (kind == SAMPLING_KIND_BIAS)
        return sampling_set_logit_bias(sampler, ids, wild_floats(rng, n), n);
    uint32_t *lengths = NEW(uint32_t, n);
    for (size_t left = n, length = 1 + wild_length(rng); left; left -= lengths[n_sequences++])
        lengths[n_sequences] = (uint32_t)MIN(left, length);
    float *biases = kind == SAMPLING_KIND_SEQUENCES ? NULL : wild_floats(rng, n_sequences);
    return sampling_set_sequences(sampler, setting, ids, n, lengths, biases, n_sequences);
}

void wild_setting(struct rng *rng, sampling_sampler *sampler)
{
    struct bytes before = saved_bytes(sampler);
    sampling_setting setting = (sampling_setting)rng_below(rng, N_SETTINGS);
    sampling_setting_info info = describe_setting(setting);
    sampling_status status;
    if (rng_one_in(rng, 30))
        status = sampling_lock(sampler, setting);
    else if (info.kind == SAMPLING_KIND_UINT64)
        status = sampling_set_seed(sampler, rng_bits(rng));
    else if (info.kind > SAMPLING_KIND_UINT64)
        status = set_wild_list(rng, sampler, setting, info.kind);
    else if (rng_one_in(rng, 3))
        status = sampling_set(sampler, setting, rng_one_in(rng, 2) ? info.minimum : info.maximum);
    else
        status = sampling_set(sampler, setting, wild_number(rng));
    succeeded(status, sampler, before);
}

static struct call wild_rows(struct rng *rng, size_t n_vocab, size_t n_rows)
{
    struct rng bulk = {rng_bits(rng)};
    sampling_dtype dtype = random_dtype(rng);
    size_t n = n_vocab * n_rows, size = dtype_size(dtype);
    float *row = make_row(&bulk, (enum shape)rng_below(rng, N_SHAPES), dtype, n);
    if (rng_one_in(rng, 4))
        row[rng_below(&bulk, n)] = (float)wild_number(rng);
    char *bytes = allocate(n * size);
    for (size_t i = 0; i < n; i++)
        store_logit(bytes + i * size, dtype, row[i]);

    struct call call = {bytes, dtype, n_vocab, {.size = sizeof call.step}};
    if (rng_one_in(rng, 5)) {
        call.step.n_mask_words = rng_below(rng, n_vocab / 32 + 3);
        uint32_t *mask = NEW(uint32_t, call.step.n_mask_words);
        for (size_t i = 0; i < call.step.n_mask_words; i++)
            mask[i] = (uint32_t)rng_bits(&bulk);
        call.step.mask = mask;
    }
    if (rng_one_in(rng, 5)) {
        call.step.n_biases = wild_length(rng);
        call.step.bias_ids = wild_ids(rng, n_vocab, call.step.n_biases);
        call.step.biases = wild_floats(rng, call.step.n_biases);
    }
    if (rng_one_in(rng, 8)) {
        call.n_logits = rng_below(rng, MIN(n_vocab, 8) + 1);
        call.step.ids = rng_one_in(rng, 8) ? NULL : wild_ids(rng, n_vocab, call.n_logits);
    }
    return call;
}

static void check_holds(struct distribution distribution, int32_t token)
{
    double sum = 0;
    bool holds = false;
    for (size_t i = 0; i < distribution.n; i++) {
        sum += distribution.probs[i];
        holds |= distribution.ids[i] == token && distribution.probs[i] > 0;
    }
    assert_close(sum, 1, 1e-5);
    CHECK(holds, "%d was drawn from outside the distribution", (int)token);
}

void wild_draw(struct rng *rng, sampling_sampler *sampler)
{
    struct bytes before = saved_bytes(sampler);
    struct call call = wild_rows(rng, sampling_sampler_n_vocab(sampler), 1);
    sampling_logprobs report = new_report((int32_t)rng_below(rng, 3));
    int32_t token;
    if (!succeeded(
            sampling_draw(shared_workspace(), sampler, ROW(call), &call.step, &report, &token),
            sampler, before))
        return;
    CHECK(report.logprob <= 0 && report.entropy >= 0, "the logprob is %g and the entropy %g",
          report.logprob, report.entropy);
    check_holds(distribution_of(sampler, call), token);
    if (!rng_one_in(rng, 4))
        assert_int_equal(next_token(sampler, call), token);
}

static void wild_verify(struct rng *rng, sampling_sampler *sampler)
{
    struct bytes before = saved_bytes(sampler);
    size_t n_vocab = sampling_sampler_n_vocab(sampler), n_rows = 1 + rng_below(rng, MAX_ROWS), n;
    struct call call = wild_rows(rng, n_vocab, n_rows);
    sampling_draft draft = {.size = sizeof draft, .n_tokens = n_rows - rng_below(rng, 2)};
    draft.tokens = wild_ids(rng, n_vocab, draft.n_tokens);
    if (rng_one_in(rng, 2)) {
        bool is_sparse = rng_one_in(rng, 2);
        draft.n_probs = is_sparse ? 1 + rng_below(rng, 3) : n_vocab;
        size_t n_probs = draft.n_probs * draft.n_tokens;
        draft.prob_ids = is_sparse ? wild_ids(rng, n_vocab, n_probs) : NULL;
        draft.probs = rng_one_in(rng, 3) ? wild_floats(rng, n_probs)
                                         : constant_row(n_probs, 1 / (float)draft.n_probs);
    }
    int32_t *tokens = NEW(int32_t, n_rows);
    size_t n_before, n_after;
    sampling_history(sampler, NULL, &n_before);
    sampling_step *steps = NEW(sampling_step, n_rows);
    for (size_t i = 0; i < n_rows; i++)
        steps[i] = call.step;
    sampling_rows *rows = ROWS(call.logits, call.n_logits, n_rows, .dtype = call.dtype,
                               .row_stride = n_vocab * dtype_size(call.dtype), .steps = steps,
                               .step_stride = sizeof *steps);
    if (!succeeded(sampling_verify(shared_workspace(), sampler, rows, &draft, tokens, n_rows, &n),
                   sampler, before))
        return;
    sampling_history(sampler, NULL, &n_after);
    assert_int_equal(n_after, n_before + n);
    for (size_t i = 0; i < n; i++)
        assert_in_range(tokens[i], 0, n_vocab - 1);
}

static void wild_history(struct rng *rng, sampling_sampler *sampler)
{
    struct bytes before = saved_bytes(sampler);
    size_t n = wild_length(rng), choice = rng_below(rng, 10);
    const int32_t *ids = wild_ids(rng, sampling_sampler_n_vocab(sampler), n + 1);
    succeeded(choice < 3   ? sampling_prompt(sampler, ids, n)
              : choice < 7 ? sampling_accept(sampler, ids[n])
              : choice < 9 ? sampling_rollback(sampler, n)
                           : sampling_reset(sampler),
              sampler, before);
}

static void wild_breakers(struct rng *rng, sampling_sampler *sampler)
{
    static const char text[] = "aabab\nba";
    struct bytes before = saved_bytes(sampler);
    const char *strings[8];
    size_t sizes[COUNT(strings)], n_pieces = rng_below(rng, COUNT(strings));
    for (size_t i = 0; i < COUNT(strings); i++) {
        sizes[i] = rng_below(rng, 5);
        strings[i] = duplicate(text + rng_below(rng, 5), sizes[i]);
    }
    succeeded(sampling_set_dry_breakers_from_text(sampler, strings, sizes, n_pieces,
                                                  strings + n_pieces, sizes + n_pieces,
                                                  MIN(COUNT(strings) - n_pieces, 2)),
              sampler, before);
}

static void wild_copy(struct rng *rng, sampling_sampler *sampler)
{
    struct bytes bytes = saved_bytes(sampler);
    sampling_sampler *copy = rng_one_in(rng, 2) ? loaded_sampler(bytes) : cloned_sampler(sampler);
    assert_true(is_unchanged(copy, bytes));
    assert_int_equal(sampling_finish_reason(copy, NULL), sampling_finish_reason(sampler, NULL));
    assert_int_equal(sampling_is_thinking(copy), sampling_is_thinking(sampler));
    struct call call = wild_rows(rng, sampling_sampler_n_vocab(sampler), 1);
    assert_same_fingerprint(fingerprint_of(shared_workspace(), copy, call),
                            fingerprint_of(shared_workspace(), sampler, call));
}

void wild_call(struct rng *rng, sampling_sampler *sampler)
{
    static void (*const calls[])(struct rng *, sampling_sampler *) = {
        wild_setting, wild_setting, wild_setting, wild_setting, wild_setting,
        wild_setting, wild_draw,    wild_draw,    wild_draw,    wild_history,
        wild_history, wild_history, wild_verify,  wild_copy,    wild_breakers};
    size_t mark = release_mark();
    RNG_PICK(rng, calls)(rng, sampler);
    release_to(mark);
}
