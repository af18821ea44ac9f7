#include "support/examples.h"

static struct scenario *four_tokens(void)
{
    return scenario_of_ln(FLOATS(0.4f, 0.3f, 0.2f, 0.1f, 0),
                          SETTINGS({SAMPLING_ADAPTIVE_TARGET, 0.22}));
}

static void favours_probabilities_near_the_target(void **state)
{
    (void)state;
    assert_survivors(four_tokens(), 2, 1, 3, 0);
    assert_probs(four_tokens(), 0.4909f, 0.2919f, 0.1632f, 0.0539f);
}

static void later_stages_see_the_new_logits(void **state)
{
    (void)state;
    struct scenario *s = four_tokens();
    recipe_set(&s->recipe, SAMPLING_TOP_K, 2);
    recipe_set_tokens(&s->recipe, SAMPLING_ORDER, IDS(SAMPLING_ADAPTIVE_TARGET));
    assert_survivors(s, 2, 1);
    assert_probs(s, 0.6271f, 0.3729f);
    recipe_set(&s->recipe, SAMPLING_TEMPERATURE, 0);
    assert_survivors(s, 2);
}

static void agrees_with_the_reference(void **state)
{
    (void)state;
    check_stage_in_both_forms(SAMPLING_ADAPTIVE_TARGET, 9000);
}

static void learns_as_the_reference_does(void **state)
{
    (void)state;
    check_learning(SAMPLING_ADAPTIVE_TARGET);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(favours_probabilities_near_the_target),
        TEST(later_stages_see_the_new_logits),
        TEST(agrees_with_the_reference),
        TEST(learns_as_the_reference_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
