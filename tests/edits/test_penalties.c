#include "support/examples.h"

static void repetition_counts_the_prompt_and_presence_does_not(void **state)
{
    (void)state;
    struct scenario *s = scenario_of(
        FLOATS(2, 1.5f), SETTINGS({SAMPLING_TEMPERATURE, 0}, {SAMPLING_PRESENCE_PENALTY, 1}));
    recipe_add_prompt(&s->recipe, IDS(0, 0));
    assert_survivors(s, 0);
    recipe_set(&s->recipe, SAMPLING_PRESENCE_PENALTY, 0);
    recipe_set(&s->recipe, SAMPLING_REPETITION_PENALTY, 2);
    assert_survivors(s, 1);
    recipe_set(&s->recipe, SAMPLING_REPETITION_COUNTS_PROMPT, 0);
    assert_survivors(s, 0);
}

static void repetition_applies_once(void **state)
{
    (void)state;
    struct scenario *s = scenario_of(
        FLOATS(4, 1.5f), SETTINGS({SAMPLING_TEMPERATURE, 0}, {SAMPLING_REPETITION_PENALTY, 2}));
    recipe_add_output(&s->recipe, IDS(0, 0, 0));
    assert_survivors(s, 0);
}

static void repetition_goes_by_sign_and_saturates(void **state)
{
    (void)state;
    struct scenario *s = scenario_of(FLOATS(4, -4, 0, -3e38f, -INFINITY, 4),
                                     SETTINGS({SAMPLING_REPETITION_PENALTY, 2}));
    recipe_add_output(&s->recipe, IDS(0, 1, 2, 3, 4));
    assert_edited(s, 2, -8, 0, -FLT_MAX, -INFINITY, 4);
}

static void frequency_counts_and_presence_does_not(void **state)
{
    (void)state;
    struct scenario *s = scenario_of(FLOATS(0, 0), SETTINGS({SAMPLING_PRESENCE_PENALTY, 0.5},
                                                            {SAMPLING_FREQUENCY_PENALTY, 0.25}));
    recipe_add_output(&s->recipe, IDS(0, 0, 0));
    assert_edited(s, -1.25f, 0);
}

static void bias_comes_first_then_repetition_then_presence(void **state)
{
    (void)state;
    struct scenario *s = scenario_of(
        FLOATS(3, 2), SETTINGS({SAMPLING_REPETITION_PENALTY, 2}, {SAMPLING_PRESENCE_PENALTY, 1}));
    recipe_add_output(&s->recipe, IDS(0, 1));
    recipe_add_bias(&s->recipe, 1, 2);
    assert_edited(s, 0.5f, 1);
}

static void the_window_spans_prompt_and_output(void **state)
{
    (void)state;
    struct scenario *s = scenario_of(FLOATS(8, 8, 8), SETTINGS({SAMPLING_REPETITION_PENALTY, 2},
                                                               {SAMPLING_FREQUENCY_PENALTY, 1},
                                                               {SAMPLING_PENALTY_LAST_N, 3}));
    recipe_add_prompt(&s->recipe, IDS(0, 1));
    recipe_add_output(&s->recipe, IDS(2, 2));
    assert_edited(s, 8, 4, 2);
    recipe_set(&s->recipe, SAMPLING_PENALTY_LAST_N, 1);
    assert_edited(s, 8, 8, 3);
    recipe_set(&s->recipe, SAMPLING_PENALTY_LAST_N, 0);
    assert_edited(s, 8, 8, 8);
}

static void llama_cpp_counts_the_last_64_tokens_prompt_included(void **state)
{
    (void)state;
    struct scenario *s =
        scenario_of(FLOATS(0, 0), SETTINGS({SAMPLING_FREQUENCY_PENALTY, 1},
                                           {SAMPLING_DIALECT, SAMPLING_DIALECT_LLAMA_CPP}));
    recipe_add_prompt(&s->recipe, NEW(int32_t, 100), 100);
    assert_edited(s, -64, 0);
}

static void counts_do_not_wrap(void **state)
{
    (void)state;
    struct scenario *s = scenario_of(FLOATS(0, 0), SETTINGS({SAMPLING_FREQUENCY_PENALTY, 1}));
    recipe_add_output(&s->recipe, NEW(int32_t, 70000), 70000);
    assert_edited(s, -70000, 0);
}

static void agrees_with_the_reference(void **state)
{
    (void)state;
    check_edit(add_penalties);
}

/* Before a top-k, tokens far down go unpenalised, and DRY may then bring them up. */
static void reach_the_tokens_that_dry_uncovers(void **state)
{
    (void)state;
    int32_t ids[300];
    float *row = constant_row(3000, -100);
    for (int32_t id = 0; id < (int32_t)COUNT(ids); id++) {
        ids[id] = id;
        row[id] = -0.25f * (float)id;
    }
    for (size_t n_repeated = 1; n_repeated < 30; n_repeated++) {
        struct scenario *s = scenario_of(
            row, 3000,
            SETTINGS({SAMPLING_TOP_K, 5}, {SAMPLING_PRESENCE_PENALTY, 0.125},
                     {SAMPLING_DRY_MULTIPLIER, 1000}, {SAMPLING_DRY_ALLOWED_LENGTH, 1}));
        recipe_add_output(&s->recipe, ids, COUNT(ids));
        for (size_t i = 0; i < n_repeated; i++)
            recipe_add_output(&s->recipe, IDS(ids[i], 299));
        check_example(s);
    }
}

static void sink_a_token_that_a_bias_had_lifted(void **state)
{
    (void)state;
    struct scenario *s =
        scenario_of(constant_row(3000, -100), 3000,
                    SETTINGS({SAMPLING_TOP_K, 5}, {SAMPLING_FREQUENCY_PENALTY, 1}));
    for (int32_t id = 0; id < 300; id++) {
        s->logits[id] = -0.25f * (float)id;
        recipe_add_output(&s->recipe, IDS(id, 250));
    }
    recipe_add_bias(&s->recipe, 250, 100);
    assert_survivors(s, 0, 1, 2, 3, 4);
}

static void hide_no_nan_in_a_long_history(void **state)
{
    (void)state;
    struct scenario *s =
        scenario_of(constant_row(3000, -100), 3000,
                    SETTINGS({SAMPLING_TOP_K, 5}, {SAMPLING_FREQUENCY_PENALTY, 1}));
    for (int32_t id = 0; id < 300; id++) {
        s->logits[id] = id == 200 ? NAN : -0.25f * (float)id;
        recipe_add_output(&s->recipe, IDS(id));
    }
    assert_fails(s, SAMPLING_NAN_LOGIT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(repetition_counts_the_prompt_and_presence_does_not),
        TEST(repetition_applies_once),
        TEST(repetition_goes_by_sign_and_saturates),
        TEST(frequency_counts_and_presence_does_not),
        TEST(bias_comes_first_then_repetition_then_presence),
        TEST(the_window_spans_prompt_and_output),
        TEST(llama_cpp_counts_the_last_64_tokens_prompt_included),
        TEST(counts_do_not_wrap),
        TEST(agrees_with_the_reference),
        TEST(reach_the_tokens_that_dry_uncovers),
        TEST(sink_a_token_that_a_bias_had_lifted),
        TEST(hide_no_nan_in_a_long_history),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
