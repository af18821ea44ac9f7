#include "support/agreement.h"

#include <inttypes.h>

/* Adaptive-p turns an error in a probability into one up to 33 times as large in a logit. */
#define ADAPTED_LOOSENESS 10

static struct {
    size_t n_scenarios, n_errors, n_near_boundary;
} tally;

/* One scenario under comparison. */
struct trial {
    struct rng *rng;
    const struct scenario *scenario;
    size_t n_vocab;
    sampling_workspace *work;
    sampling_sampler *sampler;
    struct call call;
    struct outcome outcome;
};

#define ARGUMENTS(trial) (trial)->work, (trial)->sampler, ROW((trial)->call), &(trial)->call.step

void check_prob(int32_t id, double actual, double expected, double looseness)
{
    CHECK(actual >= 0 && is_close(actual, expected, looseness * ACCURACY * fmax(expected, 1e-12)),
          "token %" PRId32 " has probability %.9g, not %.9g", id, actual, expected);
}

void check_logprob(int32_t id, double actual, double expected, double looseness)
{
    double tolerance = looseness * ACCURACY + 2 * FLT_EPSILON * fabs(expected);
    bool overflows = expected < -FLT_MAX && actual <= -FLT_MAX;
    CHECK(overflows || (actual <= 0 && is_close(actual, expected, tolerance)),
          "token %" PRId32 " has logprob %.9g, not %.9g", id, actual, expected);
}

const struct token *find_token(struct survivors survivors, int32_t id)
{
    for (size_t i = 0; i < survivors.n; i++)
        if (survivors.tokens[i].id == id)
            return &survivors.tokens[i];
    return NULL;
}

static void check_error(struct trial *trial)
{
    sampling_status status = trial->outcome.status;
    int32_t *ids = NEW(int32_t, trial->n_vocab), token;
    float *values = NEW(float, trial->n_vocab);
    size_t n;
    double temperature;
    assert_status(sampling_next_with(ARGUMENTS(trial), NULL, &token), status);
    assert_status(sampling_distribution(ARGUMENTS(trial), ids, values, trial->n_vocab, &n), status);
    assert_status(sampling_explain(ARGUMENTS(trial), values, ids, trial->n_vocab, &temperature),
                  status);
    assert_true(*sampling_sampler_error(trial->sampler));
    sampling_history(trial->sampler, NULL, &n);
    assert_int_equal(n, trial->scenario->recipe.n_output);
}

static void check_candidates(struct trial *trial)
{
    struct survivors ranked = trial->outcome.ranked;
    size_t k = 1 + rng_below(trial->rng, rng_one_in(trial->rng, 4) ? trial->n_vocab + 2 : 50), n;
    int32_t *ids = GUARDED(trial->rng, int32_t, k);
    float *logits = GUARDED(trial->rng, float, k);
    assert_ok(sampling_candidates(ARGUMENTS(trial), k, ids, logits, &n));
    CHECK(n == MIN(k, ranked.n), "%zu candidates of %zu, with %zu tokens left", n, k, ranked.n);
    for (size_t i = 0; i < n; i++)
        CHECK(ids[i] == ranked.tokens[i].id && logits[i] == ranked.tokens[i].logit,
              "candidate %zu is %" PRId32 " at %.9g, not %" PRId32 " at %.9g", i, ids[i], logits[i],
              ranked.tokens[i].id, ranked.tokens[i].logit);
}

static struct survivors follow_temperature(const struct recipe *recipe, struct survivors survivors,
                                           double reported)
{
    double low = reference_temperature(recipe, survivors, -ACCURACY);
    double high = reference_temperature(recipe, survivors, ACCURACY);
    CHECK(reported >= low && reported <= high, "the temperature is %.9g, not from %.9g to %.9g",
          reported, low, high);
    return reference_softmax(survivors, reported);
}

static struct survivors follow_cut(const struct recipe *recipe, const struct learned *learned,
                                   sampling_setting stage, struct survivors survivors,
                                   const int32_t *cut_by, bool *is_near_boundary)
{
    bool *keep = NEW(bool, survivors.n);
    size_t n_kept = 0, n_expected;
    for (size_t i = 0; i < survivors.n; i++)
        n_kept += keep[i] = cut_by[survivors.tokens[i].id] != (int32_t)stage;
    enum verdict verdict = reference_judge(recipe, learned, stage, survivors, keep, &n_expected);
    CHECK(verdict != CUT_WRONG, "%s keeps %zu of %zu tokens; the reference keeps %zu",
          describe_setting(stage).name, n_kept, survivors.n, n_expected);
    *is_near_boundary |= verdict == CUT_NEAR_BOUNDARY;
    return reference_keep(survivors, keep);
}

static void label(int32_t *labels, struct survivors survivors, int32_t value)
{
    for (size_t i = 0; i < survivors.n; i++)
        labels[survivors.tokens[i].id] = value;
}

