#include "support/chi_square.h"
#include "support/fingerprint.h"
#include "support/generate.h"

#define MAX_ROWS 5

struct block {
    sampling_status status;
    int32_t tokens[MAX_ROWS];
    size_t n;
};

static struct block verify(sampling_sampler *sampler, const float *rows, size_t n_rows,
                           sampling_draft draft)
{
    struct block block = {0};
    size_t n_vocab = sampling_sampler_n_vocab(sampler);
    draft.size = sizeof draft;
    block.status = sampling_verify(shared_workspace(), sampler, ROWS(rows, n_vocab, n_rows), &draft,
                                   block.tokens, n_rows, &block.n);
    return block;
}

static sampling_draft draft_of(const int32_t *tokens, size_t n)
{
    return (sampling_draft){.size = sizeof(sampling_draft), .tokens = tokens, .n_tokens = n};
}

/* The block is also the whole output. */
static void assert_block(sampling_sampler *sampler, struct block block, const int32_t *tokens,
                         size_t n)
{
    size_t n_output;
    const int32_t *history = sampling_history(sampler, NULL, &n_output);
    assert_ok(block.status);
    assert_int_equal(block.n, n);
    assert_int_equal(n_output, n);
    assert_memory_equal(block.tokens, tokens, n * sizeof *tokens);
    assert_memory_equal(history, tokens, n * sizeof *tokens);
}

static void penalties_see_the_draft_so_far(void **state)
{
    (void)state;
    sampling_sampler *sampler =
        sampler_with(3, SETTINGS({SAMPLING_TEMPERATURE, 0}, {SAMPLING_FREQUENCY_PENALTY, 1}));
    const float rows[] = {3, 2.5f, 0, 3, 2.5f, 0, 3, 2.5f, 0};
    assert_block(sampler, verify(sampler, rows, 3, draft_of(IDS(0, 0))), IDS(0, 1));

    int32_t ids[2];
    float edited[2];
    size_t n;
    assert_ok(sampling_candidates(shared_workspace(), sampler, rows, SAMPLING_F32, 3, NULL, 2, ids,
                                  edited, &n));
    assert_close(edited[0], 2, 0);
    assert_close(edited[1], 1.5, 0);
}

static void nothing_follows_the_finish(void **state)
{
    (void)state;
    enum {
        END = 5,
        N = 8
    };
    static const float rows[4 * N] = {[4] = 50, [N + END] = 50, [2 * N + 6] = 50, [3 * N + 7] = 50};
    sampling_draft draft = draft_of(IDS(4, END, 6));
    sampling_sampler *sampler = sampler_with(N, NO_SETTINGS);
    assert_block(sampler, verify(sampler, rows, 4, draft), IDS(4, END, 6, 7));
    assert_ok(sampling_reset(sampler));
    assert_block(sampler, verify(sampler, rows, 3, draft), IDS(4, END, 6));

    assert_ok(sampling_reset(sampler));
    assert_ok(sampling_set_tokens(sampler, SAMPLING_END_TOKENS, IDS(END)));
    assert_block(sampler, verify(sampler, rows, 4, draft), IDS(4, END));
    assert_int_equal(sampling_finish_reason(sampler, NULL), SAMPLING_FINISH_END_TOKEN);

    sampler = sampler_with(N, SETTINGS({SAMPLING_MAX_TOKENS, 3}));
    assert_block(sampler, verify(sampler, rows, 4, draft), IDS(4, END, 6));
}

