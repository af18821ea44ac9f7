#include "maths.h"
#include "stages/stages.h"

/* p >= min_p * p_max is a fixed distance below the top logit, so no exponential is needed. */
void apply_min_p(struct survivors *survivors, struct stage_context *context)
{
    double min_p = setting_number(context->settings, SAMPLING_MIN_P);
    if (min_p > 0)
        survivors_keep_at_least(survivors, survivors_logit_at_ratio(survivors, portable_log(min_p)),
                                min_keep_of(context));
}