/* Checks sampling_explain, and completes the outcome. */
static void check_stages(struct trial *trial, const struct learned *learned)
{
    const struct recipe *recipe = &trial->scenario->recipe;
    struct outcome *outcome = &trial->outcome;
    float *edited = GUARDED(trial->rng, float, trial->n_vocab);
    int32_t *cut_by = GUARDED(trial->rng, int32_t, trial->n_vocab);
    assert_ok(
        sampling_explain(ARGUMENTS(trial), edited, cut_by, trial->n_vocab, &outcome->temperature));
    int32_t *last_stage = NEW(int32_t, trial->n_vocab);
    for (size_t id = 0; id < trial->n_vocab; id++) {
        CHECK(edited[id] == outcome->edited[id], "logit %zu goes from %.9g to %.9g, not to %.9g",
              id, trial->scenario->logits[id], edited[id], outcome->edited[id]);
        last_stage[id] = SAMPLING_EXCLUDED;
    }

    int32_t order[N_STAGES];
    reference_order(recipe, order);
    struct survivors survivors = reference_softmax(outcome->ranked, 1);
    bool is_near_boundary = false;
    for (size_t i = 0; i < N_STAGES; i++) {
        sampling_setting stage = (sampling_setting)order[i];
        if (!reference_is_on(recipe, stage))
            continue;
        label(last_stage, survivors, order[i]);
        if (stage == SAMPLING_TEMPERATURE) {
            survivors = follow_temperature(recipe, survivors, outcome->temperature);
        } else if (stage == SAMPLING_ADAPTIVE_TARGET) {
            outcome->is_adapted = true;
            outcome->original = survivors;
            survivors = reference_adapt(recipe, learned, survivors);
        } else {
            survivors = follow_cut(recipe, learned, stage, survivors, cut_by, &is_near_boundary);
        }
    }
    label(last_stage, survivors, SAMPLING_SURVIVED);
    for (size_t id = 0; id < trial->n_vocab; id++)
        CHECK(cut_by[id] == last_stage[id], "token %zu is cut by %" PRId32 ", not %" PRId32, id,
              cut_by[id], last_stage[id]);

    outcome->final = survivors;
    if (!outcome->is_adapted)
        outcome->original = survivors;
    tally.n_near_boundary += is_near_boundary;
}

/* Rounding settles the order of adapted logits that are all but equal, so take the library's. */
static void follow_adapted_order(struct trial *trial, const int32_t *ids, const float *probs)
{
    struct survivors *final = &trial->outcome.final;
    const struct token **by_id = NEW(const struct token *, trial->n_vocab);
    for (size_t i = 0; i < final->n; i++)
        by_id[final->tokens[i].id] = &final->tokens[i];
    final->tokens = NEW(struct token, final->n);
    for (size_t i = 0; i < final->n; i++) {
        CHECK((size_t)ids[i] < trial->n_vocab && by_id[ids[i]], "%" PRId32 " is listed", ids[i]);
        CHECK(i == 0 || probs[i] <= probs[i - 1] * (1 + ACCURACY), "rank %zu is out of order", i);
        final->tokens[i] = *by_id[ids[i]];
        by_id[ids[i]] = NULL;
    }
}

static void check_distribution(struct trial *trial)
{
    const struct outcome *outcome = &trial->outcome;
    size_t capacity = outcome->final.n, n = 0;
    int32_t *ids = GUARDED(trial->rng, int32_t, capacity);
    float *probs = GUARDED(trial->rng, float, capacity);
    sampling_status status = sampling_distribution(ARGUMENTS(trial), ids, probs, capacity, &n);
    CHECK(n == capacity, "the distribution has %zu tokens, not %zu", n, capacity);
    assert_ok(status);
    if (outcome->is_adapted)
        follow_adapted_order(trial, ids, probs);
    for (size_t i = 0; i < n; i++) {
        const struct token *token = &outcome->final.tokens[i];
        CHECK(ids[i] == token->id, "rank %zu is %" PRId32 ", not %" PRId32, i + 1, ids[i],
              token->id);
        check_prob(ids[i], probs[i], token->prob, outcome->is_adapted ? ADAPTED_LOOSENESS : 1);
    }
}

static void check_entry(struct survivors expected, int32_t id, float logprob, int32_t rank,
                        double looseness)
{
    const struct token *token = find_token(expected, id);
    CHECK(token || logprob == -INFINITY, "%" PRId32 " is out, but has logprob %g", id, logprob);
    if (token)
        check_logprob(id, logprob, token->logprob, looseness);
    int32_t expected_rank = token ? (int32_t)(token - expected.tokens) + 1 : 0;
    CHECK(rank == expected_rank, "token %" PRId32 " has rank %" PRId32 ", not %" PRId32, id, rank,
          expected_rank);
}

