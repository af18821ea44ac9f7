#include "stages/stages.h"

/* llama.cpp's bell: its height, its width in probability, and how fast it falls. */
#define BELL_PEAK 5.0F
#define BELL_WIDTH 0.3F
#define BELL_SHARPNESS 10.0F

static void favour_near(float *values, size_t n, float target)
{
    for (size_t i = 0; i < n; i++) {
        float gap = fabsf(values[i] - target);
        values[i] = BELL_PEAK - BELL_SHARPNESS / BELL_WIDTH * gap * gap / (BELL_WIDTH + gap);
    }
}

/* Aims as far to one side of the target as the tokens drawn have lately been to the other. */
void apply_adaptive_p(struct survivors *survivors, struct stage_context *context)
{
    if (!adaptive_p_is_on(context->settings))
        return;
    double target = setting_number(context->settings, SAMPLING_ADAPTIVE_TARGET);
    context->original_logprobs = survivors_logprob_rescaling(survivors);
    context->reweighted = true;
    survivors_reweight(survivors, favour_near,
                       (float)fmin(fmax(target - context->feedback.adaptive, 0), 1));
}

double adaptive_p_learn(const struct settings *settings, double feedback,
                        double original_probability)
{
    double decay = setting_number(settings, SAMPLING_ADAPTIVE_DECAY);
    double error = original_probability - setting_number(settings, SAMPLING_ADAPTIVE_TARGET);
    return decay * feedback + (1 - decay) * error;
}
