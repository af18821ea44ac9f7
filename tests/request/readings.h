/* Bodies that must pass or fail, and checks on what they give. */
#ifndef TESTS_REQUEST_READINGS_H
#define TESTS_REQUEST_READINGS_H

#include "request/body.h"
#include "stop/matcher.h"

static sampling_stop *matchers[512];
static size_t n_matchers;

static inline int end_request_test(void **state)
{
    while (n_matchers)
        sampling_stop_destroy(matchers[--n_matchers]);
    return end_test(state);
}

#define REQUEST_TEST(function) cmocka_unit_test_teardown(function, end_request_test)

static inline struct reading neutral(void)
{
    struct reading reading = {0};
    assert_ok(sampling_sampler_create(N_VOCAB, &reading.sampler));
    owned_sampler(reading.sampler);
    return reading;
}

/* The result lasts until the end of the test. */
static inline struct reading read_over(struct reading base, const char *body)
{
    struct reading reading = read_body(base.sampler, base.stop, body);
    CHECK(reading.status == SAMPLING_OK, "%s: %s", body, reading.error);
    owned_sampler(reading.sampler);
    assert_true(n_matchers < COUNT(matchers));
    matchers[n_matchers++] = reading.stop;
    return reading;
}

static inline struct reading read_alone(const char *body)
{
    return read_over(neutral(), body);
}

static inline void check_failure(struct reading base, const char *body, sampling_status status,
                                 const char *mention)
{
    struct reading reading = read_body(base.sampler, base.stop, body);
    CHECK(reading.status == status && !reading.sampler && !reading.stop, "%s: status %d, \"%s\"",
          body, reading.status, reading.error);
    assert_mentions(reading.error, mention);
}

static inline void check_refused(const char *body, const char *mention)
{
    check_failure(neutral(), body, SAMPLING_INVALID_ARGUMENT, mention);
}

static inline double setting_of(struct reading reading, sampling_setting setting)
{
    double value;
    assert_ok(sampling_get(reading.sampler, setting, &value));
    return value;
}

#define assert_setting(reading, name, value)                                                       \
    assert_close(setting_of(reading, SAMPLING_##name), value, 0)

static inline sampling_list list_of(struct reading reading, sampling_setting setting)
{
    sampling_list list = {.size = sizeof list};
    assert_ok(sampling_get_list(reading.sampler, setting, &list));
    return list;
}

static inline void check_ids(struct reading reading, sampling_setting setting, const int32_t *ids,
                             size_t n_ids)
{
    sampling_list list = list_of(reading, setting);
    assert_int_equal(list.n_ids, n_ids);
    assert_memory_equal(list.ids, ids, n_ids * sizeof *ids);
}

/* The stop strings, each followed by a bar. */
static inline const char *stops_of(struct reading reading)
{
    static char joined[256];
    size_t used = 0, size;
    const char *string;
    for (size_t i = 0; (string = sampling_stop_string(reading.stop, i, &size)); i++) {
        memcpy(joined + used, string, size);
        used += size;
        joined[used++] = '|';
    }
    joined[used] = '\0';
    return joined;
}

#endif
