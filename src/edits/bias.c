#include "edits/edits.h"

void edit_biases(struct view *view, const int32_t *ids, const float *biases, size_t n)
{
    for (size_t i = 0; i < n; i++)
        edit_bias(view, ids[i], biases[i]);
}

void edit_sequences(struct view *view, const struct settings *settings,
                    const struct history *history, const struct list *sequences)
{
    size_t start = setting_is_on(settings, SAMPLING_SEQUENCES_MATCH_PROMPT) ? 0 : history->n_prompt;
    for (size_t i = 0; i < sequences->n_entries; i++) {
        const int32_t *ids = sequences->ids + sequences->starts[i];
        size_t last = sequences->lengths[i] - 1;
        if (history_has_sequence(history, start, history->length, ids, last))
            edit_bias(view, ids[last], sequences->biases ? sequences->biases[i] : -INFINITY);
    }
}
