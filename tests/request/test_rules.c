/* How fields combine with each other, with the base and with its locks. */
#include "request/readings.h"

static void what_a_body_leaves_out_or_null_stays(void **state)
{
    (void)state;
    struct reading base =
        read_alone("'temperature': 0.5, 'top_k': 7, 'stop': 'a', 'min_tokens': 2, "
                   "'include_stop_str_in_output': true, 'eos_token_id': 3");
    assert_ok(sampling_accept(base.sampler, 1));
    feed(base.stop, "x");

    struct reading r = read_over(base, "'temperature': null, 'stop': null, 'options': null, "
                                       "'eos_token_id': null, 'logit_bias': {'4': null}");
    assert_setting(r, TEMPERATURE, 0.5);
    assert_setting(r, TOP_K, 7);
    check_ids(r, SAMPLING_END_TOKENS, IDS(3));
    assert_int_equal(list_of(r, SAMPLING_LOGIT_BIAS).n_ids, 0);
    assert_string_equal(stops_of(r), "a|");
    assert_int_equal(stop_field(r.stop, SAMPLING_STOP_FIELD_MIN_TOKENS), 2);
    assert_int_equal(stop_field(r.stop, SAMPLING_STOP_FIELD_INCLUDE), 1);
    assert_int_equal(stop_field(r.stop, SAMPLING_STOP_FIELD_FED_TOKENS), 0);
    size_t n_output;
    sampling_history(r.sampler, NULL, &n_output);
    assert_int_equal(n_output, 0);

    r = read_over(base, "'stop': ['b'], 'min_tokens': 0");
    assert_string_equal(stops_of(r), "b|");
    assert_int_equal(stop_field(r.stop, SAMPLING_STOP_FIELD_MIN_TOKENS), 0);
    assert_string_equal(stops_of(read_over(base, "'stop': []")), "");
    assert_string_equal(stops_of(base), "a|");
}

static uint64_t seed_of(struct reading base, const char *body)
{
    return sampling_get_seed(read_over(base, body).sampler);
}

static void seeds_use_all_64_bits(void **state)
{
    (void)state;
    assert_true(seed_of(neutral(), "'seed': 0") == 0);
    assert_true(seed_of(neutral(), "'seed': 18446744073709551615") == UINT64_MAX);
    assert_true(seed_of(neutral(), "'seed': '9007199254740993'") == 9007199254740993u);
    assert_true(seed_of(neutral(), "'seed': 1e18") == 1000000000000000000u);
    assert_true(seed_of(neutral(), "'seed': -2") == UINT64_MAX - 1);
    assert_true(seed_of(neutral(), "'seed': -9223372036854775808") == UINT64_C(1) << 63);
    check_refused("'seed': -9223372036854775809", "seed");
    check_refused("'seed': '18446744073709551616'", "seed");
    check_refused("'seed': 1.5", "whole number");
}

static void seed_minus_one_is_random_even_over_a_seeded_base(void **state)
{
    (void)state;
    struct reading seeded = read_alone("'seed': 7");
    assert_true(seed_of(seeded, "") == 7);
    const char *bodies[] = {"'seed': -1", "'seed': 4294967295", "'seed': '-1.0'"};
    for (size_t i = 0; i < COUNT(bodies); i++) {
        struct reading unseeded = read_over(seeded, bodies[i]);
        assert_true(sampling_get_seed(unseeded.sampler) != seed_of(seeded, bodies[i]));
        assert_true(sampling_get_seed(unseeded.sampler) != seed_of(unseeded, ""));
    }
}

