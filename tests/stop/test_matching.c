#include "stop/matcher.h"

static int destroy_matcher(void **state)
{
    sampling_stop_destroy(*state);
    return 0;
}

static void a_stop_across_tokens_is_never_shown(void **state)
{
    sampling_stop *stop = *state = MATCHER("\nQ:");
    ASSERT_SHOWS(stop, "ok", "ok");
    ASSERT_SHOWS(stop, "\n", "");
    ASSERT_SHOWS(stop, "Q", "");
    ASSERT_MATCH(stop, -1, -1, -1);
    ASSERT_SHOWS(stop, ": x", "");
    ASSERT_SHOWS(stop, "more", "");
    assert_string_equal(flush(stop), "");
    ASSERT_MATCH(stop, 0, 3, 2);
    assert_int_equal(stop_field(stop, SAMPLING_STOP_FIELD_FED_TOKENS), 5);
    assert_int_equal(stop_field(stop, SAMPLING_STOP_FIELD_RELEASED_TOKENS), 1);
}

static void held_text_comes_back_at_the_end(void **state)
{
    sampling_stop *stop = *state = MATCHER("</x>");
    ASSERT_SHOWS(stop, "1 <", "1 ");
    ASSERT_SHOWS(stop, "/", "");
    assert_int_equal(stop_field(stop, SAMPLING_STOP_FIELD_RELEASED_TOKENS), 0);
    assert_string_equal(flush(stop), "</");
    assert_int_equal(stop_field(stop, SAMPLING_STOP_FIELD_RELEASED_TOKENS), 2);
    assert_string_equal(flush(stop), "");
    ASSERT_SHOWS(stop, "x>", "x>");
}

static void a_stop_may_begin_inside_a_false_start(void **state)
{
    sampling_stop *stop = *state = MATCHER("aab");
    ASSERT_SHOWS(stop, "a", "");
    ASSERT_SHOWS(stop, "a", "");
    ASSERT_SHOWS(stop, "a", "a");
    ASSERT_SHOWS(stop, "b", "");
    ASSERT_MATCH(stop, 0, 3, 1);
}

static void the_earliest_end_wins_however_the_text_is_split(void **state)
{
    sampling_stop *stop = *state = MATCHER("abcd", "bc");
    for (unsigned cuts = 0; cuts < 16; cuts++) {
        char shown[8] = "";
        size_t n_shown = 0;
        for (size_t start = 0, end = 1; end <= 5; end++) {
            if (end < 5 && !(cuts >> (end - 1) & 1))
                continue;
            const char *text;
            size_t size;
            assert_ok(sampling_stop_feed(stop, &"xabcd"[start], end - start, &text, &size));
            memcpy(shown + n_shown, text, size);
            n_shown += size;
            start = end;
        }
        assert_string_equal(shown, "xa");
        assert_int_equal(stop_field(stop, SAMPLING_STOP_FIELD_MATCHED), 1);
        assert_ok(sampling_stop_reset(stop));
    }
}

static void of_stops_that_end_together_the_longest_wins_then_the_first(void **state)
{
    sampling_stop *stop = *state = MATCHER("c", "abc", "bc", "abc");
    ASSERT_SHOWS(stop, "xabc", "x");
    ASSERT_MATCH(stop, 1, 0, 1);
}

static void a_long_stop_delays_nothing(void **state)
{
    sampling_stop *stop = *state = MATCHER("##########");
    ASSERT_SHOWS(stop, "hello", "hello");
}

static void characters_come_out_whole(void **state)
{
    sampling_stop *stop = *state = MATCHER(NULL);
    ASSERT_SHOWS(stop, "\xE2\x82", "");
    ASSERT_SHOWS(stop, "\xAC", "\xE2\x82\xAC");
    ASSERT_SHOWS(stop, "a\xF0\x9F\x98", "a");
    assert_string_equal(flush(stop), "\xF0\x9F\x98");
}

static void bytes_that_begin_no_character_are_not_held(void **state)
{
    sampling_stop *stop = *state = MATCHER(NULL);
    const char *invalid[] = {"\x80",     "\xC0",     "\xF5",     "\xFF",  "\xE0\x80",
                             "\xED\xA0", "\xF0\x80", "\xF4\x90", "\xE2 ", "\xF0\x9F "};
    for (size_t i = 0; i < COUNT(invalid); i++)
        ASSERT_SHOWS(stop, invalid[i], invalid[i]);
}

static void a_stop_may_contain_nul(void **state)
{
    sampling_stop *stop = *state = MATCHER(NULL);
    assert_ok(sampling_stop_set_strings(stop, (const char *[]){"a\0b"}, (size_t[]){3}, 1));
    const char *text;
    size_t size;
    assert_ok(sampling_stop_feed(stop, "aa\0b", 4, &text, &size));
    ASSERT_MATCH(stop, 0, 0, 1);
    assert_memory_equal(sampling_stop_string(stop, 0, &size), "a\0b", 3);
    assert_int_equal(size, 3);
    assert_null(sampling_stop_string(stop, 1, &size));
}

