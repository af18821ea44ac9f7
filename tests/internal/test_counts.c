#include "support/testing.h"

#include "bitmap.h"
#include "history/counts.h"

#define N_VOCAB 150000
#define N_CHOSEN 3000

/* A search walks at most the run of full slots that it starts in. */
static size_t longest_run(const struct counts *counts)
{
    size_t longest = 0;
    for (size_t slot = 0, run = 0; slot < counts->n_slots; slot++) {
        run = counts->slots[slot] ? run + 1 : 0;
        longest = MAX(longest, run);
    }
    return longest;
}

static void ids_that_collide_in_one_table_do_not_in_another(void **state)
{
    (void)state;
    struct counts none = {0}, studied, other;
    assert_true(counts_copy(&studied, &none, N_VOCAB, N_VOCAB));
    assert_true(counts_copy(&other, &none, N_CHOSEN, N_VOCAB));
    for (int32_t id = 0; id < N_VOCAB; id++)
        counts_add(&studied, id, true);
    for (size_t slot = 0; other.n_distinct < N_CHOSEN; slot++)
        if (studied.slots[slot])
            counts_add(&other, studied.ids[studied.slots[slot] - 1], true);
    assert_in_range(longest_run(&other), 1, N_CHOSEN / 10);
    counts_free(&studied);
    counts_free(&other);
}

static void assert_counts(const struct counts *counts, const int32_t *tokens, size_t n_tokens,
                          size_t n_vocab)
{
    int32_t *expected = NEW(int32_t, n_vocab);
    for (size_t i = 0; i < n_tokens; i++)
        expected[tokens[i]]++;
    size_t total = 0;
    for (size_t i = 0; i < counts->n_distinct; i++) {
        int32_t id = counts->ids[i];
        assert_int_not_equal(expected[id], 0);
        assert_int_equal((id % 2 ? counts->in_prompt : counts->in_output)[i], expected[id]);
        total += (size_t)expected[id];
    }
    assert_int_equal(total, n_tokens);
    for (size_t id = 0; counts->unseen && id < n_vocab; id++)
        assert_int_equal(bitmap_has(counts->unseen, id), !expected[id]);
}

/* The table grows several times, empties again, and is copied into less room than it once used. */
static void follows_a_plain_tally(struct rng *rng)
{
    size_t n_vocab = 1 + rng_below(rng, 4000), n_tokens = 0;
    int32_t *tokens = NEW(int32_t, 3000);
    struct counts counts = {0};
    for (int round = 0; round < 8; round++) {
        size_t target = rng_below(rng, rng_one_in(rng, 2) ? 3000 : 30);
        struct counts copy;
        assert_true(counts_copy(&copy, &counts, MIN(MAX(target, n_tokens), n_vocab), n_vocab));
        counts_free(&counts);
        counts = copy;
        rng_shuffle(rng, tokens, n_tokens);
        for (; n_tokens > target; n_tokens--)
            counts_remove(&counts, tokens[n_tokens - 1], tokens[n_tokens - 1] % 2);
        for (; n_tokens < target; n_tokens++) {
            tokens[n_tokens] = rng_id(rng, n_vocab);
            counts_add(&counts, tokens[n_tokens], tokens[n_tokens] % 2);
        }
        assert_counts(&counts, tokens, n_tokens, n_vocab);
    }
    counts_free(&counts);
}

static void counts_survive_growth_removal_and_copying(void **state)
{
    (void)state;
    for_each_seed(100, follows_a_plain_tally);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(ids_that_collide_in_one_table_do_not_in_another),
        TEST(counts_survive_growth_removal_and_copying),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
