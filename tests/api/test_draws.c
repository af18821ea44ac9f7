/* Draws follow the reported distribution, whichever way the library comes to them. */
#include "support/chi_square.h"
#include "support/examples.h"

/* Several blocks and a tail, and too many tokens for a short list. */
#define LONG_ROW 6300
#define N_DRAWS 2000

/* Retries give fresh randomness and leave the distribution as it is. */
static size_t *count_draws(const struct scenario *s, struct call call, size_t n_draws)
{
    sampling_sampler *sampler = recipe_sampler(&s->recipe);
    size_t *counts = NEW(size_t, s->recipe.n_vocab);
    for (size_t i = 0; i < n_draws; i++) {
        call.step.retry = i;
        counts[draw_token(sampler, call)]++;
    }
    return counts;
}

static struct distribution check_draws(const struct scenario *s, size_t n_draws)
{
    struct call call = scenario_call(&(struct rng){s->recipe.seed}, s);
    struct distribution reported = distribution_of(recipe_sampler(&s->recipe), call);
    watch_scenario(s);
    assert_true(reported.n > 1 && reported.probs[0] < 0.9);
    assert_fits(reported, count_draws(s, call, n_draws), s->recipe.n_vocab);
    return reported;
}

static struct scenario *long_row(enum shape shape, const struct number *numbers, size_t n)
{
    struct rng rng = {shape};
    struct scenario *s = scenario_of_shape(&rng, shape, LONG_ROW);
    recipe_set_all(&s->recipe, numbers, n);
    return s;
}

#define ON_LONG_ROW(shape, ...) check_draws(long_row(shape, SETTINGS(__VA_ARGS__)), N_DRAWS)

static void the_test_notices_a_slightly_wrong_temperature(void **state)
{
    (void)state;
    struct scenario *s = scenario_of(FLOATS(3, 2, 1, 0, -1), NO_SETTINGS);
    struct call call = plain_call(s->logits, 5);
    struct distribution reported = distribution_of(recipe_sampler(&s->recipe), call);
    recipe_set(&s->recipe, SAMPLING_TEMPERATURE, 1.25);
    assert_true(misfit(reported, count_draws(s, call, N_DRAWS), 5) > MAX_DEVIATIONS);
}

static void a_short_row(void **state)
{
    (void)state;
    check_draws(scenario_of(FLOATS(6, 4.4f, 4, 3.6f, 2.8f, 1.9f, -2), NO_SETTINGS), 40000);
    check_draws(scenario_of(FLOATS(-INFINITY, 0, 0, -INFINITY), NO_SETTINGS), 10000);
}

static void a_short_list_after_cuts(void **state)
{
    (void)state;
    ON_LONG_ROW(SHAPE_NORMAL, {SAMPLING_TOP_K, 40}, {SAMPLING_TOP_P, 0.95}, {SAMPLING_MIN_P, 0.05},
                {SAMPLING_TEMPERATURE, 1.5});
    ON_LONG_ROW(SHAPE_PEAKED, {SAMPLING_MIN_P, 0.05}, {SAMPLING_TEMPERATURE, 2.5});
}

static void temperature_alone(void **state)
{
    (void)state;
    ON_LONG_ROW(SHAPE_REAL, {SAMPLING_TEMPERATURE, 1.5});
    ON_LONG_ROW(SHAPE_PEAKED, {SAMPLING_TEMPERATURE, 2.5});
    ON_LONG_ROW(SHAPE_FLAT, {SAMPLING_TEMPERATURE, 0.3});
    ON_LONG_ROW(SHAPE_ASCENDING, {SAMPLING_TEMPERATURE, 1});
    ON_LONG_ROW(SHAPE_NEAR_MINUS_100, {SAMPLING_TEMPERATURE, 1});
}

/* Equal maxima give every block the same bound, though their masses differ twentyfold. */
static void blocks_whose_maxima_mislead(void **state)
{
    (void)state;
    struct scenario *s = scenario_of(constant_row(LONG_ROW, 0), LONG_ROW, NO_SETTINGS);
    for (size_t id = 0; id < LONG_ROW; id++)
        if (id % 1024 >= 16)
            s->logits[id] = -0.5f * (float)(id / 1024);
    check_draws(s, N_DRAWS);
    recipe_set(&s->recipe, SAMPLING_TOP_P, 0.9);
    check_draws(s, N_DRAWS);
}

