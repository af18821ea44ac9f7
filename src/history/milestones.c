/* Finds the first end or stop token, and where thinking blocks open and close. */
#include "history/history.h"

static sampling_finish finish_by_token(const struct settings *settings, int32_t token)
{
    if (!setting_is_on(settings, SAMPLING_IGNORE_EOS) &&
        list_has(setting_list(settings, SAMPLING_END_TOKENS), token))
        return SAMPLING_FINISH_END_TOKEN;
    return list_has(setting_list(settings, SAMPLING_STOP_TOKENS), token)
               ? SAMPLING_FINISH_STOP_TOKEN
               : SAMPLING_FINISH_NONE;
}

static void find_finish(struct history *history, const struct settings *settings, size_t start)
{
    struct milestones *milestones = &history->milestones;
    for (size_t i = max_size(start, history->n_prompt); !milestones->finish && i < history->length;
         i++) {
        milestones->finish = finish_by_token(settings, history->tokens[i]);
        milestones->finish_position = i - history->n_prompt;
        if (milestones->finish)
            milestones->latest = max_size(milestones->latest, i + 1);
    }
}

static void find_thinking(struct history *history, const struct list *opening,
                          const struct list *closing, size_t start)
{
    struct milestones *milestones = &history->milestones;
    /* With no opening sequence the one block begins with the output, wherever the prompt ends. */
    if (!opening->n_ids && start <= history->n_prompt) {
        milestones->thinking_since = start = history->n_prompt;
        milestones->latest = max_size(milestones->latest, start);
    }
    for (size_t end = start + 1; end <= history->length; end++) {
        size_t since = milestones->thinking_since;
        if (since != NOT_THINKING &&
            history_has_sequence(history, since, end, closing->ids, closing->n_ids))
            milestones->thinking_since = NOT_THINKING;
        else if (since == NOT_THINKING && opening->n_ids &&
                 history_has_sequence(history, 0, end, opening->ids, opening->n_ids))
            milestones->thinking_since = end;
        else
            continue;
        milestones->latest = max_size(milestones->latest, end);
    }
}

void milestones_update(struct history *history, const struct settings *settings, size_t start)
{
    if (start == 0)
        history->milestones = (struct milestones){.thinking_since = NOT_THINKING};
    find_finish(history, settings, start);
    const struct list *closing = setting_list(settings, SAMPLING_THINKING_END);
    if (closing->n_ids)
        find_thinking(history, setting_list(settings, SAMPLING_THINKING_START), closing, start);
}
