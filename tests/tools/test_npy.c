#include "npy.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define HEADER(type, order, shape)                                                                 \
    "{'descr': '" type "', 'fortran_order': " order ", 'shape': " shape ", }  \n"
#define BYTES(literal) literal, sizeof(literal) - 1

struct file {
    char bytes[512];
    size_t size;
};

static struct file make_file(int version, const char *header, const char *data, size_t data_size)
{
    struct file file = {"\x93NUMPY", version == 1 ? 10 : 12};
    file.bytes[6] = (char)version;
    file.bytes[8] = (char)strlen(header);
    memcpy(stpcpy(file.bytes + file.size, header), data, data_size);
    file.size += strlen(header) + data_size;
    return file;
}

/* From a block of the exact size, so that a sanitizer sees any read past the end. */
static bool parse(const char *bytes, size_t size, npy_matrix *matrix)
{
    char *copy = memcpy(malloc(size ? size : 1), bytes, size);
    bool parsed = npy_parse(copy, size, matrix);
    free(copy);
    return parsed;
}

static void assert_reads(struct file file, size_t n_rows, size_t n_columns, const float *expected)
{
    npy_matrix matrix;
    if (!parse(file.bytes, file.size, &matrix))
        fail_msg("%s", matrix.error);
    assert_int_equal(matrix.n_rows, n_rows);
    assert_int_equal(matrix.n_columns, n_columns);
    assert_memory_equal(matrix.values, expected, n_rows * n_columns * sizeof(float));
    npy_free(&matrix);
}

static void assert_refuses(const char *bytes, size_t size, const char *cause)
{
    npy_matrix matrix;
    assert_false(parse(bytes, size, &matrix));
    assert_null(matrix.values);
    if (!strstr(matrix.error, cause))
        fail_msg("no '%s' in '%s'", cause, matrix.error);
}

static void every_version_type_and_byte_order(void **state)
{
    (void)state;
    static const struct {
        const char *header, *data;
        size_t size;
    } cases[] = {
        {HEADER("<f2", "False", "(2,)"), BYTES("\0\x3e\0\xc0")},
        {HEADER(">f2", "False", "(2,)"), BYTES("\x3e\0\xc0\0")},
        {HEADER("<f4", "False", "(1, 2)"), BYTES("\0\0\xc0\x3f\0\0\0\xc0")},
        {HEADER(">f4", "True", "(1, 1, 2)"), BYTES("\x3f\xc0\0\0\xc0\0\0\0")},
        {HEADER("<f8", "False", "(1L, 2L)"), BYTES("\0\0\0\0\0\0\xf8\x3f\0\0\0\0\0\0\0\xc0")},
        {"{\"shape\":(2,),\"fortran_order\":False,\"descr\":\">f8\"}",
         BYTES("\x3f\xf8\0\0\0\0\0\0\xc0\0\0\0\0\0\0\0")},
    };
    for (int version = 1; version <= 3; version++)
        for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
            assert_reads(make_file(version, cases[i].header, cases[i].data, cases[i].size), 1, 2,
                         (const float[]){1.5f, -2});
}

static void extreme_values(void **state)
{
    (void)state;
    assert_reads(make_file(1, HEADER(">f2", "False", "(6,)"),
                           BYTES("\0\1\x03\xff\x7b\xff\x80\0\xfc\0\x7c\0")),
                 1, 6, (const float[]){0x1p-24f, 0x3ffp-24f, 65504, -0.0f, -INFINITY, INFINITY});
    assert_reads(make_file(1, HEADER(">f8", "False", "(2,)"),
                           BYTES("\xff\xef\0\0\0\0\0\0\x7f\xf0\0\0\0\0\0\0")),
                 1, 2, (const float[]){-INFINITY, INFINITY});

    struct file file = make_file(1, HEADER(">f8", "False", "(1,)"), BYTES("\x7f\xef\0\0\0\0\0\0"));
    assert_refuses(file.bytes, file.size, "too large for float32");
    npy_matrix matrix;
    file = make_file(1, HEADER(">f2", "False", "(1,)"), BYTES("\x7e\0"));
    assert_true(parse(file.bytes, file.size, &matrix) && isnan(matrix.values[0]));
    npy_free(&matrix);
}

