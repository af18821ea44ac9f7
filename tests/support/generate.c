#include "support/generate.h"

#include "reference/reference.h"

#define PICK(...) pick(rng, ARRAY(double, __VA_ARGS__))

static double pick(struct rng *rng, const double *values, size_t n)
{
    return values[rng_below(rng, n)];
}

static double log_uniform(struct rng *rng, double low, double high)
{
    return exp(rng_uniform(rng, log(low), log(high)));
}

static void add_temperature(struct rng *rng, struct recipe *recipe)
{
    recipe_set(recipe, SAMPLING_TEMPERATURE,
               rng_one_in(rng, 5) ? PICK(0, 0, 1e-300, 1e-40, 1e-7, 0.01, 100, 1e38, 1e300)
                                  : log_uniform(rng, 0.2, 4));
    if (rng_one_in(rng, 5)) {
        recipe_set(recipe, SAMPLING_DYNATEMP_RANGE, rng_uniform(rng, 0.1, 1.5));
        recipe_set(recipe, SAMPLING_DYNATEMP_EXPONENT, PICK(1, 1, 0.5, 2));
    }
}

void add_stage(struct rng *rng, struct recipe *recipe, sampling_setting stage)
{
    double n_vocab = (double)recipe->n_vocab;
    bool is_wide = rng_one_in(rng, 2);
    double value = 0;
    switch (stage) {
    case SAMPLING_TEMPERATURE:
        add_temperature(rng, recipe);
        return;
    case SAMPLING_TOP_K:
        value = floor(is_wide ? rng_uniform(rng, 1, 1.1 * n_vocab + 2) : log_uniform(rng, 1, 300));
        break;
    case SAMPLING_TOP_P:
    case SAMPLING_TYPICAL_P:
        value = is_wide ? 1 - log_uniform(rng, 0.002, 0.3) : log_uniform(rng, 0.002, 0.9);
        break;
    case SAMPLING_MIN_P:
        value = is_wide ? log_uniform(rng, 1e-9, 0.01) : log_uniform(rng, 0.01, 1);
        break;
    case SAMPLING_EPSILON_CUTOFF:
    case SAMPLING_ETA_CUTOFF:
        value = is_wide ? log_uniform(rng, 1e-4, 0.9) / n_vocab : log_uniform(rng, 1e-4, 0.9);
        break;
    case SAMPLING_TOP_N_SIGMA:
        value = is_wide ? rng_uniform(rng, 2, 6) : rng_uniform(rng, 0.05, 2);
        break;
    case SAMPLING_TOP_H:
        value = rng_uniform(rng, 0.05, 0.99);
        break;
    case SAMPLING_XTC_PROBABILITY:
        value = PICK(1, 1, 0.5);
        recipe_set(recipe, SAMPLING_XTC_THRESHOLD,
                   is_wide ? log_uniform(rng, 0.01, 0.6)
                           : log_uniform(rng, 0.1, 4) / (n_vocab + 4));
        if (rng_one_in(rng, 3)) {
            int32_t exempt[8];
            for (size_t i = 0; i < COUNT(exempt); i++)
                exempt[i] = rng_id(rng, recipe->n_vocab);
            recipe_set_tokens(recipe, SAMPLING_XTC_EXEMPT_TOKENS, exempt, 1 + rng_below(rng, 8));
        }
        break;
    case SAMPLING_MIROSTAT:
        value = PICK(1, 2);
        recipe_set(recipe, SAMPLING_MIROSTAT_TAU, rng_uniform(rng, 0.3, is_wide ? 12 : 4));
        recipe_set(recipe, SAMPLING_MIROSTAT_ETA, rng_uniform(rng, 0.05, 0.5));
        break;
    default:
        value = rng_uniform(rng, 0, is_wide ? 0.1 : 1);
        recipe_set(recipe, SAMPLING_ADAPTIVE_DECAY, rng_uniform(rng, 0, 0.99));
    }
    recipe_set(recipe, stage, value);
}

