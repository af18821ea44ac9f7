#include "llama/setup.h"

#include "npy.h"

#include <stdio.h>

static struct real_rows {
    const char *path;
    npy_matrix matrix;
} real_rows[] = {{.path = TEST_DATA_DIR "/smollm2.npy"},
                 {.path = TEST_DATA_DIR "/gpt2.npy"},
                 {.path = TEST_DATA_DIR "/xlm-roberta.npy"}};

/* Breakers come from the GGUF's vocabulary, which is that of the first rows. */
static const struct real_rows *const rows_with_text = &real_rows[0];
static struct llama_model *model;
static const struct llama_vocab *vocab;

static const char *long_breakers[] = {"\nUser:", "###", ". The", "<|im_end|>"};
static const char *const phrases[] = {" the cat sat on the mat",
                                      ". The dog lay by the door",
                                      "\n",
                                      "\nUser: and then",
                                      " she said: \"go on\"",
                                      " *so it goes*",
                                      "\n\n### Notes",
                                      "<|im_end|>",
                                      " one, two, three, four",
                                      " and so on and so on"};

void setups_load(void)
{
    model = model_load(true);
    vocab = llama_model_get_vocab(model);
    for (size_t i = 0; i < COUNT(real_rows); i++) {
        if (!npy_load(real_rows[i].path, &real_rows[i].matrix)) {
            fprintf(stderr, "%s: %s\n", real_rows[i].path, real_rows[i].matrix.error);
            exit(EXIT_FAILURE);
        }
    }
}

void setups_unload(void)
{
    for (size_t i = 0; i < COUNT(real_rows); i++)
        npy_free(&real_rows[i].matrix);
    llama_model_free(model);
}

/* ---- Making one up -------------------------------------------------------------------------- */

static void choose_rows(struct setup *setup)
{
    static const size_t sizes[] = {1, 2, 7, 33, 100, 200, 1000, 1024, 1025, 3000, 5000};
    size_t kind = rng_below(&setup->rng, 100);
    setup->real = kind < 20 ? &real_rows[0] : kind < 26 ? &real_rows[1] : NULL;
    if (kind == 99)
        setup->real = &real_rows[2];
    setup->n_vocab = setup->real ? setup->real->matrix.n_columns : RNG_PICK(&setup->rng, sizes);
}

static void fill_synthetic(struct rng *rng, float *row, size_t n_vocab)
{
    static const double deviations[] = {0.05, 1, 2, 3, 4};
    double deviation = RNG_PICK(rng, deviations), mean = rng_uniform(rng, -10, 5);
    for (size_t id = 0; id < n_vocab; id++)
        row[id] = (float)(mean + deviation * rng_normal(rng));
    for (size_t n_head = rng_below(rng, 12); n_head; n_head--) {
        int32_t id = rng_id(rng, n_vocab);
        row[id] = (float)(mean + deviation * rng_uniform(rng, 3, 5));
    }
}

void setup_next_row(struct setup *setup, float *row)
{
    struct rng *rng = &setup->rng;
    size_t n_vocab = setup->n_vocab;
    if (setup->real) {
        const npy_matrix *matrix = &setup->real->matrix;
        memcpy(row, matrix->values + rng_below(rng, matrix->n_rows) * n_vocab,
               n_vocab * sizeof *row);
    } else {
        fill_synthetic(rng, row, n_vocab);
    }

    /* Ties, as bfloat16 makes them. */
    if (rng_one_in(rng, 8))
        for (size_t id = 0; id < n_vocab; id++)
            row[id] = roundf(row[id] * 8) / 8;
    /* A grammar's mask. Token 0 always stays. */
    if (rng_one_in(rng, 10))
        for (size_t id = 1, one_in = 2 + rng_below(rng, 50); id < n_vocab; id++)
            row[id] = rng_one_in(rng, one_in) ? row[id] : -INFINITY;
}

/* Phrases or random tokens, with copies of earlier runs for DRY to find. */
static void choose_history(struct setup *setup)
{
    struct rng *rng = &setup->rng;
    llama_token *history = setup->history;
    size_t n = 0;
    for (size_t wanted = rng_below(rng, MOST_HISTORY - 32); n < wanted;) {
        if (n && rng_one_in(rng, 2)) {
            size_t from = rng_below(rng, n);
            for (size_t length = 1 + rng_below(rng, 12); length; length--)
                history[n++] = history[from++];
        } else if (setup->real == rows_with_text) {
            n += tokenize(vocab, RNG_PICK(rng, phrases), history + n, MOST_HISTORY - n);
        } else {
            history[n++] = rng_id(rng, setup->n_vocab);
        }
    }
    setup->n_history = n;
    setup->n_prompt = rng_below(rng, n + 1);
}

