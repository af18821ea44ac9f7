#include "history/history.h"

#include "array.h"

#include <stdlib.h>
#include <string.h>

static size_t penalty_window(const struct settings *settings)
{
    bool is_on = setting_number(settings, SAMPLING_REPETITION_PENALTY) != 1 ||
                 setting_is_on(settings, SAMPLING_FREQUENCY_PENALTY) ||
                 setting_is_on(settings, SAMPLING_PRESENCE_PENALTY);
    return is_on ? setting_size(settings, SAMPLING_PENALTY_LAST_N) : 0;
}

void history_init(struct history *history, size_t n_vocab, const struct settings *settings)
{
    *history = (struct history){.n_vocab = n_vocab, .window = penalty_window(settings)};
    milestones_restart(history, settings);
}

void history_free(struct history *history)
{
    free(history->tokens);
    free(history->retired);
    free(history->repeats);
    free(history->records);
    free(history->milestones.markers);
    counts_free(&history->counts);
}

/* With room to spare, so that the first tokens after a prompt or a clone move nothing. */
static size_t ample_capacity(size_t length)
{
    return min_size(length + length / 4 + 64, SAMPLING_LIMIT_HISTORY);
}

/* Enough for every earlier window too, so that a rollback needs no memory. */
static size_t most_distinct(const struct history *history, size_t window, size_t capacity)
{
    return min_size(min_size(window, capacity), history->n_vocab);
}

static bool replace_counts(struct history *history, const struct counts *source, size_t capacity)
{
    struct counts counts;
    if (!counts_copy(&counts, source, capacity, history->n_vocab))
        return false;
    counts_free(&history->counts);
    history->counts = counts;
    return true;
}

static bool reserve_repeats_and_markers(struct history *history, const struct settings *settings,
                                        size_t capacity)
{
    bool finds_repeats = setting_is_on(settings, SAMPLING_DRY_MULTIPLIER) ||
                         setting_is_on(settings, SAMPLING_NO_REPEAT_NGRAM_SIZE);
    /* Any token may end a marker. */
    size_t n_markers = setting_list(settings, SAMPLING_THINKING_END)->n_ids ? capacity : 0;
    struct milestones *milestones = &history->milestones;
    return ARRAY_RESERVE(history->repeats, history->repeats_capacity,
                         finds_repeats ? 2 * capacity : 0) &&
           ARRAY_RESERVE(milestones->markers, milestones->markers_capacity, n_markers);
}

/* Puts the tokens and counts of `source`, which may be the history itself, into new memory. */
static bool take_in(struct history *history, const struct history *source,
                    const struct settings *settings, size_t capacity)
{
    size_t n_counts = most_distinct(history, source->window, capacity);
    if (!reserve_repeats_and_markers(history, settings, capacity) ||
        (n_counts > history->counts.capacity &&
         !replace_counts(history, &source->counts, n_counts)))
        return false;
    int32_t *tokens = malloc(capacity * sizeof *tokens);
    if (!tokens)
        return false;
    if (source->length)
        memcpy(tokens, source->tokens, source->length * sizeof *tokens);
    free(history->retired);
    history->retired = history->tokens;
    history->tokens = tokens;
    history->capacity = capacity;
    return true;
}

bool history_copy(struct history *copy, const struct history *history,
                  const struct settings *settings)
{
    *copy = (struct history){
        .n_vocab = history->n_vocab,
        .length = history->length,
        .n_prompt = history->n_prompt,
        .window = history->window,
        .n_records = history->n_records,
        .records_capacity = history->n_records,
        .milestones = history->milestones,
    };
    struct milestones *milestones = &copy->milestones;
    milestones->markers = NULL;
    milestones->markers_capacity = milestones->n_markers;
    return ARRAY_COPY(copy->records, history->records, history->n_records) &&
           ARRAY_COPY(milestones->markers, history->milestones.markers, milestones->n_markers) &&
           (!history->length || take_in(copy, history, settings, ample_capacity(history->length)));
}

sampling_status history_grow(struct history *history, const struct settings *settings,
                             size_t n_tokens, struct error *error)
{
    if (n_tokens > SAMPLING_LIMIT_HISTORY - history->length)
        return REFUSE(error, "a history may have at most %d tokens", SAMPLING_LIMIT_HISTORY);
    bool grown = take_in(history, history, settings, ample_capacity(history->length + n_tokens));
    return grown ? SAMPLING_OK : OUT_OF_MEMORY(error);
}

static size_t window_start(const struct history *history, size_t end)
{
    return end - min_size(end, history->window);
}

/* Tokens from `start` up to `end` enter the window, or leave it. */
static inline void count_tokens(struct history *history, size_t start, size_t end)
{
    for (size_t i = start; i < end; i++)
        counts_add(&history->counts, history->tokens[i], i < history->n_prompt);
}

static inline void discount_tokens(struct history *history, size_t start, size_t end)
{
    for (size_t i = start; i < end; i++)
        counts_remove(&history->counts, history->tokens[i], i < history->n_prompt);
}

void history_advance_window(struct history *history, size_t old_end)
{
    size_t end = history->length, start = window_start(history, end);
    discount_tokens(history, window_start(history, old_end), min_size(start, old_end));
    count_tokens(history, max_size(start, old_end), end);
}

/* Moves the counts from the present window to the one that ends at `end`. */
static void rewind_window(struct history *history, size_t end)
{
    size_t old_end = history->length, old_start = window_start(history, old_end);
    if (end <= old_start)
        counts_clear(&history->counts);
    else
        discount_tokens(history, end, old_end);
    count_tokens(history, window_start(history, end), min_size(old_start, end));
}

bool history_adapt(struct history *history, const struct settings *settings,
                   sampling_setting changed)
{
    if (!reserve_repeats_and_markers(history, settings, history->capacity))
        return false;
    size_t window = penalty_window(settings);
    if (window != history->window) {
        if (!replace_counts(history, &(struct counts){0},
                            most_distinct(history, window, history->capacity)))
            return false;
        history->window = window;
        history_advance_window(history, 0);
    }
    if (milestones_depend_on(changed))
        milestones_restart(history, settings);
    return true;
}

void history_truncate(struct history *history, const struct settings *settings, size_t length)
{
    if (history->window)
        rewind_window(history, length);
    history->length = length;
    history->n_prompt = min_size(history->n_prompt, length);
    while (history->n_records &&
           history->records[history->n_records - 1].position >= history_n_output(history))
        history->n_records--;
    milestones_truncate(history, settings);
}

bool history_has_sequence(const struct history *history, size_t start, size_t end,
                          const int32_t *sequence, size_t length)
{
    if (end < start + length)
        return false;
    for (size_t back = 1; back <= length; back++)
        if (history->tokens[end - back] != sequence[length - back])
            return false;
    return true;
}
