/* The host's floating-point mode changes nothing that a request gives. */
#include "request/readings.h"
#include "support/fingerprint.h"
#include "support/float_modes.h"

/* Numbers with a point are quoted, or the walk itself would round them in the host's mode. */
static const char *const bodies[] = {
    "'temperature': '0.7', 'top_p': '0.1', 'min_p': '0.3', 'presence_penalty': '-0.1'",
    "'temperature': 9007199254740993",
    "'temperature': '9007199254740993'",
    "'logit_bias': {'3': '0.1', '4': '-0.7', '5': '1e-40', '6': 16777217}",
    "'logit_bias': [[3, '1e-40'], [3, '1e-40']], 'logitBias': [[3, '1e-40'], [3, '1e-40']]",
    "'sequence_bias': [[[1, 2], '0.1']]",
    "'temperature': '1e-310'",
};

static void assert_alike_in_every_mode(struct reading base, const char *body)
{
    struct bytes expected = saved_bytes(read_over(base, body).sampler);
    for (size_t i = 0; i < COUNT(float_modes); i++) {
        int mode = enter_float_mode(float_modes[i]);
        struct reading reading = read_over(base, body);
        leave_float_mode(mode);
        CHECK(is_unchanged(reading.sampler, expected), "mode %zu changes %s", i, body);
    }
}

static void values_are_read_alike(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(bodies); i++)
        assert_alike_in_every_mode(read_alone("'seed': 1"), bodies[i]);
}

static void a_denormal_temperature_is_not_taken_for_greedy(void **state)
{
    (void)state;
    assert_alike_in_every_mode(read_alone("'seed': 1, 'temperature': 1e-310"), "'do_sample': true");
}

static void a_denormal_is_not_taken_for_a_whole_number(void **state)
{
    (void)state;
    sampling_request *request;
    assert_ok(sampling_request_create(neutral().sampler, NULL, &request));
    int mode = enter_float_mode(float_modes[0]);
    sampling_status status = sampling_request_set_number(request, "seed", 1e-310);
    leave_float_mode(mode);
    sampling_request_destroy(request);
    assert_invalid(status);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        REQUEST_TEST(values_are_read_alike),
        REQUEST_TEST(a_denormal_temperature_is_not_taken_for_greedy),
        REQUEST_TEST(a_denormal_is_not_taken_for_a_whole_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
