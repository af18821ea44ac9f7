#include "support/examples.h"

#include <inttypes.h>

struct outcome check_example(const struct scenario *scenario)
{
    static struct rng rng;
    return check_scenario(&rng, scenario);
}

static struct survivors survivors_of(const struct scenario *scenario, size_t n, const char *file,
                                     int line)
{
    struct survivors survivors = check_example(scenario).final;
    if (survivors.n != n)
        fail_at(file, line, "%zu tokens survive, not %zu", survivors.n, n);
    return survivors;
}

void check_survivors(const struct scenario *scenario, const int32_t *ids, size_t n,
                     const char *file, int line)
{
    struct survivors survivors = survivors_of(scenario, n, file, line);
    for (size_t i = 0; i < n; i++)
        check_close(survivors.tokens[i].id, ids[i], 0, "a survivor", file, line);
}

void check_probs(const struct scenario *scenario, const float *probs, size_t n, const char *file,
                 int line)
{
    struct survivors survivors = survivors_of(scenario, n, file, line);
    for (size_t i = 0; i < n; i++)
        check_close(survivors.tokens[i].prob, probs[i], 6e-5, "a probability", file, line);
}

void check_edited(const struct scenario *scenario, const float *logits, size_t n, const char *file,
                  int line)
{
    struct outcome outcome = check_example(scenario);
    check_status(outcome.status, SAMPLING_OK, "the draw", file, line);
    assert_int_equal(n, scenario->recipe.n_vocab);
    for (size_t id = 0; id < n; id++)
        check_close(outcome.edited[id], logits[id], 0, "an edited logit", file, line);
}

/* What the properties below are about, since for_each_seed passes them only a generator. */
static struct {
    sampling_setting stage;
    void (*add_edit)(struct rng *rng, struct scenario *scenario);
    size_t most_survivors;
} subject;

static void try_stage(struct rng *rng, size_t n_vocab, size_t n_shapes)
{
    enum shape shape = (enum shape)rng_below(rng, n_shapes);
    struct scenario *scenario = scenario_of_shape(rng, shape, n_vocab);
    struct recipe *recipe = &scenario->recipe;
    if (rng_one_in(rng, 3))
        recipe_set(recipe, SAMPLING_TEMPERATURE, rng_uniform(rng, 0.3, 3));
    if (rng_one_in(rng, 4)) {
        add_stage(rng, recipe, SAMPLING_TOP_K);
        recipe_set_tokens(recipe, SAMPLING_ORDER, IDS(SAMPLING_TOP_K));
    }
    if (rng_one_in(rng, 5))
        recipe_set(recipe, SAMPLING_MIN_KEEP, (double)rng_below(rng, n_vocab + 2));
    recipe_set(recipe, SAMPLING_KEEP_TIES, rng_one_in(rng, 3));
    add_stage(rng, recipe, subject.stage);
    size_t n_survivors = check_scenario(rng, scenario).final.n;
    subject.most_survivors = MAX(subject.most_survivors, n_survivors);
}

static void stage_on_a_short_row(struct rng *rng)
{
    try_stage(rng, short_size(rng), N_SHAPES);
}

static void stage_on_a_long_row(struct rng *rng)
{
    try_stage(rng, long_size(rng), rng_one_in(rng, 2) ? N_SHAPES : N_ORDINARY_SHAPES);
}

void check_stage_in_both_forms(sampling_setting stage, size_t widest)
{
    subject.stage = stage;
    for_each_scenario(100 + stage, stage_on_a_short_row);
    for_each_scenario(14, stage_on_a_long_row);
    CHECK(is_single_seed() || subject.most_survivors >= widest, "at most %zu tokens survived",
          subject.most_survivors);
}

static void try_edit(struct rng *rng, size_t n_vocab)
{
    enum shape shape = (enum shape)rng_below(rng, N_SHAPES);
    struct scenario *scenario = scenario_of_shape(rng, shape, n_vocab);
    add_history(rng, scenario);
    add_conventions(rng, &scenario->recipe);
    subject.add_edit(rng, scenario);
    if (rng_one_in(rng, 2))
        add_stage(rng, &scenario->recipe, SAMPLING_TOP_K);
    check_scenario(rng, scenario);
}

static void edit_on_a_short_row(struct rng *rng)
{
    try_edit(rng, short_size(rng));
}

static void edit_on_a_long_row(struct rng *rng)
{
    try_edit(rng, long_size(rng));
}

void check_edit(void (*add_edit)(struct rng *rng, struct scenario *scenario))
{
    subject.add_edit = add_edit;
    for_each_scenario(250, edit_on_a_short_row);
    for_each_scenario(8, edit_on_a_long_row);
}

static void try_learning(struct rng *rng, size_t n_vocab, int n_steps)
{
    struct scenario *scenario = scenario_of_shape(rng, SHAPE_NORMAL, n_vocab);
    struct recipe *recipe = &scenario->recipe;
    recipe_set(recipe, SAMPLING_TEMPERATURE, rng_uniform(rng, 0.7, 2));
    add_stage(rng, recipe, subject.stage);
    sampling_sampler *sampler = recipe_sampler(recipe);
    struct learned learned = reference_start(recipe);
    for (int step = 0; step < n_steps; step++) {
        enum shape shape = (enum shape)rng_below(rng, N_ORDINARY_SHAPES);
        scenario->logits = make_row(rng, shape, scenario->dtype, n_vocab);
        struct outcome outcome = check_sampler(rng, scenario, sampler, &learned);
        int32_t token = rng_one_in(rng, 5) ? rng_id(rng, n_vocab) : outcome.token;
        if (token == outcome.token)
            reference_learn(recipe, &learned, find_token(outcome.final, token)->prob,
                            find_token(outcome.original, token)->prob);
        assert_ok(sampling_accept(sampler, token));
        recipe_add_output(recipe, &token, 1);
    }
}

static void learning_on_short_rows(struct rng *rng)
{
    try_learning(rng, 20 + rng_below(rng, 400), 12);
}

static void learning_on_long_rows(struct rng *rng)
{
    try_learning(rng, long_size(rng), 3);
}

void check_learning(sampling_setting stage)
{
    subject.stage = stage;
    for_each_scenario(12, learning_on_short_rows);
    for_each_scenario(3, learning_on_long_rows);
}
