#include "api/model.h"

#include "reference/reference.h"
#include "support/fingerprint.h"
#include "support/generate.h"

#define N_CALLS 50
#define MAX_DRAFT 3
#define MAX_TOKENS (N_CALLS * (MAX_DRAFT + 1))

/* How a token came into the history. */
struct event {
    enum {
        PROMPTED,
        FORCED,
        DRAWN,
        VERIFIED
    } kind;
    int32_t token;
    const struct recipe *settings;
    struct call call;
    sampling_draft draft;
};

struct model {
    struct rng *rng;
    sampling_sampler *sampler;
    struct scenario *now; /* its recipe has the current settings and history */
    size_t n_vocab;
    struct event events[MAX_TOKENS];
    size_t n_events;
};

static void apply_changes(sampling_sampler *sampler, const struct recipe *from,
                          const struct recipe *to)
{
    for (sampling_setting setting = 0; setting < N_SETTINGS; setting++)
        if (from->given[setting] != to->given[setting] ||
            from->numbers[setting] != to->numbers[setting] ||
            from->lists[setting].ids != to->lists[setting].ids)
            assert_ok(recipe_apply_one(to, setting, sampler));
    if (from->stream != to->stream)
        assert_ok(sampling_set_stream(sampler, to->stream));
}

static void record(struct model *model, struct event event)
{
    struct recipe *recipe = &model->now->recipe;
    event.settings = duplicate(recipe, sizeof *recipe);
    model->events[model->n_events++] = event;
    (event.kind == PROMPTED ? recipe_add_prompt : recipe_add_output)(recipe, &event.token, 1);
}

static void forget(struct model *model, size_t n_tokens)
{
    struct recipe *recipe = &model->now->recipe;
    model->n_events -= n_tokens;
    recipe->n_prompt = MIN(recipe->n_prompt, model->n_events);
    recipe->n_output = model->n_events - recipe->n_prompt;
}

static struct call random_call(struct model *model)
{
    enum shape shape = (enum shape)rng_below(model->rng, N_ORDINARY_SHAPES);
    return plain_call(make_row(model->rng, shape, SAMPLING_F32, model->n_vocab), model->n_vocab);
}

static void add_limits(struct rng *rng, struct scenario *scenario)
{
    struct recipe *recipe = &scenario->recipe;
    int32_t markers[4];
    for (size_t i = 0; i < COUNT(markers); i++)
        markers[i] = rng_id(rng, recipe->n_vocab);
    recipe_set_tokens(recipe, SAMPLING_THINKING_START, markers, rng_below(rng, 3));
    recipe_set_tokens(recipe, SAMPLING_THINKING_END, markers + 2, 1 + rng_below(rng, 2));
    recipe_set(recipe, SAMPLING_THINKING_BUDGET, (double)rng_below(rng, 6) - 1);
    recipe_set(recipe, SAMPLING_MAX_TOKENS, (double)rng_below(rng, 30) - 1);
}

static void add_learning(struct rng *rng, struct scenario *scenario)
{
    add_stage(rng, &scenario->recipe,
              rng_one_in(rng, 2) ? SAMPLING_MIROSTAT : SAMPLING_ADAPTIVE_TARGET);
}

static void add_cuts(struct rng *rng, struct scenario *scenario)
{
    add_conventions(rng, &scenario->recipe);
    if (rng_one_in(rng, 2))
        add_stages(rng, &scenario->recipe);
}

static void call_set(struct model *model)
{
    static void (*const changes[])(struct rng *, struct scenario *) = {
        add_penalties, add_penalties, add_dry,      add_bans,
        add_sequences, add_limits,    add_learning, add_cuts};
    struct recipe before = model->now->recipe;
    RNG_PICK(model->rng, changes)(model->rng, model->now);
    apply_changes(model->sampler, &before, &model->now->recipe);
}

