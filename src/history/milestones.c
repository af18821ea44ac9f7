/* Finds the first end or stop token, and where thinking blocks open and close. */
#include "history/history.h"

static void find_finish(struct history *history, const struct settings *settings, size_t start)
{
    const struct list *ends = setting_list(settings, SAMPLING_END_TOKENS);
    const struct list *stops = setting_list(settings, SAMPLING_STOP_TOKENS);
    bool heeds_ends = !setting_is_on(settings, SAMPLING_IGNORE_EOS);
    struct milestones *milestones = &history->milestones;
    for (size_t i = max_size(start, history->n_prompt); i < history->length; i++) {
        bool is_end = heeds_ends && list_has(ends, history->tokens[i]);
        if (is_end || list_has(stops, history->tokens[i])) {
            milestones->finish = is_end ? SAMPLING_FINISH_END_TOKEN : SAMPLING_FINISH_STOP_TOKEN;
            milestones->finish_position = i - history->n_prompt;
            return;
        }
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
    for (size_t end = start + 1; end <= history->length; end++) {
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
    if (!history->milestones.finish)
        find_finish(history, settings, start);
    if (setting_list(settings, SAMPLING_THINKING_END)->n_ids)
        find_thinking(history, settings, start);
}

bool milestones_depend_on(sampling_setting setting)
{
    return setting == SAMPLING_END_TOKENS || setting == SAMPLING_STOP_TOKENS ||
           setting == SAMPLING_IGNORE_EOS || setting == SAMPLING_THINKING_START ||
           setting == SAMPLING_THINKING_END;
}

void milestones_restart(struct history *history, const struct settings *settings)
{
    struct milestones *milestones = &history->milestones;
    milestones->are_possible = setting_list(settings, SAMPLING_END_TOKENS)->n_ids ||
                               setting_list(settings, SAMPLING_STOP_TOKENS)->n_ids ||
                               setting_list(settings, SAMPLING_THINKING_END)->n_ids;
    milestones->finish = SAMPLING_FINISH_NONE;
    milestones->n_markers = 0;
    milestones->thinking_since = NOT_THINKING;
    if (milestones->are_possible)
        milestones_update(history, settings, 0);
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
