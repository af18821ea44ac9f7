/* The ways a value may be written, and what happens to one that is wrong. */
#include "request/readings.h"

static const char *example_of_kind(int32_t kind)
{
    switch (kind) {
    case SAMPLING_KIND_STAGES:
        return "['min_p']";
    case SAMPLING_KIND_TOKENS:
        return "[3]";
    case SAMPLING_KIND_BIAS:
        return "{'3': 1}";
    case SAMPLING_KIND_SEQUENCES:
        return "[[3]]";
    case SAMPLING_KIND_BIASED_SEQUENCES:
        return "[[[3], 1]]";
    default:
        return NULL;
    }
}

static void check_name(sampling_setting setting, const sampling_setting_info *info,
                       const char *name, int size)
{
    const char *list = example_of_kind(info->kind);
    double value = info->kind == SAMPLING_KIND_REAL ? 0.5 : info->default_value == 1 ? 0 : 1;
    value = MAX(value, info->minimum);
    char body[128];
    if (list)
        snprintf(body, sizeof body, "'%.*s': %s", size, name, list);
    else
        snprintf(body, sizeof body, "'%.*s': %g", size, name, value);
    struct reading r = read_over(read_alone("'thinking_end': [7]"), body);
    if (*r.left)
        assert_string_equal(r.left, "stream ");
    else if (list)
        assert_int_equal(list_of(r, setting).ids[0], 3);
    else if (setting == SAMPLING_SEED)
        assert_int_equal(sampling_get_seed(r.sampler), 1);
    else if (setting == SAMPLING_STREAM)
        assert_int_equal(sampling_get_stream(r.sampler), 1);
    else
        assert_close(setting_of(r, setting), value, 0);
}

static void every_setting_is_read_by_its_name_and_its_aliases(void **state)
{
    (void)state;
    for (size_t i = 0; i < sampling_setting_count(); i++) {
        sampling_setting_info info = {.size = sizeof info};
        assert_ok(sampling_setting_describe((sampling_setting)i, &info));
        char names[256];
        snprintf(names, sizeof names, "%s %s", info.name, info.aliases);
        for (const char *name = names; *name; name += strspn(name, " ")) {
            size_t size = strcspn(name, " ");
            check_name((sampling_setting)i, &info, name, (int)size);
            name += size;
        }
    }
}

static void text_may_spell_a_value(void **state)
{
    (void)state;
    const struct {
        const char *text;
        double value;
    } numbers[] = {
        {"0.7", 0.7},    {" -1.25 ", -1.25}, {".5", 0.5},
        {"+2.", 2},      {"1e-05", 1e-5},    {"1.5E+1", 15},
        {"0.050", 0.05}, {"-0", 0},          {"0.1000000000000000055511151231257827", 0.1}};
    char body[128];
    for (size_t i = 0; i < COUNT(numbers); i++) {
        snprintf(body, sizeof body, "'presence_penalty': '%s'", numbers[i].text);
        assert_setting(read_alone(body), PRESENCE_PENALTY, numbers[i].value);
    }
    const char *others[] = {"", " ", "-", ".", "0,7", "1e", "1 2", "0x10", "nan", "--1", "warm"};
    for (size_t i = 0; i < COUNT(others); i++) {
        snprintf(body, sizeof body, "'presence_penalty': '%s'", others[i]);
        check_refused(body, "presence_penalty: expected a number");
    }
    assert_setting(read_alone("'ignore_eos': 'True'"), IGNORE_EOS, 1);
    assert_setting(read_alone("'ignore_eos': '1'"), IGNORE_EOS, 1);
    assert_setting(read_alone("'dialect': 'vLLM'"), DIALECT, SAMPLING_DIALECT_VLLM);
    assert_setting(read_alone("'dialect': 'llama_cpp'"), DIALECT, SAMPLING_DIALECT_LLAMA_CPP);
    check_ids(read_alone("'stop_token_ids': ['4', 5.0]"), SAMPLING_STOP_TOKENS, IDS(4, 5));
}

static void a_bias_of_minus_100_or_less_is_a_ban(void **state)
{
    (void)state;
    struct reading r = read_alone(
        "'logit_bias': {'0': -99.5, '1': -100, '2': -1e300, '3': '-Infinity', '4': false}");
    const float biases[] = {-99.5f, -INFINITY, -INFINITY, -INFINITY, -INFINITY};
    check_ids(r, SAMPLING_LOGIT_BIAS, IDS(0, 1, 2, 3, 4));
    assert_memory_equal(list_of(r, SAMPLING_LOGIT_BIAS).biases, biases, sizeof biases);
}

