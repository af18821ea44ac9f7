/* Reads logits from NumPy's .npy format. */
#ifndef SAMPLING_TOOLS_NPY_H
#define SAMPLING_TOOLS_NPY_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The array's last axis is the vocabulary, and all the others together number the rows. */
typedef struct npy_matrix {
    float *values; /* row after row, whatever the file's type, byte order and layout */
    size_t n_rows;
    size_t n_columns;
    char error[200]; /* after a failure, its cause in printable ASCII */
} npy_matrix;

/* Both fill the whole of *matrix, and leave nothing to free when they return false. Float64 values
 * are rounded: one below float32's range becomes -inf, and one above it is refused. */
bool npy_parse(const void *bytes, size_t size, npy_matrix *matrix);
bool npy_load(const char *path, npy_matrix *matrix);

void npy_free(npy_matrix *matrix);

#ifdef __cplusplus
}
#endif

#endif