static void call_prompt(struct model *model)
{
    int32_t tokens[MAX_DRAFT];
    for (size_t i = 0; i < COUNT(tokens); i++)
        tokens[i] = rng_id(model->rng, model->n_vocab);
    bool is_in_time = model->now->recipe.n_output == 0;
    assert_int_equal(sampling_prompt(model->sampler, tokens, COUNT(tokens)) == SAMPLING_OK,
                     is_in_time);
    for (size_t i = 0; i < COUNT(tokens) && is_in_time; i++)
        record(model, (struct event){.kind = PROMPTED, .token = tokens[i]});
}

/* The old sampler is emptied, so a copy that shares anything with it goes wrong. */
static void move_to(struct model *model, sampling_sampler *copy)
{
    assert_ok(sampling_reset(model->sampler));
    model->sampler = copy;
}

static void call_clone(struct model *model)
{
    move_to(model, cloned_sampler(model->sampler));
}

static void call_fork(struct model *model)
{
    sampling_sampler *fork;
    assert_ok(sampling_sampler_fork(model->sampler, rng_bits(model->rng), &fork));
    model->now->recipe.stream = sampling_get_stream(fork);
    move_to(model, owned_sampler(fork));
}

static void call_save_and_load(struct model *model)
{
    struct bytes bytes = saved_bytes(model->sampler);
    move_to(model, loaded_sampler(bytes));
    assert_true(is_unchanged(model->sampler, bytes));
}

static void call_draw_and_accept(struct model *model)
{
    struct event event = {.kind = DRAWN, .call = random_call(model)};
    event.call.step.retry = rng_below(model->rng, 2);
    sampling_status status = sampling_draw(shared_workspace(), model->sampler, ROW(event.call),
                                           &event.call.step, NULL, &event.token);
    if (status == SAMPLING_NO_TOKEN_LEFT)
        return;
    assert_ok(status);
    if (rng_one_in(model->rng, 6))
        call_clone(model);
    int32_t other = rng_id(model->rng, model->n_vocab);
    if (rng_one_in(model->rng, 3) && other != event.token)
        event = (struct event){.kind = FORCED, .token = other};
    assert_ok(sampling_accept(model->sampler, event.token));
    record(model, event);
}

static sampling_status verify_rows(sampling_sampler *sampler, const void *rows, size_t n_rows,
                                   const sampling_draft *draft, int32_t *tokens, size_t *n)
{
    size_t n_vocab = sampling_sampler_n_vocab(sampler);
    return sampling_verify(shared_workspace(), sampler, ROWS(rows, n_vocab, n_rows), draft, tokens,
                           n_rows, n);
}

static void call_verify(struct model *model)
{
    size_t n_vocab = model->n_vocab, n_draft = 1 + rng_below(model->rng, MAX_DRAFT), n;
    float *rows = make_row(model->rng, SHAPE_NORMAL, SAMPLING_F32, (n_draft + 1) * n_vocab);
    int32_t *proposed = NEW(int32_t, n_draft), tokens[MAX_DRAFT + 1];
    for (size_t i = 0; i < n_draft; i++)
        assert_ok(sampling_argmax(shared_workspace(), rows + i * n_vocab, SAMPLING_F32, n_vocab,
                                  &proposed[i]));
    sampling_draft draft = {.size = sizeof draft, .tokens = proposed, .n_tokens = n_draft};
    if (rng_one_in(model->rng, 2)) {
        draft.probs = constant_row(n_draft * n_vocab, 1 / (float)n_vocab);
        draft.n_probs = n_vocab;
    }
    sampling_status status = verify_rows(model->sampler, rows, n_draft + 1, &draft, tokens, &n);
    if (status == SAMPLING_NO_TOKEN_LEFT)
        return;
    assert_ok(status);
    for (size_t i = 0; i < n; i++, draft.tokens++) {
        draft.n_tokens = i < n_draft;
        record(model, (struct event){draft.probs ? VERIFIED : DRAWN, tokens[i], NULL,
                                     plain_call(rows + i * n_vocab, n_vocab), draft});
    }
}

static void call_rollback_or_reset(struct model *model)
{
    bool resets = rng_one_in(model->rng, 8);
    size_t most = rng_one_in(model->rng, 5) ? model->n_events : MIN(model->n_events, 3);
    size_t n = resets ? model->n_events : rng_below(model->rng, most + 1);
    assert_ok(resets ? sampling_reset(model->sampler) : sampling_rollback(model->sampler, n));
    forget(model, n);
}

