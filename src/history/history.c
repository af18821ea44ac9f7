#include "history/history.h"

#include "array.h"

#include <stdlib.h>
#include <string.h>

void history_init(struct history *history, size_t n_vocab)
{
    *history = (struct history){.n_vocab = n_vocab, .milestones.thinking_since = NOT_THINKING};
}

bool history_copy(struct history *copy, const struct history *history)
{
    *copy = *history;
    copy->tokens = copy->retired = NULL;
    copy->records = NULL;
    copy->repeats = NULL;
    copy->milestones.markers = NULL;
    copy->capacity = copy->repeats_capacity = 0;
    copy->records_capacity = history->n_records;
    copy->milestones.markers_capacity = history->milestones.n_markers;
    size_t n_repeats = min_size(history->repeats_capacity, 2 * history->length);
    if (!counts_resize(&copy->counts, &history->counts, history->counts.capacity) ||
        !ARRAY_COPY(copy->tokens, history->tokens, history->length) ||
        !ARRAY_COPY(copy->records, history->records, history->n_records) ||
        !ARRAY_COPY(copy->milestones.markers, history->milestones.markers,
                    history->milestones.n_markers))
        return false;
    copy->capacity = history->length;
    return ARRAY_RESERVE(copy->repeats, copy->repeats_capacity, n_repeats);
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

static size_t penalty_window(const struct settings *settings)
{
    bool is_on = setting_number(settings, SAMPLING_REPETITION_PENALTY) != 1 ||
                 setting_is_on(settings, SAMPLING_FREQUENCY_PENALTY) ||
                 setting_is_on(settings, SAMPLING_PRESENCE_PENALTY);
    return is_on ? setting_size(settings, SAMPLING_PENALTY_LAST_N) : 0;
}

/* Enough for every earlier window too, so that a rollback needs no memory. */
static size_t most_distinct(const struct history *history, size_t window, size_t length)
{
    return min_size(min_size(window, length), history->n_vocab);
}

static void count_tokens(struct history *history, size_t start, size_t end, int32_t change)
{
    for (size_t i = start; i < end; i++)
        counts_change(&history->counts, history->tokens[i], i < history->n_prompt, change);
}

/* Moves the counts from the window that ends at one length to the one that ends at another. */
static void slide_window(struct history *history, size_t old_end, size_t end)
{
    size_t old_start = old_end - min_size(old_end, history->window);
    size_t start = end - min_size(end, history->window);
    count_tokens(history, old_start, min_size(start, old_end), -1);
    count_tokens(history, max_size(end, old_start), old_end, -1);
    count_tokens(history, start, min_size(old_start, end), 1);
    count_tokens(history, max_size(old_end, start), end, 1);
}

static bool reserve_repeats(struct history *history, const struct settings *settings, size_t length)
{
    bool is_on = setting_is_on(settings, SAMPLING_DRY_MULTIPLIER) ||
                 setting_is_on(settings, SAMPLING_NO_REPEAT_NGRAM_SIZE);
    return !is_on || ARRAY_RESERVE(history->repeats, history->repeats_capacity, 2 * length);
}

/* Any token may end a marker. */
static bool reserve_markers(struct milestones *milestones, const struct settings *settings,
                            size_t n_markers)
{
    return !setting_list(settings, SAMPLING_THINKING_END)->n_ids ||
           ARRAY_RESERVE(milestones->markers, milestones->markers_capacity, n_markers);
}

bool history_adapt(struct history *history, const struct settings *settings,
                   sampling_setting changed)
{
    if (!reserve_repeats(history, settings, history->length) ||
        !reserve_markers(&history->milestones, settings, history->length))
        return false;
    size_t window = penalty_window(settings);
    if (window != history->window) {
        struct counts none = {0}, counts;
        if (!counts_resize(&counts, &none, most_distinct(history, window, history->length)))
            return false;
        counts_free(&history->counts);
        history->counts = counts;
        history->window = window;
        slide_window(history, 0, history->length);
    }
    if (changed == SAMPLING_END_TOKENS || changed == SAMPLING_STOP_TOKENS ||
        changed == SAMPLING_IGNORE_EOS || changed == SAMPLING_THINKING_START ||
        changed == SAMPLING_THINKING_END)
        milestones_update(history, settings, 0);
    return true;
}

static bool reserve_counts(struct history *history, size_t length)
{
    if (most_distinct(history, history->window, length) <= history->counts.capacity)
        return true;
    struct counts grown;
    size_t ample = max_size(max_size(length, 64), 2 * history->counts.capacity);
    if (!counts_resize(&grown, &history->counts, most_distinct(history, history->window, ample)))
        return false;
    counts_free(&history->counts);
    history->counts = grown;
    return true;
}

static bool reserve_tokens(struct history *history, size_t length)
{
    if (length <= history->capacity)
        return true;
    int32_t *grown = NULL;
    if (!array_grow(&grown, &history->capacity, length, sizeof *grown))
        return false;
    if (history->length)
        memcpy(grown, history->tokens, history->length * sizeof *grown);
    free(history->retired);
    history->retired = history->tokens;
    history->tokens = grown;
    return true;
}

sampling_status history_reserve(struct history *history, const struct settings *settings,
                                size_t n_tokens, bool for_output, struct error *error)
{
    if (n_tokens > SAMPLING_MAX_HISTORY - history->length)
        return REFUSE(error, "a history may have at most %d tokens", SAMPLING_MAX_HISTORY);
    size_t length = history->length + n_tokens;
    bool learns =
        for_output && (setting_is_on(settings, SAMPLING_MIROSTAT) || adaptive_p_is_on(settings));
    size_t n_records = history->n_records + (learns ? n_tokens : 0);
    if (!reserve_tokens(history, length) ||
        !ARRAY_RESERVE(history->records, history->records_capacity, n_records) ||
        !reserve_counts(history, length) || !reserve_repeats(history, settings, length) ||
        !reserve_markers(&history->milestones, settings, history->milestones.n_markers + n_tokens))
        return OUT_OF_MEMORY(error);
    return SAMPLING_OK;
}

void history_append(struct history *history, const struct settings *settings, const int32_t *tokens,
                    size_t n_tokens, bool is_output)
{
    size_t start = history->length;
    for (size_t i = 0; i < n_tokens; i++)
        history->tokens[start + i] = tokens[i];
    history->length += n_tokens;
    history->n_prompt += is_output ? 0 : n_tokens;
    if (history->window)
        slide_window(history, start, history->length);
    milestones_update(history, settings, start);
}

void history_truncate(struct history *history, const struct settings *settings, size_t length)
{
    if (length == 0)
        counts_clear(&history->counts);
    else if (history->window)
        slide_window(history, history->length, length);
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
