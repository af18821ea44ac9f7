/* A body in the manner of each API. */
#include "request/readings.h"

static void openai_chat(void **state)
{
    (void)state;
    struct reading r = read_alone(
        "'model': 'm', 'messages': [{'role': 'user', 'content': 'hi', 'temperature': 9}], "
        "'temperature': 0.7, 'top_p': 0.9, 'n': 2, 'stream': true, 'stop': ['\n', 'END'], "
        "'max_completion_tokens': 256, 'max_tokens': null, 'presence_penalty': 0.5, "
        "'frequency_penalty': -0.25, 'logit_bias': {'7': -100, '50': 5.5}, 'seed': 42, "
        "'logprobs': true, 'top_logprobs': 3, 'user': null");
    assert_string_equal(r.left, "model messages n stream user ");
    assert_setting(r, TEMPERATURE, 0.7);
    assert_setting(r, TOP_P, 0.9);
    assert_setting(r, MAX_TOKENS, 256);
    assert_setting(r, PRESENCE_PENALTY, 0.5);
    assert_setting(r, FREQUENCY_PENALTY, -0.25);
    assert_int_equal(sampling_get_seed(r.sampler), 42);
    assert_int_equal(sampling_get_stream(r.sampler), 0);
    assert_string_equal(stops_of(r), "\n|END|");
    check_ids(r, SAMPLING_LOGIT_BIAS, IDS(7, 50));
    assert_close(list_of(r, SAMPLING_LOGIT_BIAS).biases[0], -INFINITY, 0);
    assert_close(list_of(r, SAMPLING_LOGIT_BIAS).biases[1], 5.5, 0);
    assert_int_equal(r.n_top_logprobs, 3);
    assert_int_equal(r.mode, SAMPLING_LOGPROBS_RAW);
}

static void openai_completions_and_responses(void **state)
{
    (void)state;
    struct reading r = read_alone("'prompt': 'a', 'max_tokens': 16, 'stop': '.', 'logprobs': 5, "
                                  "'extra_body': {'top_k': 20, 'guided_json': {}}");
    assert_string_equal(r.left, "prompt guided_json ");
    assert_string_equal(stops_of(r), ".|");
    assert_setting(r, TOP_K, 20);
    assert_int_equal(r.n_top_logprobs, 5);

    r = read_alone("'input': 'a', 'max_output_tokens': 99, 'top_logprobs': 2, 'text': {}");
    assert_string_equal(r.left, "input text ");
    assert_setting(r, MAX_TOKENS, 99);
    assert_int_equal(r.n_top_logprobs, 2);
}

static void anthropic(void **state)
{
    (void)state;
    struct reading r = read_alone(
        "'max_tokens': 2048, 'system': 's', 'stop_sequences': ['\n\nHuman:'], 'temperature': 1, "
        "'top_k': 5, 'thinking': {'type': 'enabled', 'budget_tokens': 1024}");
    assert_string_equal(r.left, "system thinking ");
    assert_string_equal(stops_of(r), "\n\nHuman:|");
    assert_setting(r, MAX_TOKENS, 2048);
    assert_setting(r, TOP_K, 5);
    assert_int_equal(r.n_top_logprobs, -1);
}

static void gemini(void **state)
{
    (void)state;
    const char *sections[] = {"generationConfig", "generation_config", "config"};
    for (size_t i = 0; i < COUNT(sections); i++) {
        char body[512];
        snprintf(body, sizeof body,
                 "'contents': [], '%s': {'topP': 0.8, 'topK': 40.0, 'maxOutputTokens': '800', "
                 "'stopSequences': ['Title'], 'candidateCount': 1, 'responseLogprobs': true, "
                 "'logprobs': 4, 'presencePenalty': 1}, 'safetySettings': []",
                 sections[i]);
        struct reading r = read_alone(body);
        assert_string_equal(r.left, "contents candidateCount safetySettings ");
        assert_setting(r, TOP_P, 0.8);
        assert_setting(r, TOP_K, 40);
        assert_setting(r, MAX_TOKENS, 800);
        assert_setting(r, PRESENCE_PENALTY, 1);
        assert_string_equal(stops_of(r), "Title|");
        assert_int_equal(r.n_top_logprobs, 4);
    }
}

static void ollama(void **state)
{
    (void)state;
    struct reading r = read_over(
        read_alone("'max_tokens': 5"),
        "'stream': false, 'options': {'num_ctx': 1024, 'num_predict': -2, 'repeat_last_n': 33, "
        "'repeat_penalty': 1.2, 'typical_p': 0.7, 'mirostat': 1, 'stop': ['user:']}, 'raw': true");
    assert_string_equal(r.left, "stream num_ctx raw ");
    assert_setting(r, MAX_TOKENS, -1);
    assert_setting(r, PENALTY_LAST_N, 33);
    assert_setting(r, REPETITION_PENALTY, 1.2);
    assert_setting(r, TYPICAL_P, 0.7);
    assert_setting(r, MIROSTAT, 1);
    assert_string_equal(stops_of(r), "user:|");
}

