#include "support/chi_square.h"
#include "support/examples.h"

static struct scenario *four_tokens(double probability, double threshold)
{
    return scenario_of_ln(
        FLOATS(0.4f, 0.3f, 0.2f, 0.1f),
        SETTINGS({SAMPLING_XTC_PROBABILITY, probability}, {SAMPLING_XTC_THRESHOLD, threshold}));
}

static void removes_the_likely_tokens_but_the_last(void **state)
{
    (void)state;
    assert_survivors(four_tokens(1, 0.15), 2, 3);
    assert_probs(four_tokens(1, 0.15), 0.6667f, 0.3333f);
    assert_survivors(four_tokens(1, 0.35), 0, 1, 2, 3);
    assert_survivors(four_tokens(1, 0), 3);
}

static void spares_exempt_tokens(void **state)
{
    (void)state;
    struct scenario *s = four_tokens(1, 0.15);
    recipe_set_tokens(&s->recipe, SAMPLING_XTC_EXEMPT_TOKENS, IDS(0));
    assert_survivors(s, 0, 2, 3);
}

static void does_nothing_if_fewer_than_min_keep_would_stay(void **state)
{
    (void)state;
    struct scenario *s = four_tokens(1, 0.15);
    recipe_set(&s->recipe, SAMPLING_MIN_KEEP, 2);
    assert_survivors(s, 2, 3);
    recipe_set(&s->recipe, SAMPLING_MIN_KEEP, 3);
    assert_survivors(s, 0, 1, 2, 3);
}

static void check_coin(struct scenario *s)
{
    enum {
        N = 4000
    };
    sampling_sampler *sampler = recipe_sampler(&s->recipe);
    struct call call = plain_call(s->logits, 4);
    size_t counts[4] = {0}, n_cuts = 0;
    for (int i = 0; i < N; i++) {
        call.step.retry = i % 2;
        bool cuts = distribution_of(sampler, call).n == 2;
        int32_t token = i % 2 ? next_token(sampler, call) : draw_token(sampler, call);
        assert_true(!cuts || token >= 2);
        n_cuts += cuts;
        counts[token]++;
    }
    assert_frequency(n_cuts, N, 0.3);
    struct distribution mixture = {(int32_t[]){0, 1, 2, 3}, (float[]){0.28f, 0.21f, 0.34f, 0.17f},
                                   4};
    assert_fits(mixture, counts, 4);
}

static void the_coin_is_fair_repeatable_and_independent_of_the_draw(void **state)
{
    (void)state;
    struct scenario *s = four_tokens(0.3, 0.15);
    check_coin(s);
    /* A cut that keeps all four makes the draw run in rank order. */
    recipe_set(&s->recipe, SAMPLING_MIN_P, 0.01);
    check_coin(s);
}

static void agrees_with_the_reference(void **state)
{
    (void)state;
    check_stage_in_both_forms(SAMPLING_XTC_PROBABILITY, 5000);
}

static void spares_exempt_tokens_at_the_edges_of_words_and_blocks(void **state)
{
    (void)state;
    static const int32_t edges[] = {0, 31, 32, 1023, 1024, 4095};
    float *row = constant_row(4096, 0);
    for (size_t i = 0; i < COUNT(edges); i++)
        row[edges[i]] = 20;
    row[500] = 19.9f;
    for (size_t i = 0; i < COUNT(edges); i++) {
        struct scenario *s = scenario_of(row, 4096, SETTINGS({SAMPLING_XTC_PROBABILITY, 1}));
        recipe_set_tokens(&s->recipe, SAMPLING_XTC_EXEMPT_TOKENS, &edges[i], 1);
        assert_int_equal(check_example(s).final.tokens[0].id, edges[i]);
    }
}

static void a_threshold_of_one_half_still_parts_two_equals(void **state)
{
    (void)state;
    assert_survivors(scenario_of(FLOATS(3, 3), SETTINGS({SAMPLING_XTC_PROBABILITY, 1},
                                                        {SAMPLING_XTC_THRESHOLD, 0.5})),
                     1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(removes_the_likely_tokens_but_the_last),
        TEST(spares_exempt_tokens),
        TEST(does_nothing_if_fewer_than_min_keep_would_stay),
        TEST(the_coin_is_fair_repeatable_and_independent_of_the_draw),
        TEST(agrees_with_the_reference),
        TEST(spares_exempt_tokens_at_the_edges_of_words_and_blocks),
        TEST(a_threshold_of_one_half_still_parts_two_equals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
