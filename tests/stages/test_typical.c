#include "support/examples.h"

/* The entropy is 1.280, so the tokens lie 0.364, 0.076, 0.330 and 1.023 from it. */
static void keeps_the_tokens_nearest_the_entropy(void **state)
{
    (void)state;
    struct scenario *s =
        scenario_of_ln(FLOATS(0.4f, 0.3f, 0.2f, 0.1f, 0), SETTINGS({SAMPLING_TYPICAL_P, 0.25}));
    assert_survivors(s, 1);
    recipe_set(&s->recipe, SAMPLING_TYPICAL_P, 0.45);
    assert_survivors(s, 1, 2);
    assert_probs(s, 0.6f, 0.4f);
    recipe_set(&s->recipe, SAMPLING_MIN_KEEP, 3);
    assert_survivors(s, 0, 1, 2);
}

static void ties_go_by_id_or_all_stay(void **state)
{
    (void)state;
    struct scenario *s = scenario_of(FLOATS(0, 0, 0, 0), SETTINGS({SAMPLING_TYPICAL_P, 0.5}));
    assert_survivors(s, 0, 1);
    recipe_set(&s->recipe, SAMPLING_KEEP_TIES, 1);
    assert_survivors(s, 0, 1, 2, 3);
}

static void agrees_with_the_reference(void **state)
{
    (void)state;
    check_stage_in_both_forms(SAMPLING_TYPICAL_P, 5000);
}

static void the_mean_is_found_at_a_huge_temperature(void **state)
{
    (void)state;
    sampling_sampler *sampler =
        sampler_with(5, SETTINGS({SAMPLING_TEMPERATURE, 1e25}, {SAMPLING_TYPICAL_P, 0.1}));
    assert_int_equal(draw_token(sampler, plain_call(FLOATS(0, 1, 2, 3, 4))), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_mean_is_found_at_a_huge_temperature),
        TEST(keeps_the_tokens_nearest_the_entropy),
        TEST(ties_go_by_id_or_all_stay),
        TEST(agrees_with_the_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
