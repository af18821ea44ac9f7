#include "support/examples.h"

enum {
    WORD,
    OTHER_WORD,
    OPEN,
    CLOSE,
    NEWLINE,
    N_VOCAB
};

static const float row[N_VOCAB] = {5, 4, 0, 0, 0};

static struct scenario *with_budget(double budget)
{
    struct scenario *s = scenario_of(
        row, N_VOCAB, SETTINGS({SAMPLING_TEMPERATURE, 0}, {SAMPLING_THINKING_BUDGET, budget}));
    recipe_set_tokens(&s->recipe, SAMPLING_THINKING_START, IDS(OPEN));
    recipe_set_tokens(&s->recipe, SAMPLING_THINKING_END, IDS(CLOSE, NEWLINE));
    return s;
}

static void assert_generates(const struct scenario *s, const int32_t *tokens, size_t n)
{
    sampling_sampler *sampler = recipe_sampler(&s->recipe);
    for (size_t i = 0; i < n; i++)
        assert_int_equal(next_token(sampler, plain_call(row, N_VOCAB)), tokens[i]);
}

static void the_end_is_forced_once_the_budget_is_spent(void **state)
{
    (void)state;
    struct scenario *s = with_budget(2);
    assert_generates(s, IDS(WORD, WORD, WORD, WORD));
    recipe_add_prompt(&s->recipe, IDS(OPEN, WORD, WORD, WORD));
    assert_generates(s, IDS(WORD, WORD, CLOSE, NEWLINE, WORD, WORD, WORD));
}

static void an_end_that_has_begun_is_finished(void **state)
{
    (void)state;
    struct scenario *s = with_budget(2);
    recipe_add_output(&s->recipe, IDS(OPEN, WORD, CLOSE));
    assert_generates(s, IDS(NEWLINE, WORD));
}

static void without_a_start_the_output_begins_in_a_block(void **state)
{
    (void)state;
    struct scenario *s = with_budget(1);
    recipe_set_tokens(&s->recipe, SAMPLING_THINKING_START, NULL, 0);
    recipe_add_prompt(&s->recipe, IDS(CLOSE, NEWLINE));
    assert_generates(s, IDS(WORD, CLOSE, NEWLINE, WORD, WORD));
}

static void forcing_overrides_edits_but_not_the_mask(void **state)
{
    (void)state;
    struct scenario *s = with_budget(0);
    recipe_add_prompt(&s->recipe, IDS(OPEN));
    recipe_set_tokens(&s->recipe, SAMPLING_BANNED_TOKENS, IDS(CLOSE));
    recipe_set_tokens(&s->recipe, SAMPLING_ALLOWED_TOKENS, IDS(WORD));
    recipe_add_bias(&s->recipe, NEWLINE, -INFINITY);
    assert_generates(s, IDS(CLOSE, NEWLINE, WORD));

    scenario_allow_only(s, IDS(WORD));
    struct call call = scenario_call(&(struct rng){0}, s);
    int32_t token;
    assert_status(sampling_draw(shared_workspace(), recipe_sampler(&s->recipe), ROW(call),
                                &call.step, NULL, &token),
                  SAMPLING_NO_TOKEN_LEFT);
}

static void a_budget_needs_an_end_to_force(void **state)
{
    (void)state;
    sampling_sampler *sampler = sampler_with(N_VOCAB, SETTINGS({SAMPLING_THINKING_BUDGET, 5}));
    int32_t token;
    assert_invalid(sampling_next(shared_workspace(), sampler, row, SAMPLING_F32, N_VOCAB, &token));
    assert_mentions(sampling_sampler_error(sampler), "thinking_end");
}

static void add_random_tokens(struct rng *rng, int32_t *tokens, size_t n)
{
    for (size_t i = 0; i < n; i++)
        tokens[i] = rng_id(rng, 3);
}

static void follows_a_random_history(struct rng *rng)
{
    struct scenario *s = with_budget((double)rng_below(rng, 7) - 1);
    int32_t tokens[12];
    add_random_tokens(rng, tokens, COUNT(tokens));
    recipe_set(&s->recipe, SAMPLING_TEMPERATURE, 1);
    recipe_set_tokens(&s->recipe, SAMPLING_THINKING_START, tokens, rng_below(rng, 3));
    recipe_set_tokens(&s->recipe, SAMPLING_THINKING_END, tokens + 2, 1 + rng_below(rng, 3));
    recipe_add_prompt(&s->recipe, tokens + 5, rng_below(rng, 8));
    watch_scenario(s);
    sampling_sampler *sampler = recipe_sampler(&s->recipe);
    for (int step = 0; step < 25; step++) {
        struct thinking expected = reference_thinking(&s->recipe);
        struct distribution actual = distribution_of(sampler, plain_call(row, N_VOCAB));
        assert_int_equal(sampling_is_thinking(sampler) != 0, expected.is_open);
        assert_int_equal(actual.n == 1 ? actual.ids[0] : -1, expected.forced_token);
        int32_t token = actual.n == 1 && !rng_one_in(rng, 4) ? actual.ids[0] : rng_id(rng, 3);
        assert_ok(sampling_accept(sampler, token));
        recipe_add_output(&s->recipe, &token, 1);
    }
}

static void agrees_with_the_reference(void **state)
{
    (void)state;
    for_each_seed(200, follows_a_random_history);
}

static void a_forced_token_needs_no_logit_but_obeys_the_mask(void **state)
{
    (void)state;
    sampling_sampler *sampler = sampler_with(3, SETTINGS({SAMPLING_THINKING_BUDGET, 0}));
    assert_ok(sampling_set_tokens(sampler, SAMPLING_THINKING_END, IDS(1)));
    struct call call = plain_call(FLOATS(-INFINITY, -INFINITY, -INFINITY));
    sampling_logprobs raw = {.size = sizeof raw, .want_entropy = 1, .rank = -1};
    int32_t token;
    assert_ok(sampling_draw(shared_workspace(), sampler, ROW(call), NULL, &raw, &token));
    assert_int_equal(token, 1);
    assert_close(raw.logprob, -INFINITY, 0);
    assert_int_equal(raw.rank, 0);

    call.step.n_mask_words = 1;
    call.step.mask = (const uint32_t[]){0x2};
    assert_int_equal(draw_token(sampler, call), 1);
    call.step.mask = (const uint32_t[]){0x5};
    assert_status(sampling_draw(shared_workspace(), sampler, ROW(call), &call.step, NULL, &token),
                  SAMPLING_NO_TOKEN_LEFT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_end_is_forced_once_the_budget_is_spent),
        TEST(an_end_that_has_begun_is_finished),
        TEST(without_a_start_the_output_begins_in_a_block),
        TEST(forcing_overrides_edits_but_not_the_mask),
        TEST(a_budget_needs_an_end_to_force),
        TEST(agrees_with_the_reference),
        TEST(a_forced_token_needs_no_logit_but_obeys_the_mask),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
