#include "support/fingerprint.h"

#define N_TOP 5

uint64_t hash_number(uint64_t hash, uint64_t number)
{
    return rng_bits(&(struct rng){hash ^ number});
}

static uint64_t hash_double(uint64_t hash, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return hash_number(hash, bits);
}

/* `ids` may be NULL. Logits of -0.0 and 0.0 are equal, so they hash alike. */
static uint64_t hash_entries(uint64_t hash, const int32_t *ids, const float *values, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        uint32_t bits = float_bits(values[i]);
        hash = hash_number(hash, (uint64_t)(ids ? ids[i] : 0) << 32 | (bits << 1 ? bits : 0));
    }
    return hash_number(hash, n);
}

sampling_logprobs new_report(int32_t mode)
{
    return (sampling_logprobs){.size = sizeof(sampling_logprobs),
                               .mode = mode,
                               .want_entropy = 1,
                               .top_ids = NEW(int32_t, N_TOP),
                               .top_logprobs = NEW(float, N_TOP),
                               .top_capacity = N_TOP};
}

uint64_t hash_report(uint64_t hash, const sampling_logprobs *report)
{
    hash = hash_entries(hash, report->top_ids, report->top_logprobs, report->n_top);
    hash = hash_entries(hash, &report->rank, &report->logprob, 1);
    return hash_double(hash, report->entropy);
}

struct fingerprint fingerprint_of(sampling_workspace *work, sampling_sampler *sampler,
                                  struct call call)
{
    struct fingerprint print = {0};
    const sampling_step *step = &call.step;
    int32_t token;
    for (int i = 0; i < 3; i++) {
        call.step.retry++;
        sampling_status status = sampling_draw(work, sampler, ROW(call), step, NULL, &token);
        if (status != SAMPLING_OK)
            return (struct fingerprint){.tokens = status};
        print.tokens = hash_number(print.tokens, (uint64_t)token);
    }

    size_t mark = release_mark(), n_vocab = sampling_sampler_n_vocab(sampler), n;
    int32_t *ids = NEW(int32_t, n_vocab);
    float *values = NEW(float, n_vocab);
    assert_ok(sampling_distribution(work, sampler, ROW(call), step, ids, values, n_vocab, &n));
    print.distribution = hash_entries(0, ids, values, n);
    assert_ok(
        sampling_candidates(work, sampler, ROW(call), step, MIN(n_vocab, 20), ids, values, &n));
    print.distribution = hash_entries(print.distribution, ids, values, n);

    for (int32_t mode = SAMPLING_LOGPROBS_RAW; mode <= SAMPLING_LOGPROBS_FINAL; mode++) {
        sampling_logprobs report = new_report(mode);
        int32_t same_token;
        assert_ok(sampling_draw(work, sampler, ROW(call), step, &report, &same_token));
        CHECK(same_token == token, "asking for logprobs in mode %d changed the token", (int)mode);
        uint64_t *hash = mode == SAMPLING_LOGPROBS_RAW ? &print.raw_logprobs : &print.logprobs;
        *hash = hash_report(*hash, &report);
    }
    release_to(mark);
    return print;
}

void check_same_fingerprint(struct fingerprint a, struct fingerprint b, const char *file, int line)
{
    if (memcmp(&a, &b, sizeof a) != 0)
        fail_at(file, line, "these differ:%s%s%s%s", a.tokens != b.tokens ? " tokens" : "",
                a.distribution != b.distribution ? " distribution" : "",
                a.logprobs != b.logprobs ? " logprobs" : "",
                a.raw_logprobs != b.raw_logprobs ? " raw logprobs" : "");
}

uint64_t kernel_fingerprint(sampling_workspace *work, struct call call, double temperature)
{
    size_t n = call.n_logits, n_found;
    int32_t *ids = NEW(int32_t, n);
    float *values = NEW(float, n);
    double log_sum;
    assert_ok(sampling_argmax(work, ROW(call), ids));
    assert_ok(sampling_log_sum_exp(work, ROW(call), temperature, &log_sum));
    uint64_t hash = hash_double((uint64_t)ids[0], log_sum);
    assert_ok(sampling_softmax(work, ROW(call), temperature, values, n));
    hash = hash_entries(hash, NULL, values, n);
    assert_ok(sampling_log_softmax(work, ROW(call), temperature, values, n));
    hash = hash_entries(hash, NULL, values, n);
    assert_ok(sampling_top_k(work, ROW(call), MIN(n, 100), ids, values, &n_found));
    hash = hash_entries(hash, ids, values, n_found);
    assert_ok(sampling_top_p(work, ROW(call), temperature, 0.9, ids, values, n, &n_found));
    return hash_entries(hash, ids, values, n_found);
}

struct bytes saved_bytes(const sampling_sampler *sampler)
{
    struct bytes bytes;
    assert_status(sampling_sampler_save(sampler, NULL, 0, &bytes.size), SAMPLING_SHORT_BUFFER);
    bytes.data = allocate(bytes.size);
    assert_ok(sampling_sampler_save(sampler, bytes.data, bytes.size, &bytes.size));
    return bytes;
}

sampling_sampler *loaded_sampler(struct bytes bytes)
{
    sampling_sampler *sampler;
    assert_ok(sampling_sampler_load(bytes.data, bytes.size, &sampler));
    return owned_sampler(sampler);
}

sampling_sampler *cloned_sampler(const sampling_sampler *sampler)
{
    sampling_sampler *clone;
    assert_ok(sampling_sampler_clone(sampler, &clone));
    return owned_sampler(clone);
}

bool is_unchanged(const sampling_sampler *sampler, struct bytes before)
{
    struct bytes now = saved_bytes(sampler);
    return now.size == before.size && memcmp(now.data, before.data, now.size) == 0;
}
