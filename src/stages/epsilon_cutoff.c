#include "stages/stages.h"

void apply_epsilon_cutoff(struct survivors *survivors, struct stage_context *context)
{
    double epsilon = setting_number(context->settings, SAMPLING_EPSILON_CUTOFF);
    if (epsilon > 0)
        survivors_keep_at_least(survivors, survivors_logit_at_probability(survivors, epsilon),
                                min_keep_of(context));
}
