/* Each stated limit, with 1 GB of address space. Input whose size alone is past the limit lies in a
 * page that cannot be read, so the refusal is shown to be quick without a clock. */
#include "stop/matcher.h"
#include "support/fingerprint.h"

#include <sys/mman.h>
#include <sys/resource.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define ADDRESS_SPACE (1 << 30)
#define TEXT_OF(number) #number

static const void *unreadable;

static int set_up(void **state)
{
    (void)state;
    unreadable = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct rlimit before;
    if (unreadable == MAP_FAILED || getrlimit(RLIMIT_AS, &before) != 0)
        return -1;
    /* A sanitizer has taken terabytes already, and then the tests go without the cap. */
    setrlimit(RLIMIT_AS, &(struct rlimit){ADDRESS_SPACE, before.rlim_max});
    void *probe = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return probe == MAP_FAILED ? setrlimit(RLIMIT_AS, &before) : 0;
}

#define assert_past(call, message, limit)                                                          \
    do {                                                                                           \
        assert_invalid(call);                                                                      \
        assert_mentions(message, TEXT_OF(limit));                                                  \
    } while (0)

static void vocabulary(void **state)
{
    (void)state;
    sampling_sampler *sampler;
    sampling_workspace *work;
    assert_status(sampling_sampler_create(SAMPLING_LIMIT_VOCAB + 1, &sampler),
                  SAMPLING_BAD_VOCAB_SIZE);
    assert_status(sampling_workspace_create(SAMPLING_LIMIT_VOCAB + 1, &work),
                  SAMPLING_BAD_VOCAB_SIZE);
    work = new_workspace(SAMPLING_LIMIT_VOCAB);
    int32_t token;
    assert_past(sampling_argmax(work, unreadable, SAMPLING_F32, SAMPLING_LIMIT_VOCAB + 1, &token),
                sampling_workspace_error(work), SAMPLING_LIMIT_VOCAB);
}

static void history(void **state)
{
    (void)state;
    sampling_sampler *sampler = sampler_with(3, SETTINGS({SAMPLING_DRY_MULTIPLIER, 1}));
    const char *message = sampling_sampler_error(sampler);
    assert_past(sampling_prompt(sampler, unreadable, SAMPLING_LIMIT_HISTORY + 1), message,
                SAMPLING_LIMIT_HISTORY);
    assert_past(sampling_prompt(sampler, unreadable, SIZE_MAX), message, SAMPLING_LIMIT_HISTORY);

    assert_ok(
        sampling_prompt(sampler, NEW(int32_t, SAMPLING_LIMIT_HISTORY), SAMPLING_LIMIT_HISTORY));
    int32_t token;
    assert_past(sampling_accept(sampler, 0), message, SAMPLING_LIMIT_HISTORY);
    assert_past(sampling_next(shared_workspace(), sampler, unreadable, SAMPLING_F32, 3, &token),
                message, SAMPLING_LIMIT_HISTORY);
    assert_ok(sampling_rollback(sampler, 1));
    assert_ok(sampling_accept(sampler, 0));
}

static void lists(void **state)
{
    (void)state;
    sampling_sampler *sampler = sampler_with(3, NO_SETTINGS);
    const char *message = sampling_sampler_error(sampler);
    static const size_t sizes[] = {SAMPLING_LIMIT_LIST + 1, SIZE_MAX / 4 + 2, SIZE_MAX};
    for (const size_t *n = sizes; n < sizes + COUNT(sizes); n++) {
        assert_past(sampling_set_logit_bias(sampler, unreadable, unreadable, *n), message,
                    SAMPLING_LIMIT_LIST);
        assert_past(sampling_set_tokens(sampler, SAMPLING_BANNED_TOKENS, unreadable, *n), message,
                    SAMPLING_LIMIT_LIST);
        assert_past(sampling_set_tokens(sampler, SAMPLING_THINKING_END, unreadable, *n), message,
                    SAMPLING_LIMIT_SEQUENCE);
        assert_past(sampling_set_sequences(sampler, SAMPLING_SEQUENCE_BIAS, unreadable, 1,
                                           unreadable, unreadable, *n),
                    message, SAMPLING_LIMIT_LIST);
        sampling_step step = {
            .size = sizeof step, .bias_ids = unreadable, .biases = unreadable, .n_biases = *n};
        sampling_logprobs report = {.size = sizeof report,
                                    .named_ids = unreadable,
                                    .named_logprobs = NEW(float, 1),
                                    .n_named = *n};
        sampling_workspace *work = shared_workspace();
        int32_t token;
        assert_past(sampling_draw(work, sampler, unreadable, SAMPLING_F32, 3, &step, NULL, &token),
                    message, SAMPLING_LIMIT_LIST);
        assert_past(
            sampling_draw(work, sampler, unreadable, SAMPLING_F32, 3, NULL, &report, &token),
            message, SAMPLING_LIMIT_LIST);
        step = (sampling_step){.size = sizeof step, .ids = unreadable};
        assert_past(sampling_draw(work, sampler, unreadable, SAMPLING_F32, *n, &step, NULL, &token),
                    message, SAMPLING_LIMIT_LIST);
    }
    assert_past(sampling_set_sequences(sampler, SAMPLING_BANNED_SEQUENCES, unreadable,
                                       SAMPLING_LIMIT_SEQUENCE + 1,
                                       (const uint32_t[]){SAMPLING_LIMIT_SEQUENCE + 1}, NULL, 1),
                message, SAMPLING_LIMIT_SEQUENCE);
    assert_ok(sampling_set_logit_bias(sampler, NEW(int32_t, SAMPLING_LIMIT_LIST),
                                      NEW(float, SAMPLING_LIMIT_LIST), SAMPLING_LIMIT_LIST));
}

