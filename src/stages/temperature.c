#include "maths.h"
#include "stages/stages.h"

/* From `range` below the base when one token is certain, to as far above when all are equal. */
static double dynamic_temperature(struct survivors *survivors, double base, double range,
                                  double exponent)
{
    size_t n = survivors_count(survivors, -INFINITY);
    if (n < 2)
        return base;
    double evenness = fmin(fmax(survivors_entropy(survivors) / portable_log((double)n), 0), 1);
    double lowest = fmax(base - range, 0);
    return lowest + (base + range - lowest) * portable_pow(evenness, exponent);
}

void apply_temperature(struct survivors *survivors, struct stage_context *context)
{
    const struct settings *settings = context->settings;
    double range = setting_number(settings, SAMPLING_DYNATEMP_RANGE);
    if (range > 0 && !mirostat_is_alone(settings))
        context->temperature =
            dynamic_temperature(survivors, context->temperature, range,
                                setting_number(settings, SAMPLING_DYNATEMP_EXPONENT));
    survivors_temper(survivors, context->temperature);
}