static bool maybe_real(struct setup *setup, sampling_setting setting, size_t one_in, double low,
                       double high)
{
    bool chosen = rng_one_in(&setup->rng, one_in);
    if (chosen)
        setup->given[setting] = (float)rng_uniform(&setup->rng, low, high);
    return chosen;
}

#define MAYBE_ONE_OF(setup, setting, one_in, ...)                                                  \
    do {                                                                                           \
        static const float choices[] = {__VA_ARGS__};                                              \
        if (rng_one_in(&(setup)->rng, one_in))                                                     \
            (setup)->given[setting] = RNG_PICK(&(setup)->rng, choices);                            \
    } while (0)

static void choose_edits(struct setup *setup)
{
    struct rng *rng = &setup->rng;
    setup->n_biases = rng_one_in(rng, 3) ? 1 + rng_below(rng, MOST_BIASES) : 0;
    for (size_t i = 0; i < setup->n_biases; i++) {
        llama_logit_bias *bias = &setup->biases[i];
        bias->token = rng_id(rng, setup->n_vocab);
        bias->bias =
            bias->token && rng_one_in(rng, 6) ? -INFINITY : (float)rng_uniform(rng, -5, 15);
    }

    maybe_real(setup, SAMPLING_REPETITION_PENALTY, 3, 0.9, 1.5);
    maybe_real(setup, SAMPLING_FREQUENCY_PENALTY, 4, -0.1, 0.5);
    maybe_real(setup, SAMPLING_PRESENCE_PENALTY, 4, -0.5, 1.5);
    MAYBE_ONE_OF(setup, SAMPLING_PENALTY_LAST_N, 2, -1, 0, 1, 16, 100);

    bool has_text = setup->real == rows_with_text;
    if (!maybe_real(setup, SAMPLING_DRY_MULTIPLIER, has_text ? 2 : 3, 0.2, 2))
        return;
    maybe_real(setup, SAMPLING_DRY_BASE, 2, 1, 2);
    MAYBE_ONE_OF(setup, SAMPLING_DRY_ALLOWED_LENGTH, 2, 0, 1, 3, 5);
    MAYBE_ONE_OF(setup, SAMPLING_DRY_PENALTY_LAST_N, 2, 0, 8, 40, 100);
    if (has_text) {
        bool are_long = rng_one_in(rng, 3);
        setup->breakers = are_long ? long_breakers : default_breakers;
        setup->n_breakers = are_long ? COUNT(long_breakers) : N_DEFAULT_BREAKERS;
    }
}

static void choose_cuts(struct setup *setup)
{
    maybe_real(setup, SAMPLING_TOP_N_SIGMA, 5, 0.3, 4);
    MAYBE_ONE_OF(setup, SAMPLING_TOP_K, 2, -1, 1, 2, 5, 20, 40, 40, 100, 200, 1000);
    maybe_real(setup, SAMPLING_TYPICAL_P, 4, 0.1, 0.99);
    maybe_real(setup, SAMPLING_TOP_P, 3, 0.3, 0.99);
    MAYBE_ONE_OF(setup, SAMPLING_TOP_P, 6, 0, 0.9F, 0.95F, 0.95F);
    maybe_real(setup, SAMPLING_MIN_P, 3, 0.001, 0.2);
    /* The two libraries toss different coins, so XTC is always or never. */
    MAYBE_ONE_OF(setup, SAMPLING_XTC_PROBABILITY, 3, 1);
    maybe_real(setup, SAMPLING_XTC_THRESHOLD, 2, 0.005, 0.2);
    MAYBE_ONE_OF(setup, SAMPLING_XTC_THRESHOLD, 20, 0.6F);
    MAYBE_ONE_OF(setup, SAMPLING_MIN_KEEP, 4, 1, 2, 5, 30);
    if (maybe_real(setup, SAMPLING_DYNATEMP_RANGE, 5, 0.1, 1))
        maybe_real(setup, SAMPLING_DYNATEMP_EXPONENT, 2, 0.5, 2);
}