static void equals_plain_decoding(struct rng *rng)
{
    size_t n_vocab = rng_one_in(rng, 30) ? long_size(rng) : short_size(rng);
    struct scenario *s = random_scenario(rng, n_vocab);
    s->as_list = false;
    s->recipe.given[SAMPLING_END_TOKENS] = s->recipe.given[SAMPLING_STOP_TOKENS] = false;
    watch_scenario(s);
    sampling_sampler *sampler = recipe_sampler(&s->recipe), *twin = cloned_sampler(sampler);
    struct bytes before = saved_bytes(sampler);

    size_t n_draft = 1 + rng_below(rng, MAX_ROWS - 1), n_rows = n_draft + rng_below(rng, 2);
    float *rows = NEW(float, n_rows *n_vocab);
    sampling_step steps[MAX_ROWS];
    sampling_logprobs reports[MAX_ROWS], expected_reports[MAX_ROWS];
    int32_t draft[MAX_ROWS] = {0};
    struct block expected = {0}, actual = {0};
    bool goes_on = true;
    for (size_t i = 0; i < n_rows; i++) {
        enum shape shape = (enum shape)rng_below(rng, N_SHAPES);
        float *row = memcpy(rows + i * n_vocab, make_row(rng, shape, s->dtype, n_vocab),
                            n_vocab * sizeof *rows);
        if (rng_one_in(rng, 4))
            add_mask(rng, s);
        steps[i] = scenario_call(rng, s).step;
        reports[i] = new_report((int32_t)rng_below(rng, 3));
        expected_reports[i] = new_report(reports[i].mode);
        if (!goes_on)
            continue;
        int32_t *token = &expected.tokens[expected.n++];
        expected.status = sampling_next_with(shared_workspace(), twin, row, SAMPLING_F32, n_vocab,
                                             &steps[i], &expected_reports[i], token);
        draft[i] =
            expected.status != SAMPLING_OK || rng_one_in(rng, 5) ? rng_id(rng, n_vocab) : *token;
        goes_on = expected.status == SAMPLING_OK && draft[i] == *token;
    }

    sampling_draft proposal = draft_of(draft, n_draft);
    sampling_rows *given = ROWS(guarded_row(rng, rows, n_rows * n_vocab, s->dtype), n_vocab, n_rows,
                                .dtype = s->dtype, .steps = steps, .step_stride = sizeof *steps,
                                .logprobs = reports, .logprobs_stride = sizeof *reports);
    assert_status(sampling_verify(shared_workspace(), sampler, given, &proposal, actual.tokens,
                                  n_rows, &actual.n),
                  expected.status);
    assert_true(is_unchanged(sampler, expected.status == SAMPLING_OK ? saved_bytes(twin) : before));
    if (expected.status != SAMPLING_OK)
        return;
    assert_int_equal(actual.n, expected.n);
    for (size_t i = 0; i < actual.n; i++) {
        assert_int_equal(actual.tokens[i], expected.tokens[i]);
        assert_true(hash_report(0, &reports[i]) == hash_report(0, &expected_reports[i]));
    }
}

static void without_probabilities_it_is_plain_decoding(void **state)
{
    (void)state;
    for_each_seed(200, equals_plain_decoding);
}

/* The drafter shares the target's seed and position, which must not tie their draws together. */
static void check_rejection_sampling(const struct scenario *target, const struct scenario *drafter,
                                     bool is_sparse, size_t n_rounds)
{
    size_t n_vocab = target->recipe.n_vocab;
    sampling_sampler *sampler = recipe_sampler(&target->recipe),
                     *draft_sampler = recipe_sampler(&drafter->recipe);
    struct call draft_call = plain_call(drafter->logits, n_vocab);
    struct distribution p = distribution_of(sampler, plain_call(target->logits, n_vocab));
    struct distribution q = distribution_of(draft_sampler, draft_call);
    float *dense = NEW(float, n_vocab);
    for (size_t i = 0; i < q.n; i++)
        dense[q.ids[i]] = q.probs[i];
    for (size_t i = q.n; i < n_vocab; i++)
        q.ids[i] = -1;
    double overlap = 0;
    for (size_t i = 0; i < p.n; i++)
        overlap += fminf(p.probs[i], dense[p.ids[i]]);

    int32_t proposed;
    sampling_draft draft = draft_of(&proposed, 1);
    draft.probs = is_sparse ? q.probs : dense;
    draft.prob_ids = is_sparse ? q.ids : NULL;
    draft.n_probs = is_sparse ? MIN(q.n + 2, n_vocab) : n_vocab;
    size_t *counts = NEW(size_t, n_vocab), n_accepted = 0;
    for (size_t round = 0; round < n_rounds; round++) {
        proposed = next_token(draft_sampler, draft_call);
        struct block block = verify(sampler, target->logits, 1, draft);
        assert_ok(block.status);
        assert_int_equal(block.n, 1);
        counts[block.tokens[0]]++;
        n_accepted += block.tokens[0] == proposed;
    }
    assert_fits(p, counts, n_vocab);
    assert_frequency(n_accepted, (double)n_rounds, overlap);
}