static void leading_axes_number_the_rows_in_either_layout(void **state)
{
    (void)state;
    /* The numbers 0 to 11. */
    const char data[] =
        "\0\0\x3c\0\x40\0\x42\0\x44\0\x45\0\x46\0\x47\0\x48\0\x48\x80\x49\0\x49\x80";
    assert_reads(make_file(1, HEADER(">f2", "False", "(2, 3, 2)"), BYTES(data)), 6, 2,
                 (const float[]){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
    assert_reads(make_file(1, HEADER(">f2", "True", "(3, 4)"), BYTES(data)), 3, 4,
                 (const float[]){0, 3, 6, 9, 1, 4, 7, 10, 2, 5, 8, 11});
    assert_reads(make_file(1, HEADER(">f2", "True", "(2, 3, 2)"), BYTES(data)), 6, 2,
                 (const float[]){0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11});
}

static void other_arrays_are_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {HEADER("<i8", "False", "(1,)"), "integers"},
        {HEADER("|u1", "False", "(8,)"), "integers"},
        {HEADER("<V2", "False", "(4,)"), "bfloat16"},
        {HEADER("|O", "False", "(1,)"), "objects"},
        {HEADER("<c8", "False", "(1,)"), "'<c8'"},
        {HEADER("<f16", "False", "(1,)"), "'<f16'"},
        {HEADER("\x1b", "False", "(1,)"), "damaged"},
        {"{'descr': [('a', '<f4')], 'fortran_order': False, 'shape': (2,), }", "records"},
        {"{'descr': '<f4', 'descr': '<f4', 'shape': (2,), }", "damaged"},
        {HEADER("<f4", "False", "(-2,)"), "damaged"},
        {HEADER("<f8", "False", "()"), "single number"},
        {HEADER("<f4", "False", "(0, 2)"), "empty"},
        {HEADER("<f4", "False", "(2, 1)"), "last axis"},
        {HEADER("<f4", "False", "(4294967296, 4294967296)"), "too large"},
        {HEADER("<f4", "False", "(18446744073709551618,)"), "too large"},
        {HEADER("<f4", "False", "(3,)"), "truncated"},
        {HEADER("<f4", "False", "(1,)"), "more bytes follow"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct file file = make_file(1, cases[i][0], BYTES("12345678"));
        assert_refuses(file.bytes, file.size, cases[i][1]);
    }
}

static void other_files_are_named(void **state)
{
    (void)state;
    assert_refuses(BYTES(""), "empty");
    assert_refuses(BYTES("1.0,2.0\n"), "not a .npy file");
    assert_refuses(BYTES("PK\3\4....arr_0.npy"), ".npz");
    assert_refuses(BYTES("PK\3\4....logits/data.pkl"), "torch.save");
    assert_refuses(BYTES("\x80\2\x8a\n"), "torch.save");
    assert_refuses(BYTES("\x93NUMPY\4\0\0\0\0\0"), "version is 4.0");
    assert_refuses(BYTES("\x93NUMPY\2\0\xff\xff\xff\xff"), "header is longer");
}

static void damage_never_changes_the_shape(void **state)
{
    (void)state;
    const struct file whole =
        make_file(2, HEADER("<f4", "False", "(2, 2)"), BYTES("0123456789abcdef"));
    for (size_t at = 0; at < whole.size; at++) {
        assert_refuses(whole.bytes, at, at < 6 ? "file" : "truncated");
        for (int byte = 0; byte < 256; byte++) {
            struct file file = whole;
            file.bytes[at] = (char)byte;
            npy_matrix matrix;
            if (parse(file.bytes, file.size, &matrix))
                assert_true(matrix.n_rows == 2 && matrix.n_columns == 2);
            else
                assert_true(matrix.error[0] && !matrix.values);
            npy_free(&matrix);
        }
    }
}

static void files_are_loaded(void **state)
{
    (void)state;
    npy_matrix matrix;
    assert_true(npy_load(TEST_DATA_DIR "/gpt2.npy", &matrix));
    assert_true(matrix.n_rows == 2 && matrix.n_columns == 50257);
    assert_true(matrix.values[2 * 50257 - 1] == -0x1.d20220p+5f);
    npy_free(&matrix);
    assert_false(npy_load(TEST_DATA_DIR "/missing.npy", &matrix));
    assert_string_equal(matrix.error, "No such file or directory");
    assert_false(npy_load(TEST_DATA_DIR, &matrix));
    assert_string_equal(matrix.error, "Is a directory");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_version_type_and_byte_order),
        cmocka_unit_test(extreme_values),
        cmocka_unit_test(leading_axes_number_the_rows_in_either_layout),
        cmocka_unit_test(other_arrays_are_named),
        cmocka_unit_test(other_files_are_named),
        cmocka_unit_test(damage_never_changes_the_shape),
        cmocka_unit_test(files_are_loaded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
