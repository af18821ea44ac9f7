#include "stages/stages.h"

/* A temperature scales the deviation and the distance alike, so it plays no part. */
void apply_top_n_sigma(struct survivors *survivors, struct stage_context *context)
{
    double n = setting_number(context->settings, SAMPLING_TOP_N_SIGMA);
    if (n > 0)
        survivors_keep_at_least(survivors,
                                survivors->top_logit - n * survivors_deviation(survivors), 0);
}
