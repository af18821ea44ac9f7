/* The largest vocabulary. Sorting it would take long, so the row is one whose answers are known:
 * a flat bulk that holds half the mass, and three tokens far apart that hold the rest. */
#include "support/agreement.h"

#define N SAMPLING_LIMIT_VOCAB

static const int32_t heads[] = {N - 1, 5, N / 2 + 1};

static void kernels_and_draws_reach_the_last_token(void **state)
{
    (void)state;
    float *row = NEW(float, N);
    double total = N - COUNT(heads);
    for (size_t i = 0; i < COUNT(heads); i++) {
        row[heads[i]] = 15.25f - 0.5f * (float)i;
        total += exp(row[heads[i]]);
    }
    sampling_workspace *work = new_workspace(N);
    struct call call = plain_call(row, N);
    int32_t ids[5], token;
    float *values = NEW(float, N);
    size_t n;

    assert_ok(sampling_top_k(work, ROW(call), 5, ids, values, &n));
    assert_memory_equal(ids, ((const int32_t[]){heads[0], heads[1], heads[2], 0, 1}), sizeof ids);
    assert_ok(sampling_softmax(work, ROW(call), 1, values, N));
    check_prob(N - 1, values[N - 1], exp(row[N - 1]) / total, 1);
    check_prob(N - 2, values[N - 2], 1 / total, 1);

    sampling_sampler *sampler = sampler_with(N, SETTINGS({SAMPLING_TOP_P, 0.75}));
    assert_status(sampling_distribution(work, sampler, ROW(call), NULL, ids, values, 5, &n),
                  SAMPLING_SHORT_BUFFER);
    assert_close((double)n, N - 0.25 * total, ACCURACY * total);
    assert_ok(sampling_draw(work, sampler, ROW(call), NULL, NULL, &token));
    assert_true(row[token] > 0 || (size_t)token < n);

    sampler = sampler_with(N, SETTINGS({SAMPLING_TEMPERATURE, 0}, {SAMPLING_PRESENCE_PENALTY, 2}));
    for (size_t i = 0; i < 2; i++) {
        assert_ok(sampling_next(work, sampler, ROW(call), &token));
        assert_int_equal(token, heads[i]);
    }
    sampling_logprobs report = {.size = sizeof report};
    assert_ok(sampling_score(work, sampler, ROW(call), NULL, &report, N - 2));
    check_logprob(N - 2, report.logprob, -log(total), 1);
    assert_int_equal(report.rank, N);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(kernels_and_draws_reach_the_last_token),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
