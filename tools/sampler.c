#include "sampler.h"

#include "program.h"

#include <string.h>
#include <strings.h>

/* The shape in which the library takes every kind of list. */
struct list {
    int32_t *ids;
    size_t n_ids;
    uint32_t *lengths;
    float *biases; /* NULL for kinds that have none */
    size_t n_entries;
};

static void check(sampling_status status, const sampling_sampler *sampler, const char *flag)
{
    if (status != SAMPLING_OK)
        fail(status == SAMPLING_OUT_OF_MEMORY ? FAILED : BAD_USAGE, "%s: %s", flag,
             sampling_sampler_error(sampler));
}

static int32_t parse_stage(const char *name, const char *flag)
{
    sampling_setting stage;
    name += strspn(name, " ");
    if (sampling_setting_find(name, &stage) != SAMPLING_OK)
        fail(BAD_USAGE, "%s: there is no stage '%s'; see sampling --help", flag, name);
    return (int32_t)stage;
}

static struct list parse_list(const char *value, int32_t kind, const struct input *input,
                              const char *flag)
{
    bool has_biases = kind == SAMPLING_KIND_BIAS || kind == SAMPLING_KIND_BIASED_SEQUENCES;
    bool has_sequences = kind == SAMPLING_KIND_SEQUENCES || kind == SAMPLING_KIND_BIASED_SEQUENCES;
    struct words entries = split_list(value);
    struct list list = {.ids = allocate(strlen(value) + 1, sizeof(int32_t)),
                        .lengths = allocate(entries.count, sizeof(uint32_t)),
                        .biases = has_biases ? allocate(entries.count, sizeof(float)) : NULL,
                        .n_entries = entries.count};
    for (size_t i = 0; i < entries.count; i++) {
        if (has_biases)
            list.biases[i] = cut_number(entries.items[i], flag);
        struct words words =
            has_sequences ? split(entries.items[i], '+') : (struct words){&entries.items[i], 1};
        list.lengths[i] = (uint32_t)words.count;
        for (size_t j = 0; j < words.count; j++)
            list.ids[list.n_ids++] = kind == SAMPLING_KIND_STAGES
                                         ? parse_stage(words.items[j], flag)
                                         : input_find_token(input, words.items[j], flag);
    }
    return list;
}

static sampling_status set_list(sampling_sampler *sampler, sampling_setting setting, int32_t kind,
                                struct list list)
{
    switch (kind) {
    case SAMPLING_KIND_STAGES:
        return sampling_set_order(sampler, list.ids, list.n_ids);
    case SAMPLING_KIND_TOKENS:
        return sampling_set_tokens(sampler, setting, list.ids, list.n_ids);
    case SAMPLING_KIND_BIAS:
        return sampling_set_logit_bias(sampler, list.ids, list.biases, list.n_ids);
    default:
        return sampling_set_sequences(sampler, setting, list.ids, list.n_ids, list.lengths,
                                      list.biases, list.n_entries);
    }
}

static double parse_choice(const char *value, const char *choices, const char *flag)
{
    struct words names = split(choices, ' ');
    for (size_t i = 0; i < names.count; i++)
        if (strcasecmp(value, names.items[i]) == 0)
            return (double)i;
    fail(BAD_USAGE, "%s: '%s' is not one of: %s", flag, value, choices);
}

static sampling_status set_any(sampling_sampler *sampler, sampling_setting setting,
                               const char *value, const struct input *input, const char *flag)
{
    sampling_setting_info info = describe(setting);
    switch (info.kind) {
    case SAMPLING_KIND_REAL:
    case SAMPLING_KIND_INTEGER:
        return sampling_set(sampler, setting, parse_real(value, flag));
    case SAMPLING_KIND_FLAG:
        if (truth_of(value) < 0)
            fail(BAD_USAGE, "%s: '%s' is neither on nor off", flag, value);
        return sampling_set(sampler, setting, truth_of(value));
    case SAMPLING_KIND_CHOICE:
        return sampling_set(sampler, setting, parse_choice(value, info.choices, flag));
    case SAMPLING_KIND_UINT64:
        return (setting == SAMPLING_SEED ? sampling_set_seed : sampling_set_stream)(
            sampler, parse_whole(value, 0, UINT64_MAX, flag));
    default:
        return set_list(sampler, setting, info.kind, parse_list(value, info.kind, input, flag));
    }
}

void sampler_set_from_text(sampling_sampler *sampler, sampling_setting setting, const char *value,
                           const struct input *input)
{
    const char *flag = flag_of(setting);
    check(set_any(sampler, setting, value, input, flag), sampler, flag);
}

static struct list parse_history(const struct options *options, enum option option,
                                 const struct input *input)
{
    const char *value = options->values[option];
    return parse_list(value ? value : "", SAMPLING_KIND_TOKENS, input, option_table[option].flag);
}

sampling_sampler *sampler_from_options(const struct options *options, const struct input *input)
{
    sampling_sampler *sampler;
    sampling_status status = sampling_sampler_create(input->n_vocab, &sampler);
    if (status != SAMPLING_OK)
        fail(FAILED, "%s", sampling_status_text(status));
    for (size_t setting = 0; setting < sampling_setting_count(); setting++)
        if (options->settings[setting] && setting != SAMPLING_TEMPERATURE)
            sampler_set_from_text(sampler, (sampling_setting)setting, options->settings[setting],
                                  input);

    struct list prompt = parse_history(options, OPTION_PROMPT, input);
    check(sampling_prompt(sampler, prompt.ids, prompt.n_ids), sampler, "--prompt");
    struct list output = parse_history(options, OPTION_OUTPUT, input);
    for (size_t i = 0; i < output.n_ids; i++)
        check(sampling_accept(sampler, output.ids[i]), sampler, "--output");
    return sampler;
}
