/* Rows with a step and logprobs each, as batches and drafts bring them. */
#ifndef SAMPLING_MATRIX_H
#define SAMPLING_MATRIX_H

#include "draw/pass.h"

struct matrix {
    struct row first;
    size_t n_rows;
    size_t row_stride;
    const sampling_step *steps;
    size_t step_stride;
    sampling_logprobs *logprobs;
    size_t logprobs_stride;
};

INTERNAL sampling_status check_matrix(const struct matrix *matrix, struct error *error);
INTERNAL struct position matrix_position(const struct matrix *matrix, size_t index);

#endif