static void a_stop_counts_once_it_ends_past_min_tokens(void **state)
{
    sampling_stop *stop = *state = MATCHER("ab");
    assert_ok(sampling_stop_set(stop, SAMPLING_STOP_FIELD_MIN_TOKENS, 2));
    ASSERT_SHOWS(stop, "ab", "ab");
    ASSERT_SHOWS(stop, "aba", "ab");
    ASSERT_SHOWS(stop, "b", "");
    ASSERT_MATCH(stop, 0, 2, 4);
}

static void include_shows_the_stop_and_nothing_after(void **state)
{
    sampling_stop *stop = *state = MATCHER("END");
    assert_ok(sampling_stop_set(stop, SAMPLING_STOP_FIELD_INCLUDE, 1));
    ASSERT_SHOWS(stop, "an E", "an E");
    ASSERT_SHOWS(stop, "ND.", "ND");
    ASSERT_MATCH(stop, 0, 1, 3);
}

static void paused_text_is_part_of_no_stop(void **state)
{
    sampling_stop *stop = *state = MATCHER("ab");
    ASSERT_SHOWS(stop, "a", "");
    assert_ok(sampling_stop_set(stop, SAMPLING_STOP_FIELD_PAUSED, 1));
    ASSERT_SHOWS(stop, "baba", "ababa");
    assert_ok(sampling_stop_set(stop, SAMPLING_STOP_FIELD_PAUSED, 0));
    ASSERT_SHOWS(stop, "b", "b");
    assert_ok(sampling_stop_rollback(stop, 2));
    assert_int_equal(stop_field(stop, SAMPLING_STOP_FIELD_PAUSED), 1);
}

static void a_rollback_undoes_a_match_and_a_flush(void **state)
{
    sampling_stop *stop = *state = MATCHER("abc");
    ASSERT_SHOWS(stop, "xa", "x");
    ASSERT_SHOWS(stop, "bc", "");
    assert_ok(sampling_stop_rollback(stop, 1));
    ASSERT_MATCH(stop, -1, -1, -1);
    ASSERT_SHOWS(stop, "b", "");
    assert_string_equal(flush(stop), "ab");
    assert_ok(sampling_stop_rollback(stop, 1));
    ASSERT_SHOWS(stop, "y", "ay");
}

static void a_refusal_says_why_and_changes_nothing(void **state)
{
    sampling_stop *stop = *state = MATCHER("ab");
    const char *strings[] = {"x", ""}, *text;
    size_t sizes[] = {1, 0}, size;
    assert_invalid(sampling_stop_set_strings(stop, strings, sizes, 2));
    assert_string_equal(sampling_stop_error(stop), "stop string 1 is empty");
    assert_invalid(sampling_stop_set_strings(stop, NULL, sizes, 1));
    assert_invalid(sampling_stop_set_strings(stop, strings, NULL, 1));
    assert_invalid(sampling_stop_set_strings(stop, (const char *[]){NULL}, sizes, 1));
    ASSERT_SHOWS(stop, "xa", "x");
    assert_invalid(sampling_stop_set_strings(stop, strings, sizes, 1));
    assert_invalid(sampling_stop_rollback(stop, 2));
    assert_invalid(sampling_stop_set(stop, SAMPLING_STOP_FIELD_MIN_TOKENS, -1));
    assert_invalid(sampling_stop_set(stop, SAMPLING_STOP_FIELD_PAUSED, 2));
    assert_invalid(sampling_stop_set(stop, SAMPLING_STOP_FIELD_MATCHED, 0));
    assert_status(sampling_stop_get(stop, (sampling_stop_field)8, &(int64_t){0}),
                  SAMPLING_UNKNOWN_NAME);
    assert_invalid(sampling_stop_get(stop, SAMPLING_STOP_FIELD_MATCHED, NULL));
    assert_invalid(sampling_stop_feed(stop, NULL, 1, &text, &size));
    assert_invalid(sampling_stop_feed(stop, "x", 1, NULL, &size));
    assert_invalid(sampling_stop_flush(stop, &text, NULL));
    assert_invalid(sampling_stop_feed(stop, "x", SAMPLING_LIMIT_TEXT - 1, &text, &size));
    assert_non_null(strstr(sampling_stop_error(stop), "268435456"));
    assert_invalid(sampling_stop_feed(stop, "x", SIZE_MAX, &text, &size));
    ASSERT_SHOWS(stop, "b", "");
    ASSERT_MATCH(stop, 0, 1, 1);
}

