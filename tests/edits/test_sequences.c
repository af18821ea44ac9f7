#include "support/examples.h"

static void the_last_token_is_edited_after_the_others(void **state)
{
    (void)state;
    struct scenario *s = scenario_of(FLOATS(0, 0, 0, 0), NO_SETTINGS);
    recipe_add_output(&s->recipe, IDS(0, 1));
    recipe_add_sequence(&s->recipe, SAMPLING_BANNED_SEQUENCES, IDS(0, 1, 2), 0);
    recipe_add_sequence(&s->recipe, SAMPLING_BANNED_SEQUENCES, IDS(0, 0), 0);
    recipe_add_sequence(&s->recipe, SAMPLING_BANNED_SEQUENCES, IDS(0, 0, 1, 1), 0);
    recipe_add_sequence(&s->recipe, SAMPLING_SEQUENCE_BIAS, IDS(1, 3), 2);
    recipe_add_sequence(&s->recipe, SAMPLING_SEQUENCE_BIAS, IDS(3), 0.5f);
    assert_edited(s, 0, 0, -INFINITY, 2.5f);
}

static void in_vllm_a_sequence_cannot_begin_in_the_prompt(void **state)
{
    (void)state;
    struct scenario *s = scenario_of(FLOATS(0, 0, 0), NO_SETTINGS);
    recipe_add_prompt(&s->recipe, IDS(0));
    recipe_add_output(&s->recipe, IDS(1));
    recipe_add_sequence(&s->recipe, SAMPLING_BANNED_SEQUENCES, IDS(0, 1, 2), 0);
    recipe_add_sequence(&s->recipe, SAMPLING_BANNED_SEQUENCES, IDS(1, 0), 0);
    assert_survivors(s, 1);
    recipe_set(&s->recipe, SAMPLING_DIALECT, SAMPLING_DIALECT_VLLM);
    assert_survivors(s, 1, 2);
}

static void agrees_with_the_reference(void **state)
{
    (void)state;
    check_edit(add_sequences);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_last_token_is_edited_after_the_others),
        TEST(in_vllm_a_sequence_cannot_begin_in_the_prompt),
        TEST(agrees_with_the_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
