/* Missing pointers, wrong sizes and short buffers. */
#include <stdio.h>

#include "support/fingerprint.h"

#define N 4

static const float row[N] = {3, 2, 1, 0};

/* Sound arguments, of which each case spoils one. */
struct arguments {
    sampling_workspace *work;
    sampling_sampler *sampler;
    const void *logits;
    sampling_dtype dtype;
    size_t n_logits;
    double temperature;
    sampling_step *step;
    sampling_logprobs *report;
    int32_t *ids;
    float *values;
    size_t capacity;
    size_t *n_found;
    double *number;
};

enum function {
    ARGMAX,
    SOFTMAX,
    LOG_SOFTMAX,
    LOG_SUM_EXP,
    TOP_K,
    TOP_P,
    NEXT,
    NEXT_WITH,
    DRAW,
    SCORE,
    DISTRIBUTION,
    CANDIDATES,
    EXPLAIN,
    N_FUNCTIONS
};

#define IN(function) (1u << (function))
#define ALL (IN(N_FUNCTIONS) - 1)
#define WITH_SAMPLER (ALL & ~(IN(NEXT) - 1))
#define WITH_STEP (WITH_SAMPLER & ~IN(NEXT))
#define WITH_REPORT (IN(NEXT_WITH) | IN(DRAW) | IN(SCORE))
#define WITH_TEMPERATURE (IN(SOFTMAX) | IN(LOG_SOFTMAX) | IN(LOG_SUM_EXP) | IN(TOP_P))
#define WITH_COUNT (IN(TOP_K) | IN(TOP_P) | IN(DISTRIBUTION) | IN(CANDIDATES))
#define WITH_ROW_OUTPUT (IN(SOFTMAX) | IN(LOG_SOFTMAX) | IN(EXPLAIN))

static struct arguments sound_arguments(void)
{
    struct arguments a = {new_workspace(N),
                          sampler_with(N, NO_SETTINGS),
                          row,
                          SAMPLING_F32,
                          N,
                          1,
                          NEW(sampling_step, 1),
                          NEW(sampling_logprobs, 1),
                          NEW(int32_t, N),
                          NEW(float, N),
                          N,
                          NEW(size_t, 1),
                          NEW(double, 1)};
    a.step->size = sizeof *a.step;
    *a.report = new_report(SAMPLING_LOGPROBS_RAW);
    return a;
}

static sampling_status call(enum function function, struct arguments a)
{
    switch (function) {
    case ARGMAX:
        return sampling_argmax(a.work, ROW(a), a.ids);
    case SOFTMAX:
        return sampling_softmax(a.work, ROW(a), a.temperature, a.values, a.capacity);
    case LOG_SOFTMAX:
        return sampling_log_softmax(a.work, ROW(a), a.temperature, a.values, a.capacity);
    case LOG_SUM_EXP:
        return sampling_log_sum_exp(a.work, ROW(a), a.temperature, a.number);
    case TOP_K:
        return sampling_top_k(a.work, ROW(a), a.capacity, a.ids, a.values, a.n_found);
    case TOP_P:
        return sampling_top_p(a.work, ROW(a), a.temperature, 1, a.ids, a.values, a.capacity,
                              a.n_found);
    case NEXT:
        return sampling_next(a.work, a.sampler, ROW(a), a.ids);
    case NEXT_WITH:
        return sampling_next_with(a.work, a.sampler, ROW(a), a.step, a.report, a.ids);
    case DRAW:
        return sampling_draw(a.work, a.sampler, ROW(a), a.step, a.report, a.ids);
    case SCORE:
        return sampling_score(a.work, a.sampler, ROW(a), a.step, a.report, 0);
    case DISTRIBUTION:
        return sampling_distribution(a.work, a.sampler, ROW(a), a.step, a.ids, a.values, a.capacity,
                                     a.n_found);
    case CANDIDATES:
        return sampling_candidates(a.work, a.sampler, ROW(a), a.step, a.capacity, a.ids, a.values,
                                   a.n_found);
    default:
        return sampling_explain(a.work, a.sampler, ROW(a), a.step, a.values, a.ids, a.capacity,
                                a.number);
    }
}

