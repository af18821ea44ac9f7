#include "support/examples.h"

/* e^-entropy is 0.278, so these cut at 0.139 and 0.215. */
static void the_entropy_lowers_the_cutoff(void **state)
{
    (void)state;
    struct scenario *s =
        scenario_of_ln(FLOATS(0.4f, 0.3f, 0.2f, 0.1f), SETTINGS({SAMPLING_ETA_CUTOFF, 0.25}));
    assert_survivors(s, 0, 1, 2);
    recipe_set(&s->recipe, SAMPLING_ETA_CUTOFF, 0.6);
    assert_survivors(s, 0, 1);
}

/* Here the entropy alone would cut at 0.137. */
static void the_cutoff_is_at_most_eta(void **state)
{
    (void)state;
    assert_survivors(
        scenario_of_ln(FLOATS(0.9f, 0.06f, 0.03f, 0.01f), SETTINGS({SAMPLING_ETA_CUTOFF, 0.04})), 0,
        1);
}

static void agrees_with_the_reference(void **state)
{
    (void)state;
    check_stage_in_both_forms(SAMPLING_ETA_CUTOFF, 5000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_entropy_lowers_the_cutoff),
        TEST(the_cutoff_is_at_most_eta),
        TEST(agrees_with_the_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
