/* Vocabulary files, and how text reaches the terminal. */
#include "run.h"

#include <locale.h>
#include <stdlib.h>

static void use_utf8(void)
{
    if (!setlocale(LC_CTYPE, "C.UTF-8"))
        skip();
    setenv("LC_ALL", "C.UTF-8", 1);
}

/* Prints the first three tokens in order. */
static const struct result *list_vocab(const char *path)
{
    return RUN("draw", SMOLLM2, "--row=0", "--n-vocab=3", "--vocab", path, "--temperature=0",
               "--logit-bias=0=200,1=100", "--presence-penalty=1000", "--count=3");
}
#define LIST_VOCAB(literal) list_vocab(WRITE_FILE("text.vocab", literal))

static void line_ends_and_a_bom_do_not_matter(void **state)
{
    (void)state;
    const char *expected = "0\t\"a\"\n1\t\" b\"\n2\t\"\"\n";
    assert_output(LIST_VOCAB("\"a\"\n\" b\"\n\"\"\n"), expected);
    assert_output(LIST_VOCAB("\"a\"\n\" b\"\n\"\""), expected);
    assert_output(LIST_VOCAB("\"a\"\r\" b\"\r\"\"\r"), expected);
    assert_output(LIST_VOCAB("\xef\xbb\xbf\"a\"\r\n\" b\"\r\n\"\"\r\n"), expected);
    assert_output(LIST_VOCAB("\n \"a\" \n\n\t\" b\"\n\"\"\n\n"), expected);
}

static void a_bad_vocabulary_names_its_fault(void **state)
{
    (void)state;
    assert_refused(LIST_VOCAB(""), 1, "has no tokens");
    assert_refused(LIST_VOCAB("\"a\"\n\"b\"\n"), 1, "add --n-vocab 2");
    assert_refused(LIST_VOCAB("\"a\"\n\"b\"\n\"c\"\n\"d\"\n"), 1, "more tokens");
    assert_refused(LIST_VOCAB("\"a\"\r\nb\r\n"), 1, "line 2: expected one JSON string");
    assert_refused(LIST_VOCAB("\"a\"\n\"b\n"), 1, "line 2: the string has no closing quote");
    assert_refused(LIST_VOCAB("\"a\", \"b\""), 1, "line 1: more text follows");
    assert_refused(LIST_VOCAB("\"\\x41\""), 1, "escape");
    assert_refused(LIST_VOCAB("\"\\u12"), 1, "escape");
    assert_refused(LIST_VOCAB("\xff\xfe\"\0a\0\"\0"), 1, "not UTF-8");
    assert_refused(LIST_VOCAB("\"\0a\0\"\0"), 1, "must be UTF-8");
    assert_refused(list_vocab(TEST_DATA_DIR), 1, "directory");
}

static void json_escapes_are_read(void **state)
{
    (void)state;
    use_utf8();
    assert_output(LIST_VOCAB("\"\\u00e9\\u20AC\\ud83d\\ude00\xc3\xa9\"\n"
                             "\"\\\"\\\\\\/\\b\\f\\n\\r\\t\\u0000\"\n"
                             "\"\\ud83d.\"\n"),
                  "0\t\"\xc3\xa9\xe2\x82\xac\xf0\x9f\x98\x80\xc3\xa9\"\n"
                  "1\t\"\\\"\\\\/\\x08\\x0c\\n\\r\\t\\x00\"\n"
                  "2\t\"\\xed\\xa0\\xbd.\"\n");
}

static void nothing_acts_on_the_terminal(void **state)
{
    (void)state;
    use_utf8();
    assert_output(LIST_VOCAB("\"\\u001b[2J\\u007f\\u009b\"\n"
                             "\"a\\u202e\\u2066\\u200f\\u061c\\u2028\\ufeff\\udb40\\udc41\"\n"
                             "\"\x9b\xc0\x9b\xe2\x82\"\n"),
                  "0\t\"\\x1b[2J\\x7f\\u009b\"\n"
                  "1\t\"a\\u202e\\u2066\\u200f\\u061c\\u2028\\ufeff\\U000e0041\"\n"
                  "2\t\"\\x9b\\xc0\\x9b\\xe2\\x82\"\n");
    assert_output(RUN("draw", "\x1b]0;\a\r\n=1"), "0\t\\x1b]0;\\x07\\r\\n\n");
    assert_refused(RUN("draw", "\x1b[2J.npy"), 1, "sampling: \\x1b[2J.npy: ");
    assert_refused(RUN("draw", "--\xc2\x9b"), 2, "'--\\u009b'");
}

static void other_locales_get_ascii(void **state)
{
    (void)state;
    setenv("LC_ALL", "C", 1);
    assert_output(RUN("draw", "\xc3\xa9=1"), "0\t\\xc3\\xa9\n");
}

static void columns_stay_aligned(void **state)
{
    (void)state;
    use_utf8();
#define CAT "\xe7\x8c\xab" /* two columns wide */
#define ACUTE "\xcc\x81"   /* none */
    const struct result *result = RUN("explain", CAT "=5", "e" ACUTE "=4", ACUTE "=3", "\t=2",
                                      "0123456789012345678901234567890" CAT "=1");
    assert_contains(result->out, "\n" CAT "                                   5.00 ");
    assert_contains(result->out, "\ne" ACUTE "                                    4.00 ");
    assert_contains(result->out, "\n\\u0301                               3.00 ");
    assert_contains(result->out, "\n\\t                                   2.00 ");
    assert_contains(result->out, "\n0123456789012345678901234567890...   1.00 ");
}

int main(int argc, char **argv)
{
    (void)argc;
    run_set_command(argv + 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(line_ends_and_a_bom_do_not_matter),
        cmocka_unit_test(a_bad_vocabulary_names_its_fault),
        cmocka_unit_test(json_escapes_are_read),
        cmocka_unit_test(nothing_acts_on_the_terminal),
        cmocka_unit_test(other_locales_get_ascii),
        cmocka_unit_test(columns_stay_aligned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
