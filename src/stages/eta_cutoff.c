#include "maths.h"
#include "stages/stages.h"

void apply_eta_cutoff(struct survivors *survivors, struct stage_context *context)
{
    double eta = setting_number(context->settings, SAMPLING_ETA_CUTOFF);
    if (eta == 0)
        return;
    double least = fmin(eta, sqrt(eta) * portable_exp(-survivors_entropy(survivors)));
    survivors_keep_at_least(survivors, survivors_logit_at_probability(survivors, least),
                            min_keep_of(context));
}
