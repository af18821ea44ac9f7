/* Saved samplers and matchers. The checksum is made right, so that the fields get
 * read. Whatever loads must work, and must save as bytes that load as themselves. */
#include "fuzz/fuzz.h"
#include "stop/matcher.h"
#include "support/fingerprint.h"
#include "support/wild.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#define CHECKSUM_SIZE 8
#define LARGEST_VOCAB_DRAWN 3000

static struct bytes sealed(const uint8_t *bytes, size_t size)
{
    struct bytes saved = {allocate(size + CHECKSUM_SIZE), size + CHECKSUM_SIZE};
    memcpy(saved.data, bytes, size);
    uint64_t checksum = XXH3_64bits(bytes, size);
    for (size_t i = 0; i < CHECKSUM_SIZE; i++)
        saved.data[size + i] = (unsigned char)(checksum >> 8 * i);
    return saved;
}

static bool has_loaded(sampling_status status, const void *handle)
{
    assert_true(status == SAMPLING_OK || status == SAMPLING_DAMAGED_STATE ||
                status == SAMPLING_NEWER_STATE);
    assert_int_equal(handle != NULL, status == SAMPLING_OK);
    return handle;
}

static void try_as_sampler(struct bytes saved)
{
    sampling_sampler *sampler;
    sampling_status status = sampling_sampler_load(saved.data, saved.size, &sampler);
    if (!has_loaded(status, sampler))
        return;
    struct bytes again = saved_bytes(owned_sampler(sampler));
    assert_true(is_unchanged(loaded_sampler(again), again));
    if (sampling_sampler_n_vocab(sampler) > LARGEST_VOCAB_DRAWN)
        return;
    struct rng rng = {saved.size};
    assert_ok(sampling_accept(sampler, 0));
    wild_draw(&rng, sampler);
    size_t n_prompt, n_output;
    sampling_history(sampler, &n_prompt, &n_output);
    assert_ok(sampling_rollback(sampler, 1 + rng_below(&rng, n_prompt + n_output)));
    wild_draw(&rng, sampler);
}

static void try_as_matcher(struct bytes saved)
{
    sampling_stop *stop, *copy;
    sampling_status status = sampling_stop_load(saved.data, saved.size, &stop);
    if (!has_loaded(status, stop))
        return;
    size_t size, copy_size;
    unsigned char *bytes = save_matcher(stop, &size);
    assert_ok(sampling_stop_load(bytes, size, &copy));
    unsigned char *copy_bytes = save_matcher(copy, &copy_size);
    assert_int_equal(copy_size, size);
    assert_memory_equal(copy_bytes, bytes, size);
    free(bytes);
    free(copy_bytes);

    const char *text;
    assert_ok(sampling_stop_feed(stop, "ab", 2, &text, &size));
    duplicate(text, size);
    assert_ok(
        sampling_stop_rollback(stop, (size_t)stop_field(stop, SAMPLING_STOP_FIELD_FED_TOKENS) / 2));
    assert_ok(sampling_stop_flush(stop, &text, &size));
    duplicate(text, size);
    sampling_stop_destroy(stop);
    sampling_stop_destroy(copy);
}

static struct bytes saved_sampler(struct rng *rng)
{
    sampling_sampler *sampler = sampler_with(1 + rng_below(rng, 40), NO_SETTINGS);
    for (size_t n = rng_below(rng, 30); n > 0; n--)
        wild_call(rng, sampler);
    return saved_bytes(sampler);
}

static struct bytes saved_matcher(struct rng *rng)
{
    static const char *const pieces[] = {"a", "b", "", "\xE2\x82", "\xAC", "ab"};
    sampling_stop *stop = MATCHER("abb", "\xE2\x82\xAC"
                                         "a");
    for (size_t n = rng_below(rng, 8); n > 0; n--)
        feed(stop, RNG_PICK(rng, pieces));
    size_t size;
    unsigned char *bytes = save_matcher(stop, &size);
    struct bytes saved = {duplicate(bytes, size), size};
    free(bytes);
    sampling_stop_destroy(stop);
    return saved;
}

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t capacity);

/* Now and then starts afresh from state that the library wrote, so there are no seed files to keep
 * in step with the format. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed)
{
    struct rng rng = {seed};
    if (rng_one_in(&rng, 200)) {
        struct bytes saved = rng_one_in(&rng, 4) ? saved_matcher(&rng) : saved_sampler(&rng);
        size = MIN(saved.size - CHECKSUM_SIZE, capacity);
        memcpy(bytes, saved.data, size);
        release_to(0);
        return size;
    }
    return LLVMFuzzerMutate(bytes, size, capacity);
}

void fuzz(struct rng *rng, const uint8_t *bytes, size_t size)
{
    (void)rng;
    struct bytes saved = sealed(bytes, size);
    try_as_sampler(saved);
    try_as_matcher(saved);
}