static void vllm(void **state)
{
    (void)state;
    struct reading r = read_over(
        read_alone("'thinking_end': [7]"),
        "'top_k': -1, 'min_tokens': 3, 'stop_token_ids': [4, 9], 'allowed_token_ids': [1, 4, 9], "
        "'include_stop_str_in_output': true, 'ignore_eos': true, 'bad_words': ['x'], "
        "'logprobs': -1, 'thinking_token_budget': 64");
    assert_string_equal(r.left, "bad_words ");
    check_ids(r, SAMPLING_STOP_TOKENS, IDS(4, 9));
    check_ids(r, SAMPLING_ALLOWED_TOKENS, IDS(1, 4, 9));
    assert_setting(r, MIN_TOKENS, 3);
    assert_setting(r, IGNORE_EOS, 1);
    assert_setting(r, THINKING_BUDGET, 64);
    assert_int_equal(stop_field(r.stop, SAMPLING_STOP_FIELD_MIN_TOKENS), 3);
    assert_int_equal(stop_field(r.stop, SAMPLING_STOP_FIELD_INCLUDE), 1);
    assert_int_equal(r.n_top_logprobs, N_VOCAB);
}

static void llama_server(void **state)
{
    (void)state;
    struct reading r = read_alone(
        "'n_predict': -1, 'seed': 4294967295, 'logit_bias': [[15, 1.0], ['16', false]], "
        "'top_n_sigma': -1, 'dry_multiplier': 0.8, 'dry_sequence_breakers': ['\n', ':'], "
        "'n_probs': 10, 'post_sampling_probs': true, 'min_keep': 0, 'grammar': '', 'stop': [], "
        "'samplers': ['penalties', 'dry', 'top_n_sigma', 'top_k', 'typ_p', 'top_p', 'min_p', "
        "'xtc', 'temperature']");
    assert_string_equal(r.left, "dry_sequence_breakers grammar ");
    assert_int_not_equal(sampling_get_seed(r.sampler), 4294967295);
    assert_setting(r, DRY_MULTIPLIER, 0.8);
    check_ids(r, SAMPLING_LOGIT_BIAS, IDS(15, 16));
    assert_close(list_of(r, SAMPLING_LOGIT_BIAS).biases[0], 1, 0);
    assert_close(list_of(r, SAMPLING_LOGIT_BIAS).biases[1], -INFINITY, 0);
    const int32_t order[] = {SAMPLING_TOP_N_SIGMA, SAMPLING_TOP_K, SAMPLING_TYPICAL_P,
                             SAMPLING_TOP_P,       SAMPLING_MIN_P, SAMPLING_XTC_PROBABILITY,
                             SAMPLING_TEMPERATURE};
    assert_memory_equal(list_of(r, SAMPLING_ORDER).ids, order, sizeof order);
    assert_int_equal(r.n_top_logprobs, 10);
    assert_int_equal(r.mode, SAMPLING_LOGPROBS_FINAL);
}

static void transformers_generation_config(void **state)
{
    (void)state;
    struct reading r = read_alone(
        "'_from_model_config': true, 'bos_token_id': 1, 'eos_token_id': [2, 3], 'do_sample': true, "
        "'temperature': 0.6, 'max_length': 4096, 'min_new_tokens': 2, 'suppress_tokens': [8], "
        "'bad_words_ids': [[5, 6, 7]], 'sequence_bias': [[[10, 11], -150.0]], "
        "'stop_strings': 'STOP', 'transformers_version': '5.0.0'");
    assert_string_equal(r.left, "_from_model_config bos_token_id max_length transformers_version ");
    assert_setting(r, TEMPERATURE, 0.6);
    assert_setting(r, MIN_TOKENS, 2);
    check_ids(r, SAMPLING_END_TOKENS, IDS(2, 3));
    check_ids(r, SAMPLING_BANNED_TOKENS, IDS(8));
    check_ids(r, SAMPLING_BANNED_SEQUENCES, IDS(5, 6, 7));
    check_ids(r, SAMPLING_SEQUENCE_BIAS, IDS(10, 11));
    assert_int_equal(list_of(r, SAMPLING_BANNED_SEQUENCES).n_entries, 1);
    assert_close(list_of(r, SAMPLING_SEQUENCE_BIAS).biases[0], -150, 0);
    assert_string_equal(stops_of(r), "STOP|");
    check_ids(read_alone("'eos_token_id': 2"), SAMPLING_END_TOKENS, IDS(2));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        REQUEST_TEST(openai_chat),  REQUEST_TEST(openai_completions_and_responses),
        REQUEST_TEST(anthropic),    REQUEST_TEST(gemini),
        REQUEST_TEST(ollama),       REQUEST_TEST(vllm),
        REQUEST_TEST(llama_server), REQUEST_TEST(transformers_generation_config),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
