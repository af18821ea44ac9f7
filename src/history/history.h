/* A sequence's tokens, and all that follows from them under the settings. */
#ifndef SAMPLING_HISTORY_H
#define SAMPLING_HISTORY_H

#include "history/counts.h"
#include "settings/settings.h"

/* How far mirostat's mu and adaptive-p's average have moved from where the settings start them. */
struct feedback {
    double mirostat;
    double adaptive;
};

/* The feedback from an output token on. A rollback drops the records of the tokens it undoes. */
struct feedback_record {
    size_t position;
    struct feedback feedback;
};

#define NOT_THINKING SIZE_MAX

/* Rare turns in the sequence, kept so that a rollback need not search for them again. */
struct milestones {
    bool are_possible;      /* under the settings */
    sampling_finish finish; /* by the first end or stop token, if there is one */
    size_t finish_position; /* of that token in the output */
    size_t thinking_since;  /* where the open block's content begins in the history */

    /* The length of the history after each marker that opened or closed a thinking block. */
    uint32_t *markers;
    size_t n_markers, markers_capacity;
};

/* The tokens, and the counts, repeats and markers if the settings need them, all have room for a
 * history of `capacity` tokens. So one comparison tells whether more can be appended. */
struct history {
    size_t n_vocab;
    int32_t *tokens;
    size_t length, n_prompt, capacity;
    int32_t *retired; /* the array before the last growth, in which a call's input may still lie */

    size_t window; /* of the counts; 0 while no penalty is on */
    struct counts counts;

    uint32_t *repeats; /* scratch memory for DRY and the n-gram ban: two words a token */
    size_t repeats_capacity;

    struct feedback_record *records;
    size_t n_records, records_capacity;

    struct milestones milestones;
};

INTERNAL void history_init(struct history *history, size_t n_vocab,
                           const struct settings *settings);

/* The copy must be freed even if memory runs out. */
INTERNAL bool history_copy(struct history *copy, const struct history *history,
                           const struct settings *settings);
INTERNAL void history_free(struct history *history);

/* Follows a change of one setting. Nothing changes if memory runs out. */
INTERNAL bool history_adapt(struct history *history, const struct settings *settings,
                            sampling_setting changed);

/* For `history_reserve`, when there is no room. */
INTERNAL sampling_status history_grow(struct history *history, const struct settings *settings,
                                      size_t n_tokens, struct error *error);

/* For `history_extend`: moves the counts from the window that ends at `old_end` to the present. */
INTERNAL void history_advance_window(struct history *history, size_t old_end);

INTERNAL void history_truncate(struct history *history, const struct settings *settings,
                               size_t length);

/* After a change to such a setting, the milestones must be looked for again from the start. */
INTERNAL bool milestones_depend_on(sampling_setting setting);
INTERNAL void milestones_restart(struct history *history, const struct settings *settings);

/* Looks at the tokens from `start` on. */
INTERNAL void milestones_update(struct history *history, const struct settings *settings,
                                size_t start);

/* Forgets what lay past the end of a history that has been cut short. */
INTERNAL void milestones_truncate(struct history *history, const struct settings *settings);

/* Whether the history's first `end` tokens end with the sequence, and it begins at `start` or
 * later. */
INTERNAL bool history_has_sequence(const struct history *history, size_t start, size_t end,
                                   const int32_t *sequence, size_t length);

/* To append tokens: reserve room, write them at the end, and extend, which cannot fail. */
static inline sampling_status history_reserve(struct history *history,
                                              const struct settings *settings, size_t n_tokens,
                                              struct error *error)
{
    bool fits = n_tokens <= history->capacity - history->length;
    return fits ? SAMPLING_OK : history_grow(history, settings, n_tokens, error);
}

static inline int32_t *history_end(struct history *history)
{
    return history->tokens + history->length;
}

static inline void history_extend(struct history *history, const struct settings *settings,
                                  size_t n_tokens, bool is_output)
{
    size_t old_end = history->length;
    history->length += n_tokens;
    history->n_prompt += is_output ? 0 : n_tokens;
    if (history->window)
        history_advance_window(history, old_end);
    if (history->milestones.are_possible)
        milestones_update(history, settings, old_end);
}

static inline size_t history_n_output(const struct history *history)
{
    return history->length - history->n_prompt;
}

static inline struct feedback history_feedback(const struct history *history)
{
    return history->n_records ? history->records[history->n_records - 1].feedback
                              : (struct feedback){0, 0};
}

/* The feedback from the last token on. */
static inline void history_record(struct history *history, struct feedback feedback)
{
    history->records[history->n_records++] =
        (struct feedback_record){history_n_output(history) - 1, feedback};
}

#endif