static void a_row_of_many_blocks(void **state)
{
    (void)state;
    enum {
        N = 70000
    };
    struct scenario *s = scenario_of(constant_row(N, -9), N, NO_SETTINGS);
    s->dtype = SAMPLING_BF16;
    for (size_t id = 0; id < N; id += 701)
        s->logits[id] = (float)(id % 3) - (id < N / 2 ? 1 : 0.5f);
    check_draws(s, N_DRAWS / 2);
}

/* A few likely tokens, some tied, lie far apart, and p falls on or just beside the mass of a
 * prefix. One token too many or too few is then plain to see. */
static void draws_at_the_edge_of_a_nucleus(struct rng *rng)
{
    static const double offsets[] = {0, 1e-7, -1e-7, 3e-5, -3e-5, 1e-3, -1e-3};
    struct scenario *s = scenario_of_shape(rng, SHAPE_FLAT, LONG_ROW / 2);
    for (int i = 0; i < 8; i++) {
        size_t id = rng_below(rng, LONG_ROW / 2);
        s->logits[id] = 9 + 0.5f * (float)rng_below(rng, 2);
    }
    struct survivors all = reference_softmax(reference_rank(s->logits, LONG_ROW / 2), 1);
    double p = RNG_PICK(rng, offsets);
    for (size_t i = 0, n = 2 + rng_below(rng, 4); i < n; i++)
        p += all.tokens[i].prob;
    recipe_set(&s->recipe, SAMPLING_TOP_P, p);
    check_draws(s, 150);
}

static void the_edge_of_a_nucleus(void **state)
{
    (void)state;
    for_each_seed(20, draws_at_the_edge_of_a_nucleus);
}

static void top_p_alone(void **state)
{
    (void)state;
    ON_LONG_ROW(SHAPE_PEAKED, {SAMPLING_TOP_P, 0.9}, {SAMPLING_TEMPERATURE, 2});
    ON_LONG_ROW(SHAPE_NORMAL, {SAMPLING_TOP_P, 0.7});
    assert_true(ON_LONG_ROW(SHAPE_FLAT, {SAMPLING_TOP_P, 0.9}).n > 4000);
}

static void a_tiny_top_p_on_a_flat_row(void **state)
{
    (void)state;
    check_draws(long_row(SHAPE_FLAT, SETTINGS({SAMPLING_TOP_P, 0.003})), N_DRAWS / 4);
    check_draws(long_row(SHAPE_FLAT, SETTINGS({SAMPLING_TOP_P, 0.15})), N_DRAWS / 4);
}

static void top_p_followed_by_another_stage(void **state)
{
    (void)state;
    ON_LONG_ROW(SHAPE_FLAT, {SAMPLING_TOP_P, 0.8}, {SAMPLING_MIN_P, 0.2});
    ON_LONG_ROW(SHAPE_NORMAL, {SAMPLING_TOP_P, 0.9}, {SAMPLING_MIN_P, 0.01});
    ON_LONG_ROW(SHAPE_FLAT, {SAMPLING_TOP_P, 0.8}, {SAMPLING_TEMPERATURE, 0.3},
                {SAMPLING_DIALECT, SAMPLING_DIALECT_LLAMA_CPP});
    ON_LONG_ROW(SHAPE_NORMAL, {SAMPLING_TOP_P, 0.8}, {SAMPLING_TEMPERATURE, 3},
                {SAMPLING_DIALECT, SAMPLING_DIALECT_LLAMA_CPP});
}

static void cuts_that_leave_thousands(void **state)
{
    (void)state;
    assert_true(ON_LONG_ROW(SHAPE_ASCENDING, {SAMPLING_MIN_P, 0.5}, {SAMPLING_TEMPERATURE, 8}).n >
                3000);
    check_draws(long_row(SHAPE_FLAT, SETTINGS({SAMPLING_TOP_K, 5000})), N_DRAWS / 2);
}

static void ties_at_the_cut(void **state)
{
    (void)state;
    struct scenario *s = scenario_of(constant_row(LONG_ROW, 0), LONG_ROW, NO_SETTINGS);
    for (size_t id = 0; id < LONG_ROW; id += 100)
        s->logits[id] = 3;
    static const struct number cuts[] = {
        {SAMPLING_TOP_P, 0.7}, {SAMPLING_TOP_K, 4000}, {SAMPLING_TOP_K, 400}};
    for (size_t i = 0; i < COUNT(cuts); i++)
        check_draws(scenario_of(s->logits, LONG_ROW, &cuts[i], 1), N_DRAWS / 2);
}

