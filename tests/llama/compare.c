/* Compares the llama.cpp dialect with the real libllama.
 *
 *     llama_compare [FIRST_SEED N_SEEDS]   fails on a difference that has no excuse
 *     llama_compare --sabotage             fails if a wrong setting on our side goes unnoticed
 */
#include "llama/judge.h"

#include <stdio.h>

enum {
    N_SETUPS = 4000,
    SEEDS_TO_NOTICE = 600
};

static const char *const excuse_names[N_EXCUSES] = {
    [EQUAL_LOGITS] = "an exchange of equal logits",
    [ROUNDING_AT_A_CUT] = "rounding at a cut",
    [BUG_TYPICAL_NAN] = "llama.cpp's typical-p has a NaN entropy",
    [BUG_COUNTS_MASKED] = "llama.cpp's dynamic temperature or XTC counts masked tokens",
    [BUG_MIROSTAT_NAN] = "llama.cpp's mirostat 1 divides by a masked token's probability",
    [BUG_MIROSTAT_OVERFLOW] = "llama.cpp's mirostat 1 overflows an int",
    [BUG_DRY_OVERFLOW] = "llama.cpp's DRY penalty overflows to -inf",
    [BUG_ADAPTIVE_DRIFT] = "llama.cpp's adaptive-p magnifies the error of its float32 sum",
};

static sampling_workspace *work;

static void print_difference(const struct setup *setup, const struct verdict *verdict)
{
    printf("seed %u, row %zu, %zu tokens: %s\n ", (unsigned)setup->seed, verdict->n_steps,
           setup->n_vocab, verdict->difference);
    for (sampling_setting setting = 0; (int)setting < N_SETTINGS; setting++)
        if (!isnan(setup->given[setting]))
            printf(" %s=%.9g", describe_setting(setting).name, setup->given[setting]);
    putchar('\n');
}

static bool compare(uint32_t first_seed, uint32_t n_seeds)
{
    size_t n_different = 0, n_exact = 0, n_real = 0, n_breakers = 0, n_reordered = 0, n_rows = 0;
    size_t n_excused[N_EXCUSES] = {0}, n_cut[N_SETTINGS] = {0}, n_learnt[N_SETTINGS] = {0};
    double largest_error = 0;
    for (uint32_t i = 0; i < n_seeds; i++) {
        struct setup setup = setup_create(first_seed + i);
        sampling_sampler *ours = setup_sampler(&setup);
        struct verdict verdict = judge(setup, ours, work);
        sampling_sampler_destroy(ours);

        bool is_exact = !verdict.difference[0];
        if (!is_exact && n_different++ < 20)
            print_difference(&setup, &verdict);
        for (size_t excuse = 0; excuse < N_EXCUSES; excuse++) {
            n_excused[excuse] += verdict.excused[excuse];
            is_exact &= !verdict.excused[excuse];
        }
        for (size_t stage = 0; stage < N_SETTINGS; stage++)
            n_cut[stage] += verdict.stage_cut[stage];
        n_learnt[setup.stages[setup.n_stages - 1]] += verdict.n_steps - 1;
        n_exact += is_exact;
        n_real += setup.real != NULL;
        n_breakers += setup.n_breakers > 0;
        n_reordered += setup.reordered;
        n_rows += verdict.n_steps;
        largest_error = fmax(largest_error, verdict.largest_error);
    }

    printf("%u combinations of %zu rows: %zu with real rows, %zu with breakers, %zu reordered\n",
           (unsigned)n_seeds, n_rows, n_real, n_breakers, n_reordered);
    for (sampling_setting stage = 0; (int)stage < N_SETTINGS; stage++) {
        if (n_cut[stage])
            printf("%6zu in which %s cut a token\n", n_cut[stage], describe_setting(stage).name);
        if (n_learnt[stage])
            printf("%6zu rows after %s had learnt\n", n_learnt[stage],
                   describe_setting(stage).name);
    }
    printf("The largest error of a probability is %.2f of the tolerance.\n", largest_error);
    printf("%6zu agree with no excuse\n", n_exact);
    for (size_t excuse = 0; excuse < N_EXCUSES; excuse++)
        printf("%6zu excused: %s\n", n_excused[excuse], excuse_names[excuse]);
    printf("%6zu differ\n", n_different);
    return n_different == 0;
}

/* ---- The comparison must be able to fail ---------------------------------------------------- */

