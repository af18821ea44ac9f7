#include "support/fingerprint.h"

static void assert_history(const sampling_sampler *sampler, size_t n_prompt, const int32_t *tokens,
                           size_t n)
{
    size_t actual_prompt, actual_output;
    const int32_t *history = sampling_history(sampler, &actual_prompt, &actual_output);
    assert_int_equal(actual_prompt, n_prompt);
    assert_int_equal(actual_output, n - n_prompt);
    assert_memory_equal(history, tokens, n * sizeof *tokens);
}

static void rollback_undoes_the_output_and_then_the_prompt(void **state)
{
    (void)state;
    sampling_sampler *sampler = sampler_with(9, NO_SETTINGS);
    assert_ok(sampling_prompt(sampler, IDS(1, 2)));
    assert_ok(sampling_prompt(sampler, IDS(3)));
    assert_ok(sampling_accept(sampler, 4));
    assert_invalid(sampling_prompt(sampler, IDS(5)));
    assert_invalid(sampling_rollback(sampler, 5));
    assert_invalid(sampling_rollback(sampler, SIZE_MAX));
    assert_history(sampler, 3, IDS(1, 2, 3, 4));
    assert_ok(sampling_rollback(sampler, 2));
    assert_ok(sampling_prompt(sampler, IDS(5)));
    assert_history(sampler, 3, IDS(1, 2, 5));
}

static void a_samplers_own_history_may_be_its_prompt(void **state)
{
    (void)state;
    sampling_sampler *sampler = sampler_with(9, NO_SETTINGS);
    assert_ok(sampling_prompt(sampler, IDS(1, 2)));
    size_t n;
    for (int i = 0; i < 12; i++) {
        const int32_t *history = sampling_history(sampler, &n, NULL);
        assert_ok(sampling_prompt(sampler, history, n));
    }
    const int32_t *history = sampling_history(sampler, &n, NULL);
    assert_int_equal(n, 2 << 12);
    for (size_t i = 0; i < n; i++)
        assert_int_equal(history[i], 1 + i % 2);
}

static void rollback_brings_back_evicted_counts(void **state)
{
    (void)state;
    sampling_sampler *sampler =
        sampler_with(4, SETTINGS({SAMPLING_PENALTY_LAST_N, 2}, {SAMPLING_FREQUENCY_PENALTY, 1}));
    struct call call = plain_call(FLOATS(0, 0, 0, 0));
    assert_ok(sampling_accept(sampler, 0));
    assert_ok(sampling_accept(sampler, 1));
    struct fingerprint before = fingerprint_of(shared_workspace(), sampler, call);
    assert_ok(sampling_accept(sampler, 2));
    assert_ok(sampling_accept(sampler, 3));
    assert_int_equal(distribution_of(sampler, call).ids[0], 0);
    assert_ok(sampling_rollback(sampler, 2));
    assert_int_equal(distribution_of(sampler, call).ids[0], 2);
    assert_same_fingerprint(fingerprint_of(shared_workspace(), sampler, call), before);
}

enum {
    WORD,
    END,
    STOP
};

static sampling_finish finish_after(const struct number *numbers, size_t n_numbers,
                                    const int32_t *output, size_t n_output)
{
    struct recipe recipe = {.n_vocab = 3};
    recipe_set_all(&recipe, numbers, n_numbers);
    recipe_set_tokens(&recipe, SAMPLING_END_TOKENS, IDS(END));
    recipe_set_tokens(&recipe, SAMPLING_STOP_TOKENS, IDS(STOP));
    recipe_add_prompt(&recipe, IDS(END, STOP));
    recipe_add_output(&recipe, output, n_output);
    return sampling_finish_reason(recipe_sampler(&recipe), NULL);
}

