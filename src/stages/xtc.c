#include "stages/stages.h"

/* "Exclude top choices": of the likely tokens only the least likely stays. */
void apply_xtc(struct survivors *survivors, struct stage_context *context)
{
    double chance = setting_number(context->settings, SAMPLING_XTC_PROBABILITY);
    double threshold = setting_number(context->settings, SAMPLING_XTC_THRESHOLD);
    struct random coin = context->random;
    coin.purpose = PURPOSE_XTC;
    if (chance == 0 || threshold > 0.5 || random_uniform(&coin) >= chance)
        return;

    size_t n_likely =
        survivors_count(survivors, survivors_logit_at_probability(survivors, threshold));
    size_t min_keep = min_keep_of(context);
    if (n_likely < 2 ||
        (min_keep > 1 && survivors_count(survivors, -INFINITY) - (n_likely - 1) < min_keep))
        return;
    const struct list *exempt = setting_list(context->settings, SAMPLING_XTC_EXEMPT_TOKENS);
    survivors_remove_first(survivors, n_likely - 1, (struct id_set){exempt->ids, exempt->n_ids});
}
