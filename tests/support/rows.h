/* Rows of logits: their shapes, and their bytes in each element type. */
#ifndef TESTS_SUPPORT_ROWS_H
#define TESTS_SUPPORT_ROWS_H

#include <sampling/sampling.h>

#include "support/rng.h"

enum shape {
    SHAPE_REAL, /* a stretch of a recorded row */
    SHAPE_NORMAL,
    SHAPE_PEAKED,
    SHAPE_FLAT,
    SHAPE_TIES,
    SHAPE_ASCENDING,
    SHAPE_DESCENDING,
    SHAPE_NEAR_MINUS_100,
    N_ORDINARY_SHAPES,
    SHAPE_MOSTLY_MINUS_INFINITY = N_ORDINARY_SHAPES,
    SHAPE_PLUS_INFINITY,
    SHAPE_HUGE,
    SHAPE_DENORMAL,
    SHAPE_SIGNED_ZEROS,
    N_SHAPES
};

/* Values that `dtype` holds exactly, at least one of them above -inf. */
float *make_row(struct rng *rng, enum shape shape, sampling_dtype dtype, size_t n);
float *constant_row(size_t n, float value);

/* The rows of tests/data, one after another. */
#define N_REAL_ROWS 9
const float *real_row(size_t index, size_t *n);

/* Sizes from 1 to 70, and around multiples of 16, 64 and 1,024. */
size_t short_size(struct rng *rng);

/* Enough tokens for many thousands to survive. */
size_t long_size(struct rng *rng);

sampling_dtype random_dtype(struct rng *rng);
size_t dtype_size(sampling_dtype dtype);

/* Rounds toward zero. */
void store_logit(void *destination, sampling_dtype dtype, float value);
void round_row(float *row, size_t n, sampling_dtype dtype);

/* The row as `dtype`, read-only, at any byte alignment between guard pages. */
const void *guarded_row(struct rng *rng, const float *row, size_t n, sampling_dtype dtype);

uint32_t float_bits(float value);

#endif
