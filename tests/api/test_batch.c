#include "support/fingerprint.h"
#include "support/generate.h"

#define MAX_ROWS 6

/* The structs of a host that keeps more beside them, so that their strides exceed their sizes. */
struct slot {
    sampling_step step;
    double of_the_host;
    sampling_logprobs report;
};

static void equals_each_row_alone(struct rng *rng)
{
    size_t n_rows = 1 + rng_below(rng, MAX_ROWS);
    size_t n_vocab = rng_one_in(rng, 20) ? long_size(rng) : short_size(rng);
    sampling_dtype dtype = random_dtype(rng);
    size_t size = dtype_size(dtype), stride = n_vocab * size + rng_below(rng, 9);
    char *matrix = guarded(rng, (n_rows - 1) * stride + n_vocab * size, 1);
    sampling_sampler *samplers[MAX_ROWS], *twins[MAX_ROWS];
    struct slot slots[MAX_ROWS] = {0};
    for (size_t i = 0; i < n_rows; i++) {
        struct scenario *s = random_scenario(rng, n_vocab);
        s->as_list = false;
        for (size_t id = 0; id < n_vocab; id++)
            store_logit(matrix + i * stride + id * size, dtype, s->logits[id]);
        samplers[i] = recipe_sampler(&s->recipe);
        twins[i] = recipe_sampler(&s->recipe);
        if (rng_one_in(rng, 2))
            slots[i].step = scenario_call(rng, s).step;
        if (rng_one_in(rng, 2))
            slots[i].report = new_report((int32_t)rng_below(rng, 3));
    }

    int32_t *tokens = GUARDED(rng, int32_t, n_rows);
    sampling_status *statuses = GUARDED(rng, sampling_status, n_rows);
    sampling_rows *rows = ROWS(matrix, n_vocab, n_rows, .dtype = dtype, .row_stride = stride,
                               .steps = &slots->step, .step_stride = sizeof *slots,
                               .logprobs = &slots->report, .logprobs_stride = sizeof *slots);
    sampling_status overall =
        sampling_next_batch(shared_workspace(), samplers, rows, tokens, statuses);

    sampling_status first_failure = SAMPLING_OK;
    for (size_t i = 0; i < n_rows; i++) {
        const struct slot *slot = &slots[i];
        sampling_logprobs report = new_report(slot->report.mode);
        int32_t token;
        sampling_status status =
            sampling_next_with(shared_workspace(), twins[i], matrix + i * stride, dtype, n_vocab,
                               slot->step.size ? &slot->step : NULL, &report, &token);
        assert_status(statuses[i], status);
        assert_int_equal(tokens[i], status == SAMPLING_OK ? token : -1);
        assert_true(is_unchanged(samplers[i], saved_bytes(twins[i])));
        if (status == SAMPLING_OK && slot->report.size)
            assert_true(hash_report(0, &slot->report) == hash_report(0, &report));
        if (first_failure == SAMPLING_OK)
            first_failure = status;
    }
    assert_status(overall, first_failure);
}

static void each_row_gets_what_it_would_alone(void **state)
{
    (void)state;
    for_each_seed(150, equals_each_row_alone);
}

static void a_bad_row_fails_alone(void **state)
{
    (void)state;
    static const float rows[5][2] = {{0, 9}, {-INFINITY, -INFINITY}, {NAN, 0}, {0, 0}, {9, 0}};
    sampling_sampler *samplers[5];
    for (int i = 0; i < 5; i++)
        samplers[i] = i == 3 ? NULL : sampler_with(2, SETTINGS({SAMPLING_TEMPERATURE, 0}));
    int32_t tokens[5];
    sampling_status statuses[5];
    assert_status(
        sampling_next_batch(shared_workspace(), samplers, ROWS(rows, 2, 5), tokens, statuses),
        SAMPLING_NO_TOKEN_LEFT);
    assert_memory_equal(tokens, ((const int32_t[]){1, -1, -1, -1, 0}), sizeof tokens);
    assert_status(statuses[2], SAMPLING_NAN_LOGIT);
    assert_invalid(statuses[3]);
    assert_ok(statuses[4]);
}

static void a_stride_in_elements_is_refused(void **state)
{
    (void)state;
    sampling_workspace *work = shared_workspace();
    sampling_sampler *samplers[] = {sampler_with(2, NO_SETTINGS), sampler_with(2, NO_SETTINGS)};
    const float rows[4] = {0};
    sampling_step steps[2] = {{0}};
    sampling_logprobs reports[2] = {{0}};
    int32_t tokens[2];
    sampling_status statuses[2];
#define BATCH(of_rows, of_steps, of_reports)                                                       \
    sampling_next_batch(work, samplers,                                                            \
                        ROWS(rows, 2, 2, .row_stride = of_rows, .steps = steps,                    \
                             .step_stride = of_steps, .logprobs = reports,                         \
                             .logprobs_stride = of_reports),                                       \
                        tokens, statuses)
    assert_invalid(BATCH(2, sizeof *steps, sizeof *reports));
    assert_invalid(BATCH(8, 1, sizeof *reports));
    assert_invalid(BATCH(8, sizeof *steps, 1));
    assert_ok(BATCH(8, sizeof *steps, sizeof *reports));
}