static void choose_stages(struct setup *setup)
{
    static const int32_t usual[] = {SAMPLING_TOP_N_SIGMA, SAMPLING_TOP_K, SAMPLING_TYPICAL_P,
                                    SAMPLING_TOP_P,       SAMPLING_MIN_P, SAMPLING_XTC_PROBABILITY,
                                    SAMPLING_TEMPERATURE};
    struct rng *rng = &setup->rng;
    MAYBE_ONE_OF(setup, SAMPLING_TEMPERATURE, 1, 0, 0.8F, 1);
    maybe_real(setup, SAMPLING_TEMPERATURE, 1 + rng_one_in(rng, 2), 0.3, 2);
    MAYBE_ONE_OF(setup, SAMPLING_MIROSTAT, 6, 1, 2);
    setup->n_steps = 1;

    if (setup_value(setup, SAMPLING_MIROSTAT)) {
        maybe_real(setup, SAMPLING_MIROSTAT_TAU, 2, 1, 6);
        maybe_real(setup, SAMPLING_MIROSTAT_ETA, 2, 0.05, 0.5);
        setup->stages[setup->n_stages++] = SAMPLING_TEMPERATURE;
        setup->stages[setup->n_stages++] = SAMPLING_MIROSTAT;
        setup->n_steps = 6;
        return;
    }
    memcpy(setup->stages, usual, sizeof usual);
    setup->n_stages = COUNT(usual);
    setup->reordered = rng_one_in(rng, 3);
    if (setup->reordered)
        rng_shuffle(rng, setup->stages, setup->n_stages);
    if (maybe_real(setup, SAMPLING_ADAPTIVE_TARGET, 8, 0, 1)) {
        maybe_real(setup, SAMPLING_ADAPTIVE_DECAY, 2, 0, 0.98);
        setup->stages[setup->n_stages++] = SAMPLING_ADAPTIVE_TARGET;
        setup->n_steps = 6;
    }
}

struct setup setup_create(uint32_t seed)
{
    struct setup setup = {.rng = {seed}, .seed = seed};
    for (size_t setting = 0; setting < N_SETTINGS; setting++)
        setup.given[setting] = NAN;
    choose_rows(&setup);
    choose_history(&setup);
    choose_edits(&setup);
    choose_cuts(&setup);
    choose_stages(&setup);
    return setup;
}

/* ---- Giving it to each library -------------------------------------------------------------- */

float setup_value(const struct setup *setup, sampling_setting setting)
{
    static const float defaults[N_SETTINGS] = {
        [SAMPLING_TEMPERATURE] = 1,        [SAMPLING_TOP_P] = 1,
        [SAMPLING_TYPICAL_P] = 1,          [SAMPLING_REPETITION_PENALTY] = 1,
        [SAMPLING_PENALTY_LAST_N] = 64,    [SAMPLING_XTC_THRESHOLD] = 0.1F,
        [SAMPLING_DYNATEMP_EXPONENT] = 1,  [SAMPLING_MIROSTAT_TAU] = 5,
        [SAMPLING_MIROSTAT_ETA] = 0.1F,    [SAMPLING_ADAPTIVE_TARGET] = -1,
        [SAMPLING_ADAPTIVE_DECAY] = 0.9F,  [SAMPLING_DRY_BASE] = 1.75F,
        [SAMPLING_DRY_ALLOWED_LENGTH] = 2, [SAMPLING_DRY_PENALTY_LAST_N] = -1};
    return isnan(setup->given[setting]) ? defaults[setting] : setup->given[setting];
}

sampling_sampler *setup_sampler(const struct setup *setup)
{
    sampling_sampler *sampler;
    if (sampling_sampler_create(setup->n_vocab, &sampler))
        exit(EXIT_FAILURE);
    int failed = sampling_set(sampler, SAMPLING_DIALECT, SAMPLING_DIALECT_LLAMA_CPP);
    failed |= sampling_set_seed(sampler, setup->seed);
    for (sampling_setting setting = 0; (int)setting < N_SETTINGS; setting++)
        if (!isnan(setup->given[setting]))
            failed |= sampling_set(sampler, setting, setup->given[setting]);
    if (setup->reordered)
        failed |= sampling_set_order(sampler, setup->stages, setup->n_stages);

    int32_t ids[MOST_BIASES];
    float biases[MOST_BIASES];
    for (size_t i = 0; i < setup->n_biases; i++) {
        ids[i] = setup->biases[i].token;
        biases[i] = setup->biases[i].bias;
    }
    if (setup->n_biases)
        failed |= sampling_set_logit_bias(sampler, ids, biases, setup->n_biases);
    if (setup->n_breakers)
        failed |=
            sampling_llama_set_dry_breakers(sampler, vocab, setup->breakers, setup->n_breakers);

    failed |= sampling_prompt(sampler, setup->history, setup->n_prompt);
    for (size_t i = setup->n_prompt; i < setup->n_history; i++)
        failed |= sampling_accept(sampler, setup->history[i]);
    if (failed) {
        fprintf(stderr, "seed %u: %s\n", (unsigned)setup->seed, sampling_sampler_error(sampler));
        exit(EXIT_FAILURE);
    }
    return sampler;
}

