#include "npy.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "\x93NUMPY"
enum {
    MAGIC_SIZE = 6,
    MAX_HEADER = 65536, /* with magic and padding; NumPy itself stops at 10,000 */
    MAX_AXES = 64,      /* as in NumPy */
    MAX_WORD = 32
};

struct header {
    char type[MAX_WORD];
    bool fortran_order;
    size_t shape[MAX_AXES];
    size_t n_axes;

    size_t element_size;
    size_t n_values;
    size_t data_offset;
    size_t file_size;
};

__attribute__((format(printf, 2, 3))) static bool refuse(npy_matrix *matrix, const char *format,
                                                         ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(matrix->error, sizeof matrix->error, format, arguments);
    va_end(arguments);
    return false;
}

static uint64_t read_unsigned(const unsigned char *bytes, size_t size, bool big_endian)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[big_endian ? i : size - 1 - i];
    return value;
}

/* ---- The header's text, a Python dictionary ------------------------------------------------- */

struct cursor {
    const char *at;
    const char *end;
};

static void skip_spaces(struct cursor *text)
{
    while (text->at < text->end && (*text->at == ' ' || *text->at == '\n'))
        text->at++;
}

static bool take(struct cursor *text, const char *word)
{
    skip_spaces(text);
    size_t size = strlen(word);
    if ((size_t)(text->end - text->at) < size || memcmp(text->at, word, size) != 0)
        return false;
    text->at += size;
    return true;
}

static bool take_string(struct cursor *text, char word[MAX_WORD])
{
    if (!take(text, "'") && !take(text, "\""))
        return false;
    char quote = text->at[-1];
    for (size_t size = 0; size < MAX_WORD && text->at < text->end; size++) {
        char next = *text->at++;
        if (next < ' ' || next > '~')
            return false;
        word[size] = next;
        if (next == quote) {
            word[size] = '\0';
            return true;
        }
    }
    return false;
}

/* Saturates, so that the size check refuses a length that this machine cannot hold. */
static bool take_length(struct cursor *text, size_t *length)
{
    skip_spaces(text);
    const char *start = text->at;
    for (*length = 0; text->at < text->end && *text->at >= '0' && *text->at <= '9'; text->at++)
        *length = *length >= SIZE_MAX / 10 ? SIZE_MAX : *length * 10 + (size_t)(*text->at - '0');
    if (text->at == start)
        return false;
    take(text, "L"); /* Python 2's long integers */
    return true;
}

static bool take_shape(struct cursor *text, struct header *header)
{
    if (!take(text, "("))
        return false;
    while (!take(text, ")")) {
        if (header->n_axes == MAX_AXES || !take_length(text, &header->shape[header->n_axes++]))
            return false;
        if (!take(text, ","))
            return take(text, ")");
    }
    return true;
}

static bool take_dictionary(struct cursor *text, struct header *header)
{
    bool has_type = false, has_order = false, has_shape = false;
    if (!take(text, "{"))
        return false;
    for (int n_keys = 0; n_keys < 3; n_keys++) {
        char key[MAX_WORD];
        if ((n_keys > 0 && !take(text, ",")) || !take_string(text, key) || !take(text, ":"))
            return false;
        if (strcmp(key, "descr") == 0) {
            has_type = take_string(text, header->type);
        } else if (strcmp(key, "shape") == 0) {
            has_shape = take_shape(text, header);
        } else if (strcmp(key, "fortran_order") == 0) {
            header->fortran_order = take(text, "True");
            has_order = header->fortran_order || take(text, "False");
        }
    }
    take(text, ",");
    bool closed = take(text, "}");
    skip_spaces(text);
    return has_type && has_order && has_shape && closed && text->at == text->end;
}

/* ---- What the header means ------------------------------------------------------------------ */

static bool has_at(const unsigned char *bytes, size_t size, size_t offset, const char *word)
{
    return size >= offset + strlen(word) && memcmp(bytes + offset, word, strlen(word)) == 0;
}

static bool contains(const unsigned char *bytes, size_t size, const char *word)
{
    for (size_t offset = 0; offset < size && offset < MAX_HEADER; offset++)
        if (has_at(bytes, size, offset, word))
            return true;
    return false;
}

