#include "support/examples.h"

static void keeps_a_share_of_the_top_probability(void **state)
{
    (void)state;
    struct scenario *s =
        scenario_of_ln(FLOATS(0.5f, 0.3f, 0.1f, 0.06f, 0.04f), SETTINGS({SAMPLING_MIN_P, 0.25}));
    assert_probs(s, 0.625f, 0.375f);
    recipe_set(&s->recipe, SAMPLING_TEMPERATURE, 1.4);
    assert_survivors(s, 0, 1, 2);
    recipe_set(&s->recipe, SAMPLING_MIN_KEEP, 4);
    assert_survivors(s, 0, 1, 2, 3);
}

static void one_keeps_the_top_and_its_ties(void **state)
{
    (void)state;
    assert_survivors(scenario_of(FLOATS(3, 2.999f, 3), SETTINGS({SAMPLING_MIN_P, 1})), 0, 2);
}

/* Near 2^24 the cutoff, top + ln(min_p), falls between two floats. */
static void the_cutoff_is_not_rounded_to_a_logit(void **state)
{
    (void)state;
    struct scenario *s =
        scenario_of(FLOATS(0x1p24f, 0x1p24f - 1, 0x1p24f - 2), SETTINGS({SAMPLING_MIN_P, 0.4}));
    assert_survivors(s, 0);
    recipe_set(&s->recipe, SAMPLING_MIN_P, 0.3);
    assert_survivors(s, 0, 1);
}

static void agrees_with_the_reference(void **state)
{
    (void)state;
    check_stage_in_both_forms(SAMPLING_MIN_P, 5000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(keeps_a_share_of_the_top_probability),
        TEST(one_keeps_the_top_and_its_ties),
        TEST(the_cutoff_is_not_rounded_to_a_logit),
        TEST(agrees_with_the_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
