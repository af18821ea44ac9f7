#include "support/examples.h"
#include "support/fingerprint.h"

static sampling_logprobs score(const struct scenario *s, int32_t mode, int32_t token)
{
    sampling_logprobs report = new_report(mode);
    struct call call = scenario_call(&(struct rng){0}, s);
    assert_ok(sampling_score(shared_workspace(), recipe_sampler(&s->recipe), ROW(call), &call.step,
                             &report, token));
    return report;
}

static void the_three_modes(void **state)
{
    (void)state;
    struct scenario *s =
        scenario_of(FLOATS(2, 1, 0), SETTINGS({SAMPLING_TEMPERATURE, 0.5}, {SAMPLING_TOP_K, 2}));
    assert_close(score(s, SAMPLING_LOGPROBS_RAW, 0).logprob, -0.4076, 1e-4);
    assert_close(score(s, SAMPLING_LOGPROBS_TEMPERED, 0).logprob, -0.1429, 1e-4);
    assert_close(score(s, SAMPLING_LOGPROBS_FINAL, 0).logprob, -0.1269, 1e-4);
    assert_close(score(s, SAMPLING_LOGPROBS_RAW, 0).entropy, 0.8324, 1e-4);
    assert_int_equal(score(s, SAMPLING_LOGPROBS_TEMPERED, 2).rank, 3);
    assert_int_equal(score(s, SAMPLING_LOGPROBS_FINAL, 2).rank, 0);
    assert_close(score(s, SAMPLING_LOGPROBS_FINAL, 2).logprob, -INFINITY, 0);
}

static void the_top_list_has_no_filler(void **state)
{
    (void)state;
    sampling_logprobs report = score(scenario_of(FLOATS(2, 1, 0), SETTINGS({SAMPLING_TOP_K, 1})),
                                     SAMPLING_LOGPROBS_FINAL, 0);
    assert_int_equal(report.n_top, 1);
    assert_int_equal(report.top_ids[0], 0);
    assert_close(report.top_logprobs[0], 0, 0);
}

static void greedy_is_tempered_at_one(void **state)
{
    (void)state;
    struct scenario *s = scenario_of(FLOATS(2, 1, 0), SETTINGS({SAMPLING_TEMPERATURE, 0}));
    assert_close(score(s, SAMPLING_LOGPROBS_TEMPERED, 0).logprob, -0.4076, 1e-4);
    assert_close(score(s, SAMPLING_LOGPROBS_FINAL, 0).logprob, 0, 0);
}

static void raw_ignores_the_mask_and_the_nans_it_hid(void **state)
{
    (void)state;
    struct scenario *s = scenario_of(FLOATS(2, 1, 0, NAN), NO_SETTINGS);
    scenario_allow_only(s, IDS(1, 2));
    sampling_logprobs report = score(s, SAMPLING_LOGPROBS_RAW, 1);
    assert_close(report.logprob, -1.4076, 1e-4);
    assert_int_equal(report.rank, 2);
    assert_int_equal(report.n_top, 3);
}

static void a_logprob_does_not_underflow(void **state)
{
    (void)state;
    struct scenario *s = scenario_of(FLOATS(0, -5000), NO_SETTINGS);
    for (int32_t mode = SAMPLING_LOGPROBS_RAW; mode <= SAMPLING_LOGPROBS_FINAL; mode++)
        assert_close(score(s, mode, 1).logprob, -5000, 0);
}

static void padding_takes_no_part(void **state)
{
    (void)state;
    sampling_sampler *sampler = sampler_with(3, SETTINGS({SAMPLING_TEMPERATURE, 0}));
    sampling_logprobs report = new_report(SAMPLING_LOGPROBS_RAW);
    struct call call = plain_call(FLOATS(-3, -2, -4, 0, 0));
    int32_t token;
    assert_ok(sampling_next_with(shared_workspace(), sampler, ROW(call), NULL, &report, &token));
    assert_int_equal(token, 1);
    assert_close(report.logprob, -0.4076, 1e-4);
}

static void named_ranks_are_optional(void **state)
{
    (void)state;
    float logprobs[2];
    sampling_logprobs report = {.size = sizeof report,
                                .named_ids = (const int32_t[]){2, 2},
                                .named_logprobs = logprobs,
                                .n_named = 2};
    struct call call = plain_call(FLOATS(2, 1, 0));
    assert_ok(sampling_score(shared_workspace(), sampler_with(3, NO_SETTINGS), ROW(call), NULL,
                             &report, 0));
    assert_close(logprobs[0], -2.4076, 1e-4);
    assert_close(logprobs[1], -2.4076, 1e-4);
}

/* So many ranks are found by sorting instead of counting. */
static void the_whole_vocabulary_can_be_ranked(void **state)
{
    (void)state;
    enum {
        N_VOCAB = 7000
    };
    struct rng rng = {1};
    float *row = NEW(float, N_VOCAB);
    int32_t *ids = NEW(int32_t, N_VOCAB);
    for (int32_t id = 0; id < N_VOCAB; id++) {
        row[id] = rng_one_in(&rng, 10) ? -INFINITY : (float)rng_below(&rng, 300) / 16;
        ids[id] = N_VOCAB - 1 - id;
    }
    sampling_logprobs report = {.size = sizeof report,
                                .mode = SAMPLING_LOGPROBS_FINAL,
                                .named_ids = ids,
                                .named_logprobs = NEW(float, N_VOCAB),
                                .named_ranks = NEW(int32_t, N_VOCAB),
                                .n_named = N_VOCAB};
    sampling_sampler *sampler = sampler_with(N_VOCAB, SETTINGS({SAMPLING_TOP_K, 5000}));
    assert_ok(
        sampling_score(shared_workspace(), sampler, row, SAMPLING_F32, N_VOCAB, NULL, &report, 0));
    for (size_t i = 0; i < N_VOCAB; i += 7) {
        int32_t rank = 1;
        for (int32_t id = 0; id < N_VOCAB; id++)
            rank += row[id] > row[ids[i]] || (row[id] == row[ids[i]] && id < ids[i]);
        assert_int_equal(report.named_ranks[i], rank <= 5000 ? rank : 0);
    }
}

static void many_named_ties_rank_by_id(void **state)
{
    (void)state;
    const size_t n = 5000;
    int32_t *ids = NEW(int32_t, n), *ranks = NEW(int32_t, n);
    for (size_t id = 0; id < n; id++)
        ids[id] = (int32_t)id;
    sampling_logprobs report = {.size = sizeof report,
                                .named_ids = ids,
                                .named_logprobs = NEW(float, n),
                                .named_ranks = ranks,
                                .n_named = n};
    assert_ok(sampling_score(shared_workspace(), sampler_with(n, NO_SETTINGS), constant_row(n, 1),
                             SAMPLING_F32, n, NULL, &report, 0));
    for (size_t id = 0; id < n; id++)
        assert_int_equal(ranks[id], id + 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_three_modes),
        TEST(the_top_list_has_no_filler),
        TEST(greedy_is_tempered_at_one),
        TEST(raw_ignores_the_mask_and_the_nans_it_hid),
        TEST(a_logprob_does_not_underflow),
        TEST(padding_takes_no_part),
        TEST(named_ranks_are_optional),
        TEST(the_whole_vocabulary_can_be_ranked),
        TEST(many_named_ties_rank_by_id),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
