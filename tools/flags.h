/* Turns the flags into a sampler. The library's table of settings says how to read each. */
#ifndef SAMPLING_TOOLS_FLAGS_H
#define SAMPLING_TOOLS_FLAGS_H

#include "input.h"

/* With the history and every setting but the temperature, of which there may be several. */
sampling_sampler *flags_create_sampler(const struct options *options, const struct input *input);

void flags_set(sampling_sampler *sampler, sampling_setting setting, const char *value,
               const struct input *input);

#endif