static void check_call(enum function function, struct arguments a, sampling_status expected,
                       int line)
{
    sampling_sampler *sampler = IN(function) & WITH_SAMPLER ? a.sampler : NULL;
    struct bytes before = sampler ? saved_bytes(sampler) : (struct bytes){0};
    sampling_status status = call(function, a);
    if (status != expected)
        fail_at(__FILE__, line, "function %d gave status %d", (int)function, (int)status);
    if (status != SAMPLING_OK && sampler)
        assert_true(*sampling_sampler_error(sampler) && is_unchanged(sampler, before));
    if (status != SAMPLING_OK && a.work && function < NEXT)
        assert_true(*sampling_workspace_error(a.work));
}

/* Runs `spoil` on sound arguments `a`, for each function of the set. */
#define EXPECT(status, functions, spoil)                                                           \
    for (enum function function = 0; function < N_FUNCTIONS; function++)                           \
        if (IN(function) & (functions)) {                                                          \
            struct arguments a = sound_arguments();                                                \
            spoil;                                                                                 \
            check_call(function, a, status, __LINE__);                                             \
        }
#define REFUSE(functions, spoil) EXPECT(SAMPLING_INVALID_ARGUMENT, functions, spoil)

static void a_missing_pointer_is_refused(void **state)
{
    (void)state;
    EXPECT(SAMPLING_OK, ALL, a.step = NULL)
    REFUSE(ALL, a.work = NULL)
    REFUSE(ALL, a.logits = NULL)
    REFUSE(WITH_SAMPLER, a.sampler = NULL)
    REFUSE(ALL & ~WITH_TEMPERATURE & ~IN(SCORE), a.ids = NULL)
    REFUSE(IN(TOP_P), a.ids = NULL)
    REFUSE(WITH_COUNT | WITH_ROW_OUTPUT, a.values = NULL)
    REFUSE(WITH_COUNT, a.n_found = NULL)
    REFUSE(IN(LOG_SUM_EXP), a.number = NULL)
    REFUSE(IN(SCORE), a.report = NULL)
}

static void a_bad_row_or_temperature_is_refused(void **state)
{
    (void)state;
    REFUSE(ALL, a.dtype = (sampling_dtype)3)
    REFUSE(ALL, a.n_logits = 0)
    REFUSE(ALL, a.work = new_workspace(N - 1))
    REFUSE(WITH_SAMPLER, a.n_logits = N - 1)
    REFUSE(WITH_TEMPERATURE, a.temperature = -1)
    REFUSE(WITH_TEMPERATURE, a.temperature = NAN)
    REFUSE(WITH_TEMPERATURE, a.temperature = INFINITY)
    REFUSE(IN(LOG_SUM_EXP), a.temperature = 0)

    struct arguments a = sound_arguments();
    static const double bad_ps[] = {-0.1, 1.1, NAN};
    for (size_t i = 0; i < COUNT(bad_ps); i++)
        assert_invalid(sampling_top_p(a.work, ROW(a), 1, bad_ps[i], a.ids, a.values, N, a.n_found));
}

