#include "reference/reference.h"

static const double defaults[N_SETTINGS] = {
    [SAMPLING_TEMPERATURE] = 1,
    [SAMPLING_TOP_P] = 1,
    [SAMPLING_REPETITION_PENALTY] = 1,
    [SAMPLING_PENALTY_LAST_N] = -1,
    [SAMPLING_REPETITION_COUNTS_PROMPT] = 1,
    [SAMPLING_MAX_TOKENS] = -1,
    [SAMPLING_TYPICAL_P] = 1,
    [SAMPLING_XTC_THRESHOLD] = 0.1,
    [SAMPLING_DYNATEMP_EXPONENT] = 1,
    [SAMPLING_MIROSTAT_TAU] = 5,
    [SAMPLING_MIROSTAT_ETA] = 0.1,
    [SAMPLING_ADAPTIVE_TARGET] = -1,
    [SAMPLING_ADAPTIVE_DECAY] = 0.9,
    [SAMPLING_DRY_BASE] = 1.75,
    [SAMPLING_DRY_ALLOWED_LENGTH] = 2,
    [SAMPLING_DRY_PENALTY_LAST_N] = -1,
    [SAMPLING_SEQUENCES_MATCH_PROMPT] = 1,
    [SAMPLING_THINKING_BUDGET] = -1,
};

static const struct {
    sampling_dialect dialect;
    sampling_setting setting;
    double value;
} conventions[] = {
    {SAMPLING_DIALECT_TRANSFORMERS, SAMPLING_KEEP_TIES, 1},
    {SAMPLING_DIALECT_VLLM, SAMPLING_KEEP_TIES, 1},
    {SAMPLING_DIALECT_VLLM, SAMPLING_SEQUENCES_MATCH_PROMPT, 0},
    {SAMPLING_DIALECT_LLAMA_CPP, SAMPLING_PENALTY_LAST_N, 64},
    {SAMPLING_DIALECT_LLAMA_CPP, SAMPLING_FREQUENCY_COUNTS_PROMPT, 1},
    {SAMPLING_DIALECT_LLAMA_CPP, SAMPLING_IGNORE_EOS_BANS, 1},
    {SAMPLING_DIALECT_LLAMA_CPP, SAMPLING_MIROSTAT_ALONE, 1},
};

/* How each dialect's order begins. The other stages follow in the native order. */
static const struct list orders[] = {
    [SAMPLING_DIALECT_NATIVE] = {.ids = IDS(SAMPLING_TEMPERATURE, SAMPLING_TOP_K, SAMPLING_TOP_P,
                                            SAMPLING_MIN_P, SAMPLING_TOP_H, SAMPLING_TYPICAL_P,
                                            SAMPLING_EPSILON_CUTOFF, SAMPLING_ETA_CUTOFF,
                                            SAMPLING_TOP_N_SIGMA, SAMPLING_XTC_PROBABILITY,
                                            SAMPLING_MIROSTAT, SAMPLING_ADAPTIVE_TARGET)},
    [SAMPLING_DIALECT_TRANSFORMERS] = {.ids = IDS(SAMPLING_TEMPERATURE, SAMPLING_TOP_H)},
    [SAMPLING_DIALECT_VLLM] = {.ids = IDS(SAMPLING_TEMPERATURE, SAMPLING_MIN_P)},
    [SAMPLING_DIALECT_LLAMA_CPP] = {.ids = IDS(SAMPLING_TOP_N_SIGMA, SAMPLING_TOP_K,
                                               SAMPLING_TYPICAL_P, SAMPLING_TOP_P, SAMPLING_MIN_P,
                                               SAMPLING_XTC_PROBABILITY, SAMPLING_TOP_H,
                                               SAMPLING_EPSILON_CUTOFF, SAMPLING_ETA_CUTOFF)},
};

double reference_number(const struct recipe *recipe, sampling_setting setting)
{
    if (recipe->given[setting])
        return recipe->numbers[setting];
    for (size_t i = 0; i < COUNT(conventions); i++)
        if (conventions[i].setting == setting &&
            conventions[i].dialect == recipe->numbers[SAMPLING_DIALECT])
            return conventions[i].value;
    return defaults[setting];
}

void reference_order(const struct recipe *recipe, int32_t order[N_STAGES])
{
    const struct list *sources[] = {&recipe->lists[SAMPLING_ORDER],
                                    &orders[(int)recipe->numbers[SAMPLING_DIALECT]],
                                    &orders[SAMPLING_DIALECT_NATIVE]};
    bool is_placed[N_SETTINGS] = {false};
    for (size_t source = 0; source < COUNT(sources); source++)
        for (size_t i = 0; i < sources[source]->n_ids; i++) {
            int32_t stage = sources[source]->ids[i];
            if (!is_placed[stage])
                *order++ = stage;
            is_placed[stage] = true;
        }
}

bool reference_mirostat_is_alone(const struct recipe *recipe)
{
    return reference_number(recipe, SAMPLING_MIROSTAT) != 0 &&
           reference_number(recipe, SAMPLING_MIROSTAT_ALONE) != 0;
}
