#include "stages/stages.h"

/* A token's surprise is as far from the entropy as its scaled logit is from their mean. */
void apply_typical_p(struct survivors *survivors, struct stage_context *context)
{
    double p = setting_number(context->settings, SAMPLING_TYPICAL_P);
    if (p < 1)
        survivors_keep_band(survivors, p, min_keep_of(context),
                            setting_is_on(context->settings, SAMPLING_KEEP_TIES));
}
