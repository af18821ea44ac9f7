#include "support/examples.h"

static void keeps_the_token_that_crosses_p(void **state)
{
    (void)state;
    struct scenario *s =
        scenario_of_ln(FLOATS(0.6f, 0.25f, 0.15f), SETTINGS({SAMPLING_TOP_P, 0.7}));
    assert_survivors(s, 0, 1);
    assert_probs(s, 0.7059f, 0.2941f);
}

static void stops_on_reaching_p_exactly(void **state)
{
    (void)state;
    assert_survivors(scenario_of(FLOATS(0, 0, 0, 0), SETTINGS({SAMPLING_TOP_P, 0.5})), 0, 1);
}

static void zero_keeps_one_token_and_one_keeps_all(void **state)
{
    (void)state;
    assert_survivors(scenario_of(FLOATS(1, 2, 2), SETTINGS({SAMPLING_TOP_P, 0})), 1);
    assert_survivors(scenario_of(FLOATS(0, -500, 0), SETTINGS({SAMPLING_TOP_P, 1})), 0, 2, 1);
}

static void works_on_the_renormalised_survivors(void **state)
{
    (void)state;
    assert_survivors(scenario_of_ln(FLOATS(0.4f, 0.3f, 0.2f, 0.1f),
                                    SETTINGS({SAMPLING_TOP_K, 2}, {SAMPLING_TOP_P, 0.5})),
                     0);
}

static void respects_min_keep(void **state)
{
    (void)state;
    assert_survivors(
        scenario_of(FLOATS(9, 1, 2, 0), SETTINGS({SAMPLING_TOP_P, 0.5}, {SAMPLING_MIN_KEEP, 3})), 0,
        2, 1);
}

static void p_just_below_one_keeps_a_whole_flat_row(void **state)
{
    (void)state;
    enum {
        N = 151936
    };
    struct scenario *s =
        scenario_of(constant_row(N, 0), N, SETTINGS({SAMPLING_TOP_P, 1 - 0x1p-24}));
    assert_int_equal(check_example(s).final.n, N);
}

static void agrees_with_the_reference(void **state)
{
    (void)state;
    check_stage_in_both_forms(SAMPLING_TOP_P, 5000);
}

/* On a long row a draw does not make the cut, but tests its token against bounds. A last
 * block that holds 0.002 of the mass keeps those loose. */
static double share_of_the_second(const float probs[3], double p, int min_keep)
{
    const size_t n = 3000, n_draws = 1000;
    float *row = constant_row(n, -40);
    for (size_t id = 2048; id < n; id++)
        row[id] = logf(0.002f / (float)(n - 2048));
    for (size_t i = 0; i < 3; i++)
        row[1000 * i] = logf(probs[i]);
    sampling_sampler *sampler =
        sampler_with(n, SETTINGS({SAMPLING_TOP_P, p}, {SAMPLING_MIN_KEEP, min_keep}));
    size_t count = 0;
    for (size_t i = 0; i < n_draws; i++)
        count += next_token(sampler, plain_call(row, n)) == 1000;
    return (double)count / (double)n_draws;
}

static void the_last_token_of_the_nucleus_gets_its_share(void **state)
{
    (void)state;
    assert_close(share_of_the_second((const float[]){0.6f, 0.3f, 0.098f}, 0.6001, 0), 1 / 3.0,
                 0.05);
    assert_close(share_of_the_second((const float[]){0.6f, 0.3f, 0.098f}, 0.5999, 0), 0, 0);
    assert_close(share_of_the_second((const float[]){0.6f, 0.199f, 0.199f}, 0.1, 2), 0.25, 0.05);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(keeps_the_token_that_crosses_p),
        TEST(stops_on_reaching_p_exactly),
        TEST(zero_keeps_one_token_and_one_keeps_all),
        TEST(works_on_the_renormalised_survivors),
        TEST(respects_min_keep),
        TEST(p_just_below_one_keeps_a_whole_flat_row),
        TEST(agrees_with_the_reference),
        TEST(the_last_token_of_the_nucleus_gets_its_share),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
