#include "edits/edits.h"

int32_t forced_token(const struct settings *settings, const struct history *history)
{
    size_t since = history->milestones.thinking_since;
    if (since == NOT_THINKING || history->length - max_size(since, history->n_prompt) <
                                     setting_size(settings, SAMPLING_THINKING_BUDGET))
        return -1;
    /* The model, or an earlier step, may have begun the closing sequence already. */
    const struct list *closing = setting_list(settings, SAMPLING_THINKING_END);
    size_t n_done = closing->n_ids - 1;
    while (!history_has_sequence(history, since, history->length, closing->ids, n_done))
        n_done--;
    return closing->ids[n_done];
}
