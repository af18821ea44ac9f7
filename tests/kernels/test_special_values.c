#include "support/agreement.h"

static void assert_every_call_fails(struct call call, sampling_status status)
{
    sampling_workspace *work = shared_workspace();
    size_t n = call.n_logits, n_found;
    int32_t *ids = NEW(int32_t, n);
    float *values = NEW(float, n);
    double result;
    assert_status(sampling_argmax(work, ROW(call), ids), status);
    assert_status(sampling_top_k(work, ROW(call), 1, ids, values, &n_found), status);
    assert_status(sampling_log_sum_exp(work, ROW(call), 1, &result), status);
    for (int temperature = 0; temperature <= 1; temperature++) {
        assert_status(sampling_softmax(work, ROW(call), temperature, values, n), status);
        assert_status(sampling_log_softmax(work, ROW(call), temperature, values, n), status);
        assert_status(sampling_top_p(work, ROW(call), temperature, 0.5, ids, values, n, &n_found),
                      status);
        sampling_sampler *sampler = sampler_with(n, SETTINGS({SAMPLING_TEMPERATURE, temperature}));
        assert_status(sampling_next(work, sampler, ROW(call), ids), status);
    }
    assert_true(*sampling_workspace_error(work));
}

static struct call call_on(struct rng *rng, const float *row, size_t n, sampling_dtype dtype)
{
    return (struct call){guarded_row(rng, row, n, dtype), dtype, n, {0}};
}

static void a_nan_is_found_at_every_index(void **state)
{
    (void)state;
    enum {
        N = 67
    };
    struct rng rng = {1};
    for (sampling_dtype dtype = SAMPLING_F32; dtype <= SAMPLING_BF16; dtype++)
        for (size_t id = 0; id < N; id++) {
            float *row = make_row(&rng, SHAPE_NORMAL, dtype, N);
            row[id] = id % 2 ? NAN : -NAN;
            assert_every_call_fails(call_on(&rng, row, N, dtype), SAMPLING_NAN_LOGIT);
        }
}

static void hides_a_nan(struct rng *rng)
{
    size_t n = rng_one_in(rng, 8) ? long_size(rng) : short_size(rng);
    struct scenario *s = scenario_of_shape(rng, (enum shape)rng_below(rng, N_SHAPES), n);
    size_t id = rng_one_in(rng, 4) ? n - 1 : rng_below(rng, n);
    s->logits[id] = rng_one_in(rng, 2) ? NAN : -NAN;
    assert_every_call_fails(call_on(rng, s->logits, n, s->dtype), SAMPLING_NAN_LOGIT);
}

static void a_nan_is_found_beside_infinities_and_huge_values(void **state)
{
    (void)state;
    for_each_seed(200, hides_a_nan);
}

static void a_row_of_minus_infinity_has_no_token(void **state)
{
    (void)state;
    static const size_t sizes[] = {1, 3, 64, 3000};
    struct rng rng = {1};
    for (sampling_dtype dtype = SAMPLING_F32; dtype <= SAMPLING_BF16; dtype++)
        for (size_t i = 0; i < COUNT(sizes); i++)
            assert_every_call_fails(
                call_on(&rng, constant_row(sizes[i], -INFINITY), sizes[i], dtype),
                SAMPLING_NO_TOKEN_LEFT);
}

static void infinities_share_all_the_probability(void **state)
{
    (void)state;
    struct call call = plain_call(FLOATS(FLT_MAX, INFINITY, -INFINITY, INFINITY));
    float probs[4];
    assert_ok(sampling_softmax(shared_workspace(), ROW(call), 0.7, probs, 4));
    for (int id = 0; id < 4; id++)
        assert_close(probs[id], id % 2 * 0.5, 0);
}

/* The value of a positive 16-bit float, from its fields. */
static double decode(uint32_t bits, int n_fraction_bits)
{
    int exponent = (int)(bits >> n_fraction_bits), bias = (1 << (14 - n_fraction_bits)) - 1;
    uint32_t one = UINT32_C(1) << n_fraction_bits;
    return ldexp(bits % one + (exponent ? one : 0), MAX(exponent, 1) - bias - n_fraction_bits);
}

static void check_every_value(sampling_dtype dtype, int n_fraction_bits)
{
    sampling_workspace *work = shared_workspace();
    size_t infinity = 0x7fffu >> n_fraction_bits << n_fraction_bits, n = 2 * infinity, n_found;
    uint16_t *row = NEW(uint16_t, n);
    for (size_t i = 0; i < n; i++)
        row[i] = (uint16_t)(i < infinity ? infinity - 1 - i : 0x8000 | (i - infinity));
    int32_t *ids = NEW(int32_t, n);
    float *logits = NEW(float, n);
    assert_ok(sampling_top_k(work, row, dtype, n, n, ids, logits, &n_found));
    assert_int_equal(n_found, n);
    for (size_t i = 0; i < n; i++) {
        assert_int_equal(ids[i], i);
        assert_close(logits[i], (i < infinity ? 1 : -1) * decode(row[i] & 0x7fff, n_fraction_bits),
                     0);
    }

    for (size_t bits = infinity + 1; bits <= 0xffff; bits++)
        if ((bits & 0x7fff) > infinity) {
            uint16_t with_nan[70] = {0};
            with_nan[bits % 70] = (uint16_t)bits;
            assert_status(sampling_argmax(work, with_nan, dtype, 70, ids), SAMPLING_NAN_LOGIT);
        }
}

static void every_16_bit_pattern_is_read_exactly(void **state)
{
    (void)state;
    check_every_value(SAMPLING_F16, 10);
    check_every_value(SAMPLING_BF16, 7);
}

static void the_best_token_is_found_at_every_index(void **state)
{
    (void)state;
    enum {
        N = 2100
    };
    for (sampling_dtype dtype = SAMPLING_F32; dtype <= SAMPLING_BF16; dtype++) {
        size_t size = dtype_size(dtype);
        char *row = allocate(N * size);
        for (size_t id = 0; id < N; id++)
            store_logit(row + id * size, dtype, -2);
        /* From the end down, so that each new best also has to win its ties. */
        for (int32_t id = N - 1, token; id >= 0; id--) {
            store_logit(row + (size_t)id * size, dtype, -1);
            assert_ok(sampling_argmax(shared_workspace(), row, dtype, N, &token));
            assert_int_equal(token, id);
        }
    }
}

/* Softmax scales its weights by the first block, until their sum might overflow. */
static void the_top_may_lie_any_way_above_the_first_block(void **state)
{
    (void)state;
    const size_t n = 2048;
    float *probs = NEW(float, n);
    for (int gap = 40; gap <= 100; gap++) {
        float *row = constant_row(n, (float)gap);
        memset(row, 0, n / 2 * sizeof *row);
        assert_ok(sampling_softmax(shared_workspace(), row, SAMPLING_F32, n, 1, probs, n));
        assert_close(probs[n - 1] * (double)n / 2, 1, 1e-5);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_nan_is_found_at_every_index),
        TEST(a_nan_is_found_beside_infinities_and_huge_values),
        TEST(a_row_of_minus_infinity_has_no_token),
        TEST(infinities_share_all_the_probability),
        TEST(every_16_bit_pattern_is_read_exactly),
        TEST(the_best_token_is_found_at_every_index),
        TEST(the_top_may_lie_any_way_above_the_first_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
