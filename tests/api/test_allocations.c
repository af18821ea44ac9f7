/* The linker sends the library's allocations here, to be counted or refused. */
#include <malloc.h>

#include "support/fingerprint.h"
#include "support/generate.h"

void *__real_malloc(size_t size);
void *__real_calloc(size_t n, size_t size);
void *__real_realloc(void *block, size_t size);
void __real_free(void *block);

/* With link-time optimisation the compiler assumes that malloc touches none of these. */
static volatile size_t n_allocations, bytes_in_use;
static volatile size_t failing_allocation = SIZE_MAX;

static bool may_allocate(void)
{
    return n_allocations++ != failing_allocation;
}

static void *counted(void *block)
{
    bytes_in_use += malloc_usable_size(block);
    return block;
}

void *__wrap_malloc(size_t size)
{
    return may_allocate() ? counted(__real_malloc(size)) : NULL;
}

void *__wrap_calloc(size_t n, size_t size)
{
    return may_allocate() ? counted(__real_calloc(n, size)) : NULL;
}

void *__wrap_realloc(void *block, size_t size)
{
    if (!may_allocate())
        return NULL;
    bytes_in_use -= malloc_usable_size(block);
    return counted(__real_realloc(block, size));
}

void __wrap_free(void *block)
{
    bytes_in_use -= malloc_usable_size(block);
    __real_free(block);
}

static void a_default_sampler_takes_4_kb_and_32_bytes_a_token(void **state)
{
    (void)state;
    size_t before = bytes_in_use;
    sampling_sampler *sampler;
    assert_ok(sampling_sampler_create(SAMPLING_LIMIT_VOCAB, &sampler));
    for (int32_t n_tokens = 0; n_tokens < 70000; n_tokens++) {
        assert_in_range(bytes_in_use - before, 1, 4096 + 32 * n_tokens);
        assert_ok(sampling_accept(sampler, n_tokens));
    }
    sampling_sampler_destroy(sampler);
    assert_int_equal(bytes_in_use, before);
}

static void a_workspace_takes_64_kb_and_16_bytes_an_entry(void **state)
{
    (void)state;
    static const size_t capacities[] = {1, 1025, 4097, 32000, 151936, SAMPLING_LIMIT_VOCAB};
    for (size_t i = 0; i < COUNT(capacities); i++) {
        size_t before = bytes_in_use;
        sampling_workspace *work;
        assert_ok(sampling_workspace_create(capacities[i], &work));
        assert_in_range(bytes_in_use - before, 1, 65536 + 16 * capacities[i]);
        sampling_workspace_destroy(work);
    }
}

static void draws_without_allocating(struct rng *rng)
{
    struct scenario *s =
        random_scenario(rng, rng_one_in(rng, 10) ? long_size(rng) : short_size(rng));
    watch_scenario(s);
    sampling_workspace *work = new_workspace(s->recipe.n_vocab);
    sampling_sampler *sampler = recipe_sampler(&s->recipe);
    struct call call = scenario_call(rng, s);
    sampling_logprobs report = new_report((int32_t)rng_below(rng, 3));
    size_t n = s->recipe.n_vocab, n_found;
    int32_t token, *ids = NEW(int32_t, n);
    float *values = NEW(float, n);
    size_t before = n_allocations;
    sampling_draw(work, sampler, ROW(call), &call.step, &report, &token);
    sampling_score(work, sampler, ROW(call), &call.step, &report, 0);
    sampling_distribution(work, sampler, ROW(call), &call.step, ids, values, n, &n_found);
    sampling_candidates(work, sampler, ROW(call), &call.step, n, ids, values, &n_found);
    sampling_softmax(work, s->logits, SAMPLING_F32, n, 0.8, values, n);
    sampling_top_p(work, s->logits, SAMPLING_F32, n, 0.8, 0.9, ids, values, n, &n_found);
    sampling_rollback(sampler, s->recipe.n_output);
    assert_int_equal(n_allocations, before);
}

static void a_draw_allocates_nothing(void **state)
{
    (void)state;
    for_each_seed(300, draws_without_allocating);
}

