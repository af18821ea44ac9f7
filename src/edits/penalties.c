#include "edits/edits.h"

void edit_penalties(struct view *view, const struct settings *settings, const struct counts *counts)
{
    if (!counts->n_distinct)
        return;
    struct penalties penalties = {
        .repetition = (float)setting_number(settings, SAMPLING_REPETITION_PENALTY),
        .frequency = (float)setting_number(settings, SAMPLING_FREQUENCY_PENALTY),
        .presence = (float)setting_number(settings, SAMPLING_PRESENCE_PENALTY),
        .repetition_counts_prompt = setting_is_on(settings, SAMPLING_REPETITION_COUNTS_PROMPT),
        .frequency_counts_prompt = setting_is_on(settings, SAMPLING_FREQUENCY_COUNTS_PROMPT),
    };
    float *logits = view->scratch->keys;
    view_gather(view, counts->ids, counts->n_distinct, logits);
    view->kernels->penalise(logits, counts->in_prompt, counts->in_output, counts->n_distinct,
                            &penalties);
    view_replace_many(view, counts->ids, counts->n_distinct, counts->unseen);
}
