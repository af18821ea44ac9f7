#include "support/examples.h"

/* The deviation is 1.414. Dividing by N - 1 would give 1.581 and keep a third token. */
static void uses_the_population_deviation_of_the_finite_logits(void **state)
{
    (void)state;
    struct scenario *s =
        scenario_of(FLOATS(4, 3, 2, -INFINITY, 1, 0), SETTINGS({SAMPLING_TOP_N_SIGMA, 1.35}));
    assert_survivors(s, 0, 1);
    recipe_set(&s->recipe, SAMPLING_TEMPERATURE, 10);
    assert_survivors(s, 0, 1);
    recipe_set(&s->recipe, SAMPLING_TOP_N_SIGMA, 1.45);
    assert_survivors(s, 0, 1, 2);
    recipe_set(&s->recipe, SAMPLING_TOP_N_SIGMA, -1);
    assert_survivors(s, 0, 1, 2, 4, 5);
}

static void a_large_offset_does_not_swamp_the_deviation(void **state)
{
    (void)state;
    struct scenario *s = scenario_of(FLOATS(1e6f + 4, 1e6f + 3, 1e6f + 2, 1e6f + 1, 1e6f),
                                     SETTINGS({SAMPLING_TOP_N_SIGMA, 1.45}));
    assert_survivors(s, 0, 1, 2);
}

static void equal_logits_all_stay(void **state)
{
    (void)state;
    assert_survivors(scenario_of(FLOATS(0.1f, 0.1f, 0.1f), SETTINGS({SAMPLING_TOP_N_SIGMA, 0.01})),
                     0, 1, 2);
}

static void agrees_with_the_reference(void **state)
{
    (void)state;
    check_stage_in_both_forms(SAMPLING_TOP_N_SIGMA, 5000);
}

/* The first block suggests the centre for float32 sums, and here it misleads. */
static void is_accurate_after_a_lone_outlier(void **state)
{
    (void)state;
    const size_t n = 100000;
    float *row = constant_row(n, -INFINITY);
    for (size_t id = 1024; id < n; id++)
        row[id] = -(float)id / 5000;
    row[0] = -3000;
    check_example(scenario_of(row, n, SETTINGS({SAMPLING_TOP_N_SIGMA, 1})));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(uses_the_population_deviation_of_the_finite_logits),
        TEST(a_large_offset_does_not_swamp_the_deviation),
        TEST(equal_logits_all_stay),
        TEST(agrees_with_the_reference),
        TEST(is_accurate_after_a_lone_outlier),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