static void a_bad_step_is_refused(void **state)
{
    (void)state;
    const int32_t too_low[] = {0, 1, 2, -2}, too_high[] = {0, 1, 2, N}, twice[] = {0, 1, 2, 1};
    const int32_t in_order[] = {0, 1, 2, 3};
    const float not_a_number[] = {NAN};
#define STEP(...) (*a.step = (sampling_step){.size = sizeof *a.step, __VA_ARGS__})
    EXPECT(SAMPLING_BAD_STRUCT, WITH_STEP, a.step->size = 1)
    REFUSE(WITH_STEP, STEP(.n_mask_words = 1))
    REFUSE(WITH_STEP, STEP(.logit_stride = 8))
    REFUSE(WITH_STEP, STEP(.ids = in_order, .id_stride = 1))
    REFUSE(WITH_STEP, STEP(.ids = in_order, .logit_stride = 1))
    REFUSE(WITH_STEP, STEP(.ids = too_low))
    REFUSE(WITH_STEP, STEP(.ids = too_high))
    REFUSE(WITH_STEP, STEP(.ids = twice))
    REFUSE(WITH_STEP, STEP(.bias_ids = too_low, .biases = row, .n_biases = N))
    REFUSE(WITH_STEP, STEP(.bias_ids = too_high, .biases = row, .n_biases = N))
    REFUSE(WITH_STEP, STEP(.bias_ids = twice, .biases = not_a_number, .n_biases = 1))
    REFUSE(WITH_STEP, STEP(.bias_ids = twice, .n_biases = 1))
    REFUSE(WITH_STEP, STEP(.biases = row, .n_biases = 1))
    REFUSE(WITH_STEP, STEP(.bias_ids = twice, .biases = row, .n_biases = SAMPLING_LIMIT_LIST + 1))
    EXPECT(SAMPLING_NO_TOKEN_LEFT, WITH_STEP & ~IN(CANDIDATES),
           STEP(.mask = (const uint32_t *)twice, .n_mask_words = 0))
}

static void a_bad_request_for_logprobs_is_refused(void **state)
{
    (void)state;
    const int32_t named[] = {0, N};
#define REPORT(...) (*a.report = (sampling_logprobs){.size = sizeof *a.report, __VA_ARGS__})
    EXPECT(SAMPLING_BAD_STRUCT, WITH_REPORT, a.report->size = 1)
    REFUSE(WITH_REPORT, a.report->mode = 3)
    REFUSE(WITH_REPORT, a.report->mode = -1)
    REFUSE(WITH_REPORT, a.report->top_ids = NULL)
    REFUSE(WITH_REPORT, a.report->top_logprobs = NULL)
    REFUSE(WITH_REPORT, REPORT(.named_ids = named, .named_logprobs = a.values, .n_named = 2))
    REFUSE(WITH_REPORT, REPORT(.named_ids = named, .n_named = 1))
    REFUSE(WITH_REPORT, REPORT(.named_logprobs = a.values, .n_named = 1))

    struct arguments a = sound_arguments();
    assert_invalid(sampling_score(a.work, a.sampler, ROW(a), NULL, a.report, -1));
    assert_invalid(sampling_score(a.work, a.sampler, ROW(a), NULL, a.report, N));
}

static void a_later_releases_struct_passes_while_its_new_fields_are_zero(void **state)
{
    (void)state;
    struct {
        sampling_step step;
        uint64_t new_field;
    } later;
    memset(&later, 0, sizeof later);
    later.step.size = sizeof later;
    EXPECT(SAMPLING_OK, WITH_STEP, a.step = &later.step)
    later.new_field = 1;
    EXPECT(SAMPLING_BAD_STRUCT, WITH_STEP, a.step = &later.step)
}

static void an_output_may_not_overlap_the_row(void **state)
{
    (void)state;
    float both[2 * N] = {0};
    REFUSE(IN(SOFTMAX) | IN(LOG_SOFTMAX), (a.logits = both, a.values = both + N - 1))
    EXPECT(SAMPLING_OK, IN(SOFTMAX) | IN(LOG_SOFTMAX), (a.logits = both, a.values = both + N))
}

