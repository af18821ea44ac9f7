#include "stop/matcher.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Saved by the first release. These bytes never change: a new format gets a fixture of its own. */
static const char VERSION_1[] = "sampling\1\0\0\0\2\0\0\0"
                                "\2\0\0\0"
                                "\3\0\0\0END"
                                "\3\0\0\0\nQ:"
                                "\5\0\0\0"
                                "\10\0\0\0\3\0\0\0END"
                                "\1\0\0\0\3\0\0\0\nQ:"
                                "\0\0\0\0\2\0\0\0EN"
                                "\6\0\0\0\1\0\0\0D"
                                "\0\0\0\0\3\0\0\0.\nQ"
                                "\0\0\0\0"
                                "\1\0\0\0\0\0\0\0"
                                "\xF5\xE3\x42\xDE\x66\xBF\xD9\x14";

enum {
    SIZE = sizeof VERSION_1 - 1,
    CHECKSUM_AT = SIZE - 8
};

static sampling_status load_status(const void *bytes, size_t size)
{
    sampling_stop *stop;
    sampling_status status = sampling_stop_load(bytes, size, &stop);
    assert_true((stop != NULL) == (status == SAMPLING_OK));
    sampling_stop_destroy(stop);
    return status;
}

static void renew_checksum(unsigned char *bytes, size_t covered)
{
    uint64_t checksum = XXH3_64bits(bytes, covered);
    for (size_t i = 0; i < 8; i++)
        bytes[covered + i] = (unsigned char)(checksum >> 8 * i);
}

static void saving_gives_the_bytes_of_version_1(void **state)
{
    (void)state;
    sampling_stop *stop = MATCHER("END", "\nQ:");
    assert_ok(sampling_stop_set(stop, SAMPLING_STOP_FIELD_MIN_TOKENS, 1));
    feed(stop, "END");
    assert_ok(sampling_stop_set(stop, SAMPLING_STOP_FIELD_PAUSED, 1));
    feed(stop, "\nQ:");
    assert_ok(sampling_stop_set(stop, SAMPLING_STOP_FIELD_PAUSED, 0));
    feed(stop, "EN");
    flush(stop);
    assert_ok(sampling_stop_set(stop, SAMPLING_STOP_FIELD_INCLUDE, 1));
    feed(stop, "D");
    assert_ok(sampling_stop_set(stop, SAMPLING_STOP_FIELD_INCLUDE, 0));
    feed(stop, ".\nQ");

    size_t size;
    unsigned char *bytes = save_matcher(stop, &size);
    assert_int_equal(size, SIZE);
    assert_memory_equal(bytes, VERSION_1, SIZE);
    assert_int_equal(sampling_stop_save(stop, bytes, SIZE - 1, &size), SAMPLING_SHORT_BUFFER);
    free(bytes);
    sampling_stop_destroy(stop);
}

static void version_1_loads_and_goes_on(void **state)
{
    (void)state;
    sampling_stop *stop;
    assert_ok(sampling_stop_load(VERSION_1, SIZE, &stop));
    assert_int_equal(stop_field(stop, SAMPLING_STOP_FIELD_RELEASED_TOKENS), 4);
    ASSERT_SHOWS(stop, ":", "");
    ASSERT_MATCH(stop, 1, 5, 10);
    assert_ok(sampling_stop_reset(stop));
    ASSERT_SHOWS(stop, "END", "END");
    sampling_stop_destroy(stop);
}

static void truncated_or_altered_bytes_are_refused(void **state)
{
    (void)state;
    for (size_t size = 0; size < SIZE; size++)
        assert_int_equal(load_status(VERSION_1, size), SAMPLING_DAMAGED_STATE);
    for (size_t bit = 0; bit < (size_t)8 * SIZE; bit++) {
        unsigned char bytes[SIZE];
        memcpy(bytes, VERSION_1, SIZE);
        bytes[bit / 8] ^= (unsigned char)(1 << bit % 8);
        assert_int_equal(load_status(bytes, SIZE), SAMPLING_DAMAGED_STATE);
    }
}

static void a_right_checksum_does_not_excuse_a_wrong_size(void **state)
{
    (void)state;
    for (size_t covered = 0; covered <= SIZE; covered++) {
        unsigned char bytes[SIZE + 8];
        memcpy(bytes, VERSION_1, SIZE);
        renew_checksum(bytes, covered);
        assert_int_equal(load_status(bytes, covered + 8),
                         covered == CHECKSUM_AT ? SAMPLING_OK : SAMPLING_DAMAGED_STATE);
    }
}

static void whatever_loads_saves_as_the_same_bytes(void **state)
{
    (void)state;
    for (size_t at = 0; at < CHECKSUM_AT; at++) {
        for (unsigned value = 0; value < 256; value++) {
            unsigned char bytes[SIZE];
            memcpy(bytes, VERSION_1, SIZE);
            bytes[at] = (unsigned char)value;
            renew_checksum(bytes, CHECKSUM_AT);
            sampling_stop *stop;
            sampling_status status = sampling_stop_load(bytes, SIZE, &stop);
            if (status != SAMPLING_OK) {
                bool is_newer = at >= 8 && at < 12 && value > 0;
                assert_int_equal(status, is_newer ? SAMPLING_NEWER_STATE : SAMPLING_DAMAGED_STATE);
                continue;
            }
            size_t size;
            unsigned char *again = save_matcher(stop, &size);
            assert_int_equal(size, SIZE);
            assert_memory_equal(again, bytes, SIZE);
            free(again);
            sampling_stop_destroy(stop);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(saving_gives_the_bytes_of_version_1),
        cmocka_unit_test(version_1_loads_and_goes_on),
        cmocka_unit_test(truncated_or_altered_bytes_are_refused),
        cmocka_unit_test(a_right_checksum_does_not_excuse_a_wrong_size),
        cmocka_unit_test(whatever_loads_saves_as_the_same_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
