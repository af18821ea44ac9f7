#include "support/examples.h"
#include "support/float_modes.h"

/* The history ends in 0 1 2, which was once followed by 3. */
static struct scenario *a_repeat_of_three(void)
{
    struct scenario *s = scenario_of(FLOATS(0, 0, 0, 0, 0), SETTINGS({SAMPLING_DRY_MULTIPLIER, 2}));
    recipe_add_prompt(&s->recipe, IDS(0, 1, 2, 3, 4));
    recipe_add_output(&s->recipe, IDS(0, 1, 2));
    return s;
}

static void the_penalty_grows_with_the_repeat(void **state)
{
    (void)state;
    struct scenario *s = a_repeat_of_three();
    assert_edited(s, 0, 0, 0, -3.5f, 0);
    recipe_set(&s->recipe, SAMPLING_DRY_ALLOWED_LENGTH, 3);
    assert_edited(s, 0, 0, 0, -2, 0);
    recipe_set(&s->recipe, SAMPLING_DRY_ALLOWED_LENGTH, 4);
    assert_edited(s, 0, 0, 0, 0, 0);
}

static void the_window_shortens_a_repeat(void **state)
{
    (void)state;
    struct scenario *s = a_repeat_of_three();
    recipe_set(&s->recipe, SAMPLING_DRY_PENALTY_LAST_N, 7);
    assert_edited(s, 0, 0, 0, -2, 0);
    recipe_set(&s->recipe, SAMPLING_DRY_PENALTY_LAST_N, 6);
    assert_edited(s, 0, 0, 0, 0, 0);
}

static void no_repeat_spans_a_breaker(void **state)
{
    (void)state;
    struct scenario *s = a_repeat_of_three();
    recipe_add_sequence(&s->recipe, SAMPLING_DRY_BREAKERS, IDS(1, 1), 0);
    assert_edited(s, 0, 0, 0, -3.5f, 0);
    recipe_add_sequence(&s->recipe, SAMPLING_DRY_BREAKERS, IDS(4, 0), 0);
    assert_edited(s, 0, 0, 0, -2, 0);
}

static void of_nested_breakers_the_one_that_began_last_counts(void **state)
{
    (void)state;
    struct scenario *s = a_repeat_of_three();
    recipe_add_sequence(&s->recipe, SAMPLING_DRY_BREAKERS, IDS(4, 0, 1, 2), 0);
    assert_edited(s, 0, 0, 0, 0, 0);
    recipe_add_sequence(&s->recipe, SAMPLING_DRY_BREAKERS, IDS(0), 0);
    assert_edited(s, 0, 0, 0, -2, 0);
}

static void a_one_token_breaker_is_never_penalised(void **state)
{
    (void)state;
    struct scenario *s = a_repeat_of_three();
    recipe_add_sequence(&s->recipe, SAMPLING_DRY_BREAKERS, IDS(3), 0);
    assert_edited(s, 0, 0, 0, 0, 0);
}

static void a_very_long_repeat_leaves_the_logits_finite(void **state)
{
    (void)state;
    enum {
        N = 32768
    };
    sampling_sampler *sampler = sampler_with(2, SETTINGS({SAMPLING_DRY_MULTIPLIER, 5}));
    assert_ok(sampling_prompt(sampler, NEW(int32_t, N), N));
    struct call call = plain_call(FLOATS(-1e38f, 0));
    int32_t ids[2];
    float edited[2];
    size_t n;
    assert_ok(
        sampling_candidates(shared_workspace(), sampler, ROW(call), NULL, 2, ids, edited, &n));
    assert_int_equal(n, 2);
    assert_close(edited[1], -FLT_MAX, 0);
}

static bool has_sequence(const sampling_list *list, const int32_t *ids, size_t n)
{
    const int32_t *entry = list->ids;
    for (size_t i = 0; i < list->n_entries; entry += list->lengths[i++])
        if (list->lengths[i] == n && memcmp(entry, ids, n * sizeof *ids) == 0)
            return true;
    return false;
}

