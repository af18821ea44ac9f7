#include "edits/edits.h"

static void restrict_to_list(struct view *view, const struct list *list)
{
    if (list->mask)
        view_restrict(view, list->mask, list->n_mask_words);
}

void edit_view(struct view *view, const struct settings *settings, const struct history *history,
               const sampling_step *step)
{
    if (step->mask)
        view_restrict(view, step->mask, step->n_mask_words);
    int32_t forced = forced_token(settings, history);
    if (forced >= 0) {
        view_force(view, forced);
        return;
    }

    /* A ban beats any other edit, so it can be a restriction. */
    restrict_to_list(view, setting_list(settings, SAMPLING_ALLOWED_TOKENS));
    restrict_to_list(view, setting_list(settings, SAMPLING_BANNED_TOKENS));
    edit_ngram_ban(view, settings, history);
    edit_sequences(view, settings, history, setting_list(settings, SAMPLING_BANNED_SEQUENCES));
    edit_finish_bans(view, settings, history);

    const struct list *bias = setting_list(settings, SAMPLING_LOGIT_BIAS);
    edit_distinct_biases(view, bias->ids, bias->biases, bias->n_ids);
    edit_biases(view, step->bias_ids, step->biases, step->n_biases);
    edit_sequences(view, settings, history, setting_list(settings, SAMPLING_SEQUENCE_BIAS));
    if (!mirostat_is_alone(settings)) {
        edit_penalties(view, settings, &history->counts);
        edit_dry(view, settings, history);
    }
}