static void rejection_sampling_follows_the_target(void **state)
{
    (void)state;
    struct scenario *target = scenario_of_ln(FLOATS(0.5f, 0.3f, 0.2f), NO_SETTINGS);
    struct scenario *drafter = scenario_of_ln(FLOATS(0.1f, 0.2f, 0.7f), NO_SETTINGS);
    check_rejection_sampling(target, drafter, false, 10000);
    check_rejection_sampling(target, drafter, true, 10000);
    recipe_set(&target->recipe, SAMPLING_TEMPERATURE, 0);
    check_rejection_sampling(target, drafter, false, 1000);
}

static void rejection_sampling_follows_the_target_on_long_rows_and_after_cuts(void **state)
{
    (void)state;
    enum {
        N = 6000
    };
    struct rng rng = {1};
    struct scenario *target = scenario_of(make_row(&rng, SHAPE_FLAT, SAMPLING_F32, N), N,
                                          SETTINGS({SAMPLING_TEMPERATURE, 0.2}));
    struct scenario *drafter = scenario_copy(target);
    for (size_t id = 0; id < N; id++)
        drafter->logits[id] += 0.5f * (float)id / N;
    check_rejection_sampling(target, drafter, false, 1000);
    recipe_set(&drafter->recipe, SAMPLING_TOP_K, 200);
    check_rejection_sampling(target, drafter, true, 1000);
    recipe_set(&target->recipe, SAMPLING_TOP_P, 0.3);
    check_rejection_sampling(target, drafter, true, 1000);
}

/* The drafter draws from a list and the replacement picks a block, each with one random number. */
static void the_replacement_is_independent_of_the_drafters_draw(void **state)
{
    (void)state;
    enum {
        N = 2100
    };
    static const float p[] = {0.5f, 0.3f, 0.2f}, q[] = {0.1f, 0.2f, 0.7f};
    struct scenario *target = scenario_of(constant_row(N, -30), N, NO_SETTINGS);
    struct scenario *drafter = scenario_of(target->logits, N, SETTINGS({SAMPLING_TOP_K, 3}));
    for (size_t i = 0; i < COUNT(p); i++) {
        target->logits[1024 * i] = logf(p[i]);
        drafter->logits[1024 * i] = logf(q[i]);
    }
    check_rejection_sampling(target, drafter, true, 1500);
}

/* The pair of tokens must follow the product of the target's two rows. */
static void later_positions_follow_the_target_too(void **state)
{
    (void)state;
    enum {
        N = 6000
    };
    static const float q[] = {0.2f, 0.8f, 0.9f, 0.1f};
    const float *target = scenario_of_ln(FLOATS(0.6f, 0.4f, 0.3f, 0.7f), NO_SETTINGS)->logits;
    const float *drafter = scenario_of_ln(q, 4, NO_SETTINGS)->logits;
    sampling_sampler *sampler = sampler_with(2, NO_SETTINGS),
                     *draft_sampler = sampler_with(2, NO_SETTINGS);
    size_t counts[4] = {0};
    for (int round = 0; round < N; round++) {
        int32_t proposed[2];
        for (int i = 0; i < 2; i++)
            proposed[i] = next_token(draft_sampler, plain_call(drafter + 2 * i, 2));
        struct block block =
            verify(sampler, target, 2,
                   (sampling_draft){.tokens = proposed, .n_tokens = 2, .probs = q, .n_probs = 2});
        assert_ok(block.status);
        counts[2 * block.tokens[0] +
               (block.n == 2 ? block.tokens[1] : next_token(sampler, plain_call(target + 2, 2)))]++;
    }
    struct distribution pairs = {(int32_t[]){0, 1, 2, 3}, (float[]){0.18f, 0.42f, 0.12f, 0.28f}, 4};
    assert_fits(pairs, counts, 4);
}

