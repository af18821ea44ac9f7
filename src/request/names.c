/* The names in a body that the settings table does not explain. */
#include "request/field.h"

#include "settings/names.h"

#include <string.h>

#define SIZED(name) (name), (sizeof(name) - 1)

/* These come before the settings table. */
static const struct {
    const char *name;
    size_t size;
    enum field_shape shape;
    int target;
} REQUEST_NAMES[] = {
    {SIZED("options"), SHAPE_SECTION, 0},
    {SIZED("generation_config"), SHAPE_SECTION, 0},
    {SIZED("config"), SHAPE_SECTION, 0},
    {SIZED("extra_body"), SHAPE_SECTION, 0},
    {SIZED("sampling_params"), SHAPE_SECTION, 0},

    /* In a body this asks for a streamed reply, not for a stream of random numbers. */
    {SIZED("stream"), SHAPE_HOST, 0},
    /* These need the vocabulary's text and the prompt's length. */
    {SIZED("dry_sequence_breakers"), SHAPE_HOST, 0},
    {SIZED("max_length"), SHAPE_HOST, 0},

    {SIZED("stop"), SHAPE_STRINGS, TARGET_STOP_STRINGS},
    {SIZED("stop_sequences"), SHAPE_STRINGS, TARGET_STOP_STRINGS},
    {SIZED("stop_strings"), SHAPE_STRINGS, TARGET_STOP_STRINGS},
    {SIZED("include_stop_str_in_output"), SHAPE_FLAG, TARGET_INCLUDE_STOP},
    {SIZED("no_stop_trim"), SHAPE_FLAG, TARGET_INCLUDE_STOP},

    {SIZED("logprobs"), SHAPE_FLAG_OR_COUNT, TARGET_N_LOGPROBS},
    {SIZED("top_logprobs"), SHAPE_COUNT, TARGET_N_LOGPROBS},
    {SIZED("n_probs"), SHAPE_COUNT, TARGET_N_LOGPROBS},
    {SIZED("response_logprobs"), SHAPE_FLAG, TARGET_WANT_LOGPROBS},
    {SIZED("post_sampling_probs"), SHAPE_FLAG, TARGET_FINAL_LOGPROBS},

    {SIZED("do_sample"), SHAPE_FLAG, TARGET_DO_SAMPLE},
    {SIZED("samplers"), SHAPE_STAGES, TARGET_SAMPLERS},
    {SIZED("n_predict"), SHAPE_N_PREDICT, SAMPLING_MAX_TOKENS},
    {SIZED("num_predict"), SHAPE_N_PREDICT, SAMPLING_MAX_TOKENS},
};

static enum field_shape shape_of_kind(sampling_kind kind)
{
    switch (kind) {
    case SAMPLING_KIND_REAL:
    case SAMPLING_KIND_INTEGER:
        break;
    case SAMPLING_KIND_FLAG:
        return SHAPE_FLAG;
    case SAMPLING_KIND_CHOICE:
        return SHAPE_CHOICE;
    case SAMPLING_KIND_UINT64:
        return SHAPE_UINT64;
    case SAMPLING_KIND_STAGES:
        return SHAPE_STAGES;
    case SAMPLING_KIND_TOKENS:
        return SHAPE_TOKENS;
    case SAMPLING_KIND_BIAS:
        return SHAPE_BIAS;
    case SAMPLING_KIND_SEQUENCES:
        return SHAPE_SEQUENCES;
    case SAMPLING_KIND_BIASED_SEQUENCES:
        return SHAPE_BIASED_SEQUENCES;
    }
    return SHAPE_NUMBER;
}

void field_identify(struct field *field, const char *name)
{
    size_t size = strlen(name);
    for (size_t i = 0; i < COUNT_OF(REQUEST_NAMES); i++) {
        if (text_is_name(name, size, REQUEST_NAMES[i].name, REQUEST_NAMES[i].size)) {
            field->shape = REQUEST_NAMES[i].shape;
            field->target = REQUEST_NAMES[i].target;
            return;
        }
    }
    field->target = setting_from_name(name, size);
    field->shape = field->target < 0 ? SHAPE_HOST : shape_of_kind(target_row(field->target)->kind);
}

/* llama-server's letters, and its names where they are not a setting's. */
static const struct {
    char letter;
    sampling_setting stage;
    const char *name;
} LLAMA_STAGES[] = {
    {'e', SAMPLING_REPETITION_PENALTY, "penalties"},
    {'d', SAMPLING_DRY_MULTIPLIER, "dry"},
    {'s', SAMPLING_TOP_N_SIGMA, ""},
    {'k', SAMPLING_TOP_K, ""},
    {'y', SAMPLING_TYPICAL_P, "typ"},
    {'p', SAMPLING_TOP_P, "nucleus"},
    {'m', SAMPLING_MIN_P, ""},
    {'x', SAMPLING_XTC_PROBABILITY, ""},
    {'t', SAMPLING_TEMPERATURE, ""},
    {'a', SAMPLING_ADAPTIVE_TARGET, ""},
};

int32_t stage_from_letter(char letter)
{
    for (size_t i = 0; i < COUNT_OF(LLAMA_STAGES); i++)
        if (LLAMA_STAGES[i].letter == letter)
            return (int32_t)LLAMA_STAGES[i].stage;
    return -1;
}

int32_t stage_from_name(const char *name, size_t size)
{
    for (size_t i = 0; i < COUNT_OF(LLAMA_STAGES); i++) {
        if (index_of_name(name, size, LLAMA_STAGES[i].name) >= 0)
            return (int32_t)LLAMA_STAGES[i].stage;
    }
    int setting = setting_from_name(name, size);
    return setting >= 0 && target_row(setting)->stage ? setting : -1;
}