static void an_empty_batch_is_fine_and_missing_arrays_are_not(void **state)
{
    (void)state;
    sampling_workspace *work = shared_workspace();
    sampling_sampler *sampler = sampler_with(2, NO_SETTINGS);
    const float row[2] = {0};
    int32_t token;
    sampling_status status;
    assert_ok(sampling_next_batch(work, NULL, ROWS(NULL, 2, 0), NULL, NULL));
    assert_invalid(sampling_next_batch(NULL, &sampler, ROWS(row, 2, 1), &token, &status));
    assert_invalid(sampling_next_batch(work, NULL, ROWS(row, 2, 1), &token, &status));
    assert_invalid(sampling_next_batch(work, &sampler, NULL, &token, &status));
    assert_invalid(sampling_next_batch(work, &sampler, ROWS(NULL, 2, 1), &token, &status));
    assert_invalid(sampling_next_batch(work, &sampler, ROWS(row, 2, 1), NULL, &status));
    sampling_rows unsized = {.logits = row, .n_logits = 2, .n_rows = 1};
    assert_status(sampling_next_batch(work, &sampler, &unsized, &token, &status),
                  SAMPLING_BAD_STRUCT);
    assert_mentions(sampling_workspace_error(work), "sampling_rows");
}

static void a_row_repeats_only_when_asked_to(void **state)
{
    (void)state;
    sampling_workspace *work = shared_workspace();
    sampling_sampler *samplers[] = {sampler_with(2, NO_SETTINGS), sampler_with(2, NO_SETTINGS)};
    const float rows[] = {-INFINITY, 0, 0, -INFINITY};
    int32_t tokens[2];
    sampling_status statuses[2];
    assert_ok(sampling_next_batch(work, samplers, ROWS(rows, 2, 2), tokens, statuses));
    assert_true(tokens[0] == 1 && tokens[1] == 0);
    assert_ok(
        sampling_next_batch(work, samplers, ROWS(rows, 2, 2, .repeat_row = 1), tokens, statuses));
    assert_true(tokens[0] == 1 && tokens[1] == 1);
    assert_invalid(sampling_next_batch(
        work, samplers, ROWS(rows, 2, 2, .repeat_row = 1, .row_stride = 8), tokens, statuses));
}

static void lists_of_different_lengths_are_padded(void **state)
{
    (void)state;
    static const int32_t ids[3][3] = {{7, 2, 5}, {-1, 4, -1}, {-1, -1, -1}};
    static const float logits[3][3] = {{1, 3, 2}, {NAN, 0, INFINITY}, {1, 2, 3}};
    sampling_sampler *samplers[3];
    sampling_step steps[3];
    sampling_logprobs reports[3];
    for (size_t i = 0; i < 3; i++) {
        samplers[i] = sampler_with(8, SETTINGS({SAMPLING_TOP_K, 1}));
        steps[i] = (sampling_step){.size = sizeof *steps, .ids = ids[i]};
        reports[i] = (sampling_logprobs){.size = sizeof *reports, .mode = SAMPLING_LOGPROBS_RAW};
    }
    sampling_rows *rows = ROWS(logits, 3, 3, .steps = steps, .step_stride = sizeof *steps,
                               .logprobs = reports, .logprobs_stride = sizeof *reports);
    int32_t tokens[3];
    sampling_status statuses[3];
    assert_status(sampling_next_batch(shared_workspace(), samplers, rows, tokens, statuses),
                  SAMPLING_NO_TOKEN_LEFT);
    assert_memory_equal(tokens, ((const int32_t[]){2, 4, -1}), sizeof tokens);
    assert_close(reports[1].logprob, 0, 0);
}

static void rows_of_records_need_a_row_stride(void **state)
{
    (void)state;
    static const struct {
        int32_t id;
        float logit;
    } records[2][2] = {{{0, 5}, {1, 1}}, {{0, 1}, {1, 5}}};
    sampling_sampler *samplers[2];
    sampling_step steps[2];
    for (size_t i = 0; i < 2; i++) {
        samplers[i] = sampler_with(2, SETTINGS({SAMPLING_TOP_K, 1}));
        steps[i] = (sampling_step){
            .size = sizeof *steps, .ids = &records[i][0].id, .id_stride = 8, .logit_stride = 8};
    }
    sampling_rows *rows =
        ROWS(&records[0][0].logit, 2, 2, .steps = steps, .step_stride = sizeof *steps);
    int32_t tokens[2];
    sampling_status statuses[2];
    assert_invalid(sampling_next_batch(shared_workspace(), samplers, rows, tokens, statuses));
    rows->row_stride = sizeof records[0];
    assert_ok(sampling_next_batch(shared_workspace(), samplers, rows, tokens, statuses));
    assert_true(tokens[0] == 0 && tokens[1] == 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_row_gets_what_it_would_alone),
        TEST(a_bad_row_fails_alone),
        TEST(a_row_repeats_only_when_asked_to),
        TEST(lists_of_different_lengths_are_padded),
        TEST(rows_of_records_need_a_row_stride),
        TEST(a_stride_in_elements_is_refused),
        TEST(an_empty_batch_is_fine_and_missing_arrays_are_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