static void the_first_reason_to_finish_stays(void **state)
{
    (void)state;
    assert_int_equal(finish_after(NO_SETTINGS, IDS(WORD)), SAMPLING_FINISH_NONE);
    assert_int_equal(finish_after(NO_SETTINGS, IDS(END, STOP, WORD)), SAMPLING_FINISH_END_TOKEN);
    assert_int_equal(finish_after(NO_SETTINGS, IDS(STOP, END)), SAMPLING_FINISH_STOP_TOKEN);
    assert_int_equal(finish_after(SETTINGS({SAMPLING_IGNORE_EOS, 1}), IDS(END)),
                     SAMPLING_FINISH_NONE);
    assert_int_equal(finish_after(SETTINGS({SAMPLING_IGNORE_EOS, 1}), IDS(END, STOP)),
                     SAMPLING_FINISH_STOP_TOKEN);
}

static void the_length_counts_output_and_yields_to_a_stop_on_the_same_token(void **state)
{
    (void)state;
    const struct number two[] = {{SAMPLING_MAX_TOKENS, 2}};
    assert_int_equal(finish_after(two, 1, IDS(WORD)), SAMPLING_FINISH_NONE);
    assert_int_equal(finish_after(two, 1, IDS(WORD, WORD)), SAMPLING_FINISH_LENGTH);
    assert_int_equal(finish_after(two, 1, IDS(WORD, END)), SAMPLING_FINISH_END_TOKEN);
    assert_int_equal(finish_after(two, 1, IDS(WORD, WORD, END)), SAMPLING_FINISH_LENGTH);
    assert_int_equal(finish_after(SETTINGS({SAMPLING_MAX_TOKENS, 0}), NULL, 0),
                     SAMPLING_FINISH_LENGTH);
}

static void rollback_undoes_the_finish(void **state)
{
    (void)state;
    sampling_sampler *sampler = sampler_with(3, NO_SETTINGS);
    assert_ok(sampling_set_tokens(sampler, SAMPLING_END_TOKENS, IDS(END)));
    assert_ok(sampling_accept(sampler, END));
    assert_ok(sampling_accept(sampler, END));
    assert_ok(sampling_rollback(sampler, 1));
    assert_int_equal(sampling_finish_reason(sampler, NULL), SAMPLING_FINISH_END_TOKEN);
    assert_ok(sampling_rollback(sampler, 1));
    assert_int_equal(sampling_finish_reason(sampler, NULL), SAMPLING_FINISH_NONE);
}

static void stop_tokens_need_no_end_tokens(void **state)
{
    (void)state;
    sampling_sampler *sampler = sampler_with(3, NO_SETTINGS);
    assert_ok(sampling_set_tokens(sampler, SAMPLING_STOP_TOKENS, IDS(STOP)));
    assert_ok(sampling_accept(sampler, STOP));
    assert_int_equal(sampling_finish_reason(sampler, NULL), SAMPLING_FINISH_STOP_TOKEN);
    assert_ok(sampling_set_tokens(sampler, SAMPLING_STOP_TOKENS, NULL, 0));
    assert_int_equal(sampling_finish_reason(sampler, NULL), SAMPLING_FINISH_NONE);
}

static void finish_reasons_have_names(void **state)
{
    (void)state;
    static const char *const names[] = {"none", "end_token", "stop_token", "stop_string", "length"};
    for (size_t i = 0; i < COUNT(names); i++)
        assert_string_equal(sampling_finish_name((sampling_finish)i), names[i]);
    assert_null(sampling_finish_name((sampling_finish)COUNT(names)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(rollback_undoes_the_output_and_then_the_prompt),
        TEST(a_samplers_own_history_may_be_its_prompt),
        TEST(rollback_brings_back_evicted_counts),
        TEST(the_first_reason_to_finish_stays),
        TEST(the_length_counts_output_and_yields_to_a_stop_on_the_same_token),
        TEST(rollback_undoes_the_finish),
        TEST(stop_tokens_need_no_end_tokens),
        TEST(finish_reasons_have_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