static void a_short_buffer_is_left_unwritten(void **state)
{
    (void)state;
    EXPECT(SAMPLING_SHORT_BUFFER, WITH_ROW_OUTPUT | IN(TOP_P) | IN(DISTRIBUTION),
           a.capacity = N - 1)
    static const enum function counting[] = {TOP_P, DISTRIBUTION};
    for (size_t i = 0; i < COUNT(counting); i++) {
        struct arguments a = sound_arguments();
        a.capacity = N - 1;
        a.ids[0] = -7;
        assert_status(call(counting[i], a), SAMPLING_SHORT_BUFFER);
        assert_int_equal(*a.n_found, N);
        assert_true(a.ids[0] == -7 && a.values[0] == 0);
    }
}

static void the_first_zero_tokens_are_none(void **state)
{
    (void)state;
    struct arguments a = sound_arguments();
    size_t n = 1;
    assert_ok(sampling_top_k(a.work, ROW(a), 0, NULL, NULL, &n));
    assert_int_equal(n, 0);
}

static void a_refused_list_leaves_nothing_in_the_workspace(void **state)
{
    (void)state;
    struct arguments a = sound_arguments();
    a.step->ids = (const int32_t[]){3, 2, 1, 3};
    assert_invalid(call(DRAW, a));
    a.step->ids = (const int32_t[]){1, 0};
    a.n_logits = 2;
    assert_ok(call(DISTRIBUTION, a));
    assert_true(*a.n_found == 2 && a.ids[0] == 1 && a.ids[1] == 0);
}

static void handles_need_a_size_in_range_and_a_place(void **state)
{
    (void)state;
    static const size_t sizes[] = {0, SAMPLING_LIMIT_VOCAB + 1, SIZE_MAX};
    sampling_workspace *work;
    sampling_sampler *sampler;
    for (size_t i = 0; i < COUNT(sizes); i++) {
        assert_status(sampling_workspace_create(sizes[i], &work), SAMPLING_BAD_VOCAB_SIZE);
        assert_status(sampling_sampler_create(sizes[i], &sampler), SAMPLING_BAD_VOCAB_SIZE);
    }
    assert_invalid(sampling_workspace_create(N, NULL));
    assert_invalid(sampling_sampler_create(N, NULL));
}

static void a_missing_handle_is_harmless(void **state)
{
    (void)state;
    sampling_sampler *copy;
    sampling_list list = {.size = sizeof list};
    double value;
    size_t size;
    sampling_workspace_destroy(NULL);
    sampling_sampler_destroy(NULL);
    assert_non_null(sampling_workspace_error(NULL));
    assert_non_null(sampling_sampler_error(NULL));
    assert_non_null(sampling_isa_name(sampling_workspace_isa(NULL)));
    assert_invalid(sampling_workspace_set_isa(NULL, SAMPLING_ISA_SCALAR));
    assert_invalid(sampling_sampler_clone(NULL, &copy));
    assert_invalid(sampling_sampler_fork(NULL, 1, &copy));
    assert_invalid(sampling_sampler_save(NULL, NULL, 0, &size));
    assert_invalid(sampling_set(NULL, SAMPLING_TOP_K, 1));
    assert_invalid(sampling_get(NULL, SAMPLING_TOP_K, &value));
    assert_invalid(sampling_set_seed(NULL, 1));
    assert_invalid(sampling_set_stream(NULL, 1));
    assert_invalid(sampling_set_order(NULL, NULL, 0));
    assert_invalid(sampling_set_tokens(NULL, SAMPLING_END_TOKENS, NULL, 0));
    assert_invalid(sampling_set_logit_bias(NULL, NULL, NULL, 0));
    assert_invalid(sampling_set_sequences(NULL, SAMPLING_DRY_BREAKERS, NULL, 0, NULL, NULL, 0));
    assert_invalid(sampling_set_dry_breakers_from_text(NULL, NULL, NULL, 0, NULL, NULL, 0));
    assert_invalid(sampling_get_list(NULL, SAMPLING_END_TOKENS, &list));
    assert_invalid(sampling_lock(NULL, SAMPLING_TOP_K));
    assert_invalid(sampling_prompt(NULL, NULL, 0));
    assert_invalid(sampling_accept(NULL, 0));
    assert_invalid(sampling_rollback(NULL, 0));
    assert_invalid(sampling_reset(NULL));
    assert_null(sampling_history(NULL, NULL, NULL));
    assert_int_equal(sampling_sampler_n_vocab(NULL), 0);
    assert_int_equal(sampling_get_seed(NULL), 0);
    assert_int_equal(sampling_get_stream(NULL), 0);
    assert_false(sampling_is_thinking(NULL));
    assert_int_equal(sampling_finish_reason(NULL, NULL), SAMPLING_FINISH_NONE);
}

