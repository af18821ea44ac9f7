#include "support/testing.h"

#include "history/counts.h"

#define N_VOCAB 150000
#define N_CHOSEN 3000

/* A search walks at most the run of full slots that it starts in. */
static size_t longest_run(const struct counts *counts)
{
    size_t longest = 0;
    for (size_t slot = 0, run = 0; slot < (size_t)1 << counts->slot_bits; slot++) {
        run = counts->slots[slot] ? run + 1 : 0;
        longest = MAX(longest, run);
    }
    return longest;
}

static void ids_that_collide_in_one_table_do_not_in_another(void **state)
{
    (void)state;
    struct counts none = {0}, studied, other;
    assert_true(counts_resize(&studied, &none, N_VOCAB));
    assert_true(counts_resize(&other, &none, N_CHOSEN));
    for (int32_t id = 0; id < N_VOCAB; id++)
        counts_change(&studied, id, true, 1);
    for (size_t slot = 0; other.n_distinct < N_CHOSEN; slot++)
        if (studied.slots[slot])
            counts_change(&other, studied.ids[studied.slots[slot] - 1], true, 1);
    assert_in_range(longest_run(&other), 1, N_CHOSEN / 10);
    counts_free(&studied);
    counts_free(&other);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(ids_that_collide_in_one_table_do_not_in_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