void add_stages(struct rng *rng, struct recipe *recipe)
{
    int32_t order[N_STAGES];
    reference_order(&(struct recipe){0}, order);
    size_t rarity = 2 + rng_below(rng, 12);
    for (size_t i = 0; i < N_STAGES; i++)
        if (rng_one_in(rng, i < 4 ? 3 : rarity))
            add_stage(rng, recipe, (sampling_setting)order[i]);
    if (rng_one_in(rng, 5))
        recipe_set(recipe, SAMPLING_MIN_KEEP, floor(log_uniform(rng, 1, recipe->n_vocab + 3.0)));

    /* Adaptive-p stays last: it maps unlikely tokens to logits that only rounding tells apart, so
     * a later cut among them has no one right answer. */
    if (rng_one_in(rng, 2)) {
        rng_shuffle(rng, order, N_STAGES - 1);
        recipe_set_tokens(recipe, SAMPLING_ORDER, order, 1 + rng_below(rng, N_STAGES - 1));
    }
}

void add_conventions(struct rng *rng, struct recipe *recipe)
{
    static const sampling_setting flags[] = {
        SAMPLING_REPETITION_COUNTS_PROMPT, SAMPLING_FREQUENCY_COUNTS_PROMPT,
        SAMPLING_IGNORE_EOS_BANS,          SAMPLING_KEEP_TIES,
        SAMPLING_MIROSTAT_ALONE,           SAMPLING_SEQUENCES_MATCH_PROMPT};
    if (rng_one_in(rng, 2))
        recipe_set(recipe, SAMPLING_DIALECT, (double)rng_below(rng, 4));
    for (size_t i = 0; i < COUNT(flags); i++)
        if (rng_one_in(rng, 5))
            recipe_set(recipe, flags[i], PICK(0, 1));
}

/* An edit matters most on a token that might be drawn, or that another edit touches. */
static int32_t telling_token(struct rng *rng, const struct scenario *scenario)
{
    const struct recipe *recipe = &scenario->recipe;
    size_t n_history = recipe->n_prompt + recipe->n_output;
    if (n_history > 0 && rng_one_in(rng, 3))
        return recipe->history[rng_below(rng, n_history)];
    size_t best = rng_below(rng, recipe->n_vocab);
    size_t n_rivals = rng_one_in(rng, 2) ? rng_below(rng, recipe->n_vocab) : 0;
    for (size_t id = best, end = MIN(best + n_rivals, recipe->n_vocab); id < end; id++)
        if (scenario->logits[id] > scenario->logits[best])
            best = id;
    return (int32_t)best;
}

static int32_t *telling_tokens(struct rng *rng, const struct scenario *scenario, size_t n)
{
    int32_t *ids = NEW(int32_t, n);
    for (size_t i = 0; i < n; i++)
        ids[i] = i < 12 ? telling_token(rng, scenario) : rng_id(rng, scenario->recipe.n_vocab);
    return ids;
}

/* Usually a few, sometimes a large share of the vocabulary. */
static size_t list_length(struct rng *rng, const struct scenario *scenario)
{
    return 1 + rng_below(rng, rng_one_in(rng, 5) ? scenario->recipe.n_vocab / 2 + 1 : 4);
}

void add_history(struct rng *rng, struct scenario *scenario)
{
    size_t n_distinct = 1 + list_length(rng, scenario);
    const int32_t *alphabet = telling_tokens(rng, scenario, n_distinct);
    size_t n = rng_below(rng, n_distinct + (rng_one_in(rng, 3) ? 150 : 16));
    int32_t *tokens = NEW(int32_t, n);
    for (size_t i = 0, distance = 0; i < n; i++) {
        if (rng_one_in(rng, 6))
            distance = rng_one_in(rng, 2) ? 0 : rng_below(rng, i + 1);
        tokens[i] = distance ? tokens[i - distance] : alphabet[rng_below(rng, n_distinct)];
    }
    size_t n_output = rng_below(rng, rng_one_in(rng, 3) ? MIN(n + 1, 3) : n + 1);
    recipe_add_prompt(&scenario->recipe, tokens, n - n_output);
    recipe_add_output(&scenario->recipe, tokens + n - n_output, n_output);
}

