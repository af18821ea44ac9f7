/* Rows with a step and logprobs each, as batches and drafts bring them. */
#ifndef SAMPLING_ROWS_H
#define SAMPLING_ROWS_H

#include "draw/pass.h"

INTERNAL sampling_status check_rows(const sampling_rows *rows, struct error *error);

/* The rows must have passed their check. */
INTERNAL struct position position_in_rows(const sampling_rows *rows, size_t index);

#endif
