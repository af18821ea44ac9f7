#include "support/examples.h"

static void repeated_ids_add_up(void **state)
{
    (void)state;
    struct scenario *s = scenario_of(FLOATS(1, 2, 3), NO_SETTINGS);
    recipe_add_bias(&s->recipe, 2, -1);
    recipe_add_bias(&s->recipe, 0, 0.5f);
    recipe_add_bias(&s->recipe, 2, -4);
    assert_edited(s, 1.5f, 2, -2);
    list_add_bias(&s->step_bias, 0, 1);
    list_add_bias(&s->step_bias, 0, 2);
    assert_edited(s, 4.5f, 2, -2);
}

/* Adding 1 to 2^24 changes nothing in float32, but adding 2 does. */
static void a_samplers_biases_are_summed_first_and_a_steps_added_in_turn(void **state)
{
    (void)state;
    struct scenario *s = scenario_of(FLOATS(0x1p24f, 0x1p24f), NO_SETTINGS);
    for (int i = 0; i < 2; i++) {
        recipe_add_bias(&s->recipe, 0, 1);
        list_add_bias(&s->step_bias, 1, 1);
    }
    assert_edited(s, 0x1p24f + 2, 0x1p24f);
}

static void minus_infinity_beats_anything(void **state)
{
    (void)state;
    struct scenario *s = scenario_of(FLOATS(INFINITY, NAN, 5, -INFINITY, 0), NO_SETTINGS);
    for (int32_t id = 0; id < 3; id++)
        recipe_add_bias(&s->recipe, id, -INFINITY);
    for (int32_t id = 0; id < 4; id++) {
        recipe_add_bias(&s->recipe, id, FLT_MAX);
        list_add_bias(&s->step_bias, id, FLT_MAX);
    }
    assert_survivors(s, 4);
}

static void overflow_saturates(void **state)
{
    (void)state;
    struct scenario *s = scenario_of(FLOATS(3e38f, -3e38f), NO_SETTINGS);
    recipe_add_bias(&s->recipe, 0, 3e38f);
    list_add_bias(&s->step_bias, 1, -3e38f);
    assert_edited(s, FLT_MAX, -FLT_MAX);
}

static void a_finite_bias_does_not_hide_a_nan(void **state)
{
    (void)state;
    struct scenario *s = scenario_of(FLOATS(NAN, 0), NO_SETTINGS);
    recipe_add_bias(&s->recipe, 0, -100);
    assert_fails(s, SAMPLING_NAN_LOGIT);
}

static void agrees_with_the_reference(void **state)
{
    (void)state;
    check_edit(add_biases);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(repeated_ids_add_up),
        TEST(a_samplers_biases_are_summed_first_and_a_steps_added_in_turn),
        TEST(minus_infinity_beats_anything),
        TEST(overflow_saturates),
        TEST(a_finite_bias_does_not_hide_a_nan),
        TEST(agrees_with_the_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
