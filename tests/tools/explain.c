#include "run.h"

/* The logarithms of 0.6, 0.3 and 0.1. */
#define SIX_THREE_ONE "a=-0.5108256", "b=-1.2039728", "c=-2.3025851"

static void temperatures_stand_side_by_side(void **state)
{
    (void)state;
    assert_output(
        RUN("explain", "--temperature", "1,2", SEVEN_PAIRS),
        "                      T = 1                            T = 2\n"
        "token      logit  logit / T  probability           logit / T  probability\n"
        "mat         6.00       6.00       67.31%  #######       3.00       40.53%  ####\n"
        "floor       4.40       4.40       13.59%  #             2.20       18.21%  ##\n"
        "couch       4.00       4.00        9.11%  #             2.00       14.91%  #\n"
        "sofa        3.60       3.60        6.11%  #             1.80       12.21%  #\n"
        "bed         2.80       2.80        2.74%                1.40        8.18%  #\n"
        "roof        1.90       1.90        1.12%                0.95        5.22%  #\n"
        "zebra      -2.00      -2.00        0.02%               -1.00        0.74%\n"
        "\n"
        "survivors                              7                                7\n"
        "entropy                       1.077 nats                       1.612 nats\n"
        "                              1.554 bits                       2.326 bits\n");
}

static void each_cut_names_its_stage(void **state)
{
    (void)state;
    const struct result *result =
        RUN("explain", SEVEN_PAIRS, "--top-k=5", "--topP", "0.95", "--min_p", "0.15");
    assert_line(result, "floor 4.40 4.40 16.80% #####");
    assert_line(result, "sofa 3.60 3.60 - cut by min_p");
    assert_line(result, "bed 2.80 2.80 - cut by top_p");
    assert_line(result, "roof 1.90 1.90 - cut by top_k");
    assert_line(result, "survivors 2");
}

static void greedy_has_no_scaled_logit(void **state)
{
    (void)state;
    const struct result *result = RUN("explain", "--temperature", "0", "a=1", "b=2");
    assert_line(result, "b 2.00 - 100.00% ##############################");
    assert_line(result, "a 1.00 - - cut by temperature");
    assert_line(result, "entropy 0.000 nats");
}

static void order_and_dialect_move_the_temperature(void **state)
{
    (void)state;
#define EXPLAIN "explain", SIX_THREE_ONE, "--temperature", "0.5", "--top-p", "0.75"
    assert_line(RUN(EXPLAIN), "b -1.20 -2.41 - cut by top_p");
    assert_line(RUN(EXPLAIN, "--dialect", "llama.cpp"), "b -1.20 -2.41 20.00% ######");
    assert_line(RUN(EXPLAIN, "--order", "top-p,temperature"), "b -1.20 -2.41 20.00% ######");
}

static void lists_edit_the_logits(void **state)
{
    (void)state;
    assert_line(RUN("explain", "a=0", "b=1", "--logit-bias", "a=+3,b=-1", "--logit-bias", "0=-3"),
                "a 0.00 0.00 0.00 50.00% ###############");
    assert_line(RUN("explain", "a=0", "b=1", "--banned-tokens", "b"),
                "b 1.00 -inf -inf - excluded");
    assert_line(RUN("explain", "1=0", "0=1", "--allowed-tokens", "1"),
                "0 1.00 -inf -inf - excluded");
    assert_line(RUN("explain", "a=0", "b=1", "--output", "a", "--banned-sequences", "b+a,a+b"),
                "b 1.00 -inf -inf - excluded");
    assert_line(RUN("explain", "a=0", "b=1", "--output", "a", "--sequence-bias", "b+a=9,a+b=-1"),
                "b 1.00 0.00 0.00 50.00% ###############");
}

static void prompt_and_output_are_told_apart(void **state)
{
    (void)state;
#define PENALISE "explain", "a=0", "b=-1.25", "--presence-penalty=0.5", "--frequency-penalty=0.25"
    const char *penalised = "a 0.00 -1.25 -1.25 50.00% ###############";
    assert_line(RUN(PENALISE, "--output", "[0, 0, 0]"), penalised);
    assert_line(RUN(PENALISE, "--prompt", "a,a,a"), "a 0.00 0.00 77.73% #######################");
    assert_line(RUN(PENALISE, "--prompt", "a,a,a", "--frequency-counts-prompt"), penalised);
    assert_line(RUN(PENALISE, "--frequency-counts-prompt", "off", "--prompt", "a,a,a"),
                "a 0.00 0.00 77.73% #######################");
}

/* The figures are NumPy's, in float64. */
static void a_real_row_is_listed_up_to_the_limit(void **state)
{
    (void)state;
    const struct result *result = RUN("explain", SMOLLM2, "--vocab", SMOLLM2_VOCAB, "--limit", "2");
    assert_line(result, "row 0 of rows 0 to 5");
    assert_line(result, "\" window\" 5700 18.74 18.74 9.55% ###");
    assert_line(result, "\" porch\" 36241 18.43 18.43 6.98% ##");
    assert_line(result, "49150 more 83.47%");
    assert_line(RUN("explain", SMOLLM2, "--row", "-1"), "row 5 of rows 0 to 5");
    assert_line(RUN("explain", SMOLLM2, "--n-vocab", "30", "--limit", "0"), "survivors 30");
}

int main(int argc, char **argv)
{
    (void)argc;
    run_set_command(argv + 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(temperatures_stand_side_by_side),
        cmocka_unit_test(each_cut_names_its_stage),
        cmocka_unit_test(greedy_has_no_scaled_logit),
        cmocka_unit_test(order_and_dialect_move_the_temperature),
        cmocka_unit_test(lists_edit_the_logits),
        cmocka_unit_test(prompt_and_output_are_told_apart),
        cmocka_unit_test(a_real_row_is_listed_up_to_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
