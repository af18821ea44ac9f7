#include <stdio.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "support/fingerprint.h"
#include "support/generate.h"

#define FIXTURE TEST_DATA_DIR "/sampler-format-1.bin"
#define N_VOCAB 12
#define VERSION_OFFSET 8
#define CHECKSUM_SIZE 8

static const float row[N_VOCAB] = {3, 1, 4, 1, 5, 2, 6, 5, 3, 5, 0, 2};

/* What the fixture holds: something of every kind, and state learned from a draw whose token does
 * not depend on chance. */
static sampling_sampler *the_sampler(void)
{
    struct recipe recipe = {.n_vocab = N_VOCAB, .seed = UINT64_C(0xfedcba9876543210), .stream = 3};
    recipe_set_all(&recipe,
                   SETTINGS({SAMPLING_TEMPERATURE, 0.7}, {SAMPLING_TOP_K, 9},
                            {SAMPLING_DIALECT, SAMPLING_DIALECT_VLLM}, {SAMPLING_KEEP_TIES, 0},
                            {SAMPLING_FREQUENCY_PENALTY, 0.5}, {SAMPLING_DRY_MULTIPLIER, 1},
                            {SAMPLING_MIROSTAT, 2}, {SAMPLING_MIROSTAT_TAU, 2},
                            {SAMPLING_MIROSTAT_ETA, 0.5}, {SAMPLING_ADAPTIVE_TARGET, 0.25}));
    recipe_set_tokens(&recipe, SAMPLING_ORDER, IDS(SAMPLING_TOP_K));
    recipe_set_tokens(&recipe, SAMPLING_END_TOKENS, IDS(10, 11));
    recipe_set_tokens(&recipe, SAMPLING_THINKING_END, IDS(9, 8));
    recipe_add_bias(&recipe, 2, 1.5f);
    recipe_add_bias(&recipe, 7, -INFINITY);
    recipe_add_sequence(&recipe, SAMPLING_SEQUENCE_BIAS, IDS(1, 4), -2);
    recipe_add_sequence(&recipe, SAMPLING_DRY_BREAKERS, IDS(5, 3), 0);
    recipe_add_prompt(&recipe, IDS(0, 1, 6));
    recipe_add_output(&recipe, IDS(11, 0));
    sampling_sampler *sampler = recipe_sampler(&recipe);
    float *only_1 = constant_row(N_VOCAB, -INFINITY);
    only_1[1] = 0;
    next_token(sampler, plain_call(only_1, N_VOCAB));
    assert_ok(sampling_lock(sampler, SAMPLING_TOP_K));
    return sampler;
}

static void assert_same_draws(sampling_sampler *actual, sampling_sampler *expected,
                              struct call call)
{
    assert_same_fingerprint(fingerprint_of(shared_workspace(), actual, call),
                            fingerprint_of(shared_workspace(), expected, call));
}

/* A released fixture must never change. TEST_WRITE_FIXTURE=path writes one for a new format. */
static void format_1_still_loads(void **state)
{
    (void)state;
    sampling_sampler *expected = the_sampler();
    if (getenv("TEST_WRITE_FIXTURE")) {
        struct bytes bytes = saved_bytes(expected);
        FILE *file = fopen(getenv("TEST_WRITE_FIXTURE"), "wb");
        assert_true(file && fwrite(bytes.data, bytes.size, 1, file) == 1 && fclose(file) == 0);
    }
    struct bytes fixture = {allocate(4096), 0};
    FILE *file = fopen(FIXTURE, "rb");
    assert_non_null(file);
    fixture.size = fread(fixture.data, 1, 4096, file);
    fclose(file);

    sampling_sampler *loaded = loaded_sampler(fixture);
    assert_true(is_unchanged(loaded, saved_bytes(expected)));
    assert_status(sampling_set(loaded, SAMPLING_TOP_K, 1), SAMPLING_LOCKED);
    assert_int_equal(sampling_finish_reason(loaded, NULL), SAMPLING_FINISH_END_TOKEN);
    assert_same_draws(loaded, expected, plain_call(row, N_VOCAB));
    assert_ok(sampling_rollback(loaded, 1));
    assert_ok(sampling_rollback(expected, 1));
    assert_same_draws(loaded, expected, plain_call(row, N_VOCAB));
}

static void round_trip(struct rng *rng)
{
    struct scenario *s = random_scenario(rng, short_size(rng));
    watch_scenario(s);
    sampling_sampler *sampler = recipe_sampler(&s->recipe), *loaded;
    size_t size = saved_bytes(sampler).size, reported;
    void *bytes = guarded(rng, size, 1);
    assert_status(sampling_sampler_save(sampler, bytes, size - 1, &reported),
                  SAMPLING_SHORT_BUFFER);
    assert_int_equal(reported, size);
    assert_string_equal(sampling_sampler_error(sampler), "");
    assert_ok(sampling_sampler_save(sampler, bytes, size, &reported));
    assert_ok(sampling_sampler_load(guarded_copy(rng, bytes, size, 1), size, &loaded));
    assert_same_draws(owned_sampler(loaded), sampler, scenario_call(rng, s));
}

