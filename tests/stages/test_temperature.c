#include "support/examples.h"

static void divides_the_logits(void **state)
{
    (void)state;
    struct scenario *s = scenario_of(FLOATS(6, 4.4f, 4, 3.6f, 2.8f, 1.9f, -2), NO_SETTINGS);
    assert_probs(s, 0.6731f, 0.1359f, 0.0911f, 0.0611f, 0.0274f, 0.0112f, 0.0002f);
    s = scenario_of(FLOATS(2, 1, 0), SETTINGS({SAMPLING_TEMPERATURE, 0.5}));
    assert_probs(s, 0.8668f, 0.1173f, 0.0159f);
}

static void zero_keeps_rank_one(void **state)
{
    (void)state;
    assert_survivors(scenario_of(FLOATS(2, 7, 7, 7), SETTINGS({SAMPLING_TEMPERATURE, 0})), 1);
    assert_survivors(scenario_of(FLOATS(-0.0f, 0), SETTINGS({SAMPLING_TEMPERATURE, 0})), 0);
    assert_survivors(
        scenario_of(FLOATS(7, 7), SETTINGS({SAMPLING_TEMPERATURE, 0}, {SAMPLING_KEEP_TIES, 1})), 0);
}

static void zero_takes_the_best_of_what_earlier_stages_left(void **state)
{
    (void)state;
    struct scenario *s =
        scenario_of_ln(FLOATS(0.4f, 0.3f, 0.2f, 0.1f),
                       SETTINGS({SAMPLING_TEMPERATURE, 0}, {SAMPLING_TYPICAL_P, 0.45}));
    assert_survivors(s, 0);
    recipe_set(&s->recipe, SAMPLING_DIALECT, SAMPLING_DIALECT_LLAMA_CPP);
    assert_survivors(s, 1);
}

static void extreme_values_are_taken_as_given(void **state)
{
    (void)state;
    struct scenario *s = scenario_of(FLOATS(1, 3, 2), SETTINGS({SAMPLING_TEMPERATURE, 1e-40}));
    assert_probs(s, 1, 0, 0);
    assert_int_equal(check_example(s).token, 1);

    s = scenario_of(FLOATS(3e38f, -INFINITY, -3e38f), SETTINGS({SAMPLING_TEMPERATURE, 1e38}));
    assert_survivors(s, 0, 2);
    assert_probs(s, 0.9975f, 0.0025f);

    s = scenario_of(FLOATS(0, 0x1p-149f), SETTINGS({SAMPLING_TEMPERATURE, 0x1p-149}));
    assert_probs(s, 0.7311f, 0.2689f);
    s = scenario_of(FLOATS(5, 5, 4), SETTINGS({SAMPLING_TEMPERATURE, 0x1p-1074}));
    assert_probs(s, 0.5f, 0.5f, 0);
    s = scenario_of(FLOATS(-FLT_MAX, FLT_MAX), SETTINGS({SAMPLING_TEMPERATURE, DBL_MAX}));
    assert_probs(s, 0.5f, 0.5f);
}

static void rank_ignores_the_rounding_of_scaled_logits(void **state)
{
    (void)state;
    struct scenario *s = scenario_of(FLOATS(1, 0x1.000002p0f, 0.5f),
                                     SETTINGS({SAMPLING_TEMPERATURE, 1e38}, {SAMPLING_TOP_K, 1}));
    assert_survivors(s, 1);
}

static void a_dynamic_temperature_follows_the_entropy_of_the_survivors(void **state)
{
    (void)state;
    struct scenario *s =
        scenario_of_ln(FLOATS(0.4f, 0.3f, 0, 0.2f, 0.1f), SETTINGS({SAMPLING_DYNATEMP_RANGE, 0.5}));
    assert_close(check_example(s).temperature, 0.5 + 0.92322, 1e-5);
    recipe_set(&s->recipe, SAMPLING_DYNATEMP_EXPONENT, 2);
    assert_close(check_example(s).temperature, 0.5 + 0.92322 * 0.92322, 1e-5);
    recipe_set(&s->recipe, SAMPLING_TEMPERATURE, 0);
    assert_close(check_example(s).temperature, 0.5 * 0.92322 * 0.92322, 1e-5);
}

static void agrees_with_the_reference(void **state)
{
    (void)state;
    check_stage_in_both_forms(SAMPLING_TEMPERATURE, 9000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(divides_the_logits),
        TEST(zero_keeps_rank_one),
        TEST(zero_takes_the_best_of_what_earlier_stages_left),
        TEST(extreme_values_are_taken_as_given),
        TEST(rank_ignores_the_rounding_of_scaled_logits),
        TEST(a_dynamic_temperature_follows_the_entropy_of_the_survivors),
        TEST(agrees_with_the_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
