/* The calls that set, get and lock a sampler's settings. */
#include "float_mode.h"
#include "sampler.h"
#include "sized.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Requires a setting whose kind is from `first` to `last`. */
static sampling_status check_kind(sampling_setting setting, sampling_kind first, sampling_kind last,
                                  struct error *error)
{
    const struct setting_row *row = setting_row(setting);
    if (!row)
        return FAIL(error, SAMPLING_UNKNOWN_NAME,
                    "%d is not a setting; they are numbered from 0 to %d", (int)setting,
                    N_SETTINGS - 1);
    if (row->kind < first || row->kind > last)
        return FAIL(error, SAMPLING_WRONG_KIND, "%s holds another kind of value; see sampling_kind",
                    row->name);
    return SAMPLING_OK;
}

static sampling_status check_setter(sampling_sampler *sampler, sampling_setting setting,
                                    sampling_kind first, sampling_kind last)
{
    return sampler ? check_kind(setting, first, last, &sampler->error) : SAMPLING_INVALID_ARGUMENT;
}

/* Hosts that hold settings as float32 must be able to repeat a locked 0.6. */
static bool same_number(const struct setting_row *row, double a, double b)
{
    if (row->negative_is_off) {
        a = a < 0 ? row->default_value : a;
        b = b < 0 ? row->default_value : b;
    }
    return a == b ||
           (row->kind == SAMPLING_KIND_REAL && (float)a == (float)b && isnormal((float)a));
}

static sampling_status check_lock(sampling_sampler *sampler, sampling_setting setting,
                                  const struct settings *changed)
{
    const struct setting_row *row = setting_row(setting);
    const struct settings *locked = &sampler->settings;
    if (holds_number(row)) {
        double value = setting_number(locked, setting), wanted = setting_number(changed, setting);
        if (same_number(row, value, wanted))
            return SAMPLING_OK;
        return FAIL(&sampler->error, SAMPLING_LOCKED, "%s is locked at %.9g, so it cannot be %.9g",
                    row->name, value, wanted);
    }
    bool same;
    if (row->kind == SAMPLING_KIND_UINT64)
        same = locked->values[setting].whole == changed->values[setting].whole;
    else if (row->kind == SAMPLING_KIND_STAGES)
        same = memcmp(locked->order, changed->order, sizeof locked->order) == 0;
    else
        same = list_equals(setting_list(locked, setting), setting_list(changed, setting));
    if (same)
        return SAMPLING_OK;
    return FAIL(&sampler->error, SAMPLING_LOCKED, "%s is locked at another value", row->name);
}

static void put_setting(struct settings *settings, sampling_setting setting,
                        union setting_value value, bool is_given)
{
    settings->values[setting] = value;
    settings->given[setting] = is_given;
    if (setting == SAMPLING_DIALECT || setting == SAMPLING_ORDER)
        settings_follow_dialect(settings);
}

/* Takes a checked value, and with it the ownership of a list. */
static sampling_status change_setting(sampling_sampler *sampler, sampling_setting setting,
                                      union setting_value value)
{
    struct settings *settings = &sampler->settings;
    sampling_status status = SAMPLING_OK;
    union setting_value unused = value;
    if (settings->locked[setting]) {
        struct settings wanted = *settings;
        put_setting(&wanted, setting, value, true);
        status = check_lock(sampler, setting, &wanted);
    } else {
        union setting_value before = settings->values[setting];
        bool was_given = settings->given[setting];
        put_setting(settings, setting, value, true);
        if (history_adapt(&sampler->history, settings, setting)) {
            unused = before;
        } else {
            put_setting(settings, setting, before, was_given);
            status = OUT_OF_MEMORY(&sampler->error);
        }
    }
    if (holds_list(setting_row(setting)))
        free(unused.list);
    return status;
}

