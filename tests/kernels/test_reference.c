/* Every kernel against the reference, with rows and outputs between guard pages. */
#include "support/agreement.h"

struct trial {
    struct rng *rng;
    sampling_workspace *work;
    struct call call;
    double temperature;
    struct survivors ranked, distribution;
};

static void check_argmax_and_top_k(const struct trial *trial)
{
    int32_t token;
    assert_ok(sampling_argmax(trial->work, ROW(trial->call), &token));
    assert_int_equal(token, trial->ranked.tokens[0].id);

    size_t k = 1 + rng_below(trial->rng, rng_one_in(trial->rng, 3) ? trial->call.n_logits + 2 : 70),
           n;
    int32_t *ids = GUARDED(trial->rng, int32_t, k);
    float *logits = GUARDED(trial->rng, float, k);
    assert_ok(sampling_top_k(trial->work, ROW(trial->call), k, ids, logits, &n));
    assert_int_equal(n, MIN(k, trial->ranked.n));
    for (size_t i = 0; i < n; i++) {
        assert_int_equal(ids[i], trial->ranked.tokens[i].id);
        assert_close(logits[i], trial->ranked.tokens[i].logit, 0);
    }
}

static void check_softmax_and_its_log(const struct trial *trial)
{
    size_t n = trial->call.n_logits;
    float *probs = GUARDED(trial->rng, float, n);
    float *logprobs = GUARDED(trial->rng, float, n);
    assert_ok(sampling_softmax(trial->work, ROW(trial->call), trial->temperature, probs, n));
    assert_ok(sampling_log_softmax(trial->work, ROW(trial->call), trial->temperature, logprobs, n));

    bool *is_in = NEW(bool, n);
    for (size_t i = 0; i < trial->distribution.n; i++) {
        const struct token *token = &trial->distribution.tokens[i];
        check_prob(token->id, probs[token->id], token->prob, 1);
        check_logprob(token->id, logprobs[token->id], token->logprob, 1);
        is_in[token->id] = true;
    }
    for (size_t id = 0; id < n; id++)
        CHECK(is_in[id] || (probs[id] == 0 && logprobs[id] == -INFINITY),
              "token %zu is out, but has %g and %g", id, probs[id], logprobs[id]);
}

static void check_log_sum_exp(const struct trial *trial)
{
    const struct token *top = trial->distribution.tokens;
    double expected = top->logit / trial->temperature - top->logprob, actual;
    assert_ok(sampling_log_sum_exp(trial->work, ROW(trial->call), trial->temperature, &actual));
    assert_close(actual, expected, ACCURACY + 1e-14 * fabs(expected));
}

static void check_top_p(const struct trial *trial)
{
    double p = fmin(1, fmax(0, rng_uniform(trial->rng, -0.05, 1.1)));
    size_t n, n_again, n_expected;
    assert_status(
        sampling_top_p(trial->work, ROW(trial->call), trial->temperature, p, NULL, NULL, 0, &n),
        SAMPLING_SHORT_BUFFER);
    assert_in_range(n, 1, trial->distribution.n);
    int32_t *ids = GUARDED(trial->rng, int32_t, n);
    float *probs = GUARDED(trial->rng, float, n);
    assert_ok(sampling_top_p(trial->work, ROW(trial->call), trial->temperature, p, ids, probs, n,
                             &n_again));
    assert_int_equal(n_again, n);

    struct recipe recipe = {0};
    recipe_set(&recipe, SAMPLING_TOP_P, p);
    bool *keep = memset(NEW(bool, trial->distribution.n), true, n);
    CHECK(reference_judge(&recipe, NULL, SAMPLING_TOP_P, trial->distribution, keep, &n_expected) !=
                  CUT_WRONG &&
              (p < 1 || n == n_expected),
          "top-p %.9g keeps %zu tokens, not %zu", p, n, n_expected);
    struct survivors kept = reference_keep(trial->distribution, keep);
    for (size_t i = 0; i < n; i++) {
        assert_int_equal(ids[i], kept.tokens[i].id);
        check_prob(ids[i], probs[i], kept.tokens[i].prob, 1);
    }
}

static void check_kernels(struct rng *rng, struct scenario *s)
{
    static const double extremes[] = {0, 1, 1, 1e-200, 1e-40, 1e-7, 0.01, 100, 1e38, 1e300};
    size_t n = s->recipe.n_vocab;
    struct trial trial = {.rng = rng, .ranked = reference_rank(s->logits, n)};
    trial.work = rng_one_in(rng, 3) ? new_workspace(n) : shared_workspace();
    trial.call = (struct call){guarded_row(rng, s->logits, n, s->dtype), s->dtype, n, {0}};
    trial.temperature = rng_one_in(rng, 3) ? RNG_PICK(rng, extremes) : rng_uniform(rng, 0.2, 3);
    trial.distribution = reference_softmax(trial.ranked, trial.temperature);
    recipe_set(&s->recipe, SAMPLING_TEMPERATURE, trial.temperature);
    watch_scenario(s);

    check_argmax_and_top_k(&trial);
    check_softmax_and_its_log(&trial);
    check_top_p(&trial);
    if (trial.temperature > 0)
        check_log_sum_exp(&trial);
}

static void on_every_size_to_70(struct rng *rng)
{
    for (size_t n = 1; n <= 70; n++)
        check_kernels(rng, scenario_of_shape(rng, (enum shape)rng_below(rng, N_SHAPES), n));
}

static void on_every_shape(struct rng *rng, size_t (*size)(struct rng *))
{
    for (enum shape shape = 0; shape < N_SHAPES; shape++)
        check_kernels(rng, scenario_of_shape(rng, shape, size(rng)));
}

static void on_short_rows(struct rng *rng)
{
    on_every_shape(rng, short_size);
}

static void on_long_rows(struct rng *rng)
{
    on_every_shape(rng, long_size);
}

static void on_real_rows(struct rng *rng)
{
    for (size_t i = 0; i < N_REAL_ROWS; i++)
        check_kernels(rng, scenario_of_real_row(rng, i));
}

static void every_size_to_70(void **state)
{
    (void)state;
    for_each_seed(6, on_every_size_to_70);
}

static void short_rows(void **state)
{
    (void)state;
    for_each_seed(40, on_short_rows);
}

static void long_rows(void **state)
{
    (void)state;
    for_each_seed(3, on_long_rows);
}

static void real_rows(void **state)
{
    (void)state;
    for_each_seed(1, on_real_rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_size_to_70),
        TEST(short_rows),
        TEST(long_rows),
        TEST(real_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
