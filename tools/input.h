/* The logits and the names of their tokens, from a file or from NAME=LOGIT pairs. */
#ifndef SAMPLING_TOOLS_INPUT_H
#define SAMPLING_TOOLS_INPUT_H

#include "npy.h"
#include "options.h"
#include "text.h"

struct input {
    const char *path; /* NULL for pairs */
    npy_matrix logits;
    size_t n_vocab;
    struct text *names; /* or NULL */

    /* The rows that --row selects. */
    size_t first_row;
    size_t n_rows;
};

struct input input_load(const struct options *options);
void input_free(struct input *input);

const float *input_row(const struct input *input, size_t row);

/* Fails, naming the row, unless a call on it succeeded. */
void input_check(const struct input *input, size_t row, sampling_status status,
                 const sampling_sampler *sampler);

/* A token by its name or id. A number is a pair's name first, and a file's id. */
int32_t input_find_token(const struct input *input, const char *word, const char *what);

/* There must be names. */
struct shown input_show_token(const struct input *input, int32_t token, size_t max_width);

#endif
