#include "support/examples.h"

static void a_ban_beats_a_boost_and_the_allowed_list(void **state)
{
    (void)state;
    struct scenario *s = scenario_of(FLOATS(5, 1, 0, 2), NO_SETTINGS);
    recipe_set_tokens(&s->recipe, SAMPLING_BANNED_TOKENS, IDS(0, 0));
    recipe_add_bias(&s->recipe, 0, 100);
    recipe_add_bias(&s->recipe, 3, 100);
    assert_survivors(s, 3, 1, 2);
    recipe_set_tokens(&s->recipe, SAMPLING_ALLOWED_TOKENS, IDS(2, 0, 1));
    assert_survivors(s, 1, 2);
}

static void banning_the_last_allowed_token_is_an_error(void **state)
{
    (void)state;
    struct scenario *s = scenario_of(FLOATS(5, 1, 0), NO_SETTINGS);
    scenario_allow_only(s, IDS(2));
    recipe_set_tokens(&s->recipe, SAMPLING_BANNED_TOKENS, IDS(2));
    assert_fails(s, SAMPLING_NO_TOKEN_LEFT);
}

static void a_ban_hides_a_nan_and_an_infinity(void **state)
{
    (void)state;
    struct scenario *s = scenario_of(FLOATS(NAN, INFINITY, 1, 0), NO_SETTINGS);
    recipe_set_tokens(&s->recipe, SAMPLING_BANNED_TOKENS, IDS(0, 1));
    assert_survivors(s, 2, 3);
}

static struct scenario *with_end_0_and_stop_1(const struct number *numbers, size_t n)
{
    struct scenario *s = scenario_of(FLOATS(2, 1, 0), numbers, n);
    recipe_set_tokens(&s->recipe, SAMPLING_END_TOKENS, IDS(0));
    recipe_set_tokens(&s->recipe, SAMPLING_STOP_TOKENS, IDS(1));
    return s;
}

static void min_tokens_counts_the_output_alone(void **state)
{
    (void)state;
    struct scenario *s = with_end_0_and_stop_1(SETTINGS({SAMPLING_MIN_TOKENS, 2}));
    recipe_add_prompt(&s->recipe, IDS(2, 2, 2));
    recipe_add_output(&s->recipe, IDS(2));
    assert_survivors(s, 2);
    recipe_add_output(&s->recipe, IDS(2));
    assert_survivors(s, 0, 1, 2);
}

static void ignore_eos_bans_end_tokens_only_in_llama_cpp(void **state)
{
    (void)state;
    struct scenario *s = with_end_0_and_stop_1(SETTINGS({SAMPLING_IGNORE_EOS, 1}));
    assert_survivors(s, 0, 1, 2);
    recipe_set(&s->recipe, SAMPLING_DIALECT, SAMPLING_DIALECT_LLAMA_CPP);
    assert_survivors(s, 1, 2);
}

static void no_ngram_repeats(void **state)
{
    (void)state;
    struct scenario *s =
        scenario_of(FLOATS(0, 0, 0, 0, 0), SETTINGS({SAMPLING_NO_REPEAT_NGRAM_SIZE, 3}));
    recipe_add_prompt(&s->recipe, IDS(0, 1, 2, 1, 3));
    recipe_add_output(&s->recipe, IDS(0, 1));
    assert_survivors(s, 0, 1, 3, 4);
    recipe_set(&s->recipe, SAMPLING_NO_REPEAT_NGRAM_SIZE, 2);
    assert_survivors(s, 0, 1, 4);
    recipe_set(&s->recipe, SAMPLING_NO_REPEAT_NGRAM_SIZE, 1);
    assert_survivors(s, 4);
}

static void agrees_with_the_reference(void **state)
{
    (void)state;
    check_edit(add_bans);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_ban_beats_a_boost_and_the_allowed_list),
        TEST(banning_the_last_allowed_token_is_an_error),
        TEST(a_ban_hides_a_nan_and_an_infinity),
        TEST(min_tokens_counts_the_output_alone),
        TEST(ignore_eos_bans_end_tokens_only_in_llama_cpp),
        TEST(no_ngram_repeats),
        TEST(agrees_with_the_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
