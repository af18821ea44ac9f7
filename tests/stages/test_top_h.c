#include "support/examples.h"

/* The prefixes hold 0.286, 0.569 and 0.820 of the entropy. */
static void keeps_the_prefix_within_a_share_of_the_entropy(void **state)
{
    (void)state;
    struct scenario *s =
        scenario_of_ln(FLOATS(0.4f, 0.3f, 0.2f, 0.1f), SETTINGS({SAMPLING_TOP_H, 0.6}));
    assert_survivors(s, 0, 1);
    recipe_set(&s->recipe, SAMPLING_TOP_H, 0.1);
    assert_survivors(s, 0);
}

static void looks_at_the_top_hundred_alone(void **state)
{
    (void)state;
    struct scenario *s = scenario_of(constant_row(300, 0), 300, SETTINGS({SAMPLING_TOP_H, 0.505}));
    assert_int_equal(check_example(s).final.n, 50);
    recipe_set(&s->recipe, SAMPLING_TOP_H, 1);
    assert_int_equal(check_example(s).final.n, 100);
}

static void agrees_with_the_reference(void **state)
{
    (void)state;
    check_stage_in_both_forms(SAMPLING_TOP_H, 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(keeps_the_prefix_within_a_share_of_the_entropy),
        TEST(looks_at_the_top_hundred_alone),
        TEST(agrees_with_the_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