static void a_perfect_drafter_is_always_accepted(void **state)
{
    (void)state;
    sampling_sampler *sampler = sampler_with(4, NO_SETTINGS);
    sampling_draft draft = draft_of(IDS(3));
    draft.probs = constant_row(4, 0.25f);
    draft.n_probs = 4;
    for (int round = 0; round < 200; round++)
        assert_int_equal(verify(sampler, constant_row(8, 0), 2, draft).n, 2);
}

static void a_failure_in_a_later_row_undoes_the_earlier_ones(void **state)
{
    (void)state;
    static const float rows[] = {50, 0, NAN, 0};
    sampling_sampler *sampler = sampler_with(2, SETTINGS({SAMPLING_MIROSTAT, 2}));
    draw_token(sampler, plain_call(rows, 2));
    struct bytes before = saved_bytes(sampler);
    assert_status(verify(sampler, rows, 2, draft_of(IDS(0))).status, SAMPLING_NAN_LOGIT);
    assert_true(is_unchanged(sampler, before));
}

static void a_bad_draft_is_refused_and_changes_nothing(void **state)
{
    (void)state;
    static const float rows[4 * 3];
    const int32_t token[] = {1};
    const float halves[] = {0.5f, 0.5f, 0};
    const sampling_draft drafts[] = {
        draft_of(IDS(-1)),
        draft_of(IDS(0, 3)),
        draft_of(IDS(0, 0, 0)),
        draft_of(NULL, 0),
        draft_of(NULL, 1),
        {0, token, 1, (const float[]){0.5f, 0.4f, 0}, NULL, 3},
        {0, token, 1, (const float[]){1, 0, 0}, NULL, 3},
        {0, token, 1, (const float[]){NAN, 1, 0}, NULL, 3},
        {0, token, 1, (const float[]){-0.5f, 1.5f, 0}, NULL, 3},
        {0, token, 1, halves, NULL, 2},
        {0, token, 1, NULL, token, 1},
        {0, token, 1, halves, (const int32_t[]){0, 2}, 2},
        {0, token, 1, halves, (const int32_t[]){1, 3}, 2},
        {0, token, 1, halves, (const int32_t[]){1, -2}, 2},
    };
    sampling_sampler *sampler = sampler_with(3, NO_SETTINGS);
    struct bytes before = saved_bytes(sampler);
    for (size_t i = 0; i < COUNT(drafts); i++) {
        CHECK(verify(sampler, rows, 2, drafts[i]).status == SAMPLING_INVALID_ARGUMENT,
              "draft %zu was not refused", i);
        assert_true(is_unchanged(sampler, before));
    }
    assert_ok(verify(sampler, rows, 2,
                     (sampling_draft){0, token, 1, (const float[]){0.5f, 0.49f, 0}, NULL, 3})
                  .status);
}

static void missing_arguments_and_a_short_buffer_are_refused(void **state)
{
    (void)state;
    static const float rows[4];
    sampling_workspace *work = shared_workspace();
    sampling_sampler *sampler = sampler_with(2, NO_SETTINGS);
    sampling_draft draft = draft_of(IDS(0));
    int32_t tokens[2];
    size_t n;
#define VERIFY(work, sampler, rows, ...)                                                           \
    sampling_verify(work, sampler, ROWS(rows, 2, 2), __VA_ARGS__)
    assert_invalid(VERIFY(NULL, sampler, rows, &draft, tokens, 2, &n));
    assert_invalid(VERIFY(work, NULL, rows, &draft, tokens, 2, &n));
    assert_invalid(VERIFY(work, sampler, NULL, &draft, tokens, 2, &n));
    assert_invalid(VERIFY(work, sampler, rows, NULL, tokens, 2, &n));
    assert_invalid(VERIFY(work, sampler, rows, &draft, NULL, 2, &n));
    assert_invalid(VERIFY(work, sampler, rows, &draft, tokens, 2, NULL));
    assert_status(VERIFY(work, sampler, rows, &draft, tokens, 1, &n), SAMPLING_SHORT_BUFFER);
}