static void replay_event(sampling_sampler *sampler, const struct event *event)
{
    int32_t token = event->token;
    size_t n = 1;
    if (event->kind == PROMPTED)
        assert_ok(sampling_prompt(sampler, &token, 1));
    else if (event->kind == FORCED)
        assert_ok(sampling_accept(sampler, token));
    else if (event->kind == DRAWN)
        token = next_token(sampler, event->call);
    else
        assert_ok(verify_rows(sampler, event->call.logits, 1, &event->draft, &token, &n));
    assert_int_equal(n, 1);
    assert_int_equal(token, event->token);
}

static sampling_sampler *replay(const struct model *model)
{
    const struct recipe neutral = {.n_vocab = model->n_vocab, .seed = model->now->recipe.seed};
    const struct recipe *settings = &neutral;
    sampling_sampler *sampler = recipe_sampler(settings);
    for (const struct event *event = model->events; event < model->events + model->n_events;
         event++) {
        apply_changes(sampler, settings, event->settings);
        settings = event->settings;
        replay_event(sampler, event);
    }
    apply_changes(sampler, settings, &model->now->recipe);
    return sampler;
}

/* The replay could share a fault in keeping counts, which the reference cannot. */
static void check_edits(const struct model *model)
{
    const float *expected = reference_edit(model->now);
    if (reference_status(expected, model->n_vocab) != SAMPLING_OK ||
        reference_thinking(&model->now->recipe).forced_token >= 0)
        return;
    float *edited = NEW(float, model->n_vocab);
    double temperature;
    assert_ok(sampling_explain(shared_workspace(), model->sampler, model->now->logits, SAMPLING_F32,
                               model->n_vocab, NULL, edited, NEW(int32_t, model->n_vocab),
                               model->n_vocab, &temperature));
    for (size_t id = 0; id < model->n_vocab; id++)
        assert_close(edited[id], expected[id], 0);
}

static void check_model(const struct model *model)
{
    size_t mark = release_mark(), n_prompt, n_output;
    const struct recipe *recipe = &model->now->recipe;
    const int32_t *history = sampling_history(model->sampler, &n_prompt, &n_output);
    assert_int_equal(n_prompt, recipe->n_prompt);
    assert_int_equal(n_output, recipe->n_output);
    assert_memory_equal(history, recipe->history, model->n_events * sizeof *history);

    sampling_sampler *fresh = replay(model);
    struct call call = plain_call(model->now->logits, model->n_vocab);
    assert_same_fingerprint(fingerprint_of(shared_workspace(), model->sampler, call),
                            fingerprint_of(shared_workspace(), fresh, call));
    assert_int_equal(sampling_finish_reason(model->sampler, NULL),
                     sampling_finish_reason(fresh, NULL));
    assert_int_equal(sampling_is_thinking(model->sampler), sampling_is_thinking(fresh));
    check_edits(model);
    release_to(mark);
}

void a_random_life(struct rng *rng)
{
    static void (*const calls[])(struct model *) = {call_set,
                                                    call_set,
                                                    call_set,
                                                    call_prompt,
                                                    call_draw_and_accept,
                                                    call_draw_and_accept,
                                                    call_draw_and_accept,
                                                    call_draw_and_accept,
                                                    call_verify,
                                                    call_verify,
                                                    call_clone,
                                                    call_fork,
                                                    call_save_and_load,
                                                    call_rollback_or_reset,
                                                    call_rollback_or_reset};
    struct model *model = NEW(struct model, 1);
    model->rng = rng;
    model->n_vocab = 3 + rng_below(rng, rng_one_in(rng, 2) ? 6 : 80);
    model->now = scenario_of_shape(rng, SHAPE_NORMAL, model->n_vocab);
    model->sampler = recipe_sampler(&model->now->recipe);
    watch_scenario(model->now);
    for (int i = 0; i < N_CALLS; i++) {
        RNG_PICK(rng, calls)(model);
        if (rng_one_in(rng, 3) || i == N_CALLS - 1)
            check_model(model);
    }
}
