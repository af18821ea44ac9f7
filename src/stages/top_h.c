#include "stages/stages.h"

/* The number that transformers looks at. */
enum {
    TOP_H_CANDIDATES = 100
};

void apply_top_h(struct survivors *survivors, struct stage_context *context)
{
    double share = setting_number(context->settings, SAMPLING_TOP_H);
    if (share == 0)
        return;
    survivors_keep_by_rank(survivors, TOP_H_CANDIDATES, false);
    int32_t ids[TOP_H_CANDIDATES];
    float probs[TOP_H_CANDIDATES];
    size_t n = survivors_rank(survivors, TOP_H_CANDIDATES, ids, probs);

    struct rescaling to_logprob = survivors_logprob_rescaling(survivors);
    double terms[TOP_H_CANDIDATES], entropy = 0;
    for (size_t i = 0; i < n; i++)
        terms[i] = -rescale_logit(probs[i], &to_logprob);
    survivors_to_probabilities(survivors, probs, n);
    for (size_t i = 0; i < n; i++) {
        terms[i] *= probs[i];
        entropy += terms[i];
    }

    size_t n_kept = 0;
    for (double sum = 0; n_kept < n && sum + terms[n_kept] <= share * entropy; n_kept++)
        sum += terms[n_kept];
    survivors_keep_by_rank(survivors, max_size(n_kept, 1), false);
}