void add_mask(struct rng *rng, struct scenario *scenario)
{
    enum {
        HALF,
        SPARSE,
        NEARLY_FULL,
        EVERY_16TH,
        RUNS,
        N_PATTERNS
    };
    size_t n_words = (scenario->recipe.n_vocab + 31) / 32;
    if (rng_one_in(rng, 3))
        n_words = 1 + rng_below(rng, n_words + 2);
    uint32_t *mask = NEW(uint32_t, n_words);
    size_t pattern = rng_below(rng, N_PATTERNS), lane = rng_below(rng, 16);
    bool is_open = true;
    for (size_t i = 0; i < n_words; i++) {
        uint32_t bit = UINT32_C(1) << rng_below(rng, 32);
        is_open ^= rng_one_in(rng, 40);
        mask[i] = pattern == HALF          ? (uint32_t)rng_bits(rng)
                  : pattern == SPARSE      ? (i == 0 || rng_one_in(rng, 30) ? bit : 0)
                  : pattern == NEARLY_FULL ? ~bit
                  : pattern == EVERY_16TH  ? UINT32_C(0x10001) << lane
                                           : (is_open ? UINT32_MAX : 0);
    }
    scenario->mask = mask;
    scenario->n_mask_words = n_words;
}

static float random_bias(struct rng *rng)
{
    return (float)(rng_one_in(rng, 8) ? PICK(-INFINITY, -INFINITY, -100, 100, 0)
                                      : rng_uniform(rng, -6, 6));
}

static struct list random_biases(struct rng *rng, const struct scenario *scenario)
{
    size_t n = list_length(rng, scenario);
    float *biases = NEW(float, n);
    for (size_t i = 0; i < n; i++)
        biases[i] = random_bias(rng);
    return (struct list){telling_tokens(rng, scenario, n), n, NULL, biases, n};
}

void add_biases(struct rng *rng, struct scenario *scenario)
{
    size_t which = 1 + rng_below(rng, 3);
    if (which & 1) {
        scenario->recipe.lists[SAMPLING_LOGIT_BIAS] = random_biases(rng, scenario);
        scenario->recipe.given[SAMPLING_LOGIT_BIAS] = true;
    }
    if (which & 2)
        scenario->step_bias = random_biases(rng, scenario);
}

static double random_window(struct rng *rng, const struct recipe *recipe)
{
    return rng_one_in(rng, 4) ? PICK(-1, 0)
                              : (double)rng_below(rng, recipe->n_prompt + recipe->n_output + 3);
}

void add_penalties(struct rng *rng, struct scenario *scenario)
{
    struct recipe *recipe = &scenario->recipe;
    size_t which = 1 + rng_below(rng, 7);
    if (which & 1)
        recipe_set(recipe, SAMPLING_REPETITION_PENALTY, log_uniform(rng, 0.6, 2));
    if (which & 2)
        recipe_set(recipe, SAMPLING_FREQUENCY_PENALTY, rng_uniform(rng, -0.5, 2));
    if (which & 4)
        recipe_set(recipe, SAMPLING_PRESENCE_PENALTY, rng_uniform(rng, -2, 2));
    if (rng_one_in(rng, 2))
        recipe_set(recipe, SAMPLING_PENALTY_LAST_N, random_window(rng, recipe));
}

/* Up to three tokens of the history that end `skipped` tokens before its end, then any token. */
static void add_sequence(struct rng *rng, struct scenario *scenario, sampling_setting setting,
                         size_t skipped)
{
    struct recipe *recipe = &scenario->recipe;
    size_t n_history = recipe->n_prompt + recipe->n_output;
    size_t end = n_history - MIN(skipped, n_history), n = rng_below(rng, 4);
    int32_t ids[4];
    for (size_t i = 0; i <= n; i++) {
        bool follows = end + i >= n && end + i - n < n_history && !rng_one_in(rng, 10);
        ids[i] = follows ? recipe->history[end + i - n] : telling_token(rng, scenario);
    }
    recipe_add_sequence(recipe, setting, ids, n + 1, random_bias(rng));
}

