/* Where the peers' conventions differ from ours. */
#include "settings/settings.h"

enum {
    N_DIALECTS = SAMPLING_DIALECT_LLAMA_CPP + 1
};

/* clang-format off */
static const struct {
    sampling_setting setting;
    double values[N_DIALECTS];
} conventions[] = {
    /*                                 native  transformers  vllm  llama.cpp */
    {SAMPLING_KEEP_TIES,               { 0,      1,           1,    0}},
    {SAMPLING_PENALTY_LAST_N,          {-1,     -1,          -1,   64}},
    {SAMPLING_FREQUENCY_COUNTS_PROMPT, { 0,      0,           0,    1}},
    {SAMPLING_SEQUENCES_MATCH_PROMPT,  { 1,      1,           0,    1}},
    {SAMPLING_IGNORE_EOS_BANS,         { 0,      0,           0,    1}},
    {SAMPLING_MIROSTAT_ALONE,          { 0,      0,           0,    1}},
};

/* Each ends at -1. Stages that one leaves out follow in the native order, then by number. */
static const int32_t dialect_orders[N_DIALECTS][MOST_STAGES] = {
    [SAMPLING_DIALECT_NATIVE] = {
        SAMPLING_TEMPERATURE, SAMPLING_TOP_K, SAMPLING_TOP_P, SAMPLING_MIN_P, SAMPLING_TOP_H,
        SAMPLING_TYPICAL_P, SAMPLING_EPSILON_CUTOFF, SAMPLING_ETA_CUTOFF, -1},
    [SAMPLING_DIALECT_TRANSFORMERS] = {SAMPLING_TEMPERATURE, SAMPLING_TOP_H, -1},
    [SAMPLING_DIALECT_VLLM] = {SAMPLING_TEMPERATURE, SAMPLING_MIN_P, -1},
    [SAMPLING_DIALECT_LLAMA_CPP] = {
        SAMPLING_TOP_N_SIGMA, SAMPLING_TOP_K, SAMPLING_TYPICAL_P, SAMPLING_TOP_P, SAMPLING_MIN_P,
        SAMPLING_XTC_PROBABILITY, SAMPLING_TOP_H, SAMPLING_EPSILON_CUTOFF, SAMPLING_ETA_CUTOFF,
        SAMPLING_TEMPERATURE, -1},
};
/* clang-format on */

static void place_stage(struct settings *settings, bool *placed, int32_t stage)
{
    if (!placed[stage])
        settings->order[settings->n_stages++] = stage;
    placed[stage] = true;
}

void settings_follow_dialect(struct settings *settings)
{
    size_t dialect = setting_size(settings, SAMPLING_DIALECT);
    for (size_t i = 0; i < COUNT_OF(conventions); i++)
        if (!settings->given[conventions[i].setting])
            settings->values[conventions[i].setting].number = conventions[i].values[dialect];

    bool placed[N_SETTINGS] = {0};
    settings->n_stages = 0;
    const struct list *given = setting_list(settings, SAMPLING_ORDER);
    for (size_t i = 0; i < given->n_ids; i++)
        place_stage(settings, placed, given->ids[i]);
    for (const int32_t *stage = dialect_orders[dialect]; *stage >= 0; stage++)
        place_stage(settings, placed, *stage);
    for (const int32_t *stage = dialect_orders[SAMPLING_DIALECT_NATIVE]; *stage >= 0; stage++)
        place_stage(settings, placed, *stage);
    for (int32_t setting = 0; setting < N_SETTINGS; setting++)
        if (setting_row((sampling_setting)setting)->stage)
            place_stage(settings, placed, setting);
}
