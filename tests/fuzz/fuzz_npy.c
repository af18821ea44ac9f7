/* Any bytes are either a matrix that the file has room for, or refused in printable words. */
#include "fuzz/fuzz.h"
#include "npy.h"

#include <ctype.h>

static void parse(const void *bytes, size_t size)
{
    npy_matrix matrix;
    if (!npy_parse(bytes, size, &matrix)) {
        assert_null(matrix.values);
        assert_true(matrix.error[0]);
        for (const char *letter = matrix.error; *letter; letter++)
            assert_true(isprint((unsigned char)*letter));
        return;
    }
    assert_in_range(matrix.n_rows, 1, size / 2);
    assert_in_range(matrix.n_columns, 1, size / 2 / matrix.n_rows);
    duplicate(matrix.values, matrix.n_rows * matrix.n_columns * sizeof(float));
    npy_free(&matrix);
}

/* Chance rarely gets a header's length and the data's both right, so this takes the input's first
 * line for the header and tries the rest as values of each width. */
static void parse_with_a_fitting_length(const uint8_t *bytes, size_t size)
{
    const uint8_t *newline = memchr(bytes, '\n', size);
    size_t header_size = newline ? (size_t)(newline - bytes) + 1 : size;
    const uint8_t start[] = {
        0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, (uint8_t)header_size, (uint8_t)(header_size >> 8)};
    for (size_t n_data = size - header_size, i = 0; i < 3; i++, n_data /= 2) {
        uint8_t *file = allocate(sizeof start + header_size + n_data);
        memcpy(file, start, sizeof start);
        memcpy(file + sizeof start, bytes, header_size + n_data);
        parse(file, sizeof start + header_size + n_data);
    }
}

void fuzz(struct rng *rng, const uint8_t *bytes, size_t size)
{
    (void)rng;
    parse(bytes, size);
    parse_with_a_fitting_length(bytes, size);
}
