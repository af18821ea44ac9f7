#include "stages/stages.h"

void apply_top_k(struct survivors *survivors, struct stage_context *context)
{
    double k = setting_number(context->settings, SAMPLING_TOP_K);
    if (k > 0)
        survivors_keep_by_rank(survivors, (size_t)k,
                               setting_is_on(context->settings, SAMPLING_KEEP_TIES));
}