static bool refuse_other_format(const unsigned char *bytes, size_t size, npy_matrix *matrix)
{
    bool is_zip = has_at(bytes, size, 0, "PK\3\4");
    if (size == 0)
        return refuse(matrix, "the file is empty");
    if (is_zip ? contains(bytes, size, "data.pkl") : bytes[0] == 0x80)
        return refuse(matrix, "this is a pickle, as torch.save writes; use "
                              "numpy.save(path, tensor.detach().float().cpu().numpy())");
    if (is_zip)
        return refuse(matrix, "this is a .npz archive; unzip it, and give one of its .npy files");
    return refuse(matrix, "this is not a .npy file; write one with numpy.save");
}

static bool check_type(struct header *header, npy_matrix *matrix)
{
    const char *type = header->type;
    bool has_byte_order = type[0] == '<' || type[0] == '>';
    const char *code = has_byte_order || type[0] == '|' ? type + 1 : type;
    if (has_byte_order && code[0] == 'f' && code[1] && strchr("248", code[1]) && !code[2]) {
        header->element_size = (size_t)(code[1] - '0');
        return true;
    }
    if (strcmp(code, "V2") == 0)
        return refuse(matrix, "the array holds raw 2-byte values, as NumPy saves bfloat16; "
                              "convert it to float32 before saving");
    if (code[0] == 'i' || code[0] == 'u')
        return refuse(matrix, "the array holds integers ('%s'); logits must be floats", type);
    if (code[0] == 'O')
        return refuse(matrix, "the array holds pickled Python objects; stack them as floats");
    return refuse(matrix, "the array's type is '%s', not float16, float32 or float64", type);
}

static bool check_shape(struct header *header, npy_matrix *matrix)
{
    if (header->n_axes == 0)
        return refuse(matrix, "the array is a single number, not a row of logits");
    const size_t most_values = (SIZE_MAX / 2 - MAX_HEADER) / sizeof(double);
    header->n_values = 1;
    for (size_t axis = 0; axis < header->n_axes; axis++) {
        if (header->shape[axis] == 0)
            return refuse(matrix, "the array is empty");
        if (header->shape[axis] > most_values / header->n_values)
            return refuse(matrix, "the array's shape is too large for this machine");
        header->n_values *= header->shape[axis];
    }
    if (header->shape[header->n_axes - 1] == 1 && header->n_values > 1)
        return refuse(matrix, "the last axis has length 1, but it must be the vocabulary; "
                              "squeeze the array before saving");
    header->file_size = header->data_offset + header->n_values * header->element_size;
    return true;
}

/* Looks at no more than MAX_HEADER bytes. */
static bool read_header(const unsigned char *bytes, size_t size, struct header *header,
                        npy_matrix *matrix)
{
    const size_t length_offset = MAGIC_SIZE + 2;
    *header = (struct header){0};
    if (!has_at(bytes, size, 0, MAGIC))
        return refuse_other_format(bytes, size, matrix);
    if (size < length_offset + 4)
        return refuse(matrix, "the file is truncated in its header");
    int major = bytes[MAGIC_SIZE], minor = bytes[MAGIC_SIZE + 1];
    if (major < 1 || major > 3 || minor != 0)
        return refuse(matrix, "the format's version is %d.%d, not 1.0, 2.0 or 3.0", major, minor);

    size_t length_size = major == 1 ? 2 : 4;
    size_t text_offset = length_offset + length_size;
    uint64_t text_size = read_unsigned(bytes + length_offset, length_size, false);
    if (text_size > MAX_HEADER - text_offset)
        return refuse(matrix, "the header is longer than %d bytes", MAX_HEADER);
    header->data_offset = text_offset + (size_t)text_size;
    if (header->data_offset > size)
        return refuse(matrix, "the file is truncated in its header");

    struct cursor text = {(const char *)bytes + text_offset,
                          (const char *)bytes + header->data_offset};
    if (take_dictionary(&text, header))
        return check_type(header, matrix) && check_shape(header, matrix);
    if (contains(bytes, header->data_offset, "'descr': ["))
        return refuse(matrix, "the array holds records; save the field with the logits alone");
    return refuse(matrix, "the header is damaged");
}

/* ---- The values ----------------------------------------------------------------------------- */

static float from_half(uint32_t bits)
{
    uint32_t exponent = bits >> 10 & 31, fraction = bits & 1023;
    float magnitude = fraction ? NAN : INFINITY;
    if (exponent == 0)
        magnitude = (float)fraction * 0x1p-24f;
    else if (exponent < 31)
        magnitude = (float)(1024 + fraction) * (float)(1u << exponent) * 0x1p-25f;
    return bits >> 15 ? -magnitude : magnitude;
}

