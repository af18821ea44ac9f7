#include "support/examples.h"

static void keeps_exactly_k_with_lower_ids_first(void **state)
{
    (void)state;
    assert_survivors(scenario_of(FLOATS(2, 7, 7, 7), SETTINGS({SAMPLING_TOP_K, 2})), 1, 2);
    assert_survivors(scenario_of(FLOATS(-0.0f, 0, -0.0f, 0), SETTINGS({SAMPLING_TOP_K, 3})), 0, 1,
                     2);
}

static void keeps_ties_on_request(void **state)
{
    (void)state;
    struct scenario *s = scenario_of(
        FLOATS(2, 7, 7, 7),
        SETTINGS({SAMPLING_TOP_K, 2}, {SAMPLING_DIALECT, SAMPLING_DIALECT_TRANSFORMERS}));
    assert_survivors(s, 1, 2, 3);
    recipe_set(&s->recipe, SAMPLING_KEEP_TIES, 0);
    assert_survivors(s, 1, 2);
}

static void is_off_at_zero_minus_one_and_past_the_vocabulary(void **state)
{
    (void)state;
    static const double values[] = {0, -1, 4, 5, 1e9};
    for (size_t i = 0; i < COUNT(values); i++)
        assert_survivors(
            scenario_of(FLOATS(1, 3, -INFINITY, 2), SETTINGS({SAMPLING_TOP_K, values[i]})), 1, 3,
            0);
}

static void ignores_min_keep(void **state)
{
    (void)state;
    assert_survivors(
        scenario_of(FLOATS(1, 3, 2), SETTINGS({SAMPLING_TOP_K, 1}, {SAMPLING_MIN_KEEP, 3})), 1);
}

static void a_long_run_of_ties_is_cut_by_id(void **state)
{
    (void)state;
    enum {
        N = 20000
    };
    static const double ks[] = {3, 40, 1024, 9001};
    struct scenario *s = scenario_of(constant_row(N, 1), N, NO_SETTINGS);
    s->logits[N - 1] = 2;
    for (size_t i = 0; i < COUNT(ks); i++) {
        recipe_set(&s->recipe, SAMPLING_TOP_K, ks[i]);
        struct survivors kept = check_example(s).final;
        assert_close(kept.tokens[kept.n - 1].id, ks[i] - 2, 0);
    }
}

static void agrees_with_the_reference(void **state)
{
    (void)state;
    check_stage_in_both_forms(SAMPLING_TOP_K, 5000);
}

/* The search starts from the maxima of lanes, of which these rows fill fewer than k. */
static void finds_k_tokens_in_fewer_lanes(void **state)
{
    (void)state;
    for (size_t n_blocks = 5; n_blocks <= 12; n_blocks++)
        for (size_t lane = 0; lane < 16; lane++) {
            size_t n = 1024 * n_blocks;
            float *row = constant_row(n, -INFINITY);
            for (size_t id = lane; id < n; id += 16)
                row[id] = -(float)(id % 1024);
            for (size_t id = lane; id < n; id += 1024)
                row[id] = (float)id;
            sampling_sampler *sampler = sampler_with(n, SETTINGS({SAMPLING_TOP_K, 20}));
            size_t n_found = distribution_of(sampler, plain_call(row, n)).n;
            CHECK(n_found == 20, "%zu tokens from lane %zu of %zu logits", n_found, lane, n);
        }
}

/* A peak that the search counted twice would leave no room for the kth token. */
static void counts_a_peak_once_in_any_lane(void **state)
{
    (void)state;
    enum {
        N = 17 * 1024 + 100,
        N_LANES = 18 * 16
    };
    float *row = constant_row(N, 0);
    for (size_t k = 2; k <= 11; k += 9) {
        sampling_sampler *sampler = sampler_with(N, SETTINGS({SAMPLING_TOP_K, (double)k}));
        for (size_t first = 0; first + k <= N_LANES; first++) {
            memset(row, 0, N * sizeof *row);
            for (size_t lane = first; lane < first + k - 1; lane++)
                row[lane / 16 * 1024 + lane % 16] = 1;
            size_t n_found = distribution_of(sampler, plain_call(row, N)).n;
            CHECK(n_found == k, "%zu tokens for %zu, with peaks from lane %zu", n_found, k, first);
        }
    }
}

static void is_right_around_the_sizes_where_the_method_changes(void **state)
{
    (void)state;
    static const int sizes[] = {64, 96, 256, 1024, 2048, 2112};
    struct rng rng = {1};
    const float *row = make_row(&rng, SHAPE_NORMAL, SAMPLING_F32, 3000);
    for (size_t i = 0; i < COUNT(sizes); i++)
        for (int k = sizes[i] - 1; k <= sizes[i] + 1; k++)
            check_example(scenario_of(row, 3000, SETTINGS({SAMPLING_TOP_K, k})));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(keeps_exactly_k_with_lower_ids_first),
        TEST(keeps_ties_on_request),
        TEST(finds_k_tokens_in_fewer_lanes),
        TEST(counts_a_peak_once_in_any_lane),
        TEST(is_off_at_zero_minus_one_and_past_the_vocabulary),
        TEST(ignores_min_keep),
        TEST(a_long_run_of_ties_is_cut_by_id),
        TEST(agrees_with_the_reference),
        TEST(is_right_around_the_sizes_where_the_method_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