static void breakers_come_from_the_text_of_the_vocabulary(void **state)
{
    (void)state;
    static const char *const pieces[] = {"a", "x\n", "a<", "/", "s", ">", "/s", "", "b</s>c"};
    static const char *const breakers[] = {"\n", "</s>"};
    size_t sizes[COUNT(pieces)];
    for (size_t i = 0; i < COUNT(pieces); i++)
        sizes[i] = strlen(pieces[i]);
    sampling_sampler *sampler = sampler_with(COUNT(pieces), NO_SETTINGS);
    assert_invalid(sampling_set_dry_breakers_from_text(
        sampler_with(3, NO_SETTINGS), pieces, sizes, COUNT(pieces), breakers, ARRAY(size_t, 1, 4)));
    assert_ok(sampling_set_dry_breakers_from_text(sampler, pieces, sizes, COUNT(pieces), breakers,
                                                  ARRAY(size_t, 1, 4)));

    sampling_list list = {.size = sizeof list};
    assert_ok(sampling_get_list(sampler, SAMPLING_DRY_BREAKERS, &list));
    assert_int_equal(list.n_entries, 3);
    assert_true(has_sequence(&list, IDS(1)));
    assert_true(has_sequence(&list, IDS(8)));
    assert_true(has_sequence(&list, IDS(2, 6, 5)));
}

static void an_empty_or_missing_breaker_is_refused(void **state)
{
    (void)state;
    static const char *const pieces[] = {"a"}, *const missing[] = {NULL};
    static const size_t one[] = {1}, zero[] = {0};
    sampling_sampler *sampler = sampler_with(1, NO_SETTINGS);
    assert_invalid(sampling_set_dry_breakers_from_text(sampler, pieces, one, 1, pieces, zero, 1));
    assert_invalid(sampling_set_dry_breakers_from_text(sampler, pieces, one, 1, missing, one, 1));
    assert_invalid(sampling_set_dry_breakers_from_text(sampler, missing, one, 1, pieces, one, 1));
}

static void agrees_with_the_reference(void **state)
{
    (void)state;
    check_edit(add_dry);
}

static void breakers_from_text_have_limits_and_need_a_spelling(void **state)
{
    (void)state;
    sampling_sampler *sampler = sampler_with(2, NO_SETTINGS);
    const char *const pieces[] = {"xa", "b"}, *breakers[17];
    const size_t piece_sizes[] = {2, 1};
    size_t sizes[COUNT(breakers)];
    for (size_t i = 0; i < COUNT(breakers); i++) {
        breakers[i] = memset(allocate(257), 'z', 257);
        sizes[i] = 256;
    }
#define FROM_TEXT(n)                                                                               \
    sampling_set_dry_breakers_from_text(sampler, pieces, piece_sizes, 2, breakers, sizes, n)
    assert_ok(FROM_TEXT(16));
    assert_invalid(FROM_TEXT(17));
    sizes[0] = 257;
    assert_invalid(FROM_TEXT(1));

    breakers[0] = "abc";
    for (sizes[0] = 2; sizes[0] <= 3; sizes[0]++) {
        sampling_list list = {.size = sizeof list};
        assert_ok(FROM_TEXT(1));
        assert_ok(sampling_get_list(sampler, SAMPLING_DRY_BREAKERS, &list));
        assert_int_equal(list.n_ids, sizes[0] == 2 ? 2 : 0);
    }
}

static void a_denormal_multiplier_is_on_in_every_float_mode(void **state)
{
    (void)state;
    sampling_sampler *sampler =
        sampler_with(2, SETTINGS({SAMPLING_DRY_MULTIPLIER, 1e-320}, {SAMPLING_TEMPERATURE, 0}));
    const int32_t zeros[64] = {0};
    set_flush_to_zero(true);
    sampling_status status = sampling_prompt(sampler, zeros, COUNT(zeros));
    set_flush_to_zero(false);
    assert_ok(status);
    assert_int_equal(draw_token(sampler, plain_call(FLOATS(1, 0))), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_penalty_grows_with_the_repeat),
        TEST(the_window_shortens_a_repeat),
        TEST(no_repeat_spans_a_breaker),
        TEST(of_nested_breakers_the_one_that_began_last_counts),
        TEST(a_one_token_breaker_is_never_penalised),
        TEST(a_very_long_repeat_leaves_the_logits_finite),
        TEST(breakers_come_from_the_text_of_the_vocabulary),
        TEST(an_empty_or_missing_breaker_is_refused),
        TEST(agrees_with_the_reference),
        TEST(a_denormal_multiplier_is_on_in_every_float_mode),
        TEST(breakers_from_text_have_limits_and_need_a_spelling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