static void a_wrong_value_is_refused_by_name(void **state)
{
    (void)state;
    const char *cases[][2] = {
        {"'top_p': 1.5", "top_p"},
        {"'config': {'topP': 1.5}", "config.topP: top_p"},
        {"'top_k': 40.5", "top_k"},
        {"'max_tokens': -2", "max_tokens"},
        {"'temperature': NaN", "temperature: expected a number"},
        {"'temperature': true", "temperature: expected a number, not true"},
        {"'temperature': [1]", "temperature: expected a number, not a list"},
        {"'ignore_eos': 2", "ignore_eos: expected true or false, not 2"},
        {"'dialect': 'other'", "transformers"},
        {"'options': 'x'", "options: expected an object"},
        {"'options': []", "options: expected an object"},
        {"'stop': ''", "stop: expected a stop string that is not empty"},
        {"'stop': ['a', null]", "not null"},
        {"'stop': [['a']]", "not a list"},
        {"'stop': 13", "not 13"},
        {"'eos_token_id': 1000", "eos_token_id: expected a token id from 0 to 999, not 1000"},
        {"'eos_token_id': [-1]", "not -1"},
        {"'eos_token_id': [4294967297]", "not 4294967297"},
        {"'eos_token_id': [1.5]", "not 1.5"},
        {"'eos_token_id': {}", "not an object"},
        {"'logit_bias': {'Hello': 1}", "not \"Hello\" (text needs a tokenizer)"},
        {"'logit_bias': [['Hello', 1]]", "not \"Hello\" (text needs a tokenizer)"},
        {"'logit_bias': {'1': true}", "logit_bias: expected a bias"},
        {"'logit_bias': {'1': 1e39}", "logit_bias: expected a bias"},
        {"'logit_bias': {'1': NaN}", "logit_bias: expected a bias"},
        {"'logit_bias': {'1': [2]}", "logit_bias: expected a bias"},
        {"'logit_bias': [1, 2]", "[id, bias] pairs"},
        {"'logit_bias': 1", "[id, bias] pairs"},
        {"'logit_bias': [[]]", "ends early"},
        {"'logit_bias': [[1]]", "ends early"},
        {"'logit_bias': [[1, 2, 3]]", "the pair to end"},
        {"'bad_words_ids': [1, 2]", "a list of token ids"},
        {"'bad_words_ids': 1", "a list of lists"},
        {"'bad_words_ids': [[]]", "bad_words_ids"},
        {"'bad_words_ids': [[[1]]]", "not a list"},
        {"'sequence_bias': [[1, 2]]", "a list of token ids"},
        {"'sequence_bias': [[[1]]]", "ends early"},
        {"'sequence_bias': {'1': 2}", "pairs"},
        {"'thinking_token_budget': 9", "thinking_token_budget: the model's thinking_end"},
        {"'stop': ['a'", "still open"},
        {"'options': {", "still open"},
        {"}", "no list or object is open"},
        {"1", "name"},
        {"'stop': ['a': 'b']", "name"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        check_refused(cases[i][0], cases[i][1]);
    check_refused("'config': {'config': {'config': {'config': {'config': {'generation_config': "
                  "{'generation_config': {'generation_config': {'config': {",
                  "nest");
}

static void text_in_a_message_is_short_and_printable(void **state)
{
    (void)state;
    check_refused("'top_k': '\x1b[2J\n\xE2\x82'", "not \"\\x1b[2J\\x0a\\xe2\\x82\"");
    char body[600];
    snprintf(body, sizeof body, "'top_k': '%0500d'", 1);
    check_refused(body, "000...\"");
}

static void a_failed_or_finished_request_stays_so(void **state)
{
    (void)state;
    struct reading r = neutral();
    sampling_sampler *base = r.sampler;
    sampling_request *request;
    assert_ok(sampling_request_create(base, NULL, &request));
    assert_invalid(sampling_request_set_text(request, "stop", NULL, 1));
    assert_invalid(sampling_request_set_number(request, "top_p", 0.5));
    assert_invalid(sampling_request_set_null(request, "messages"));
    assert_invalid(finish_into(request, &r));
    assert_null(r.sampler);
    assert_string_equal(sampling_request_error(request), "the text is NULL");
    sampling_request_destroy(request);

    assert_ok(sampling_request_create(base, NULL, &request));
    assert_ok(finish_into(request, &r));
    owned_sampler(r.sampler);
    sampling_stop_destroy(r.stop);
    assert_invalid(sampling_request_set_number(request, "top_p", 0.5));
    assert_invalid(finish_into(request, &r));
    assert_mentions(sampling_request_error(request), "finished");
    sampling_request_destroy(request);
}

static void null_arguments_and_long_stops_give_a_status(void **state)
{
    (void)state;
    struct reading r = neutral();
    sampling_request *request;
    assert_invalid(sampling_request_create(NULL, NULL, &request));
    assert_invalid(sampling_request_create(r.sampler, NULL, NULL));
    assert_invalid(sampling_request_close(NULL));
    assert_invalid(sampling_request_finish(NULL, NULL));
    assert_non_null(sampling_request_error(NULL));
    sampling_request_destroy(NULL);

    assert_ok(sampling_request_create(r.sampler, NULL, &request));
    assert_invalid(sampling_request_finish(request, NULL));
    sampling_request_destroy(request);

    assert_ok(sampling_request_create(r.sampler, NULL, &request));
    assert_status(sampling_request_finish(request, &(sampling_request_result){0}),
                  SAMPLING_BAD_STRUCT);
    sampling_request_destroy(request);

    const char *text = NEW(char, SAMPLING_LIMIT_STOP_BYTES);
    assert_ok(sampling_request_create(r.sampler, NULL, &request));
    assert_ok(sampling_request_open_list(request, "stop"));
    assert_ok(sampling_request_set_text(request, NULL, text, SAMPLING_LIMIT_STOP_BYTES));
    assert_invalid(sampling_request_set_text(request, NULL, text, 1));
    assert_mentions(sampling_request_error(request), "1048576");
    sampling_request_destroy(request);
}

static size_t write_random_value(struct rng *rng, char *body, int depth)
{
    static const char *const plain[] = {"1", "7", "0", "-1", "0.5", "'3'", "'kp'", "false", "null"};
    if (depth == 5 || rng_below(rng, 4) < (size_t)depth + 1)
        return (size_t)sprintf(body, "%s, ", RNG_PICK(rng, plain));
    bool is_list = !rng_one_in(rng, 4);
    size_t used = (size_t)sprintf(body, is_list ? "[" : "{");
    for (size_t n_members = rng_below(rng, 4); n_members; n_members--) {
        used += (size_t)sprintf(body + used, "%s", is_list ? "" : "'2': ");
        used += write_random_value(rng, body + used, depth + 1);
    }
    return used + (size_t)sprintf(body + used, is_list ? "], " : "}, ");
}

static void read_a_random_value(struct rng *rng)
{
    static const char *const names[] = {"stop",          "logit_bias", "sequence_bias", "samplers",
                                        "bad_words_ids", "logprobs",   "eos_token_id",  "seed"};
    const char *name = RNG_PICK(rng, names);
    char body[4096];
    write_random_value(rng, body + sprintf(body, "'%s': ", name), 0);
    struct reading r = read_body(neutral().sampler, NULL, body);
    sampling_sampler_destroy(r.sampler);
    sampling_stop_destroy(r.stop);
    CHECK(!*r.left && (r.status == SAMPLING_OK || strncmp(r.error, name, strlen(name)) == 0),
          "%s: %s", body, r.error);
}

static void any_value_is_read_or_refused_by_name(void **state)
{
    (void)state;
    for_each_seed(20000, read_a_random_value);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        REQUEST_TEST(every_setting_is_read_by_its_name_and_its_aliases),
        REQUEST_TEST(text_may_spell_a_value),
        REQUEST_TEST(a_bias_of_minus_100_or_less_is_a_ban),
        REQUEST_TEST(a_wrong_value_is_refused_by_name),
        REQUEST_TEST(any_value_is_read_or_refused_by_name),
        REQUEST_TEST(text_in_a_message_is_short_and_printable),
        REQUEST_TEST(a_failed_or_finished_request_stays_so),
        REQUEST_TEST(null_arguments_and_long_stops_give_a_status),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
