/* The commands, and what explain and draw work on. */
#ifndef SAMPLING_TOOLS_COMMANDS_H
#define SAMPLING_TOOLS_COMMANDS_H

#include "input.h"

struct job {
    struct options options;
    struct input input;
    sampling_workspace *work;
    sampling_sampler *sampler;
};

void explain(const struct job *job);
void draw(const struct job *job);
void print_help(void);

#endif