static void a_negative_draft_probability_is_refused_wherever_it_lies(void **state)
{
    (void)state;
    const size_t n = 70;
    sampling_sampler *sampler = sampler_with(n, NO_SETTINGS);
    int32_t *ids = NEW(int32_t, n), token;
    for (size_t id = 0; id < n; id++)
        ids[id] = (int32_t)id;
    for (size_t i = 2; i < 2 * n; i++) {
        float *probs = NEW(float, n);
        probs[0] = 1;
        probs[i / 2] = -1e-3f;
        sampling_draft draft = {sizeof draft, ids, 1, probs, i % 2 ? ids : NULL, n};
        size_t n_tokens;
        assert_invalid(sampling_verify(shared_workspace(), sampler, ROWS(constant_row(n, 0), n, 1),
                                       &draft, &token, 1, &n_tokens));
        assert_mentions(sampling_sampler_error(sampler), "negative");
    }
}

/* Prompt lookup drafts so, and accepting the draft makes the history grow. */
static void a_draft_may_lie_in_the_history(void **state)
{
    (void)state;
    enum {
        N_VOCAB = 64
    };
    int32_t prompt[N_VOCAB];
    float rows[4][N_VOCAB] = {{0}};
    for (int32_t id = 0; id < N_VOCAB; id++)
        prompt[id] = id;
    for (size_t i = 0; i < COUNT(rows); i++)
        rows[i][1 + i] = 1;
    sampling_sampler *sampler = sampler_with(N_VOCAB, SETTINGS({SAMPLING_TEMPERATURE, 0}));
    assert_ok(sampling_prompt(sampler, prompt, N_VOCAB));
    sampling_draft draft = draft_of(sampling_history(sampler, NULL, NULL) + 1, 3);
    struct block block = verify(sampler, rows[0], COUNT(rows), draft);
    assert_ok(block.status);
    assert_int_equal(block.n, 4);
    assert_memory_equal(block.tokens, prompt + 1, 4 * sizeof *prompt);
}

static void a_draft_may_be_the_tail_that_was_rolled_back(void **state)
{
    (void)state;
    sampling_sampler *sampler = sampler_with(3, SETTINGS({SAMPLING_TEMPERATURE, 0}));
    for (size_t i = 0; i < 3; i++)
        assert_ok(sampling_accept(sampler, 2));
    sampling_draft draft = draft_of(sampling_history(sampler, NULL, NULL), 3);
    assert_ok(sampling_rollback(sampler, 3));
    const float rows[] = {1, 0, 0, 1, 0, 0, 1, 0, 0};
    assert_block(sampler, verify(sampler, rows, 3, draft), IDS(0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(penalties_see_the_draft_so_far),
        TEST(nothing_follows_the_finish),
        TEST(a_draft_may_lie_in_the_history),
        TEST(a_draft_may_be_the_tail_that_was_rolled_back),
        TEST(without_probabilities_it_is_plain_decoding),
        TEST(rejection_sampling_follows_the_target),
        TEST(rejection_sampling_follows_the_target_on_long_rows_and_after_cuts),
        TEST(the_replacement_is_independent_of_the_drafters_draw),
        TEST(later_positions_follow_the_target_too),
        TEST(a_perfect_drafter_is_always_accepted),
        TEST(a_failure_in_a_later_row_undoes_the_earlier_ones),
        TEST(a_bad_draft_is_refused_and_changes_nothing),
        TEST(missing_arguments_and_a_short_buffer_are_refused),
        TEST(a_negative_draft_probability_is_refused_wherever_it_lies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
