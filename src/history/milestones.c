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
    }
}

static size_t open_block_start(const struct history *history, const struct settings *settings)
{
    const struct milestones *milestones = &history->milestones;
    if (!setting_list(settings, SAMPLING_THINKING_END)->n_ids)
        return NOT_THINKING;
    /* With no opening sequence the one block begins with the output, wherever the prompt ends. */
    if (!setting_list(settings, SAMPLING_THINKING_START)->n_ids)
        return milestones->n_markers ? NOT_THINKING : history->n_prompt;
    return milestones->n_markers % 2 ? milestones->markers[milestones->n_markers - 1]
                                     : NOT_THINKING;
}

static void find_thinking(struct history *history, const struct settings *settings, size_t start)
{
    const struct list *opening = setting_list(settings, SAMPLING_THINKING_START);
    const struct list *closing = setting_list(settings, SAMPLING_THINKING_END);
    struct milestones *milestones = &history->milestones;
    size_t since = open_block_start(history, settings);
    for (size_t end = start + 1; closing->n_ids && end <= history->length; end++) {
        bool is_open = since != NOT_THINKING;
        const struct list *marker = is_open ? closing : opening;
        if (marker->n_ids &&
            history_has_sequence(history, is_open ? since : 0, end, marker->ids, marker->n_ids)) {
            milestones->markers[milestones->n_markers++] = (uint32_t)end;
            since = is_open ? NOT_THINKING : end;
        }
    }
    milestones->thinking_since = since;
}

void milestones_update(struct history *history, const struct settings *settings, size_t start)
{
    if (start == 0) {
        history->milestones.finish = SAMPLING_FINISH_NONE;
        history->milestones.n_markers = 0;
    }
    find_finish(history, settings, start);
    find_thinking(history, settings, start);
}

void milestones_truncate(struct history *history, const struct settings *settings)
{
    struct milestones *milestones = &history->milestones;
    if (milestones->finish_position >= history_n_output(history))
        milestones->finish = SAMPLING_FINISH_NONE;
    while (milestones->n_markers &&
           milestones->markers[milestones->n_markers - 1] > history->length)
        milestones->n_markers--;
    milestones->thinking_since = open_block_start(history, settings);
}