static void null_handles_give_a_status(void **state)
{
    sampling_stop *stop = *state = MATCHER(NULL), *other;
    const char *text;
    size_t size;
    assert_invalid(sampling_stop_create(NULL));
    assert_invalid(sampling_stop_set_strings(NULL, NULL, NULL, 0));
    assert_invalid(sampling_stop_set(NULL, SAMPLING_STOP_FIELD_PAUSED, 1));
    assert_invalid(sampling_stop_get(NULL, SAMPLING_STOP_FIELD_PAUSED, &(int64_t){0}));
    assert_invalid(sampling_stop_feed(NULL, "", 0, &text, &size));
    assert_invalid(sampling_stop_flush(NULL, &text, &size));
    assert_invalid(sampling_stop_clone(NULL, &other));
    assert_invalid(sampling_stop_clone(stop, NULL));
    assert_invalid(sampling_stop_rollback(NULL, 0));
    assert_invalid(sampling_stop_reset(NULL));
    assert_invalid(sampling_stop_save(NULL, NULL, 0, &size));
    assert_invalid(sampling_stop_save(stop, NULL, 0, NULL));
    assert_invalid(sampling_stop_load(NULL, 1, &other));
    assert_invalid(sampling_stop_load("", 0, NULL));
    assert_null(sampling_stop_string(NULL, 0, NULL));
    assert_non_null(sampling_stop_error(NULL));
    sampling_stop_destroy(NULL);
    assert_ok(sampling_stop_feed(stop, NULL, 0, &text, &size));
}

static void one_stop_may_fill_the_limit(void **state)
{
    enum {
        SIZE = SAMPLING_LIMIT_STOP_BYTES
    };
    static char string[SIZE + 1];
    memset(string, 'a', sizeof string);
    string[SIZE - 1] = 'b';
    sampling_stop *stop = *state = MATCHER(NULL);
    const char *strings[] = {string, "c"}, *text;
    size_t sizes[] = {SIZE, 1}, size;
    assert_invalid(sampling_stop_set_strings(stop, strings, sizes, 2));
    assert_ok(sampling_stop_set_strings(stop, strings, sizes, 1));

    assert_ok(sampling_stop_feed(stop, string, SIZE - 1, &text, &size));
    assert_int_equal(size, 0);
    for (int i = 0; i < 100000; i++) {
        ASSERT_SHOWS(stop, "a", "a");
        assert_ok(sampling_stop_feed(stop, "c", 1, &text, &size));
        assert_int_equal(size, SIZE);
        assert_ok(sampling_stop_rollback(stop, 1));
    }
    ASSERT_SHOWS(stop, "b", "");
    ASSERT_MATCH(stop, 0, 100001, 100000);
}

static void every_pair_of_bytes_may_be_a_stop(void **state)
{
    enum {
        N_PAIRS = 65536
    };
    static unsigned char pairs[N_PAIRS][2];
    static const char *strings[N_PAIRS];
    static size_t sizes[N_PAIRS];
    for (size_t i = 0; i < N_PAIRS; i++) {
        pairs[i][0] = (unsigned char)i;
        pairs[i][1] = (unsigned char)(i >> 8);
        strings[i] = (const char *)pairs[i];
        sizes[i] = 2;
    }
    sampling_stop *stop = *state = MATCHER(NULL);
    assert_ok(sampling_stop_set_strings(stop, strings, sizes, N_PAIRS));
    for (size_t i = 0; i < N_PAIRS; i++) {
        const char *text;
        size_t size;
        assert_ok(sampling_stop_feed(stop, strings[i], 2, &text, &size));
        ASSERT_MATCH(stop, i, 0, 0);
        assert_ok(sampling_stop_reset(stop));
    }
}

#define MATCHER_TEST(function) cmocka_unit_test_teardown(function, destroy_matcher)

int main(void)
{
    const struct CMUnitTest tests[] = {
        MATCHER_TEST(a_stop_across_tokens_is_never_shown),
        MATCHER_TEST(held_text_comes_back_at_the_end),
        MATCHER_TEST(a_stop_may_begin_inside_a_false_start),
        MATCHER_TEST(the_earliest_end_wins_however_the_text_is_split),
        MATCHER_TEST(of_stops_that_end_together_the_longest_wins_then_the_first),
        MATCHER_TEST(a_long_stop_delays_nothing),
        MATCHER_TEST(characters_come_out_whole),
        MATCHER_TEST(bytes_that_begin_no_character_are_not_held),
        MATCHER_TEST(a_stop_may_contain_nul),
        MATCHER_TEST(a_stop_counts_once_it_ends_past_min_tokens),
        MATCHER_TEST(include_shows_the_stop_and_nothing_after),
        MATCHER_TEST(paused_text_is_part_of_no_stop),
        MATCHER_TEST(a_rollback_undoes_a_match_and_a_flush),
        MATCHER_TEST(a_refusal_says_why_and_changes_nothing),
        MATCHER_TEST(null_handles_give_a_status),
        MATCHER_TEST(one_stop_may_fill_the_limit),
        MATCHER_TEST(every_pair_of_bytes_may_be_a_stop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