static void logprobs_are_a_flag_or_a_count(void **state)
{
    (void)state;
    const struct {
        const char *body;
        int32_t n_top;
    } cases[] = {
        {"", -1},
        {"'logprobs': false", -1},
        {"'logprobs': false, 'top_logprobs': 0", -1},
        {"'top_logprobs': 0", -1},
        {"'n_probs': 0", -1},
        {"'responseLogprobs': false, 'logprobs': 0", -1},
        {"'logprobs': true", 0},
        {"'logprobs': 'true', 'top_logprobs': null", 0},
        {"'logprobs': 0", 0},
        {"'n_probs': 0, 'logprobs': 0", 0},
        {"'logprobs': 0, 'n_probs': 0", 0},
        {"'logprobs': 1", 1},
        {"'top_logprobs': 5, 'logprobs': true", 5},
        {"'n_probs': 1e12", N_VOCAB},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        CHECK(read_alone(cases[i].body).n_top_logprobs == cases[i].n_top, "%s", cases[i].body);
    check_refused("'logprobs': false, 'top_logprobs': 5", "top_logprobs asks for logprobs");
    check_refused("'logprobs': 2, 'top_logprobs': 5", "logprobs and top_logprobs");
    check_refused("'top_logprobs': -2", "top_logprobs");
    check_refused("'top_logprobs': true", "top_logprobs");
}

static void do_sample_false_is_greedy_until_a_later_request_says_otherwise(void **state)
{
    (void)state;
    assert_setting(read_alone("'temperature': 0.7, 'do_sample': false"), TEMPERATURE, 0);
    assert_setting(read_alone("'do_sample': false, 'samplers': 'k'"), TEMPERATURE, 0);
    assert_setting(read_alone("'do_sample': false, 'dynatemp_range': 0.5"), DYNATEMP_RANGE, 0);
    assert_setting(read_alone("'do_sample': true, 'temperature': 0"), TEMPERATURE, 0);
    struct reading greedy = read_alone("'do_sample': false, 'temperature': 0.7");
    assert_setting(read_over(greedy, "'top_k': 3"), TEMPERATURE, 0);
    assert_setting(read_over(greedy, "'temperature': 0.9"), TEMPERATURE, 0.9);
    assert_setting(read_over(greedy, "'do_sample': true"), TEMPERATURE, 1);
    assert_setting(read_over(read_alone("'temperature': 2"), "'do_sample': true"), TEMPERATURE, 2);
    check_refused("'do_sample': false, 'temperature': -1", "temperature");
}

static void stages_left_out_of_samplers_are_off(void **state)
{
    (void)state;
    struct reading base =
        read_alone("'temperature': 0.5, 'dynatemp_range': 0.2, 'top_k': 9, 'min_p': 0.1, "
                   "'repeat_penalty': 1.1, 'presence_penalty': 1, 'dry_multiplier': 1");
    const char *bodies[] = {"'top_p': 0.5, 'samplers': 'mkd', 'mirostat': 2",
                            "'samplers': ['min-p', 'top_k', 'dry'], 'top_p': 0.5, 'mirostat': 2",
                            "'samplers': 'min_p;top_k; dry', 'mirostat': 2"};
    for (size_t i = 0; i < COUNT(bodies); i++) {
        struct reading r = read_over(base, bodies[i]);
        assert_int_equal(list_of(r, SAMPLING_ORDER).ids[0], SAMPLING_MIN_P);
        assert_int_equal(list_of(r, SAMPLING_ORDER).ids[1], SAMPLING_TOP_K);
        assert_setting(r, MIN_P, 0.1);
        assert_setting(r, TOP_K, 9);
        assert_setting(r, DRY_MULTIPLIER, 1);
        assert_setting(r, MIROSTAT, 2);
        assert_setting(r, TOP_P, 1);
        assert_setting(r, TEMPERATURE, 1);
        assert_setting(r, DYNATEMP_RANGE, 0);
        assert_setting(r, REPETITION_PENALTY, 1);
        assert_setting(r, PRESENCE_PENALTY, 0);
    }
    assert_setting(read_over(base, "'samplers': 'e'"), PRESENCE_PENALTY, 1);
    assert_setting(read_over(base, "'samplers': []"), DRY_MULTIPLIER, 0);
    assert_setting(read_over(base, "'order': ['top_k']"), MIN_P, 0.1);
    check_refused("'samplers': ['top_k', 'infill']", "infill");
    check_refused("'samplers': ['seed']", "seed");
    check_refused("'samplers': 'kpk'", "top_k is listed twice");
    check_refused("'samplers': 'kp', 'order': ['top_p', 'top_k']", "order and samplers");
}

static void two_names_for_one_setting_must_agree(void **state)
{
    (void)state;
    assert_setting(read_alone("'max_tokens': 5, 'n_predict': '5.0'"), MAX_TOKENS, 5);
    check_ids(read_alone("'banned_tokens': [2, 1, 2], 'suppress_tokens': [1, 2]"),
              SAMPLING_BANNED_TOKENS, IDS(1, 2));
    check_ids(read_alone("'logit_bias': {'2': 1, '1': -100}, 'logitBias': [[1, false], [2, 1]]"),
              SAMPLING_LOGIT_BIAS, IDS(1, 2));
    assert_string_equal(stops_of(read_alone("'stop': 'a', 'stop_sequences': ['a']")), "a|");

    check_refused("'max_tokens': 5, 'n_predict': 6", "max_tokens and n_predict");
    check_refused("'n_predict': 6, 'max_tokens': 5", "max_tokens and n_predict");
    check_refused("'options': {'top_k': 1}, 'topK': 2", "options.top_k and topK");
    check_refused("'stop': ['ab', 'c'], 'stop_strings': ['a', 'bc']", "stop and stop_strings");
    check_refused("'stop': 'a', 'stop_strings': 'b'", "stop and stop_strings");
    check_refused("'banned_tokens': [1], 'suppress_tokens': [2]", "banned_tokens and suppress");
    check_refused("'logit_bias': [[1, 2]], 'logitBias': [[1, 3]]", "logitBias and logit_bias");
    check_refused("'thinking_end': [2, 1], 'thinkingEnd': [1, 2]", "thinkingEnd and thinking_end");
    check_refused("'seed': -1, 'options': {'seed': 0}", "options.seed and seed");
    check_refused("'seed': 1, 'options': {'seed': 2}", "options.seed and seed");
}

static void a_lock_holds_against_every_way_to_a_setting(void **state)
{
    (void)state;
    struct reading base = read_alone("'temperature': 0.6, 'repetition_penalty': 1.1, 'seed': 3");
    assert_ok(sampling_lock(base.sampler, SAMPLING_TEMPERATURE));
    assert_ok(sampling_lock(base.sampler, SAMPLING_REPETITION_PENALTY));
    assert_ok(sampling_lock(base.sampler, SAMPLING_SEED));
    struct reading r = read_over(base, "'temperature': 0.6000000238418579, 'repeat_penalty': null, "
                                       "'do_sample': true, 'samplers': 'et', 'seed': 3");
    assert_setting(r, TEMPERATURE, 0.6);

    check_failure(r, "'temperature': 0.7", SAMPLING_LOCKED, "temperature");
    check_failure(base, "'options': {'repeat_penalty': 1}", SAMPLING_LOCKED,
                  "options.repeat_penalty: repetition_penalty");
    check_failure(base, "'do_sample': false", SAMPLING_LOCKED, "do_sample: temperature");
    check_failure(base, "'samplers': 'ek'", SAMPLING_LOCKED, "samplers: temperature");
    check_failure(base, "'samplers': 'kt'", SAMPLING_LOCKED, "samplers: repetition_penalty");
    check_failure(base, "'seed': -1", SAMPLING_LOCKED, "seed");

    struct reading greedy = read_alone("'temperature': 0");
    assert_ok(sampling_lock(greedy.sampler, SAMPLING_TEMPERATURE));
    assert_setting(read_over(greedy, "'do_sample': false, 'samplers': 'k'"), TEMPERATURE, 0);
    check_failure(greedy, "'do_sample': true", SAMPLING_LOCKED, "do_sample: temperature");
}

/* Everything that a body gives, as bytes. */
static size_t outcome_of(const char *body, unsigned char outcome[4096])
{
    struct reading r = read_body(neutral().sampler, NULL, body);
    CHECK(r.status == SAMPLING_OK, "%s: %s", body, r.error);
    size_t size, stop_size;
    assert_ok(sampling_sampler_save(owned_sampler(r.sampler), outcome, 3000, &size));
    assert_ok(sampling_stop_save(r.stop, outcome + size, 1000, &stop_size));
    sampling_stop_destroy(r.stop);
    outcome[size + stop_size] = (unsigned char)r.n_top_logprobs;
    return size + stop_size + 1;
}

static void shuffle_some_fields(struct rng *rng)
{
    static const char *const fields[] = {
        "'temperature': 0.7",
        "'do_sample': false",
        "'samplers': 'pke'",
        "'dialect': 'llama.cpp'",
        "'min_p': 0.1",
        "'options': {'top_k': 4, 'repeat_last_n': 8}",
        "'topK': 4.0",
        "'keep_ties': true",
        "'logprobs': 0",
        "'n_probs': 0",
        "'max_tokens': null",
        "'num_predict': 9",
        "'min_tokens': 2",
        "'stop': ['a', 'b']",
        "'dry_multiplier': 1",
        "'logit_bias': {'9': 1, '3': -100}",
        "'order': 'top_p,top_k'",
        "'logitBias': [[3, false], [9, 1]]",
    };
    int32_t chosen[COUNT(fields)];
    size_t n_chosen = 0, sizes[2];
    for (size_t i = 0; i < COUNT(fields); i++)
        if (rng_one_in(rng, 2))
            chosen[n_chosen++] = (int32_t)i;
    unsigned char outcomes[2][4096];
    for (size_t round = 0; round < 2; round++) {
        char body[1024] = "'seed': 1";
        rng_shuffle(rng, chosen, n_chosen);
        for (size_t i = 0, used = strlen(body); i < n_chosen; i++)
            used += (size_t)snprintf(body + used, sizeof body - used, ", %s", fields[chosen[i]]);
        sizes[round] = outcome_of(body, outcomes[round]);
    }
    assert_int_equal(sizes[0], sizes[1]);
    assert_memory_equal(outcomes[0], outcomes[1], sizes[0]);
}

static void the_order_of_the_keys_does_not_matter(void **state)
{
    (void)state;
    for_each_seed(500, shuffle_some_fields);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        REQUEST_TEST(what_a_body_leaves_out_or_null_stays),
        REQUEST_TEST(seeds_use_all_64_bits),
        REQUEST_TEST(seed_minus_one_is_random_even_over_a_seeded_base),
        REQUEST_TEST(logprobs_are_a_flag_or_a_count),
        REQUEST_TEST(do_sample_false_is_greedy_until_a_later_request_says_otherwise),
        REQUEST_TEST(stages_left_out_of_samplers_are_off),
        REQUEST_TEST(two_names_for_one_setting_must_agree),
        REQUEST_TEST(a_lock_holds_against_every_way_to_a_setting),
        REQUEST_TEST(the_order_of_the_keys_does_not_matter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