static void any_sampler_survives_a_round_trip(void **state)
{
    (void)state;
    for_each_seed(100, round_trip);
}

/* Loads from a copy of the exact size, so that a sanitizer sees a read past the end. */
static sampling_status load(const unsigned char *data, size_t size, sampling_sampler **sampler)
{
    sampling_status status = sampling_sampler_load(duplicate(data, size), size, sampler);
    if (status == SAMPLING_OK)
        owned_sampler(*sampler);
    return status;
}

static void truncated_extended_and_altered_bytes_are_refused(void **state)
{
    (void)state;
    struct bytes bytes = saved_bytes(the_sampler());
    sampling_sampler *sampler;
    for (size_t size = 0; size < bytes.size; size++)
        assert_status(load(bytes.data, size, &sampler), SAMPLING_DAMAGED_STATE);
    assert_status(
        load(memcpy(allocate(bytes.size + 1), bytes.data, bytes.size), bytes.size + 1, &sampler),
        SAMPLING_DAMAGED_STATE);
    for (size_t i = 0; i < bytes.size; i++) {
        bytes.data[i] ^= 1 << i % 8;
        sampling_status status = load(bytes.data, bytes.size, &sampler);
        assert_true(status == SAMPLING_DAMAGED_STATE ||
                    (status == SAMPLING_NEWER_STATE && i / 4 == VERSION_OFFSET / 4));
        bytes.data[i] ^= 1 << i % 8;
    }
}

static void renew_checksum(struct bytes bytes)
{
    size_t n = bytes.size - CHECKSUM_SIZE;
    uint64_t checksum = XXH3_64bits(bytes.data, n);
    for (size_t i = 0; i < CHECKSUM_SIZE; i++)
        bytes.data[n + i] = (unsigned char)(checksum >> 8 * i);
}

static void a_later_format_is_told_from_damage(void **state)
{
    (void)state;
    struct bytes bytes = saved_bytes(the_sampler());
    sampling_sampler *sampler;
    renew_checksum(bytes);
    assert_ok(load(bytes.data, bytes.size, &sampler));
    bytes.data[VERSION_OFFSET]++;
    renew_checksum(bytes);
    assert_status(load(bytes.data, bytes.size, &sampler), SAMPLING_NEWER_STATE);
}

/* A checksum is no guard against a faulty writer, so the fields need checks of their own. */
static void loads_or_refuses_altered_fields(struct rng *rng)
{
    static const unsigned char values[] = {0, 1, 2, N_VOCAB, 0x7f, 0x80, 0xf0, 0xff};
    struct bytes bytes = saved_bytes(the_sampler());
    if (rng_one_in(rng, 10))
        bytes.size -= rng_below(rng, bytes.size - 2 * CHECKSUM_SIZE);
    unsigned char value = RNG_PICK(rng, values);
    size_t start = rng_below(rng, bytes.size - CHECKSUM_SIZE);
    memset(bytes.data + start, value, rng_one_in(rng, 2) ? 1 : 1 + rng_below(rng, 8));
    renew_checksum(bytes);

    sampling_sampler *sampler;
    sampling_status status = load(bytes.data, bytes.size, &sampler);
    if (status != SAMPLING_OK) {
        assert_true(status == SAMPLING_DAMAGED_STATE || status == SAMPLING_NEWER_STATE);
        return;
    }
    size_t n_prompt, n_output, n_vocab = sampling_sampler_n_vocab(sampler);
    const int32_t *history = sampling_history(sampler, &n_prompt, &n_output);
    for (size_t i = 0; i < n_prompt + n_output; i++)
        assert_in_range(history[i], 0, n_vocab - 1);
    if (n_vocab == N_VOCAB) {
        struct distribution distribution = distribution_of(sampler, plain_call(row, N_VOCAB));
        assert_true(distribution.probs[0] > 0);
        next_token(sampler, plain_call(row, N_VOCAB));
    }
    assert_ok(sampling_rollback(sampler, n_prompt + n_output));
}

static void altered_fields_under_a_right_checksum_do_no_harm(void **state)
{
    (void)state;
    for_each_seed(2000, loads_or_refuses_altered_fields);
}

static void a_seed_from_the_system_is_saved_too(void **state)
{
    (void)state;
    sampling_sampler *sampler;
    assert_ok(sampling_sampler_create(3, &sampler));
    sampling_sampler *loaded = loaded_sampler(saved_bytes(owned_sampler(sampler)));
    assert_int_equal(sampling_get_seed(loaded), sampling_get_seed(sampler));
    assert_true(is_unchanged(loaded, saved_bytes(sampler)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(format_1_still_loads),
        TEST(any_sampler_survives_a_round_trip),
        TEST(truncated_extended_and_altered_bytes_are_refused),
        TEST(a_later_format_is_told_from_damage),
        TEST(altered_fields_under_a_right_checksum_do_no_harm),
        TEST(a_seed_from_the_system_is_saved_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