static void stages_that_drop_the_top_or_reweight(void **state)
{
    (void)state;
    check_draws(long_row(SHAPE_NORMAL, SETTINGS({SAMPLING_TYPICAL_P, 0.3})), N_DRAWS / 4);
    check_draws(long_row(SHAPE_FLAT, SETTINGS({SAMPLING_TYPICAL_P, 0.8})), N_DRAWS / 4);
    check_draws(
        long_row(SHAPE_PEAKED, SETTINGS({SAMPLING_XTC_PROBABILITY, 1},
                                        {SAMPLING_XTC_THRESHOLD, 0.01}, {SAMPLING_TEMPERATURE, 2})),
        N_DRAWS / 2);
    check_draws(long_row(SHAPE_PEAKED, SETTINGS({SAMPLING_ADAPTIVE_TARGET, 0.3})), N_DRAWS / 4);
    check_draws(
        scenario_of_ln(FLOATS(0.4f, 0.3f, 0.2f, 0.1f), SETTINGS({SAMPLING_ADAPTIVE_TARGET, 0.22})),
        N_DRAWS);
}

static void masks_edits_and_lists(void **state)
{
    (void)state;
    struct rng rng = {3};
    struct scenario *s = long_row(SHAPE_FLAT, SETTINGS({SAMPLING_REPETITION_PENALTY, 0.2}));
    add_mask(&rng, s);
    for (int32_t id = 0; id < LONG_ROW; id += 97) {
        recipe_add_prompt(&s->recipe, &id, 1);
        list_add_bias(&s->step_bias, id / 2, id % 2 ? 4 : -4);
    }
    check_draws(s, N_DRAWS);

    s = scenario_of_shape(&rng, SHAPE_FLAT, 300);
    s->as_list = true;
    check_draws(s, N_DRAWS);
}

static void extreme_scales(void **state)
{
    (void)state;
    struct scenario *s =
        scenario_of(constant_row(1100, 0), 1100, SETTINGS({SAMPLING_TEMPERATURE, 1e38}));
    for (int id = 0; id < 1100; id++)
        s->logits[id] = 5e35f * (float)(id - 550);
    check_draws(s, N_DRAWS / 2);
    s->logits[0] = s->logits[700] = s->logits[1099] = INFINITY;
    assert_int_equal(check_draws(s, N_DRAWS / 2).n, 3);
}

static void check_tail(size_t n_tail, float logit, double mass, size_t n_draws)
{
    struct scenario *s = scenario_of(constant_row(n_tail + 1, logit), n_tail + 1, NO_SETTINGS);
    s->logits[0] = 0;
    s->dtype = SAMPLING_BF16; /* which an emulator reads several times faster */
    struct call call = scenario_call(&(struct rng){0}, s);
    assert_close(1 - distribution_of(recipe_sampler(&s->recipe), call).probs[0], mass, 1e-6);
    size_t n_in_tail = n_draws - count_draws(s, call, n_draws)[0];
    assert_true(n_in_tail > 0);
    assert_frequency(n_in_tail, (double)n_draws, mass);
}

static void the_rare_tail(void **state)
{
    (void)state;
    check_tail(150000, -18, 0.002279, 4000);
    check_tail(5000, -13, 0.011175, 20000);
}

/* A rough sum is 6 percent too high for the first token, and right for the second. */
static void rough_sums_leave_no_bias(void **state)
{
    (void)state;
    struct scenario *s = scenario_of(constant_row(2048, -INFINITY), 2048, NO_SETTINGS);
    s->logits[0] = 0.3068f;
    s->logits[1024] = 0;
    check_draws(s, 100000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_test_notices_a_slightly_wrong_temperature),
        TEST(a_short_row),
        TEST(a_short_list_after_cuts),
        TEST(temperature_alone),
        TEST(blocks_whose_maxima_mislead),
        TEST(a_row_of_many_blocks),
        TEST(the_edge_of_a_nucleus),
        TEST(top_p_alone),
        TEST(a_tiny_top_p_on_a_flat_row),
        TEST(top_p_followed_by_another_stage),
        TEST(cuts_that_leave_thousands),
        TEST(ties_at_the_cut),
        TEST(stages_that_drop_the_top_or_reweight),
        TEST(masks_edits_and_lists),
        TEST(extreme_scales),
        TEST(the_rare_tail),
        TEST(rough_sums_leave_no_bias),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
