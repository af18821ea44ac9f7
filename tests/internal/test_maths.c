/* Seeded output depends on every bit of these functions, so a SLEEF that differs must be noticed.
 * The arguments are exact, and many, because versions differ on few. */
#include "support/fingerprint.h"

#include <inttypes.h>

#include "maths.h"

#define N_ARGUMENTS 20000

/* From 0 to 1, in steps of 2^-32. */
static double fraction(struct rng *rng)
{
    return ldexp((double)(rng_bits(rng) >> 32), -32);
}

static double any_size(struct rng *rng, int largest_exponent)
{
    double significand = 1 + fraction(rng);
    return ldexp(significand, (int)rng_below(rng, 2 * (size_t)largest_exponent) - largest_exponent);
}

/* The C library vouches for the values, and the hash for their last bits. */
static uint64_t hash_result(uint64_t hash, double result, double of_libc)
{
    assert_close(result, of_libc, 4 * DBL_EPSILON * fabs(of_libc));
    uint64_t bits;
    memcpy(&bits, &result, sizeof bits);
    return hash_number(hash, bits);
}

static void check_hash(const char *name, uint64_t hash, uint64_t expected)
{
    CHECK(hash == expected, "SLEEF's %s gives other bits: their hash is 0x%016" PRIx64, name, hash);
}

static void exp_log_and_pow_are_pinned(void **state)
{
    (void)state;
    struct rng rng = {1};
    uint64_t of_exp = 0, of_log = 0, of_pow = 0;
    for (int i = 0; i < N_ARGUMENTS; i++) {
        double power = 128 * fraction(&rng) - 96;
        double x = any_size(&rng, i % 2 ? 2 : 200);
        double base = any_size(&rng, 4);
        of_exp = hash_result(of_exp, portable_exp(power), exp(power));
        of_log = hash_result(of_log, portable_log(x), log(x));
        of_pow = hash_result(of_pow, portable_pow(base, power), pow(base, power));
    }
    check_hash("exp", of_exp, UINT64_C(0x09ee92553905bf9b));
    check_hash("log", of_log, UINT64_C(0xae6d50b9572e1bc8));
    check_hash("pow", of_pow, UINT64_C(0x0b35b2032ee00708));
}

static void the_special_values_are_exact(void **state)
{
    (void)state;
    assert_close(portable_exp(0), 1, 0);
    assert_close(portable_exp(-INFINITY), 0, 0);
    assert_close(portable_exp(1000), INFINITY, 0);
    assert_close(portable_log(1), 0, 0);
    assert_close(portable_log(0), -INFINITY, 0);
    assert_close(portable_pow(0, 0), 1, 0);
    assert_close(portable_pow(0, 0.5), 0, 0);
    assert_close(portable_pow(1, 1e9), 1, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(exp_log_and_pow_are_pinned),
        TEST(the_special_values_are_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