void add_dry(struct rng *rng, struct scenario *scenario)
{
    struct recipe *recipe = &scenario->recipe;
    recipe_set(recipe, SAMPLING_DRY_MULTIPLIER, PICK(0.25, 0.75, 3));
    if (rng_one_in(rng, 2))
        recipe_set(recipe, SAMPLING_DRY_BASE, PICK(1, 1.125, 2, 8));
    if (rng_one_in(rng, 2))
        recipe_set(recipe, SAMPLING_DRY_ALLOWED_LENGTH, PICK(0, 1, 3, 5));
    if (rng_one_in(rng, 3))
        recipe_set(recipe, SAMPLING_DRY_PENALTY_LAST_N, random_window(rng, recipe));
    for (size_t n = rng_below(rng, 3); n > 0; n--)
        add_sequence(rng, scenario, SAMPLING_DRY_BREAKERS, rng_below(rng, 20));
}

static void add_tokens(struct rng *rng, struct scenario *scenario, sampling_setting setting)
{
    size_t n = list_length(rng, scenario);
    recipe_set_tokens(&scenario->recipe, setting, telling_tokens(rng, scenario, n), n);
}

void add_bans(struct rng *rng, struct scenario *scenario)
{
    struct recipe *recipe = &scenario->recipe;
    if (rng_one_in(rng, 2))
        add_tokens(rng, scenario, SAMPLING_BANNED_TOKENS);
    if (rng_one_in(rng, 4))
        add_tokens(rng, scenario, SAMPLING_ALLOWED_TOKENS);
    if (rng_one_in(rng, 3))
        recipe_set(recipe, SAMPLING_NO_REPEAT_NGRAM_SIZE, PICK(1, 2, 2, 3, 4, 9));
    if (rng_one_in(rng, 2)) {
        add_tokens(rng, scenario, SAMPLING_END_TOKENS);
        add_tokens(rng, scenario, SAMPLING_STOP_TOKENS);
        recipe_set(recipe, SAMPLING_MIN_TOKENS, (double)recipe->n_output + PICK(0, 1));
        recipe_set(recipe, SAMPLING_IGNORE_EOS, PICK(0, 1));
    }
}

void add_sequences(struct rng *rng, struct scenario *scenario)
{
    for (size_t n = 1 + rng_below(rng, 5); n > 0; n--) {
        bool bans = rng_one_in(rng, 2);
        add_sequence(rng, scenario, bans ? SAMPLING_BANNED_SEQUENCES : SAMPLING_SEQUENCE_BIAS, 0);
    }
}

void add_anything(struct rng *rng, struct scenario *scenario)
{
    static void (*const additions[])(struct rng *, struct scenario *) = {
        add_mask, add_biases, add_penalties, add_dry, add_bans, add_sequences};
    if (!rng_one_in(rng, 3)) {
        add_history(rng, scenario);
        for (size_t i = 0; i < COUNT(additions); i++)
            if (rng_one_in(rng, 3))
                additions[i](rng, scenario);
    }
    add_conventions(rng, &scenario->recipe);
    add_stages(rng, &scenario->recipe);
    if (rng_one_in(rng, 20))
        scenario->logits[telling_token(rng, scenario)] = NAN;
    scenario->as_list = rng_one_in(rng, 6);
    scenario->retry = rng_one_in(rng, 4) ? rng_bits(rng) : 0;
}

struct scenario *random_scenario(struct rng *rng, size_t n_vocab)
{
    enum shape shape = (enum shape)rng_below(rng, N_SHAPES);
    struct scenario *scenario = scenario_of_shape(rng, shape, n_vocab);
    add_anything(rng, scenario);
    return scenario;
}
