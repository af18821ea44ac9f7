#include "support/examples.h"

static void bits_count_from_the_least_significant(void **state)
{
    (void)state;
    struct scenario *s = scenario_of(constant_row(70, 0), 70, NO_SETTINGS);
    s->mask = (const uint32_t[]){0x80000002, 0x1, 0xffffffe0};
    s->n_mask_words = 3;
    assert_survivors(s, 1, 31, 32, 69);
    s->n_mask_words = 1;
    assert_survivors(s, 1, 31);
}

static void bits_past_the_vocabulary_allow_nothing(void **state)
{
    (void)state;
    struct scenario *s = scenario_of(FLOATS(0, 0, 0), NO_SETTINGS);
    s->mask = (const uint32_t[]){0xfffffff8, 0xffffffff};
    s->n_mask_words = 2;
    assert_fails(s, SAMPLING_NO_TOKEN_LEFT);
}

static void a_masked_token_is_beyond_any_boost_and_may_be_nan(void **state)
{
    (void)state;
    struct scenario *s = scenario_of(FLOATS(NAN, INFINITY, 1, 0, 0), NO_SETTINGS);
    scenario_allow_only(s, IDS(2, 3));
    recipe_add_bias(&s->recipe, 4, 100);
    assert_survivors(s, 2, 3);
}

static void a_shard_with_no_token_left_has_no_candidates(void **state)
{
    (void)state;
    sampling_sampler *sampler = sampler_with(4, NO_SETTINGS);
    const float logits[] = {1, 2};
    const uint32_t first_two = 0x3;
    sampling_step step = {
        .size = sizeof step, .mask = &first_two, .n_mask_words = 1, .ids = (const int32_t[]){2, 3}};
    int32_t id;
    float logit;
    size_t n_found = 9;
#define CANDIDATES(count)                                                                          \
    sampling_candidates(shared_workspace(), sampler, logits, SAMPLING_F32, 2, &step, 1, &id,       \
                        &logit, count)
    assert_ok(CANDIDATES(&n_found));
    assert_int_equal(n_found, 0);
    assert_invalid(CANDIDATES(NULL));
}

static void agrees_with_the_reference(void **state)
{
    (void)state;
    check_edit(add_mask);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(bits_count_from_the_least_significant),
        TEST(bits_past_the_vocabulary_allow_nothing),
        TEST(a_masked_token_is_beyond_any_boost_and_may_be_nan),
        TEST(a_shard_with_no_token_left_has_no_candidates),
        TEST(agrees_with_the_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
