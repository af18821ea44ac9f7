/* Pins seeded output, bit for bit, on every machine. A release that changes a hash must say so in
 * its changelog. A failing run prints the new table. */
#include <inttypes.h>
#include <stdio.h>

#include "support/fingerprint.h"

#define N_VOCAB 20011
#define N_STEPS 3

static const struct {
    const char *name;
    const struct number *numbers;
    size_t n_numbers;
} recipes[] = {
    {"greedy", SETTINGS({SAMPLING_TEMPERATURE, 0})},
    {"temperature", SETTINGS({SAMPLING_TEMPERATURE, 1.3})},
    {"usual cuts", SETTINGS({SAMPLING_TEMPERATURE, 0.8}, {SAMPLING_TOP_K, 40},
                            {SAMPLING_TOP_P, 0.95}, {SAMPLING_MIN_P, 0.05})},
    {"top-p", SETTINGS({SAMPLING_TOP_P, 0.9})},
    {"min-p", SETTINGS({SAMPLING_MIN_P, 0.01})},
    {"wide top-k", SETTINGS({SAMPLING_TOP_K, 9000})},
    {"penalties", SETTINGS({SAMPLING_REPETITION_PENALTY, 1.1}, {SAMPLING_FREQUENCY_PENALTY, 0.3},
                           {SAMPLING_DRY_MULTIPLIER, 0.8})},
    {"typical and XTC", SETTINGS({SAMPLING_TYPICAL_P, 0.9}, {SAMPLING_XTC_PROBABILITY, 0.5},
                                 {SAMPLING_DYNATEMP_RANGE, 0.5})},
    {"cutoffs", SETTINGS({SAMPLING_EPSILON_CUTOFF, 1e-5}, {SAMPLING_ETA_CUTOFF, 1e-3},
                         {SAMPLING_TOP_N_SIGMA, 3})},
    {"top-h and adaptive-p", SETTINGS({SAMPLING_TOP_H, 0.9}, {SAMPLING_ADAPTIVE_TARGET, 0.2})},
    {"mirostat 1", SETTINGS({SAMPLING_MIROSTAT, 1})},
    {"mirostat 2", SETTINGS({SAMPLING_MIROSTAT, 2}, {SAMPLING_MIROSTAT_TAU, 7})},
};

/* One for each recipe, then one for the kernels. */
static const uint64_t golden[COUNT(recipes) + 1] = {
    0x86887f5f98d93fde, /* greedy */
    0x26a0f011b0652ff2, /* temperature */
    0x07fceab678cef9c2, /* usual cuts */
    0x3a1fe0a8142112c7, /* top-p */
    0xf564077079a1f247, /* min-p */
    0x3a0cf33806ffe391, /* wide top-k */
    0x6e0feea559b780a5, /* penalties */
    0x0115f40bc168b344, /* typical and XTC */
    0x783c5daa5693c747, /* cutoffs */
    0x75078764d09f7cfb, /* top-h and adaptive-p */
    0x22151481f2e2a5ae, /* mirostat 1 */
    0x4352479af445876d, /* mirostat 2 */
    0x591964150e0d89dc, /* kernels */
};

/* Multiples of a power of two, which no compiler or CPU rounds: peaked, broad and flat rows. */
static struct call golden_row(int step)
{
    static const float units[N_STEPS] = {0x1p-8f, 0x1p-9f, 0x1p-12f};
    struct rng rng = {(uint64_t)step};
    float *row = NEW(float, N_VOCAB);
    for (size_t id = 0; id < N_VOCAB; id++) {
        int32_t level = step == 0 && id % 2500 == 7 ? 2048 : -2048;
        for (int i = 0; i < 4; i++)
            level += rng_id(&rng, 1024);
        row[id] = (float)level * units[step];
    }
    return plain_call(row, N_VOCAB);
}

static uint64_t hash_of_recipe(sampling_workspace *work, size_t index, const struct call *rows)
{
    sampling_sampler *sampler =
        sampler_with(N_VOCAB, recipes[index].numbers, recipes[index].n_numbers);
    assert_ok(sampling_set_seed(sampler, UINT64_C(0x0123456789abcdef)));
    assert_ok(sampling_prompt(sampler, IDS(7, 2507, 5007, 7507, 7, 2507, 5007)));
    uint64_t hash = 0;
    for (int step = 0; step < N_STEPS; step++) {
        struct fingerprint print = fingerprint_of(work, sampler, rows[step]);
        hash = hash_number(hash_number(hash, print.tokens), print.distribution);
        hash = hash_number(hash_number(hash, print.logprobs), print.raw_logprobs);
        int32_t token;
        assert_ok(sampling_next(work, sampler, ROW(rows[step]), &token));
    }
    return hash;
}

static void seeded_output_is_as_committed(void **state)
{
    (void)state;
    struct call rows[N_STEPS];
    uint64_t hashes[COUNT(golden)] = {0}, *of_kernels = &hashes[COUNT(recipes)];
    for (int step = 0; step < N_STEPS; step++) {
        rows[step] = golden_row(step);
        *of_kernels =
            hash_number(*of_kernels, kernel_fingerprint(shared_workspace(), rows[step], 0.8));
    }
    for (size_t i = 0; i < COUNT(recipes); i++)
        hashes[i] = hash_of_recipe(shared_workspace(), i, rows);

    bool is_same = memcmp(hashes, golden, sizeof golden) == 0;
    for (size_t i = 0; i < COUNT(golden) && !is_same; i++)
        printf("    0x%016" PRIx64 ", /* %s */\n", hashes[i],
               i < COUNT(recipes) ? recipes[i].name : "kernels");
    assert_true(is_same);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(seeded_output_is_as_committed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
