#include "run.h"

#include <sampling/sampling.h>

#include <stdio.h>

/* The ids are NumPy's argmax of each row. */
static void each_row_gives_a_token(void **state)
{
    (void)state;
    assert_output(RUN("draw", SMOLLM2, "--temperature", "0"), "5700\n701\n448\n1003\n30\n5665\n");
    assert_output(RUN("draw", SMOLLM2, "--top-k=1", "--row=0", "--vocab", SMOLLM2_VOCAB),
                  "5700\t\" window\"\n");
}

static void a_seed_gives_the_tokens_of_the_library(void **state)
{
    (void)state;
    const float logits[] = {1, 0, 0.5f};
    sampling_workspace *work;
    sampling_sampler *sampler;
    assert_int_equal(sampling_workspace_create(3, &work), SAMPLING_OK);
    assert_int_equal(sampling_sampler_create(3, &sampler), SAMPLING_OK);
    assert_int_equal(sampling_set_seed(sampler, UINT64_MAX - 1), SAMPLING_OK);
    assert_int_equal(sampling_set_stream(sampler, 3), SAMPLING_OK);
    char expected[256], *end = expected;
    for (int i = 0; i < 40; i++) {
        int32_t token;
        assert_int_equal(sampling_next(work, sampler, logits, SAMPLING_F32, 3, &token),
                         SAMPLING_OK);
        end += snprintf(end, 5, "%c\t%c\n", '0' + token, 'a' + token);
    }
    sampling_sampler_destroy(sampler);
    sampling_workspace_destroy(work);

#define SEEDED                                                                                     \
    "draw", "a=1", "b=0", "c=0.5", "--seed=18446744073709551614", "--stream=3", "--count=40"
    assert_output(RUN(SEEDED), expected);
    const struct result *timed = RUN(SEEDED, "--time");
    assert_output(timed, expected);
    assert_contains(timed->err, "microseconds per token");
}

static void tokens_join_the_history_until_the_finish(void **state)
{
    (void)state;
#define GREEDY "draw", "a=3", "b=2.5", "--temperature=0", "--frequency-penalty=1", "--count=3"
    assert_output(RUN(GREEDY), "0\ta\n1\tb\n0\ta\n");
    const struct result *result = RUN(GREEDY, "--end-tokens", "b");
    assert_output(result, "0\ta\n1\tb\n");
    assert_string_equal(result->err, "finished: end_token\n");
}

static void a_token_can_be_named_by_its_text(void **state)
{
    (void)state;
    assert_output(
        RUN("draw", SMOLLM2, "--row=0", "--vocab", SMOLLM2_VOCAB, "--allowed-tokens", " the"),
        "260\t\" the\"\n");
}

int main(int argc, char **argv)
{
    (void)argc;
    run_set_command(argv + 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_row_gives_a_token),
        cmocka_unit_test(a_seed_gives_the_tokens_of_the_library),
        cmocka_unit_test(tokens_join_the_history_until_the_finish),
        cmocka_unit_test(a_token_can_be_named_by_its_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
