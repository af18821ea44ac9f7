#include "edits/edits.h"

/* How many ids there are before one repeats. If one does, `seen` is clear again. */
static size_t count_distinct_run(const int32_t *ids, size_t n, uint32_t *seen)
{
    size_t count = 0;
    for (; count < n && !bitmap_has(seen, (uint32_t)ids[count]); count++)
        bitmap_add(seen, (uint32_t)ids[count]);
    for (size_t i = 0; count < n && i < count; i++)
        seen[(uint32_t)ids[i] / 32] = 0;
    return count;
}

void edit_distinct_biases(struct view *view, const int32_t *ids, const float *biases, size_t n)
{
    if (!n)
        return;
    float *logits = view->scratch->keys;
    view_gather(view, ids, n, logits);
    view->kernels->add_biases(logits, biases, n);
    view_replace(view, ids, n, logits);
}

void edit_biases(struct view *view, const int32_t *ids, const float *biases, size_t n)
{
    uint32_t *seen = view->scratch->payloads;
    for (size_t i = 0; i < n; i++)
        seen[(uint32_t)ids[i] / 32] = 0;
    for (size_t done = 0, count; done < n; done += count) {
        count = count_distinct_run(ids + done, n - done, seen);
        edit_distinct_biases(view, ids + done, biases + done, count);
    }
}

void edit_sequences(struct view *view, const struct settings *settings,
                    const struct history *history, const struct list *sequences)
{
    size_t start = setting_is_on(settings, SAMPLING_SEQUENCES_MATCH_PROMPT) ? 0 : history->n_prompt;
    int32_t matched[GROUP];
    float biases[GROUP];
    for (size_t next = 0; next < sequences->n_entries;) {
        size_t n = 0;
        for (; n < GROUP && next < sequences->n_entries; next++) {
            const int32_t *ids = sequences->ids + sequences->starts[next];
            size_t last = sequences->lengths[next] - 1;
            if (history_has_sequence(history, start, history->length, ids, last)) {
                biases[n] = sequences->biases ? sequences->biases[next] : 0;
                matched[n++] = ids[last];
            }
        }
        if (sequences->biases)
            edit_biases(view, matched, biases, n);
        else
            view_ban(view, matched, n);
    }
}
