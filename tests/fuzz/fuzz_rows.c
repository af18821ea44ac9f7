/* Rows with settings, against the float64 reference. */
#include "fuzz/fuzz.h"
#include "support/agreement.h"
#include "support/generate.h"

#define LONGEST_ROW 12000

/* Overwrites runs of the row, with any bits or with a neighbour of another logit. */
static void paint_row(struct rng *rng, struct scenario *scenario)
{
    size_t n_vocab = scenario->recipe.n_vocab;
    float *row = scenario->logits;
    for (size_t n_runs = rng_below(rng, 6); n_runs > 0; n_runs--) {
        uint32_t bits = (uint32_t)(rng_bits(rng) >> 32);
        if (rng_one_in(rng, 2))
            bits = float_bits(row[rng_below(rng, n_vocab)]) + bits % 3 - 1;
        float value;
        memcpy(&value, &bits, sizeof value);
        size_t start = rng_below(rng, n_vocab), step = (size_t)1 << rng_below(rng, 11);
        size_t length = rng_one_in(rng, 2) ? 1 : rng_below(rng, n_vocab);
        for (size_t id = start; id < MIN(start + length, n_vocab); id += step)
            row[id] = isnan(value) ? NAN : value;
    }
    round_row(row, n_vocab, scenario->dtype);
}

/* Rows, masks and histories take thousands of numbers, so each grows from a seed of its own and
 * leaves the input to the choices that follow. */
static void add_edits(struct rng *rng, struct scenario *scenario)
{
    static void (*const additions[])(struct rng *, struct scenario *) = {
        add_history, add_mask, add_biases, add_penalties, add_dry, add_bans, add_sequences};
    for (size_t i = 0; i < COUNT(additions); i++) {
        struct rng own = {rng_bits(rng)};
        if (rng_one_in(rng, i ? 3 : 2))
            additions[i](&own, scenario);
    }
}

/* This kernel takes a way of its own, without the scan. */
static void check_softmax(struct rng *rng, const struct scenario *scenario)
{
    size_t n = scenario->recipe.n_vocab;
    double temperature = reference_number(&scenario->recipe, SAMPLING_TEMPERATURE);
    const void *row = guarded_row(rng, scenario->logits, n, scenario->dtype);
    float *probs = NEW(float, n);
    sampling_status status = reference_status(scenario->logits, n);
    assert_status(
        sampling_softmax(shared_workspace(), row, scenario->dtype, n, temperature, probs, n),
        status);
    if (status != SAMPLING_OK)
        return;
    struct survivors expected = reference_softmax(reference_rank(scenario->logits, n), temperature);
    for (const struct token *token = expected.tokens; token < expected.tokens + expected.n; token++)
        check_prob(token->id, probs[token->id], token->prob, 1);
}

void fuzz(struct rng *rng, const uint8_t *bytes, size_t size)
{
    (void)bytes;
    (void)size;
    choose_isa(rng);
    struct rng bulk = {rng_bits(rng)};
    size_t n_vocab = rng_one_in(rng, 4) ? 1 + rng_below(rng, LONGEST_ROW) : short_size(rng);
    enum shape shape = (enum shape)rng_below(rng, N_SHAPES);
    struct scenario *scenario = scenario_of_shape(&bulk, shape, n_vocab);
    paint_row(rng, scenario);
    add_edits(rng, scenario);
    add_conventions(rng, &scenario->recipe);
    add_stages(rng, &scenario->recipe);
    scenario->as_list = rng_one_in(rng, 6);
    check_scenario(&bulk, scenario);
    if (rng_one_in(rng, 4))
        check_softmax(&bulk, scenario);
}
