#include "support/scenario.h"

#include <inttypes.h>
#include <stdio.h>

struct scenario *scenario_of(const float *logits, size_t n_vocab, const struct number *numbers,
                             size_t n_numbers)
{
    struct scenario *scenario = NEW(struct scenario, 1);
    scenario->recipe.n_vocab = n_vocab;
    scenario->logits = duplicate(logits, n_vocab * sizeof *logits);
    recipe_set_all(&scenario->recipe, numbers, n_numbers);
    return scenario;
}

struct scenario *scenario_of_ln(const float *probs, size_t n_vocab, const struct number *numbers,
                                size_t n_numbers)
{
    struct scenario *scenario = scenario_of(probs, n_vocab, numbers, n_numbers);
    for (size_t id = 0; id < n_vocab; id++)
        scenario->logits[id] = (float)log(probs[id]);
    return scenario;
}

struct scenario *scenario_of_shape(struct rng *rng, enum shape shape, size_t n_vocab)
{
    sampling_dtype dtype = random_dtype(rng);
    const float *row = make_row(rng, shape, dtype, n_vocab);
    struct scenario *scenario = scenario_of(row, n_vocab, NO_SETTINGS);
    scenario->dtype = dtype;
    scenario->recipe.seed = rng_bits(rng);
    return scenario;
}

struct scenario *scenario_of_real_row(struct rng *rng, size_t index)
{
    size_t n_vocab;
    const float *row = real_row(index, &n_vocab);
    struct scenario *scenario = scenario_of(row, n_vocab, NO_SETTINGS);
    scenario->dtype = random_dtype(rng);
    scenario->recipe.seed = rng_bits(rng);
    round_row(scenario->logits, n_vocab, scenario->dtype);
    return scenario;
}

struct scenario *scenario_copy(const struct scenario *scenario)
{
    struct scenario *copy = duplicate(scenario, sizeof *scenario);
    copy->logits = duplicate(scenario->logits, scenario->recipe.n_vocab * sizeof(float));
    return copy;
}

void scenario_allow_only(struct scenario *scenario, const int32_t *ids, size_t n)
{
    scenario->n_mask_words = (scenario->recipe.n_vocab + 31) / 32;
    uint32_t *mask = NEW(uint32_t, scenario->n_mask_words);
    for (size_t i = 0; i < n; i++)
        mask[ids[i] / 32] |= UINT32_C(1) << ids[i] % 32;
    scenario->mask = mask;
}

bool scenario_allows(const struct scenario *scenario, size_t id)
{
    return !scenario->mask ||
           (id / 32 < scenario->n_mask_words && (scenario->mask[id / 32] >> id % 32 & 1));
}

static void print_scenario(const void *subject)
{
    const struct scenario *scenario = subject;
    size_t n_vocab = scenario->recipe.n_vocab;
    fprintf(stderr, "  %s of %zu, dtype %d:", scenario->as_list ? "list" : "row", n_vocab,
            (int)scenario->dtype);
    for (size_t id = 0; id < MIN(n_vocab, 24); id++)
        fprintf(stderr, " %.9g%s", scenario->logits[id],
                scenario_allows(scenario, id) ? "" : "(masked)");
    fputc('\n', stderr);
    print_list("one-step bias", &scenario->step_bias);
    print_recipe(&scenario->recipe);
}

void watch_scenario(const struct scenario *scenario)
{
    on_failure(print_scenario, scenario);
}

static void lay_out_dense(struct rng *rng, const struct scenario *scenario, struct call *call)
{
    static const float paddings[] = {NAN, INFINITY, 1000};
    size_t n_vocab = scenario->recipe.n_vocab;
    call->n_logits = n_vocab + (rng_one_in(rng, 4) ? rng_below(rng, 70) : 0);
    float *padded = constant_row(call->n_logits, RNG_PICK(rng, paddings));
    memcpy(padded, scenario->logits, n_vocab * sizeof *padded);
    call->logits = guarded_row(rng, padded, call->n_logits, scenario->dtype);
}

static void lay_out_list(struct rng *rng, const struct scenario *scenario, struct call *call)
{
    int32_t *ids = NEW(int32_t, scenario->recipe.n_vocab);
    size_t n = 0;
    bool is_complete = rng_one_in(rng, 4);
    for (size_t id = 0; id < scenario->recipe.n_vocab; id++)
        if (is_complete || scenario->logits[id] != -INFINITY || id == 0)
            ids[n++] = (int32_t)id;
    if (!rng_one_in(rng, 3))
        rng_shuffle(rng, ids, n);
    float *logits = NEW(float, n);
    for (size_t i = 0; i < n; i++)
        logits[i] = scenario->logits[ids[i]];

    call->n_logits = n;
    if (rng_one_in(rng, 2)) {
        call->step.ids = guarded_copy(rng, ids, n * sizeof *ids, sizeof *ids);
        call->logits = guarded_row(rng, logits, n, scenario->dtype);
        return;
    }
    size_t stride = 8 + 4 * rng_below(rng, 3);
    char *records = memset(allocate(n * stride), 0xff, n * stride);
    for (size_t i = 0; i < n; i++) {
        memcpy(records + i * stride, &ids[i], sizeof *ids);
        store_logit(records + i * stride + sizeof *ids, scenario->dtype, logits[i]);
    }
    call->step.ids = guarded_copy(rng, records, (n - 1) * stride + 8, sizeof *ids);
    call->logits = call->step.ids + 1;
    call->step.id_stride = call->step.logit_stride = stride;
}

struct call scenario_call(struct rng *rng, const struct scenario *scenario)
{
    struct call call = {.dtype = scenario->dtype,
                        .step = {.size = sizeof call.step,
                                 .n_mask_words = scenario->n_mask_words,
                                 .bias_ids = scenario->step_bias.ids,
                                 .biases = scenario->step_bias.biases,
                                 .n_biases = scenario->step_bias.n_ids,
                                 .retry = scenario->retry}};
    if (scenario->mask)
        call.step.mask = guarded_copy(rng, scenario->mask, 4 * scenario->n_mask_words, 4);
    (scenario->as_list ? lay_out_list : lay_out_dense)(rng, scenario, &call);
    return call;
}

struct call plain_call(const float *logits, size_t n_logits)
{
    return (struct call){logits, SAMPLING_F32, n_logits, {.size = sizeof(sampling_step)}};
}

struct distribution distribution_of(sampling_sampler *sampler, struct call call)
{
    size_t n_vocab = sampling_sampler_n_vocab(sampler);
    struct distribution result = {NEW(int32_t, n_vocab), NEW(float, n_vocab), 0};
    assert_ok(sampling_distribution(shared_workspace(), sampler, ROW(call), &call.step, result.ids,
                                    result.probs, n_vocab, &result.n));
    return result;
}

int32_t draw_token(sampling_sampler *sampler, struct call call)
{
    int32_t token = -1;
    assert_ok(sampling_draw(shared_workspace(), sampler, ROW(call), &call.step, NULL, &token));
    assert_in_range(token, 0, sampling_sampler_n_vocab(sampler) - 1);
    return token;
}

int32_t next_token(sampling_sampler *sampler, struct call call)
{
    int32_t token = -1;
    assert_ok(sampling_next_with(shared_workspace(), sampler, ROW(call), &call.step, NULL, &token));
    return token;
}