NOT_INLINED sampling_status set_number(sampling_sampler *sampler, sampling_setting setting,
                                       double value)
{
    TRY(check_setter(sampler, setting, SAMPLING_KIND_REAL, SAMPLING_KIND_CHOICE));
    const struct setting_row *row = setting_row(setting);
    bool is_real = row->kind == SAMPLING_KIND_REAL;
    /* A host that holds settings as float32 has rounded a limit such as 0.99. */
    if (is_real && isfinite(value) &&
        (value == (float)row->maximum || value == (float)row->minimum))
        value = fmin(fmax(value, row->minimum), row->maximum);
    if (row->maximum == DBL_MAX && !(value >= row->minimum && isfinite(value)))
        return REFUSE(&sampler->error, "%s must be a number from %g up, and finite, not %.15g",
                      row->name, row->minimum, value);
    if (!(value >= row->minimum && value <= row->maximum && (is_real || value == (int32_t)value)))
        return REFUSE(&sampler->error, "%s must be a %s from %.10g to %.10g, not %.15g", row->name,
                      is_real ? "number" : "whole number", row->minimum, row->maximum, value);
    return change_setting(sampler, setting, (union setting_value){.number = value + 0.0});
}

sampling_status sampling_set(sampling_sampler *sampler, sampling_setting setting, double value)
{
    RETURN_IN_DEFAULT_FLOAT_MODE(set_number(sampler, setting, value));
}

sampling_status sampling_get(const sampling_sampler *sampler, sampling_setting setting,
                             double *value)
{
    if (!sampler || !value)
        return SAMPLING_INVALID_ARGUMENT;
    TRY(check_kind(setting, SAMPLING_KIND_REAL, SAMPLING_KIND_CHOICE, NULL));
    *value = setting_number(&sampler->settings, setting);
    return SAMPLING_OK;
}

sampling_status sampler_set_whole(sampling_sampler *sampler, sampling_setting setting,
                                  uint64_t value)
{
    TRY(check_setter(sampler, setting, SAMPLING_KIND_UINT64, SAMPLING_KIND_UINT64));
    return change_setting(sampler, setting, (union setting_value){.whole = value});
}

sampling_status sampling_set_seed(sampling_sampler *sampler, uint64_t seed)
{
    return sampler_set_whole(sampler, SAMPLING_SEED, seed);
}

sampling_status sampling_set_stream(sampling_sampler *sampler, uint64_t stream)
{
    return sampler_set_whole(sampler, SAMPLING_STREAM, stream);
}

uint64_t sampling_get_seed(const sampling_sampler *sampler)
{
    return sampler ? sampler->settings.values[SAMPLING_SEED].whole : 0;
}

uint64_t sampling_get_stream(const sampling_sampler *sampler)
{
    return sampler ? sampler->settings.values[SAMPLING_STREAM].whole : 0;
}

static sampling_status check_stages(const int32_t *stages, size_t n_stages, struct error *error)
{
    if (!stages && n_stages)
        return REFUSE(error, "order: the stages are NULL");
    bool seen[N_SETTINGS] = {0};
    for (size_t i = 0; i < n_stages; i++) {
        const struct setting_row *row = setting_row((sampling_setting)stages[i]);
        if (!row)
            return REFUSE(error, "order: %d is not a setting", (int)stages[i]);
        if (!row->stage)
            return REFUSE(error, "order: %s is not a stage", row->name);
        if (seen[stages[i]])
            return REFUSE(error, "order: %s is given twice", row->name);
        seen[stages[i]] = true;
    }
    return SAMPLING_OK;
}

static sampling_status check_list_setting(sampling_sampler *sampler, const struct setting_row *row,
                                          const struct list_input *input)
{
    struct error *error = &sampler->error;
    if (row->kind == SAMPLING_KIND_STAGES)
        return check_stages(input->ids, input->n_ids, error);
    if (input->n_entries && !input->biases != !kind_has_biases(row->kind))
        return REFUSE(error, "%s %s", row->name,
                      input->biases ? "takes no biases" : "needs biases");
    if (input->n_entries && !input->lengths && kind_has_lengths(row->kind))
        return REFUSE(error, "%s: the lengths of the sequences are NULL", row->name);
    if (row->kind == SAMPLING_KIND_TOKENS && row->form == LIST_AS_GIVEN &&
        input->n_ids > SAMPLING_LIMIT_SEQUENCE)
        return REFUSE(error, "%s may have at most %d tokens", row->name, SAMPLING_LIMIT_SEQUENCE);
    return list_check(input, sampler->n_vocab, row->name, error);
}

