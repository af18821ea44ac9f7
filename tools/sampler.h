/* Turns the options into a sampler. The library's table of settings says how to read each. */
#ifndef SAMPLING_TOOLS_SAMPLER_H
#define SAMPLING_TOOLS_SAMPLER_H

#include "input.h"

/* With the history and every setting but the temperature, of which there may be several. */
sampling_sampler *sampler_from_options(const struct options *options, const struct input *input);

void sampler_set_from_text(sampling_sampler *sampler, sampling_setting setting, const char *value,
                           const struct input *input);

#endif