static void calls_on_a_sampler_check_their_arguments(void **state)
{
    (void)state;
    sampling_sampler *sampler = sampler_with(N, NO_SETTINGS), *copy;
    struct bytes before = saved_bytes(sampler);
    sampling_list list = {.size = sizeof list};
    const int32_t *zeros = NEW(int32_t, SAMPLING_LIMIT_SEQUENCE + 1);
    double value;
    size_t size;
    assert_invalid(sampling_sampler_clone(sampler, NULL));
    assert_invalid(sampling_sampler_fork(sampler, 1, NULL));
    assert_invalid(sampling_sampler_save(sampler, NULL, 0, NULL));
    assert_invalid(sampling_sampler_save(sampler, NULL, before.size, &size));
    assert_invalid(sampling_sampler_load(NULL, before.size, &copy));
    assert_invalid(sampling_sampler_load(before.data, before.size, NULL));

    assert_status(sampling_set(sampler, (sampling_setting)N_SETTINGS, 0), SAMPLING_UNKNOWN_NAME);
    assert_status(sampling_set(sampler, (sampling_setting)-1, 0), SAMPLING_UNKNOWN_NAME);
    assert_status(sampling_lock(sampler, (sampling_setting)N_SETTINGS), SAMPLING_UNKNOWN_NAME);
    assert_status(sampling_get(sampler, (sampling_setting)N_SETTINGS, &value),
                  SAMPLING_UNKNOWN_NAME);
    assert_status(sampling_get(sampler, SAMPLING_END_TOKENS, &value), SAMPLING_WRONG_KIND);
    assert_invalid(sampling_get(sampler, SAMPLING_TOP_K, NULL));
    assert_status(sampling_get_list(sampler, SAMPLING_TOP_K, &list), SAMPLING_WRONG_KIND);
    assert_invalid(sampling_get_list(sampler, SAMPLING_END_TOKENS, NULL));
    assert_status(sampling_get_list(sampler, SAMPLING_END_TOKENS, &(sampling_list){0}),
                  SAMPLING_BAD_STRUCT);

    assert_invalid(sampling_set_order(sampler, NULL, 1));
    assert_status(sampling_set_tokens(sampler, SAMPLING_TOP_K, IDS(0)), SAMPLING_WRONG_KIND);
    assert_invalid(sampling_set_tokens(sampler, SAMPLING_END_TOKENS, NULL, 1));
    assert_invalid(
        sampling_set_tokens(sampler, SAMPLING_END_TOKENS, zeros, SAMPLING_LIMIT_LIST + 1));
    assert_invalid(
        sampling_set_tokens(sampler, SAMPLING_THINKING_END, zeros, SAMPLING_LIMIT_SEQUENCE + 1));
    assert_invalid(sampling_set_logit_bias(sampler, NULL, row, 1));
    assert_invalid(sampling_set_logit_bias(sampler, zeros, NULL, 1));
    assert_invalid(sampling_set_dry_breakers_from_text(sampler, NULL, NULL, N, NULL, NULL, 1));

#define SEQUENCES(setting, n_ids, biases, ...)                                                     \
    sampling_set_sequences(sampler, SAMPLING_##setting, zeros, n_ids,                              \
                           (const uint32_t[]){__VA_ARGS__}, biases,                                \
                           COUNT(((const uint32_t[]){__VA_ARGS__})))
    assert_status(SEQUENCES(END_TOKENS, 2, NULL, 2), SAMPLING_WRONG_KIND);
    assert_invalid(SEQUENCES(SEQUENCE_BIAS, 2, NULL, 2));
    assert_invalid(SEQUENCES(BANNED_SEQUENCES, 2, NULL, 1));
    assert_invalid(SEQUENCES(BANNED_SEQUENCES, 2, NULL, 1, 2));
    assert_invalid(SEQUENCES(BANNED_SEQUENCES, 2, NULL, 2, 0));
    assert_invalid(SEQUENCES(BANNED_SEQUENCES, 2, NULL, UINT32_MAX, 3));
    assert_invalid(SEQUENCES(BANNED_SEQUENCES, SAMPLING_LIMIT_SEQUENCE + 1, NULL,
                             SAMPLING_LIMIT_SEQUENCE + 1));
    assert_invalid(sampling_set_sequences(sampler, SAMPLING_DRY_BREAKERS, zeros, 1, NULL, NULL, 1));

    assert_invalid(sampling_prompt(sampler, NULL, 1));
    assert_invalid(sampling_prompt(sampler, IDS(0, -1)));
    assert_invalid(sampling_prompt(sampler, IDS(0, N)));
    assert_invalid(sampling_prompt(sampler, zeros, SAMPLING_LIMIT_HISTORY + 1));
    assert_invalid(sampling_accept(sampler, -1));
    assert_invalid(sampling_accept(sampler, N));
    assert_true(is_unchanged(sampler, before));
}

