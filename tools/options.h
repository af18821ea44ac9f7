/* The command line, sorted but not yet interpreted: most values need the vocabulary for that. */
#ifndef SAMPLING_TOOLS_OPTIONS_H
#define SAMPLING_TOOLS_OPTIONS_H

#include "parse.h"

#include <sampling/sampling.h>

enum command {
    EXPLAIN = 1,
    DRAW = 2
};

enum option {
    OPTION_ROW,
    OPTION_VOCAB,
    OPTION_N_VOCAB,
    OPTION_PROMPT,
    OPTION_OUTPUT,
    OPTION_LIMIT,
    OPTION_COUNT,
    OPTION_TIME,
    N_OPTIONS
};

struct option_info {
    const char *flag;
    const char *value; /* its placeholder in the help; NULL if it takes none */
    int commands;
    bool is_list;
    const char *description;
};

extern const struct option_info option_table[N_OPTIONS];

/* A value is NULL if it was not given. A repeated list is joined; otherwise the last one wins. */
struct options {
    char *values[N_OPTIONS];
    char **settings; /* indexed by sampling_setting */
    struct words operands;
};

struct options options_parse(enum command command, char **arguments, size_t n_arguments);

/* The option as a whole number in a range, or `otherwise` if it was not given. */
size_t option_whole(const struct options *options, enum option option, size_t minimum,
                    size_t maximum, size_t otherwise);

sampling_setting_info describe(size_t setting);

/* Such as "--top-k". */
const char *flag_of(size_t setting);

#endif