#define VALUE(name) setup_value(setup, SAMPLING_##name)

struct llama_sampler *setup_peer_edits(const struct setup *setup)
{
    const int32_t context_size = 2 * MOST_HISTORY;
    struct llama_sampler *chain = llama_sampler_chain_init(llama_sampler_chain_default_params());
    llama_sampler_chain_add(chain,
                            llama_sampler_init_logit_bias((int32_t)setup->n_vocab,
                                                          (int32_t)setup->n_biases, setup->biases));
    if (VALUE(MIROSTAT))
        return chain;

    /* llama-server, not the library, turns -1 into the size of the context. */
    int32_t window = VALUE(PENALTY_LAST_N) < 0 ? context_size : (int32_t)VALUE(PENALTY_LAST_N);
    llama_sampler_chain_add(chain, llama_sampler_init_penalties(window, VALUE(REPETITION_PENALTY),
                                                                VALUE(FREQUENCY_PENALTY),
                                                                VALUE(PRESENCE_PENALTY)));
    llama_sampler_chain_add(chain, llama_sampler_init_dry(vocab, context_size,
                                                          VALUE(DRY_MULTIPLIER), VALUE(DRY_BASE),
                                                          (int32_t)VALUE(DRY_ALLOWED_LENGTH),
                                                          (int32_t)VALUE(DRY_PENALTY_LAST_N),
                                                          setup->breakers, setup->n_breakers));
    for (size_t i = 0; i < setup->n_history; i++)
        llama_sampler_accept(chain, setup->history[i]);
    return chain;
}

struct llama_sampler *setup_peer_stage(const struct setup *setup, sampling_setting stage)
{
    size_t min_keep = (size_t)VALUE(MIN_KEEP);
    switch (stage) {
    case SAMPLING_TOP_N_SIGMA:
        return llama_sampler_init_top_n_sigma(VALUE(TOP_N_SIGMA));
    case SAMPLING_TOP_K:
        return llama_sampler_init_top_k((int32_t)VALUE(TOP_K));
    case SAMPLING_TYPICAL_P:
        return llama_sampler_init_typical(VALUE(TYPICAL_P), min_keep);
    case SAMPLING_TOP_P:
        return llama_sampler_init_top_p(VALUE(TOP_P), min_keep);
    case SAMPLING_MIN_P:
        return llama_sampler_init_min_p(VALUE(MIN_P), min_keep);
    case SAMPLING_XTC_PROBABILITY:
        return llama_sampler_init_xtc(VALUE(XTC_PROBABILITY), VALUE(XTC_THRESHOLD), min_keep,
                                      setup->seed);
    case SAMPLING_TEMPERATURE:
        return VALUE(MIROSTAT)
                   ? llama_sampler_init_temp(VALUE(TEMPERATURE))
                   : llama_sampler_init_temp_ext(VALUE(TEMPERATURE), VALUE(DYNATEMP_RANGE),
                                                 VALUE(DYNATEMP_EXPONENT));
    case SAMPLING_MIROSTAT:
        return VALUE(MIROSTAT) == 1
                   ? llama_sampler_init_mirostat((int32_t)setup->n_vocab, setup->seed,
                                                 VALUE(MIROSTAT_TAU), VALUE(MIROSTAT_ETA), 100)
                   : llama_sampler_init_mirostat_v2(setup->seed, VALUE(MIROSTAT_TAU),
                                                    VALUE(MIROSTAT_ETA));
    case SAMPLING_ADAPTIVE_TARGET:
        return llama_sampler_init_adaptive_p(VALUE(ADAPTIVE_TARGET), VALUE(ADAPTIVE_DECAY),
                                             setup->seed);
    default:
        abort();
    }
}
