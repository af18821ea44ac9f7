#include "stages/stages.h"

void apply_top_p(struct survivors *survivors, struct stage_context *context)
{
    double p = setting_number(context->settings, SAMPLING_TOP_P);
    if (p < 1)
        survivors_keep_by_mass(survivors, p, min_keep_of(context));
}
