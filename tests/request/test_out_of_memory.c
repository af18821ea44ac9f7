/* Fails each allocation of a request and of its matcher in turn. The linker wraps the allocator. */
#include "request/body.h"
#include "stop/matcher.h"

/* With link-time optimisation the compiler assumes that malloc touches none of these. */
static volatile long until_failure = -1;

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);

void *__wrap_malloc(size_t size)
{
    return until_failure-- == 0 ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return until_failure-- == 0 ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *memory, size_t size)
{
    return until_failure-- == 0 ? NULL : __real_realloc(memory, size);
}

/* Repeats a call on the matcher, with a later allocation failing each time, until none does. */
static void fail_in_turn(sampling_stop *stop, sampling_status (*call)(sampling_stop *))
{
    size_t size, size_after;
    unsigned char *before = save_matcher(stop, &size);
    for (long n_spared = 0;; n_spared++) {
        until_failure = n_spared;
        sampling_status status = call(stop);
        bool failed = until_failure < 0;
        until_failure = -1;
        assert_status(status, failed ? SAMPLING_OUT_OF_MEMORY : SAMPLING_OK);
        if (!failed) {
            assert_true(n_spared > 0);
            break;
        }
        unsigned char *after = save_matcher(stop, &size_after);
        assert_int_equal(size_after, size);
        assert_memory_equal(after, before, size);
        free(after);
    }
    free(before);
}

static sampling_status set_strings(sampling_stop *stop)
{
    return sampling_stop_set_strings(stop, (const char *[]){"abc", "de"}, (size_t[]){3, 2}, 2);
}

static sampling_status feed_a_piece(sampling_stop *stop)
{
    const char *text;
    size_t size;
    return sampling_stop_feed(stop, "xab", 3, &text, &size);
}

static sampling_status clone_matcher(sampling_stop *stop)
{
    sampling_stop *clone;
    sampling_status status = sampling_stop_clone(stop, &clone);
    sampling_stop_destroy(clone);
    return status;
}

static sampling_status save_and_load(sampling_stop *stop)
{
    unsigned char bytes[256];
    size_t size;
    assert_ok(sampling_stop_save(stop, bytes, sizeof bytes, &size));
    sampling_stop *loaded;
    sampling_status status = sampling_stop_load(bytes, size, &loaded);
    sampling_stop_destroy(loaded);
    return status;
}

static sampling_status read_a_request(sampling_stop *stop)
{
    sampling_sampler *base;
    sampling_status status = sampling_sampler_create(N_VOCAB, &base);
    if (status != SAMPLING_OK)
        return status;
    struct reading reading =
        read_body(base, stop,
                  "'stop': ['a', 'b'], 'logit_bias': {'2': 1, '1': 1}, 'samplers': 'kp', "
                  "'logitBias': [[1, 1], [2, 1]], 'sequence_bias': [[[1, 2], 3]], 'seed': -1");
    sampling_sampler_destroy(reading.sampler);
    sampling_stop_destroy(reading.stop);
    sampling_sampler_destroy(base);
    return reading.status;
}

static void a_failed_allocation_gives_a_status_and_changes_nothing(void **state)
{
    (void)state;
    sampling_stop *stop = MATCHER("old");
    fail_in_turn(stop, set_strings);
    fail_in_turn(stop, feed_a_piece);
    fail_in_turn(stop, clone_matcher);
    fail_in_turn(stop, save_and_load);
    fail_in_turn(stop, read_a_request);
    ASSERT_SHOWS(stop, "c", "");
    ASSERT_MATCH(stop, 0, 1, 1);
    sampling_stop_destroy(stop);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_failed_allocation_gives_a_status_and_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
