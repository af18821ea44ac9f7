#include "run.h"

#include <sampling/sampling.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void help_lists_every_setting(void **state)
{
    (void)state;
    const struct result *help = RUN("draw", "--help");
    assert_line(help, "--limit N");
    for (size_t setting = 0; setting < sampling_setting_count(); setting++) {
        sampling_setting_info info = {.size = sizeof info};
        assert_int_equal(sampling_setting_describe((sampling_setting)setting, &info), SAMPLING_OK);
        char flag[64];
        snprintf(flag, sizeof flag, "\n  --%s ", info.name);
        for (char *underscore; (underscore = strchr(flag, '_'));)
            *underscore = '-';
        assert_contains(help->out, flag);
    }
}

static void info_reports_the_kernel_set(void **state)
{
    (void)state;
    setenv("SAMPLING_ISA", "mmx", 1);
    assert_refused(RUN("info"), 1, "SAMPLING_ISA is 'mmx'");
    setenv("SAMPLING_ISA", "scalar", 1);
    const struct result *result = RUN("info");
    assert_line(result, "in use: scalar");
    assert_contains(result->out, sampling_version());
}

static void a_bad_command_line_names_its_fault(void **state)
{
    (void)state;
    static const struct {
        const char *cause;
        const char *arguments[6];
    } cases[] = {
        {"give a command", {NULL}},
        {"unknown command 'sample'", {"sample"}},
        {"takes no arguments", {"info", "a=1"}},
        {"give a .npy file", {"explain"}},
        {"'b' is not a pair", {"explain", "a=1", "b"}},
        {"a=1,5: '1,5' is not a number", {"explain", "a=1,5"}},
        {"float32's range", {"explain", "a=1e39"}},
        {"unknown option '--top-q'", {"explain", "a=1", "--top-q=1"}},
        {"unknown option '-t'", {"explain", "a=1", "-t"}},
        {"--top-k needs a value", {"explain", "a=1", "--top-k"}},
        {"--top-k needs a value", {"explain", "a=1", "--top-k", "--top-p=1"}},
        {"--top-k: ", {"explain", "a=1", "--top-k=1.5"}},
        {"--top-p: ", {"explain", "a=1", "--top-p=2"}},
        {"--temperature: ", {"explain", "a=1", "--temperature=1,-1"}},
        {"out of range", {"explain", "a=1", "--temperature=1e-999"}},
        {"from 1 to 16 values", {"explain", "a=1", "--temperature="}},
        {"'1,2' is not a number", {"draw", "a=1", "--temperature=1,2"}},
        {"--seed: '-1'", {"draw", "a=1", "--seed", "-1"}},
        {"--seed: ", {"draw", "a=1", "--seed=18446744073709551616"}},
        {"neither on nor off", {"draw", "a=1", "--ignore-eos=maybe"}},
        {"llama.cpp", {"draw", "a=1", "--dialect=ollama"}},
        {"no stage 'fast'", {"draw", "a=1", "--order=fast"}},
        {"--order: ", {"draw", "a=1", "--order=seed"}},
        {"no token 'b'", {"draw", "a=1", "--prompt=b"}},
        {"from 0 to 0", {"draw", "a=1", "--banned-tokens=1"}},
        {"both 'a'", {"draw", "a=1", "a=2", "--output=a"}},
        {"TOKEN=NUMBER", {"draw", "a=1", "--logit-bias=a"}},
        {"--limit is for explain", {"draw", "a=1", "--limit=1"}},
        {"--count: ", {"draw", "a=1", "--count=0"}},
        {"from 0 to 5", {"draw", SMOLLM2, "--row=6"}},
        {"from 1 to 6", {"draw", SMOLLM2, "--row=-7"}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_refused(run_words(NULL, cases[i].arguments), 2, cases[i].cause);
}

static void bad_input_is_a_failure(void **state)
{
    (void)state;
    assert_refused(RUN("draw", "missing.npy"), 1, "missing.npy: No such file");
    assert_refused(RUN("draw", SMOLLM2_VOCAB), 1, "not a .npy file");
    assert_refused(RUN("explain", "a=1", "b=nan"), 1, "NaN");
    assert_refused(RUN("draw", "a=-inf"), 1, "token");
}

static void a_pair_may_look_like_a_flag(void **state)
{
    (void)state;
    assert_output(RUN("draw", "-=1"), "0\t-\n");
    assert_output(RUN("draw", "--", "--help=1"), "0\t--help\n");
    assert_output(RUN("draw", "===1"), "0\t==\n");
}

static void a_failed_write_is_a_failure(void **state)
{
    (void)state;
    if (access("/dev/full", W_OK) != 0)
        skip();
    const char *const commands[][4] = {
        {"info"}, {"--help"}, {"explain", "a=1"}, {"draw", "a=1"}, {"draw", "a=1", "--count=9999"}};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        assert_refused(run_words("/dev/full", commands[i]), 1, "cannot write the output");
}

int main(int argc, char **argv)
{
    (void)argc;
    run_set_command(argv + 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(help_lists_every_setting),
        cmocka_unit_test(info_reports_the_kernel_set),
        cmocka_unit_test(a_bad_command_line_names_its_fault),
        cmocka_unit_test(bad_input_is_a_failure),
        cmocka_unit_test(a_pair_may_look_like_a_flag),
        cmocka_unit_test(a_failed_write_is_a_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
