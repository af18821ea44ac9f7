/* The values of a sampler's settings, and the one table that describes them. */
#ifndef SAMPLING_SETTINGS_H
#define SAMPLING_SETTINGS_H

#include "settings/list.h"

enum {
    N_SETTINGS = SAMPLING_THINKING_END + 1,
    MOST_STAGES = 32
};

struct survivors;
struct stage_context;

struct setting_row {
    const char *name;
    const char *aliases;
    const char *description;
    sampling_kind kind;
    double minimum, maximum, default_value;
    const char *choices;
    bool negative_is_off; /* and so the same as the default */
    enum list_form form;
    void (*stage)(struct survivors *survivors, struct stage_context *context);
};

/* NULL for a number that is no setting. */
INTERNAL const struct setting_row *setting_row(sampling_setting setting);

static inline bool holds_number(const struct setting_row *row)
{
    return row->kind < SAMPLING_KIND_UINT64;
}

static inline bool holds_list(const struct setting_row *row)
{
    return row->kind > SAMPLING_KIND_UINT64;
}

static inline bool kind_has_lengths(sampling_kind kind)
{
    return kind == SAMPLING_KIND_SEQUENCES || kind == SAMPLING_KIND_BIASED_SEQUENCES;
}

static inline bool kind_has_biases(sampling_kind kind)
{
    return kind == SAMPLING_KIND_BIAS || kind == SAMPLING_KIND_BIASED_SEQUENCES;
}

union setting_value {
    double number;
    uint64_t whole;
    struct list *list; /* owned; NULL if empty */
};

struct settings {
    union setting_value values[N_SETTINGS];
    bool given[N_SETTINGS];
    bool locked[N_SETTINGS];
    int32_t order[MOST_STAGES]; /* every stage */
    size_t n_stages;
};

INTERNAL void settings_init(struct settings *settings);
INTERNAL bool settings_copy(struct settings *copy, const struct settings *settings);
INTERNAL void settings_free(struct settings *settings);

/* Fills in the order, and the conventions that were not given. */
INTERNAL void settings_follow_dialect(struct settings *settings);

static inline double setting_number(const struct settings *settings, sampling_setting setting)
{
    return settings->values[setting].number;
}

/* By its bits, so that a host that reads denormals as zero gets the same answer. Zero is never
 * negative. */
static inline bool setting_is_on(const struct settings *settings, sampling_setting setting)
{
    return settings->values[setting].whole != 0;
}

static inline bool setting_is_default(const struct settings *settings, sampling_setting setting)
{
    const struct setting_row *row = setting_row(setting);
    double value = setting_number(settings, setting);
    return value == row->default_value || (row->negative_is_off && value < 0);
}

/* For counts and windows, in which -1 is no limit. */
static inline size_t setting_size(const struct settings *settings, sampling_setting setting)
{
    double number = setting_number(settings, setting);
    return number < 0 ? SIZE_MAX : (size_t)(int32_t)number;
}

static inline const struct list *setting_list(const struct settings *settings,
                                              sampling_setting setting)
{
    static const struct list empty = {0};
    return settings->values[setting].list ? settings->values[setting].list : &empty;
}

static inline bool mirostat_is_alone(const struct settings *settings)
{
    return setting_is_on(settings, SAMPLING_MIROSTAT) &&
           setting_is_on(settings, SAMPLING_MIROSTAT_ALONE);
}

static inline bool adaptive_p_is_on(const struct settings *settings)
{
    return setting_number(settings, SAMPLING_ADAPTIVE_TARGET) >= 0 && !mirostat_is_alone(settings);
}

#endif