static void the_settings_table_checks_its_arguments(void **state)
{
    (void)state;
    sampling_setting_info info = {.size = sizeof info};
    sampling_setting setting;
    assert_status(sampling_setting_describe((sampling_setting)N_SETTINGS, &info),
                  SAMPLING_UNKNOWN_NAME);
    assert_invalid(sampling_setting_describe(SAMPLING_TOP_K, NULL));
    assert_status(sampling_setting_describe(SAMPLING_TOP_K, &(sampling_setting_info){0}),
                  SAMPLING_BAD_STRUCT);
    assert_invalid(sampling_setting_find(NULL, &setting));
    assert_invalid(sampling_setting_find("top_k", NULL));
}

static void the_version_is_the_headers(void **state)
{
    (void)state;
    char expected[40];
    snprintf(expected, sizeof expected, "%d.%d.%d", SAMPLING_VERSION_MAJOR, SAMPLING_VERSION_MINOR,
             SAMPLING_VERSION_PATCH);
    assert_string_equal(sampling_version(), expected);
}

static void every_status_has_its_own_text(void **state)
{
    (void)state;
    for (int status = 0; status <= SAMPLING_BAD_STRUCT + 1; status++)
        for (int earlier = 0; earlier < status; earlier++)
            assert_string_not_equal(sampling_status_text((sampling_status)status),
                                    sampling_status_text((sampling_status)earlier));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_missing_pointer_is_refused),
        TEST(a_bad_row_or_temperature_is_refused),
        TEST(a_bad_step_is_refused),
        TEST(a_bad_request_for_logprobs_is_refused),
        TEST(a_later_releases_struct_passes_while_its_new_fields_are_zero),
        TEST(an_output_may_not_overlap_the_row),
        TEST(a_short_buffer_is_left_unwritten),
        TEST(the_first_zero_tokens_are_none),
        TEST(a_refused_list_leaves_nothing_in_the_workspace),
        TEST(handles_need_a_size_in_range_and_a_place),
        TEST(a_missing_handle_is_harmless),
        TEST(calls_on_a_sampler_check_their_arguments),
        TEST(the_settings_table_checks_its_arguments),
        TEST(the_version_is_the_headers),
        TEST(every_status_has_its_own_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
