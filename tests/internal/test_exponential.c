/* The kernels' own exponential against SLEEF's. The test takes every 1,021st float of the domain;
 * TEST_EVERY_FLOAT=1 takes them all. */
#include "support/testing.h"

#include <stdlib.h>

#include "dispatch.h"
#include "maths.h"
#include "survivors/weigher.h"

/* A probability is a quotient of two weights, and the sums need most of the promised 1e-5. */
#define TOLERANCE 4e-7

/* Within this of its argument, 2^x is a short series away from one value of SLEEF's. That spares
 * all but a few million calls, since most floats lie close together. */
#define SERIES_REACH 0x1p-15

static double power_of_two(double x)
{
    static double anchor = 0, at_anchor = 1;
    if (fabs(x - anchor) > SERIES_REACH) {
        anchor = x;
        at_anchor = Sleef_exp2d1_u10purec(x);
    }
    double step = (x - anchor) * LN_2;
    return at_anchor * (1 + step * (1 + step / 2));
}

/* Returns the worst relative error among a block of logits. */
static double check_block(const struct kernels *kernels, const float *logits,
                          const struct weighing *weighing)
{
    float weights[BLOCK], lane_sums[LANES];
    double worst = 0;
    kernels->weigh(logits, BLOCK, weighing, weights, lane_sums);
    for (size_t i = 0; i < BLOCK; i++) {
        double expected = power_of_two((double)logits[i] * weighing->scale - weighing->offset);
        double error = fabs(weights[i] - expected);
        if (error <= worst * expected)
            continue;
        worst = error / expected;
        CHECK(worst <= TOLERANCE, "%a at scale %a and offset %g weighs %a, not %a", logits[i],
              weighing->scale, weighing->offset, weights[i], expected);
    }
    return worst;
}

static double check_from_zero_to(const struct kernels *kernels, float end, uint32_t stride)
{
    const struct weighing plain = {.scale = 1, .floor = LOWEST_EXPONENT};
    uint32_t last = float_bits(end);
    double worst = 0;
    for (uint32_t bits = last & 0x80000000; bits <= last; bits += BLOCK * stride) {
        float logits[BLOCK];
        for (uint32_t i = 0; i < BLOCK; i++)
            logits[i] = bits_float(MIN(bits + i * stride, last));
        worst = fmax(worst, check_block(kernels, logits, &plain));
    }
    return worst;
}

/* The top weight is at most 2^0.5, since the offset is the nearest whole number. */
static void the_whole_domain(void **state)
{
    (void)state;
    const struct kernels *kernels = kernels_by_default();
    uint32_t stride = getenv("TEST_EVERY_FLOAT") ? 1 : 1021;
    double worst = fmax(check_from_zero_to(kernels, LOWEST_EXPONENT, stride),
                        check_from_zero_to(kernels, 1, stride));
    print_message("worst relative error on %s: %.3g\n", sampling_isa_name(kernels->isa), worst);
}

/* Draws are exact only if these bounds hold. Copies of one logit leave no room to average out. */
static void check_rough_bounds(const struct kernels *kernels, float logit,
                               const struct weighing *weighing)
{
    float copies[BLOCK], weights[BLOCK], exact[LANES], least[LANES], of_maxima[LANES], bound;
    fill_floats(copies, BLOCK, logit);
    float mass = kernels->weigh(copies, BLOCK, weighing, weights, exact);
    struct run block = {copies, SAMPLING_F32, BLOCK};
    float most =
        (float)kernels->sum_lanes_roughly(&block, weighing, NAN, least).mass * MOST_OF_ROUGH;
    kernels->bound_by_maxima(&(struct run){copies, SAMPLING_F32, LANES}, weighing, of_maxima,
                             &bound);
    CHECK(least[0] <= exact[0] && of_maxima[0] <= weights[0] && mass <= most && mass <= bound,
          "%a at scale %a and offset %g is outside its rough bounds", logit, weighing->scale,
          weighing->offset);
}

static void at_a_random_scale_and_offset(struct rng *rng)
{
    double temperature = exp(rng_uniform(rng, -13, 13));
    double size = rng_one_in(rng, 4) ? LARGEST_OFFSET - 1 : exp2(rng_uniform(rng, -4, 15.9));
    float top = (float)((rng_one_in(rng, 2) ? size : -size) * temperature * LN_2);
    assert_true(scale_is_ordinary(top, temperature));
    struct weighing weighing = weighing_for(top, temperature);
    float logits[BLOCK] = {top, weighing.floor};
    for (size_t i = 2; i < BLOCK; i++)
        logits[i] = (float)rng_uniform(rng, weighing.floor, top);
    check_block(kernels_by_default(), logits, &weighing);
    for (size_t i = 0; i < 16; i++)
        check_rough_bounds(kernels_by_default(), logits[i], &weighing);
}

static void scales_and_offsets_cost_no_accuracy(void **state)
{
    (void)state;
    for_each_seed(200, at_a_random_scale_and_offset);
}

static void rough_bounds_hold_across_an_octave(void **state)
{
    (void)state;
    const struct weighing plain = {.scale = 1, .floor = LOWEST_EXPONENT};
    for (int step = 0; step <= 4096; step++)
        check_rough_bounds(kernels_by_default(), (float)-step / 4096, &plain);
}

static void below_the_floor_the_weight_is_zero(void **state)
{
    (void)state;
    struct weighing weighing = weighing_for(0, 1);
    float logits[1 + 3 + GROUP] = {weighing.floor, float_below(weighing.floor), -1e4f, -FLT_MAX};
    float weights[GROUP], lane_sums[LANES];
    kernels_by_default()->weigh(logits, pad_to_group(logits, 4), &weighing, weights, lane_sums);
    assert_true(isnormal(weights[0]));
    for (size_t i = 1; i < GROUP; i++)
        assert_close(weights[i], 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_whole_domain),
        TEST(scales_and_offsets_cost_no_accuracy),
        TEST(rough_bounds_hold_across_an_octave),
        TEST(below_the_floor_the_weight_is_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