static const struct {
    sampling_setting setting;
    float shift;
} sabotages[] = {
    {SAMPLING_TEMPERATURE, 0.002F},
    {SAMPLING_TOP_K, 1},
    {SAMPLING_TOP_P, 0.002F},
    {SAMPLING_MIN_P, 0.001F},
    {SAMPLING_TYPICAL_P, 0.002F},
    {SAMPLING_TOP_N_SIGMA, 0.01F},
    {SAMPLING_XTC_THRESHOLD, 0.01F},
    {SAMPLING_MIN_KEEP, 1},
    {SAMPLING_DYNATEMP_RANGE, 0.01F},
    {SAMPLING_DYNATEMP_EXPONENT, 0.01F},
    {SAMPLING_MIROSTAT_TAU, 0.02F},
    {SAMPLING_MIROSTAT_ETA, 0.01F},
    {SAMPLING_ADAPTIVE_TARGET, -0.002F},
    {SAMPLING_ADAPTIVE_DECAY, 0.01F},
    {SAMPLING_REPETITION_PENALTY, 0.001F},
    {SAMPLING_FREQUENCY_PENALTY, 0.001F},
    {SAMPLING_PRESENCE_PENALTY, 0.001F},
    {SAMPLING_PENALTY_LAST_N, 1},
    {SAMPLING_DRY_MULTIPLIER, 0.001F},
    {SAMPLING_DRY_BASE, 0.001F},
    {SAMPLING_DRY_ALLOWED_LENGTH, 1},
    {SAMPLING_DRY_PENALTY_LAST_N, 1},
    {SAMPLING_LOGIT_BIAS, 0.001F},
    {SAMPLING_DRY_BREAKERS, 0},
    {SAMPLING_ORDER, 0},
    {SAMPLING_KEEP_TIES, 1},
    {SAMPLING_FREQUENCY_COUNTS_PROMPT, 0},
    {SAMPLING_MIROSTAT_ALONE, 0},
};

/* False if the setup does not use the setting. */
static bool spoil(struct setup *setup, sampling_setting setting, float shift)
{
    sampling_setting_info info = describe_setting(setting);
    float *value = &setup->given[setting];
    switch (info.kind) {
    case SAMPLING_KIND_BIAS:
        setup->biases[0].bias += shift;
        return setup->n_biases > 0;
    case SAMPLING_KIND_SEQUENCES:
        return setup->n_breakers-- > 0;
    case SAMPLING_KIND_STAGES:
        return !(setup->reordered ^= true);
    case SAMPLING_KIND_FLAG:
        *value = shift;
        return true;
    default:
        /* 0 and -1 mean something else altogether, which would be too easy to notice. */
        return *value > 0 && (*value += shift) > 0 && *value <= info.maximum;
    }
}

static bool is_noticed(sampling_setting setting, float shift)
{
    for (uint32_t seed = 0; seed < SEEDS_TO_NOTICE; seed++) {
        struct setup setup = setup_create(seed), spoilt = setup;
        if (!spoil(&spoilt, setting, shift))
            continue;
        sampling_sampler *ours = setup_sampler(&spoilt);
        struct verdict verdict = judge(setup, ours, work);
        sampling_sampler_destroy(ours);
        if (verdict.difference[0]) {
            printf("%s: noticed at seed %u: %s\n", describe_setting(setting).name, (unsigned)seed,
                   verdict.difference);
            return true;
        }
    }
    printf("%s: NOT NOTICED\n", describe_setting(setting).name);
    return false;
}

int main(int argc, char **argv)
{
    bool sabotages_us = argc == 2 && strcmp(argv[1], "--sabotage") == 0, passed = true;
    if (!sabotages_us && argc != 1 && (argc != 3 || atoi(argv[2]) < 1)) {
        fputs("usage: llama_compare [FIRST_SEED N_SEEDS | --sabotage]\n", stderr);
        return EXIT_FAILURE;
    }
    if (sampling_workspace_create(LARGEST_VOCAB, &work))
        return EXIT_FAILURE;
    setups_load();
    if (sabotages_us)
        for (size_t i = 0; i < COUNT(sabotages); i++)
            passed &= is_noticed(sabotages[i].setting, sabotages[i].shift);
    else if (argc == 3)
        passed = compare((uint32_t)atoi(argv[1]), (uint32_t)atoi(argv[2]));
    else
        passed = compare(0, N_SETUPS);
    setups_unload();
    sampling_workspace_destroy(work);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
