#include "support/examples.h"

static void llama_cpp_applies_the_temperature_last(void **state)
{
    (void)state;
    struct scenario *s = scenario_of_ln(
        FLOATS(0.6f, 0.3f, 0.1f), SETTINGS({SAMPLING_TEMPERATURE, 0.5}, {SAMPLING_TOP_P, 0.75}));
    assert_survivors(s, 0);
    recipe_set(&s->recipe, SAMPLING_DIALECT, SAMPLING_DIALECT_LLAMA_CPP);
    assert_survivors(s, 0, 1);
    assert_probs(s, 0.8f, 0.2f);
    recipe_set_tokens(&s->recipe, SAMPLING_ORDER, IDS(SAMPLING_TEMPERATURE));
    assert_survivors(s, 0);
}

static void vllm_applies_min_p_before_top_p(void **state)
{
    (void)state;
    struct scenario *s = scenario_of_ln(FLOATS(0.5f, 0.3f, 0.1f, 0.06f, 0.04f),
                                        SETTINGS({SAMPLING_MIN_P, 0.25}, {SAMPLING_TOP_P, 0.6}));
    assert_survivors(s, 0, 1);
    recipe_set(&s->recipe, SAMPLING_DIALECT, SAMPLING_DIALECT_VLLM);
    assert_survivors(s, 0);
}

static void transformers_applies_top_h_before_top_k(void **state)
{
    (void)state;
    struct scenario *s = scenario_of_ln(FLOATS(0.4f, 0.3f, 0.2f, 0.1f),
                                        SETTINGS({SAMPLING_TOP_K, 2}, {SAMPLING_TOP_H, 0.6}));
    assert_survivors(s, 0);
    recipe_set(&s->recipe, SAMPLING_DIALECT, SAMPLING_DIALECT_TRANSFORMERS);
    assert_survivors(s, 0, 1);
}

static void reports_the_whole_order(struct rng *rng)
{
    struct recipe recipe = {.n_vocab = 10};
    add_conventions(rng, &recipe);
    add_stages(rng, &recipe);
    int32_t expected[N_STAGES];
    reference_order(&recipe, expected);
    sampling_list list = {.size = sizeof list};
    assert_ok(sampling_get_list(recipe_sampler(&recipe), SAMPLING_ORDER, &list));
    assert_int_equal(list.n_ids, N_STAGES);
    assert_memory_equal(list.ids, expected, sizeof expected);
}

static void stages_left_out_follow_in_the_dialects_order(void **state)
{
    (void)state;
    for_each_seed(100, reports_the_whole_order);
}

static void an_order_with_a_stranger_or_a_repeat_is_refused(void **state)
{
    (void)state;
    sampling_sampler *sampler = sampler_with(4, NO_SETTINGS);
    assert_invalid(sampling_set_order(sampler, IDS(SAMPLING_TOP_K, SAMPLING_SEED)));
    assert_invalid(sampling_set_order(sampler, IDS(SAMPLING_TOP_K, SAMPLING_TOP_K)));
    assert_invalid(sampling_set_order(sampler, IDS(-1)));
    assert_invalid(sampling_set_order(sampler, IDS(N_SETTINGS)));
}

/* A cut that leaves thousands hands the next stage a description, not a list. */
static void two_stages_on_a_long_row(struct rng *rng)
{
    enum shape shape =
        rng_one_in(rng, 2) ? SHAPE_FLAT : (enum shape)rng_below(rng, N_ORDINARY_SHAPES);
    struct scenario *s = scenario_of_shape(rng, shape, long_size(rng));
    int32_t order[N_STAGES];
    reference_order(&s->recipe, order);
    rng_shuffle(rng, order, N_STAGES - 1);
    recipe_set_tokens(&s->recipe, SAMPLING_ORDER, order, 2);
    add_stage(rng, &s->recipe, (sampling_setting)order[0]);
    add_stage(rng, &s->recipe, (sampling_setting)order[1]);
    check_scenario(rng, s);
}

static void any_stage_may_follow_any_other(void **state)
{
    (void)state;
    for_each_scenario(80, two_stages_on_a_long_row);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(llama_cpp_applies_the_temperature_last),
        TEST(vllm_applies_min_p_before_top_p),
        TEST(transformers_applies_top_h_before_top_k),
        TEST(stages_left_out_follow_in_the_dialects_order),
        TEST(an_order_with_a_stranger_or_a_repeat_is_refused),
        TEST(any_stage_may_follow_any_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
