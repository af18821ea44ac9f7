#include "support/examples.h"

static void keeps_probabilities_from_epsilon_up(void **state)
{
    (void)state;
    struct scenario *s =
        scenario_of_ln(FLOATS(0.4f, 0.3f, 0.2f, 0.1f), SETTINGS({SAMPLING_EPSILON_CUTOFF, 0.25}));
    assert_survivors(s, 0, 1);
    recipe_set(&s->recipe, SAMPLING_MIN_KEEP, 3);
    assert_survivors(s, 0, 1, 2);
}

static void keeps_the_top_and_its_ties_if_nothing_qualifies(void **state)
{
    (void)state;
    assert_survivors(scenario_of(FLOATS(0, 1, 1), SETTINGS({SAMPLING_EPSILON_CUTOFF, 0.9})), 1, 2);
}

static void agrees_with_the_reference(void **state)
{
    (void)state;
    check_stage_in_both_forms(SAMPLING_EPSILON_CUTOFF, 5000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(keeps_probabilities_from_epsilon_up),
        TEST(keeps_the_top_and_its_ties_if_nothing_qualifies),
        TEST(agrees_with_the_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