static void check_report(const sampling_logprobs *report, struct survivors expected, int32_t token,
                         double looseness)
{
    check_entry(expected, token, report->logprob, report->rank, looseness);
    CHECK(report->n_top == MIN(report->top_capacity, expected.n), "mode %d lists %zu tokens of %zu",
          (int)report->mode, report->n_top, expected.n);
    for (size_t i = 0; i < report->n_top; i++)
        check_entry(expected, report->top_ids[i], report->top_logprobs[i], (int32_t)i + 1,
                    looseness);
    for (size_t i = 0; i < report->n_named; i++)
        check_entry(expected, report->named_ids[i], report->named_logprobs[i],
                    report->named_ranks[i], looseness);
    if (report->want_entropy) {
        double entropy = reference_entropy(expected);
        assert_close(report->entropy, entropy, looseness * ACCURACY * fmax(entropy, 1));
    }
}

static struct survivors distribution_in_mode(const struct trial *trial, int32_t mode)
{
    const struct outcome *outcome = &trial->outcome;
    if (mode == SAMPLING_LOGPROBS_RAW)
        return reference_softmax(reference_rank(trial->scenario->logits, trial->n_vocab), 1);
    if (mode == SAMPLING_LOGPROBS_TEMPERED)
        return reference_softmax(outcome->ranked, outcome->temperature ? outcome->temperature : 1);
    return outcome->final;
}

static void check_draws(struct trial *trial)
{
    struct rng *rng = trial->rng;
    struct outcome *outcome = &trial->outcome;
    int32_t named[3];
    for (size_t i = 0; i < COUNT(named); i++)
        named[i] = i ? rng_id(rng, trial->n_vocab) : outcome->final.tokens[outcome->final.n - 1].id;
    sampling_logprobs report = {.size = sizeof report,
                                .named_ids = named,
                                .named_logprobs = NEW(float, COUNT(named)),
                                .named_ranks = NEW(int32_t, COUNT(named))};
    report.mode = (int32_t)rng_below(rng, 3);
    report.want_entropy = rng_one_in(rng, 2);
    report.n_named = rng_below(rng, COUNT(named) + 1);
    report.top_capacity = rng_below(rng, rng_one_in(rng, 8) ? 300 : 22);
    report.top_ids = GUARDED(rng, int32_t, report.top_capacity);
    report.top_logprobs = GUARDED(rng, float, report.top_capacity);
    struct survivors expected = distribution_in_mode(trial, report.mode);
    bool is_adapted = outcome->is_adapted && report.mode == SAMPLING_LOGPROBS_FINAL;
    double looseness = is_adapted ? ADAPTED_LOOSENESS : 1;

    int32_t token = rng_id(rng, trial->n_vocab);
    assert_ok(sampling_score(ARGUMENTS(trial), &report, token));
    check_report(&report, expected, token, looseness);

    assert_ok(sampling_draw(ARGUMENTS(trial), &report, &token));
    check_report(&report, expected, token, looseness);
    assert_ok(sampling_draw(ARGUMENTS(trial), NULL, &outcome->token));
    CHECK(token == outcome->token, "asking for logprobs changed the token");
    const struct token *drawn = find_token(outcome->final, token);
    CHECK(drawn && drawn->prob > 1e-12, "%" PRId32 " was drawn from outside the distribution",
          token);
}

struct outcome check_sampler(struct rng *rng, const struct scenario *scenario,
                             sampling_sampler *sampler, const struct learned *learned)
{
    size_t n_vocab = scenario->recipe.n_vocab;
    struct trial trial = {.rng = rng, .scenario = scenario, .n_vocab = n_vocab, .sampler = sampler};
    watch_scenario(scenario);
    trial.work = rng_one_in(rng, 3) ? new_workspace(n_vocab) : shared_workspace();
    trial.call = scenario_call(rng, scenario);
    trial.outcome.edited = reference_edit(scenario);
    trial.outcome.status = reference_status(trial.outcome.edited, n_vocab);
    tally.n_scenarios++;
    if (trial.outcome.status != SAMPLING_OK) {
        tally.n_errors++;
        check_error(&trial);
        return trial.outcome;
    }
    trial.outcome.ranked = reference_rank(trial.outcome.edited, n_vocab);
    check_stages(&trial, learned);
    check_candidates(&trial);
    check_distribution(&trial);
    check_draws(&trial);
    return trial.outcome;
}

struct outcome check_scenario(struct rng *rng, const struct scenario *scenario)
{
    struct learned learned = reference_start(&scenario->recipe);
    watch_scenario(scenario);
    return check_sampler(rng, scenario, recipe_sampler(&scenario->recipe), &learned);
}

void for_each_scenario(size_t n_seeds, void (*property)(struct rng *rng))
{
    memset(&tally, 0, sizeof tally);
    for_each_seed(n_seeds, property);
    CHECK(tally.n_near_boundary <= 2 + tally.n_scenarios / 50,
          "%zu of %zu scenarios differ near a boundary", tally.n_near_boundary, tally.n_scenarios);
    CHECK(tally.n_errors <= 2 + tally.n_scenarios / 4, "%zu of %zu scenarios end in an error",
          tally.n_errors, tally.n_scenarios);
}
