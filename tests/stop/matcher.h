/* Short ways to drive a stop matcher. */
#ifndef TESTS_STOP_MATCHER_H
#define TESTS_STOP_MATCHER_H

#include "support/testing.h"

#include <stdlib.h>

#define MATCHER(...) matcher_of((const char *[]){__VA_ARGS__, NULL})

static inline sampling_stop *matcher_of(const char *const *strings)
{
    size_t sizes[8], n_strings = 0;
    for (; strings[n_strings]; n_strings++)
        sizes[n_strings] = strlen(strings[n_strings]);
    sampling_stop *stop;
    assert_ok(sampling_stop_create(&stop));
    assert_ok(sampling_stop_set_strings(stop, strings, sizes, n_strings));
    return stop;
}

static inline int64_t stop_field(sampling_stop *stop, sampling_stop_field field)
{
    int64_t value;
    assert_ok(sampling_stop_get(stop, field, &value));
    return value;
}

/* What the call gave back, as a string that lasts until the next one. */
static inline const char *terminated(const char *text, size_t size)
{
    static char copy[64];
    assert_true(size < sizeof copy);
    memcpy(copy, text, size);
    copy[size] = '\0';
    return copy;
}

static inline const char *feed(sampling_stop *stop, const char *piece)
{
    const char *text;
    size_t size;
    assert_ok(sampling_stop_feed(stop, piece, strlen(piece), &text, &size));
    return terminated(text, size);
}

static inline const char *flush(sampling_stop *stop)
{
    const char *text;
    size_t size;
    assert_ok(sampling_stop_flush(stop, &text, &size));
    return terminated(text, size);
}

#define ASSERT_SHOWS(stop, piece, shown) assert_string_equal(feed(stop, piece), shown)
#define ASSERT_MATCH(stop, index, token, byte)                                                     \
    do {                                                                                           \
        assert_int_equal(stop_field(stop, SAMPLING_STOP_FIELD_MATCHED), index);                    \
        assert_int_equal(stop_field(stop, SAMPLING_STOP_FIELD_MATCH_TOKEN), token);                \
        assert_int_equal(stop_field(stop, SAMPLING_STOP_FIELD_MATCH_BYTE), byte);                  \
    } while (0)

/* The caller frees the bytes. */
static inline unsigned char *save_matcher(const sampling_stop *stop, size_t *size)
{
    assert_int_equal(sampling_stop_save(stop, NULL, 0, size), SAMPLING_SHORT_BUFFER);
    unsigned char *bytes = malloc(*size);
    assert_ok(sampling_stop_save(stop, bytes, *size, size));
    return bytes;
}

#endif
