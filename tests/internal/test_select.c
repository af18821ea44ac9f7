/* select_crossing against a sort, also on keys laid out to defeat its choice of pivots. */
#include "support/testing.h"

#include <stdlib.h>

#include "dispatch.h"
#include "survivors/blocks.h"
#include "survivors/select.h"

/* After the rounds that trust samples, it may take one for each bit of a float. */
#define SAMPLED_ROUNDS 24
#define MOST_ROUNDS (SAMPLED_ROUNDS + 33)

static const struct kernels *kernels;
static size_t n_rounds;

static struct tally tally_and_count(const float *keys, const float *weights, size_t n, float pivot)
{
    n_rounds++;
    return kernels->tally(keys, weights, n, pivot);
}

static int descending(const void *left, const void *right)
{
    float a = *(const float *)left, b = *(const float *)right;
    return (a < b) - (a > b);
}

/* Gives every key a weight of 1, as an array or by default, and returns the rounds it took. */
static size_t check_crossing(const float *keys, size_t n, size_t target, bool with_weights)
{
    kernels = kernels_by_default();
    struct kernels counting = *kernels;
    counting.tally = tally_and_count;
    float *padded = memcpy(NEW(float, n + GROUP), keys, n * sizeof *keys);
    float *weights = NEW(float, n + GROUP);
    pad_to_group(padded, n);
    fill_floats(weights, n, 1);
    n_rounds = 0;
    struct crossing found = select_crossing(&counting, padded, with_weights ? weights : NULL, n,
                                            (double)target, padded);

    float *sorted = duplicate(keys, n * sizeof *keys);
    qsort(sorted, n, sizeof *sorted, descending);
    size_t n_above = 0;
    while (sorted[n_above] > sorted[target - 1])
        n_above++;
    assert_close(found.key, sorted[target - 1], 0);
    assert_int_equal(found.n_above, n_above);
    assert_close(found.remainder, (double)(target - n_above), 0);
    assert_in_range(n_rounds, 1, MOST_ROUNDS);
    return n_rounds;
}

static void on_ordinary_keys(struct rng *rng)
{
    size_t n = 1 + rng_below(rng, rng_one_in(rng, 2) ? 100 : 3000);
    size_t n_levels = 1 + rng_below(rng, rng_one_in(rng, 2) ? 5 : n);
    float *keys = NEW(float, n);
    for (size_t i = 0; i < n; i++)
        keys[i] = (float)rng_below(rng, n_levels) - 2;
    size_t target = 1 + rng_below(rng, n);
    check_crossing(keys, n, target, rng_one_in(rng, 2));
}

static void ordinary_keys(void **state)
{
    (void)state;
    for_each_seed(300, on_ordinary_keys);
}

/* Puts the lowest keys that are left wherever a round takes its sample, so that each pivot removes
 * only a few. `keys` are descending, and `rank` is the pivot's among a sample. */
static float *against_the_samples(const float *keys, size_t n, size_t rank)
{
    float *laid = NEW(float, n);
    bool *is_laid = NEW(bool, n);
    size_t *in_play = NEW(size_t, n), n_unused = n;
    for (size_t i = 0; i < n; i++)
        in_play[i] = i;
    for (size_t n_in_play = n; n_unused > 2 * GROUP;) {
        float sample[LANES];
        for (uint32_t i = 0; i < LANES; i++) {
            size_t at = in_play[(uint64_t)((i + 1) * 0x9E3779B9U) * n_in_play >> 32];
            if (!is_laid[at])
                laid[at] = keys[--n_unused];
            is_laid[at] = true;
            sample[i] = laid[at];
        }
        qsort(sample, LANES, sizeof *sample, descending);
        size_t n_kept = 0;
        for (size_t i = 0; i < n_in_play; i++)
            if (!is_laid[in_play[i]] || laid[in_play[i]] > sample[rank])
                in_play[n_kept++] = in_play[i];
        n_in_play = n_kept;
    }
    for (size_t i = 0; i < n; i++)
        if (!is_laid[i])
            laid[i] = keys[--n_unused];
    return laid;
}

static void on_hostile_keys(struct rng *rng)
{
    size_t n = 2000 + rng_below(rng, 500);
    double scale = exp(rng_uniform(rng, -80, 80));
    float *keys = NEW(float, n);
    for (size_t i = 0; i < n; i++)
        keys[i] = (float)(scale * rng_normal(rng));
    qsort(keys, n, sizeof *keys, descending);
    for (int with_weights = 0; with_weights < 2; with_weights++) {
        const float *laid = against_the_samples(keys, n, with_weights ? LANES / 2 - 1 : 1);
        size_t taken = check_crossing(laid, n, 1 + rng_below(rng, 60), with_weights);
        CHECK(taken > SAMPLED_ROUNDS, "these keys no longer defeat the samples");
    }
}

static void keys_that_defeat_the_samples(void **state)
{
    (void)state;
    for_each_seed(20, on_hostile_keys);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(ordinary_keys),
        TEST(keys_that_defeat_the_samples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