struct attempt {
    const struct recipe *recipe;
    sampling_sampler *sampler;
    struct bytes saved;
};

/* The calls that allocate, by number: first each setting, then the others. */
#define N_CALLS (N_SETTINGS + 6)

static sampling_status make_call(int number, struct attempt attempt, sampling_sampler **made,
                                 sampling_workspace **work)
{
    const struct recipe *recipe = attempt.recipe;
    static const int32_t prompt[300];
    switch (number - N_SETTINGS) {
    case 0:
        return sampling_prompt(attempt.sampler, prompt, COUNT(prompt));
    case 1:
        return sampling_accept(attempt.sampler, 0);
    case 2:
        return sampling_sampler_clone(attempt.sampler, made);
    case 3:
        return sampling_sampler_load(attempt.saved.data, attempt.saved.size, made);
    case 4:
        return sampling_sampler_create(recipe->n_vocab, made);
    case 5:
        return sampling_workspace_create(recipe->n_vocab, work);
    default:
        return recipe->given[number]
                   ? recipe_apply_one(recipe, (sampling_setting)number, attempt.sampler)
                   : SAMPLING_OK;
    }
}

static void survives_each_failed_allocation(struct rng *rng)
{
    struct scenario *s = random_scenario(rng, short_size(rng));
    watch_scenario(s);
    struct attempt attempt = {&s->recipe, sampler_with(s->recipe.n_vocab, NO_SETTINGS), {0}};
    assert_ok(sampling_prompt(attempt.sampler, s->recipe.history,
                              s->recipe.n_prompt + s->recipe.n_output));
    for (int number = 0; number < N_CALLS; number++) {
        attempt.saved = saved_bytes(attempt.sampler);
        for (size_t n_granted = 0;; n_granted++) {
            sampling_sampler *made = NULL;
            sampling_workspace *work = NULL;
            size_t before = bytes_in_use;
            failing_allocation = n_allocations + n_granted;
            sampling_status status = make_call(number, attempt, &made, &work);
            bool has_failed = n_allocations > failing_allocation;
            failing_allocation = SIZE_MAX;
            sampling_sampler_destroy(made);
            sampling_workspace_destroy(work);
            assert_status(status, has_failed ? SAMPLING_OUT_OF_MEMORY : SAMPLING_OK);
            /* A sampler may keep room that it has gained, but a handle that never came to be may
             * not. */
            assert_true(number < N_SETTINGS + 2 || bytes_in_use == before);
            if (!has_failed)
                break;
            assert_true(is_unchanged(attempt.sampler, attempt.saved));
        }
    }
}

static void a_failed_allocation_changes_nothing(void **state)
{
    (void)state;
    for_each_seed(60, survives_each_failed_allocation);
}

/* The calls that the random recipes leave out, on a sampler whose arrays are full. */
static sampling_status make_growing_call(int number, sampling_sampler *sampler)
{
    static const float rows[2][3] = {{0, 1, 2}, {2, 1, 0}};
    static const char *const texts[] = {"a", "ab", "c", "bc"};
    static const size_t sizes[] = {1, 2, 1, 2};
    sampling_workspace *work = shared_workspace();
    int32_t tokens[2] = {2};
    sampling_draft draft = {.size = sizeof draft, .tokens = (const int32_t[]){2}, .n_tokens = 1};
    sampling_status status;
    size_t n;
    switch (number) {
    case 0:
        return sampling_next(work, sampler, rows, SAMPLING_F32, 3, tokens);
    case 1:
        return sampling_next_batch(work, &sampler, ROWS(rows, 3, 1), tokens, &status);
    case 2:
        return sampling_verify(work, sampler, ROWS(rows, 3, 2), &draft, tokens, 2, &n);
    case 3:
        return sampling_set_dry_breakers_from_text(sampler, texts, sizes, 3, texts + 3, sizes + 3,
                                                   1);
    case 4:
        return sampling_set_tokens(sampler, SAMPLING_THINKING_END, IDS(0, 1));
    default: {
        sampling_sampler *fork;
        status = sampling_sampler_fork(sampler, 1, &fork);
        sampling_sampler_destroy(fork);
        return status;
    }
    }
}