static double read_value(const unsigned char *bytes, size_t size, bool big_endian)
{
    if (size == 2)
        return from_half((uint32_t)read_unsigned(bytes, 2, big_endian));
    if (size == 4) {
        union {
            uint32_t bits;
            float value;
        } single = {(uint32_t)read_unsigned(bytes, 4, big_endian)};
        return single.value;
    }
    union {
        uint64_t bits;
        double value;
    } wide = {read_unsigned(bytes, 8, big_endian)};
    return wide.value;
}

/* Where a row begins when the first axis varies fastest. */
static size_t fortran_row_start(const struct header *header, size_t row)
{
    size_t start = 0;
    for (size_t axis = header->n_axes - 1; axis-- > 0;) {
        start = start * header->shape[axis] + row % header->shape[axis];
        row /= header->shape[axis];
    }
    return start;
}

static bool read_values(const unsigned char *data, const struct header *header, npy_matrix *matrix)
{
    size_t size = header->element_size;
    size_t step = header->fortran_order ? matrix->n_rows : 1;
    bool big_endian = header->type[0] == '>';
    float *next = matrix->values;
    for (size_t row = 0; row < matrix->n_rows; row++) {
        size_t start =
            header->fortran_order ? fortran_row_start(header, row) : row * matrix->n_columns;
        for (size_t column = 0; column < matrix->n_columns; column++) {
            double value = read_value(data + (start + column * step) * size, size, big_endian);
            /* As +inf it would tie with every other such logit. */
            if (value > FLT_MAX && !isinf(value))
                return refuse(matrix, "logit %zu of row %zu is %g, too large for float32", column,
                              row, value);
            *next++ = value < -FLT_MAX ? -INFINITY : (float)value;
        }
    }
    return true;
}

bool npy_parse(const void *bytes, size_t size, npy_matrix *matrix)
{
    struct header header;
    *matrix = (npy_matrix){0};
    if (!read_header(bytes, size, &header, matrix))
        return false;
    if (size < header.file_size)
        return refuse(matrix, "the file is truncated: it has %zu of %zu bytes", size,
                      header.file_size);
    if (size > header.file_size)
        return refuse(matrix, "more bytes follow the array; if several arrays were saved to this "
                              "file, stack them into one");

    matrix->values = malloc(header.n_values * sizeof(float));
    if (!matrix->values)
        return refuse(matrix, "out of memory for %zu logits", header.n_values);
    matrix->n_columns = header.shape[header.n_axes - 1];
    matrix->n_rows = 1;
    for (size_t axis = 0; axis + 1 < header.n_axes; axis++)
        matrix->n_rows *= header.shape[axis];
    if (read_values((const unsigned char *)bytes + header.data_offset, &header, matrix))
        return true;
    npy_free(matrix);
    return false;
}

/* Reads the header first and then grows with the data, so that neither a large file of another kind
 * nor a header that claims too much costs memory. One byte past the array shows that more follow.
 */
static bool read_file(FILE *file, unsigned char **bytes, size_t *size, npy_matrix *matrix)
{
    struct header header;
    for (size_t capacity = MAX_HEADER;;) {
        unsigned char *grown = realloc(*bytes, capacity);
        if (!grown)
            return refuse(matrix, "out of memory for %zu bytes", capacity);
        *bytes = grown;
        *size += fread(grown + *size, 1, capacity - *size, file);
        if (ferror(file))
            return refuse(matrix, "%s", strerror(errno));
        if (!read_header(grown, *size, &header, matrix))
            return false;
        if (*size < capacity || *size > header.file_size)
            return true;
        capacity = capacity > header.file_size / 2 ? header.file_size + 1 : capacity * 2;
    }
}

bool npy_load(const char *path, npy_matrix *matrix)
{
    *matrix = (npy_matrix){0};
    FILE *file = fopen(path, "rb");
    if (!file)
        return refuse(matrix, "%s", strerror(errno));
    unsigned char *bytes = NULL;
    size_t size = 0;
    bool loaded = read_file(file, &bytes, &size, matrix) && npy_parse(bytes, size, matrix);
    free(bytes);
    fclose(file);
    return loaded;
}

void npy_free(npy_matrix *matrix)
{
    free(matrix->values);
    matrix->values = NULL;
    matrix->n_rows = matrix->n_columns = 0;
}
