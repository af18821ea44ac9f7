#include "maths.h"
#include "stages/stages.h"

/* Tokens from which version 1 estimates the exponent of Zipf's law. */
enum {
    ZIPF_SAMPLE = 100
};

static double zipf_exponent(struct survivors *survivors)
{
    int32_t ids[ZIPF_SAMPLE];
    float logits[ZIPF_SAMPLE];
    size_t n = survivors_rank(survivors, ZIPF_SAMPLE, ids, logits);
    double products = 0, squares = 0;
    for (size_t rank = 1; rank < n; rank++) {
        double rank_step = portable_log((double)(rank + 1) / (double)rank);
        if (logits[rank - 1] != logits[rank])
            products += rank_step * ((double)logits[rank - 1] - logits[rank]);
        squares += rank_step * rank_step;
    }
    return n > 1 ? products / squares / survivors->temperature : 0;
}

/* The top-k that would give the surprise mu if the row followed Zipf's law. */
static void keep_by_zipf(struct survivors *survivors, double mu, double n_vocab)
{
    double exponent = zipf_exponent(survivors), excess = exponent - 1;
    double spread = fabs(excess) < 1e-9 ? 1 / portable_log(n_vocab)
                                        : excess / (1 - portable_pow(n_vocab, -excess));
    double k = portable_exp((portable_log(spread) + mu * LN_2) / exponent);
    survivors_keep_by_rank(survivors, k >= 1 ? (size_t)fmin(k, n_vocab) : 1, false);
}

static void keep_by_surprise(struct survivors *survivors, double mu)
{
    double least = survivors_logit_at_probability(survivors, portable_exp(-mu * LN_2));
    if (least <= survivors->top_logit)
        survivors_keep_at_least(survivors, least, 0);
    else
        survivors_keep_by_rank(survivors, 1, false);
}

void apply_mirostat(struct survivors *survivors, struct stage_context *context)
{
    double version = setting_number(context->settings, SAMPLING_MIROSTAT);
    double mu =
        2 * setting_number(context->settings, SAMPLING_MIROSTAT_TAU) + context->feedback.mirostat;
    if (version == 1)
        keep_by_zipf(survivors, mu, (double)context->n_vocab);
    else if (version == 2)
        keep_by_surprise(survivors, mu);
}

double mirostat_learn(const struct settings *settings, double feedback, double surprise)
{
    double error = surprise - setting_number(settings, SAMPLING_MIROSTAT_TAU);
    return feedback - setting_number(settings, SAMPLING_MIROSTAT_ETA) * error;
}