NOT_INLINED sampling_status set_list(sampling_sampler *sampler, sampling_setting setting,
                                     const struct list_input *input)
{
    const struct setting_row *row = setting_row(setting);
    TRY(check_list_setting(sampler, row, input));
    struct list *list = NULL;
    if (input->n_entries) {
        list = list_create(input, row->form, sampler->n_vocab);
        if (!list)
            return OUT_OF_MEMORY(&sampler->error);
    }
    return change_setting(sampler, setting, (union setting_value){.list = list});
}

sampling_status sampler_set_list(sampling_sampler *sampler, sampling_setting setting,
                                 const struct list_input *input)
{
    if (!sampler)
        return SAMPLING_INVALID_ARGUMENT;
    RETURN_IN_DEFAULT_FLOAT_MODE(set_list(sampler, setting, input));
}

sampling_status sampling_set_order(sampling_sampler *sampler, const int32_t *stages,
                                   size_t n_stages)
{
    struct list_input input = {.ids = stages, .n_ids = n_stages, .n_entries = n_stages};
    return sampler_set_list(sampler, SAMPLING_ORDER, &input);
}

sampling_status sampling_set_tokens(sampling_sampler *sampler, sampling_setting setting,
                                    const int32_t *ids, size_t n_ids)
{
    TRY(check_setter(sampler, setting, SAMPLING_KIND_TOKENS, SAMPLING_KIND_TOKENS));
    struct list_input input = {.ids = ids, .n_ids = n_ids, .n_entries = n_ids};
    return sampler_set_list(sampler, setting, &input);
}

sampling_status sampling_set_logit_bias(sampling_sampler *sampler, const int32_t *ids,
                                        const float *biases, size_t n_ids)
{
    struct list_input input = {.ids = ids, .n_ids = n_ids, .biases = biases, .n_entries = n_ids};
    return sampler_set_list(sampler, SAMPLING_LOGIT_BIAS, &input);
}

sampling_status sampling_set_sequences(sampling_sampler *sampler, sampling_setting setting,
                                       const int32_t *ids, size_t n_ids, const uint32_t *lengths,
                                       const float *biases, size_t n_sequences)
{
    TRY(check_setter(sampler, setting, SAMPLING_KIND_SEQUENCES, SAMPLING_KIND_BIASED_SEQUENCES));
    struct list_input input = {ids, n_ids, lengths, biases, n_sequences};
    return sampler_set_list(sampler, setting, &input);
}

sampling_status sampling_get_list(const sampling_sampler *sampler, sampling_setting setting,
                                  sampling_list *list)
{
    if (!sampler)
        return SAMPLING_INVALID_ARGUMENT;
    TRY(check_kind(setting, SAMPLING_KIND_STAGES, SAMPLING_KIND_BIASED_SEQUENCES, NULL));
    TRY(check_sized(list, sizeof *list, "sampling_list", NULL));
    const struct settings *settings = &sampler->settings;
    const struct list *held = setting_list(settings, setting);
    *list = (sampling_list){list->size,    held->ids,    held->n_ids,
                            held->lengths, held->biases, held->n_entries};
    if (setting == SAMPLING_ORDER) {
        list->ids = settings->order;
        list->n_ids = list->n_entries = settings->n_stages;
    }
    return SAMPLING_OK;
}

sampling_status sampling_lock(sampling_sampler *sampler, sampling_setting setting)
{
    TRY(check_setter(sampler, setting, SAMPLING_KIND_REAL, SAMPLING_KIND_BIASED_SEQUENCES));
    struct settings *settings = &sampler->settings;
    /* Given in full, an order or convention is safe from a later dialect. */
    if (setting == SAMPLING_ORDER)
        TRY(sampling_set_order(sampler, settings->order, settings->n_stages));
    settings->given[setting] = settings->locked[setting] = true;
    return SAMPLING_OK;
}
