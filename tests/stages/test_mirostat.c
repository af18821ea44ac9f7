#include "support/examples.h"

static void version_2_keeps_surprises_up_to_twice_tau_at_first(void **state)
{
    (void)state;
    assert_survivors(scenario_of_ln(FLOATS(0.4f, 0.3f, 0.2f, 0.1f),
                                    SETTINGS({SAMPLING_MIROSTAT, 2}, {SAMPLING_MIROSTAT_TAU, 1})),
                     0, 1);
    assert_survivors(scenario_of(FLOATS(0, 1, 1),
                                 SETTINGS({SAMPLING_MIROSTAT, 2}, {SAMPLING_MIROSTAT_TAU, 0.25})),
                     1);
}

/* With a Zipf exponent of 2, k is the root of 2^mu / (1 - 1 / V). */
static void version_1_derives_k_from_the_zipf_exponent(void **state)
{
    (void)state;
    struct scenario *s =
        scenario_of(constant_row(1000, 0), 1000,
                    SETTINGS({SAMPLING_MIROSTAT, 1}, {SAMPLING_MIROSTAT_TAU, 2.5}));
    for (int id = 0; id < 1000; id++)
        s->logits[id] = (float)(-2 * log(id + 1));
    assert_survivors(s, 0, 1, 2, 3, 4);
}

/* A lone survivor has no surprise, so each accepted draw adds eta * tau to mu: 1.4, then 2.1. */
static void it_learns_when_the_drawn_token_is_accepted(void **state)
{
    (void)state;
    struct scenario *s = scenario_of_ln(
        FLOATS(0.4f, 0.3f, 0.2f, 0.1f),
        SETTINGS({SAMPLING_MIROSTAT, 2}, {SAMPLING_MIROSTAT_TAU, 0.7}, {SAMPLING_MIROSTAT_ETA, 1}));
    sampling_sampler *sampler = recipe_sampler(&s->recipe);
    struct call call = plain_call(s->logits, 4);
    assert_int_equal(draw_token(sampler, call), 0);
    assert_int_equal(distribution_of(sampler, call).n, 1);
    assert_ok(sampling_accept(sampler, 3));
    assert_ok(sampling_accept(sampler, 0));
    assert_int_equal(distribution_of(sampler, call).n, 1);
    assert_ok(sampling_accept(sampler, draw_token(sampler, call)));
    assert_int_equal(distribution_of(sampler, call).n, 2);
    assert_ok(sampling_rollback(sampler, 1));
    assert_int_equal(distribution_of(sampler, call).n, 1);
}

static void alone_it_leaves_only_bias_bans_and_temperature(void **state)
{
    (void)state;
    struct scenario *s =
        scenario_of(FLOATS(3, 2, 1, 0),
                    SETTINGS({SAMPLING_DIALECT, SAMPLING_DIALECT_LLAMA_CPP}, {SAMPLING_MIROSTAT, 2},
                             {SAMPLING_TOP_K, 1}, {SAMPLING_PRESENCE_PENALTY, 2}));
    recipe_add_output(&s->recipe, IDS(0));
    recipe_add_bias(&s->recipe, 3, 2);
    recipe_set_tokens(&s->recipe, SAMPLING_BANNED_TOKENS, IDS(1));
    assert_survivors(s, 0, 3, 2);
    recipe_set(&s->recipe, SAMPLING_MIROSTAT_ALONE, 0);
    assert_survivors(s, 3);
}

static void agrees_with_the_reference(void **state)
{
    (void)state;
    check_stage_in_both_forms(SAMPLING_MIROSTAT, 5000);
}

static void learns_as_the_reference_does(void **state)
{
    (void)state;
    check_learning(SAMPLING_MIROSTAT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(version_2_keeps_surprises_up_to_twice_tau_at_first),
        TEST(version_1_derives_k_from_the_zipf_exponent),
        TEST(it_learns_when_the_drawn_token_is_accepted),
        TEST(alone_it_leaves_only_bias_bans_and_temperature),
        TEST(agrees_with_the_reference),
        TEST(learns_as_the_reference_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
