/* One finish reason from a sampler and a matcher together. */
#include "stop/matcher.h"
#include "support/recipe.h"

/* Each letter is a token, and '.' is the end token. */
static sampling_finish finish_after(const char *letters, int max_tokens)
{
    sampling_sampler *sampler = sampler_with(128, SETTINGS({SAMPLING_MAX_TOKENS, max_tokens}));
    assert_ok(sampling_set_tokens(sampler, SAMPLING_END_TOKENS, IDS('.')));
    sampling_stop *stop = MATCHER("!", "x.");
    for (; *letters; letters++) {
        assert_ok(sampling_accept(sampler, *letters));
        feed(stop, (const char[]){*letters, '\0'});
    }
    sampling_finish finish = sampling_finish_reason(sampler, stop);
    sampling_stop_destroy(stop);
    return finish;
}

static void the_first_reason_stays(void **state)
{
    (void)state;
    assert_int_equal(finish_after("ab", 3), SAMPLING_FINISH_NONE);
    assert_int_equal(finish_after("a!.", 3), SAMPLING_FINISH_STOP_STRING);
    assert_int_equal(finish_after("a.!", 3), SAMPLING_FINISH_END_TOKEN);
    assert_int_equal(finish_after("ab!", 2), SAMPLING_FINISH_LENGTH);
}

static void on_one_token_an_end_comes_before_a_stop_and_that_before_the_length(void **state)
{
    (void)state;
    assert_int_equal(finish_after("x.", 2), SAMPLING_FINISH_END_TOKEN);
    assert_int_equal(finish_after("a!", 2), SAMPLING_FINISH_STOP_STRING);
}

static void a_matcher_needs_no_sampler(void **state)
{
    (void)state;
    sampling_stop *stop = MATCHER("!");
    assert_int_equal(sampling_finish_reason(NULL, stop), SAMPLING_FINISH_NONE);
    feed(stop, "!");
    assert_int_equal(sampling_finish_reason(NULL, stop), SAMPLING_FINISH_STOP_STRING);
    sampling_stop_destroy(stop);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_first_reason_stays),
        TEST(on_one_token_an_end_comes_before_a_stop_and_that_before_the_length),
        TEST(a_matcher_needs_no_sampler),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