static void use_up_the_room(sampling_sampler *sampler)
{
    failing_allocation = n_allocations;
    while (sampling_accept(sampler, 0) == SAMPLING_OK)
        continue;
    failing_allocation = SIZE_MAX;
}

static void nor_does_one_while_the_history_grows(void **state)
{
    (void)state;
    sampling_sampler *original =
        sampler_with(3, SETTINGS({SAMPLING_MIROSTAT, 2}, {SAMPLING_DRY_MULTIPLIER, 1},
                                 {SAMPLING_PRESENCE_PENALTY, 1}));
    assert_ok(sampling_set_tokens(original, SAMPLING_THINKING_END, IDS(1)));
    assert_ok(sampling_accept(original, 1));
    next_token(original, plain_call(FLOATS(0, 1, 2)));
    for (int number = 0; number < 6; number++) {
        size_t n_granted = 0;
        for (bool has_failed = true; has_failed; n_granted++) {
            size_t mark = release_mark(), before = bytes_in_use;
            sampling_sampler *sampler = cloned_sampler(original);
            use_up_the_room(sampler);
            struct bytes saved = saved_bytes(sampler);
            failing_allocation = n_allocations + n_granted;
            sampling_status status = make_growing_call(number, sampler);
            has_failed = n_allocations > failing_allocation;
            failing_allocation = SIZE_MAX;
            assert_status(status, has_failed ? SAMPLING_OUT_OF_MEMORY : SAMPLING_OK);
            assert_true(!has_failed || is_unchanged(sampler, saved));
            release_to(mark);
            assert_int_equal(bytes_in_use, before);
        }
        assert_true(n_granted > 1);
    }
}

enum holding {
    BIASES,
    PENALISED_TOKENS,
    STOP_STRINGS
};

/* The bytes that a handle takes for n of them, and those of its saved state. */
static size_t bytes_to_hold(enum holding holding, size_t n, size_t *n_saved)
{
    int32_t *ids = NEW(int32_t, n);
    const char **strings = NEW(const char *, n);
    size_t *sizes = NEW(size_t, n);
    float *biases = NEW(float, n);
    for (size_t i = 0; i < n; i++) {
        ids[i] = (int32_t)i;
        biases[i] = 1;
        strings[i] = (const char *)&ids[i];
        sizes[i] = sizeof *ids;
    }
    sampling_sampler *sampler = sampler_with(n, SETTINGS({SAMPLING_PRESENCE_PENALTY, 1}));
    sampling_stop *stop;
    assert_ok(sampling_stop_create(&stop));
    size_t before = bytes_in_use;
    assert_ok(holding == BIASES             ? sampling_set_logit_bias(sampler, ids, biases, n)
              : holding == PENALISED_TOKENS ? sampling_prompt(sampler, ids, n)
                                            : sampling_stop_set_strings(stop, strings, sizes, n));
    size_t held = bytes_in_use - before;
    assert_status(holding == STOP_STRINGS ? sampling_stop_save(stop, NULL, 0, n_saved)
                                          : sampling_sampler_save(sampler, NULL, 0, n_saved),
                  SAMPLING_SHORT_BUFFER);
    sampling_stop_destroy(stop);
    return held;
}

/* Tables that double may take up to twice their share. */
static void ten_times_the_input_takes_ten_times_the_memory(void **state)
{
    (void)state;
    for (enum holding holding = BIASES; holding <= STOP_STRINGS; holding++) {
        size_t saved, saved_tenfold;
        size_t held = bytes_to_hold(holding, 20000, &saved);
        assert_in_range(bytes_to_hold(holding, 200000, &saved_tenfold), 5 * held, 20 * held);
        assert_in_range(saved_tenfold, 9 * saved, 10 * saved);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_default_sampler_takes_4_kb_and_32_bytes_a_token),
        TEST(a_workspace_takes_64_kb_and_16_bytes_an_entry),
        TEST(ten_times_the_input_takes_ten_times_the_memory),
        TEST(a_draw_allocates_nothing),
        TEST(a_failed_allocation_changes_nothing),
        TEST(nor_does_one_while_the_history_grows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
