#include "edits/edits.h"

void edit_penalties(struct view *view, const struct settings *settings, const struct counts *counts)
{
    if (!counts->n_distinct)
        return;
    float repetition = (float)setting_number(settings, SAMPLING_REPETITION_PENALTY);
    float frequency = (float)setting_number(settings, SAMPLING_FREQUENCY_PENALTY);
    float presence = (float)setting_number(settings, SAMPLING_PRESENCE_PENALTY);
    bool repetition_counts_prompt = setting_is_on(settings, SAMPLING_REPETITION_COUNTS_PROMPT);
    bool frequency_counts_prompt = setting_is_on(settings, SAMPLING_FREQUENCY_COUNTS_PROMPT);

    view_begin_edits(view);
    for (size_t i = 0; i < counts->n_distinct; i++) {
        float logit = view_get(view, counts->ids[i]);
        if (repetition_counts_prompt || counts->in_output[i])
            logit = saturate(logit, logit > 0 ? logit / repetition : logit * repetition);
        int32_t count = counts->in_output[i] + (frequency_counts_prompt ? counts->in_prompt[i] : 0);
        if (count)
            logit = saturate(logit, logit - ((float)count * frequency + presence));
        view_replace(view, counts->ids[i], logit);
    }
}
