#include "support/testing.h"

#include "hash.h"
#include "random.h"

#define HIGHEST_UNIFORM (1 - 0x1p-53)

static void a_number_is_the_hash_of_its_little_endian_key(void **state)
{
    (void)state;
    struct random random = {.seed = UINT64_C(0x8807060504030201),
                            .stream = UINT64_C(0x9817161514131211),
                            .position = UINT64_C(0xa827262524232221),
                            .retry = UINT64_C(0xb837363534333231),
                            .purpose = PURPOSE_AFTER_DRAFT,
                            .counter = 0xd4535251};
    unsigned char key[] = "\x01\x02\x03\x04\x05\x06\x07\x88"
                          "\x11\x12\x13\x14\x15\x16\x17\x98"
                          "\x21\x22\x23\x24\x25\x26\x27\xa8"
                          "\x31\x32\x33\x34\x35\x36\x37\xb8"
                          "\x03\x00\x00\x00"
                          "\x51\x52\x53\xd4";
    for (int i = 0; i < 3; i++, key[36]++)
        assert_close(random_uniform(&random), ldexp((double)(XXH3_64bits(key, 40) >> 11), -53), 0);
}

/* So that a change in xxHash itself shows. */
static void the_numbers_of_a_seed_are_pinned(void **state)
{
    (void)state;
    static const double expected[] = {0x1.2c9ca153697c2p-1, 0x1.5ea53797f1ac8p-2,
                                      0x1.377b3b1708ae8p-1};
    struct random random = {.seed = 42};
    for (size_t i = 0; i < COUNT(expected); i++)
        assert_close(random_uniform(&random), expected[i], 0);
}

static void the_ends_of_the_range_pick_no_weight_of_zero(void **state)
{
    (void)state;
    static const float weights[] = {0, 1, 1, 0};
    assert_int_equal(pick_weighted(weights, 4, 1, 0), 1);
    assert_int_equal(pick_weighted(weights, 4, 1, 0.5 - 0x1p-53), 1);
    assert_int_equal(pick_weighted(weights, 4, 1, 0.5), 2);
    assert_int_equal(pick_weighted(weights, 4, 1, HIGHEST_UNIFORM), 2);
}

static void picks_the_first_and_the_last_with_weight(struct rng *rng)
{
    size_t n = 1 + rng_below(rng, 200), stride = 1 + rng_below(rng, 3);
    size_t last = rng_below(rng, n), first = rng_below(rng, last + 1);
    float *weights = NEW(float, n *stride);
    for (size_t i = 0; i < n * stride; i++)
        if (i % stride || (i >= first * stride && i <= last * stride))
            weights[i] = (float)exp(rng_uniform(rng, -20, 0));
    assert_int_equal(pick_weighted(weights, n, stride, 0), first);
    assert_int_equal(pick_weighted(weights, n, stride, HIGHEST_UNIFORM), last);
}

static void nor_do_they_when_the_sums_round(void **state)
{
    (void)state;
    for_each_seed(1000, picks_the_first_and_the_last_with_weight);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_number_is_the_hash_of_its_little_endian_key),
        TEST(the_numbers_of_a_seed_are_pinned),
        TEST(the_ends_of_the_range_pick_no_weight_of_zero),
        TEST(nor_do_they_when_the_sums_round),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
