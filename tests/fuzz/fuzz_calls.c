/* Sequences of calls: valid ones against a replay, wild ones, and those that read a request. */
#include "api/model.h"
#include "fuzz/fuzz.h"
#include "support/fingerprint.h"
#include "support/wild.h"

/* clang-format off */
static const char *const words[] = {
    "options", "generationConfig", "stream", "stop", "stop_sequences", "no_stop_trim", "logprobs",
    "top_logprobs", "response_logprobs", "post_sampling_probs", "do_sample", "samplers", "n_predict",
    "messages", "", "0", "1", "2", "-1", "99999999999999999999", "-inf", "kpmt", "edskypmxta", "dry",
    "penalties", "llama.cpp", "vllm", "logit_bias", "\x1b[2J\xff"};
/* clang-format on */

/* A name, or a string value, which may be a name too. */
static const char *any_word(struct rng *rng)
{
    if (rng_one_in(rng, 2))
        return RNG_PICK(rng, words);
    if (!rng_one_in(rng, 8))
        return describe_setting((sampling_setting)rng_below(rng, N_SETTINGS)).name;
    size_t size = rng_below(rng, rng_one_in(rng, 4) ? 400 : 4);
    return memset(allocate(size + 1), (int)rng_below(rng, 256), size);
}

/* `nesting` has a bit for each open container, set for a list, with the innermost lowest. */
static void send_value(struct rng *rng, sampling_request *request, uint64_t *nesting)
{
    bool is_named = (*nesting & 1) == rng_one_in(rng, 100);
    const char *name = is_named ? any_word(rng) : NULL;
    size_t choice = rng_below(rng, 16);
    if (choice < 1) {
        sampling_request_set_null(request, name);
    } else if (choice < 2) {
        sampling_request_set_flag(request, name, rng_one_in(rng, 2));
    } else if (choice < 4) {
        sampling_request_set_number(request, name, wild_number(rng));
    } else if (choice < 8) {
        uint64_t magnitude = rng_one_in(rng, 8) ? rng_bits(rng) : rng_below(rng, 4);
        sampling_request_set_integer(request, name, rng_one_in(rng, 8), magnitude);
    } else if (choice < 10) {
        const char *word = any_word(rng);
        sampling_request_set_text(request, name, duplicate(word, strlen(word)), strlen(word));
    } else if (choice < 13) {
        bool is_list = choice < 12;
        if ((is_list ? sampling_request_open_list : sampling_request_open_object)(request, name) ==
            SAMPLING_OK)
            *nesting = *nesting << 1 | is_list;
    } else {
        sampling_request_close(request);
        *nesting >>= 1;
    }
}

/* The request's sampler, or the base if the request is refused. */
static sampling_sampler *after_a_request(struct rng *rng, sampling_sampler *base)
{
    struct bytes before = saved_bytes(base);
    sampling_request *request;
    assert_ok(sampling_request_create(base, NULL, &request));
    uint64_t nesting = 0;
    for (size_t n = rng_below(rng, 24); n > 0; n--)
        send_value(rng, request, &nesting);

    sampling_request_result result = {.size = sizeof result};
    sampling_status status = sampling_request_finish(request, &result);
    sampling_sampler *sampler = result.sampler;
    sampling_stop *stop = result.stop;
    if (status == SAMPLING_OK) {
        assert_true(sampler && stop && result.n_top_logprobs >= -1);
        /* A seed from the operating system would keep a finding from repeating. */
        sampling_set_seed(owned_sampler(sampler), 1);
    } else {
        assert_true(!sampler && !stop && *sampling_request_error(request));
    }
    assert_null(strchr(sampling_request_error(request), '\x1b'));
    assert_true(is_unchanged(base, before));
    sampling_stop_destroy(stop);
    sampling_request_destroy(request);
    return sampler ? sampler : base;
}

void fuzz(struct rng *rng, const uint8_t *bytes, size_t size)
{
    (void)bytes;
    (void)size;
    choose_isa(rng);
    /* The slow choices are not those of zero bytes, which a fuzzer favours. */
    if (rng_below(rng, 64) == 7) {
        a_random_life(rng);
        return;
    }
    size_t n_vocab = 1 + rng_below(rng, rng_below(rng, 16) == 7 ? 5000 : 70);
    sampling_sampler *sampler = sampler_with(n_vocab, NO_SETTINGS);
    for (size_t n = rng_below(rng, 60); n > 0 && rng_is_steered(rng); n--) {
        if (rng_one_in(rng, 5))
            sampler = after_a_request(rng, sampler);
        else
            wild_call(rng, sampler);
    }
}