static void a_list_in_a_request(void **state)
{
    (void)state;
    sampling_request *request;
    assert_ok(sampling_request_create(sampler_with(3, NO_SETTINGS), NULL, &request));
    assert_ok(sampling_request_open_list(request, "banned_tokens"));
    for (size_t i = 0; i < SAMPLING_LIMIT_LIST; i++)
        assert_ok(sampling_request_set_integer(request, NULL, false, 1));
    assert_past(sampling_request_set_integer(request, NULL, false, 1),
                sampling_request_error(request), SAMPLING_LIMIT_LIST);
    sampling_request_destroy(request);
}

static void stop_strings_and_text(void **state)
{
    (void)state;
    sampling_stop *stop = MATCHER(NULL);
    const char *message = sampling_stop_error(stop), *strings[] = {unreadable, unreadable}, *text;
    assert_past(
        sampling_stop_set_strings(stop, strings, (const size_t[]){SAMPLING_LIMIT_STOP_BYTES, 1}, 2),
        message, SAMPLING_LIMIT_STOP_BYTES);
    assert_past(sampling_stop_set_strings(stop, strings, (const size_t[]){2, SIZE_MAX}, 2), message,
                SAMPLING_LIMIT_STOP_BYTES);
    size_t size;
    assert_past(sampling_stop_feed(stop, unreadable, SAMPLING_LIMIT_TEXT + 1, &text, &size),
                message, SAMPLING_LIMIT_TEXT);
    for (size_t i = 0; i < SAMPLING_LIMIT_HISTORY; i++)
        assert_ok(sampling_stop_feed(stop, "", 0, &text, &size));
    assert_past(sampling_stop_feed(stop, "", 0, &text, &size), message, SAMPLING_LIMIT_HISTORY);
    sampling_stop_destroy(stop);
}

/* Puts a huge count in each place in turn, under a right checksum. Whether or not the result loads,
 * no memory may be asked for on the strength of it. */
static void check_false_counts(struct bytes saved)
{
    size_t covered = saved.size - 8;
    for (size_t at = 0; at + 4 <= covered; at++) {
        unsigned char *bytes = duplicate(saved.data, saved.size);
        memcpy(bytes + at, "\xff\xff\xff\x7f", 4);
        for (size_t i = 0; i < 8; i++)
            bytes[covered + i] = (unsigned char)(XXH3_64bits(bytes, covered) >> 8 * i);
        sampling_sampler *sampler;
        sampling_stop *stop;
        assert_int_not_equal(sampling_sampler_load(bytes, saved.size, &sampler),
                             SAMPLING_OUT_OF_MEMORY);
        assert_int_not_equal(sampling_stop_load(bytes, saved.size, &stop), SAMPLING_OUT_OF_MEMORY);
        sampling_sampler_destroy(sampler);
        sampling_stop_destroy(stop);
    }
}

static void saved_state(void **state)
{
    (void)state;
    sampling_sampler *sampler;
    sampling_stop *stop;
    assert_status(sampling_sampler_load(unreadable, SAMPLING_LIMIT_SAVED + 1, &sampler),
                  SAMPLING_DAMAGED_STATE);
    assert_status(sampling_stop_load(unreadable, SAMPLING_LIMIT_SAVED + 1, &stop),
                  SAMPLING_DAMAGED_STATE);

    sampler = sampler_with(3, SETTINGS({SAMPLING_MIROSTAT, 2}));
    assert_ok(sampling_set_sequences(sampler, SAMPLING_SEQUENCE_BIAS, IDS(1, 2),
                                     (const uint32_t[]){2}, FLOATS(1)));
    assert_ok(sampling_prompt(sampler, IDS(0, 1)));
    next_token(sampler, plain_call(FLOATS(0, 1, 2)));
    check_false_counts(saved_bytes(sampler));

    stop = MATCHER("abc");
    feed(stop, "ab");
    struct bytes saved;
    saved.data = save_matcher(stop, &saved.size);
    check_false_counts(saved);
    free(saved.data);
    sampling_stop_destroy(stop);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(vocabulary),
        TEST(history),
        TEST(lists),
        TEST(a_list_in_a_request),
        TEST(stop_strings_and_text),
        TEST(saved_state),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
