/* Every feature at once, against the reference. */
#include "support/examples.h"

static void on_a_short_row(struct rng *rng)
{
    check_scenario(rng, random_scenario(rng, short_size(rng)));
}

static void on_a_long_row(struct rng *rng)
{
    check_scenario(rng, random_scenario(rng, long_size(rng)));
}

static void on_the_real_rows(struct rng *rng)
{
    for (size_t i = 0; i < N_REAL_ROWS; i++) {
        struct scenario *s = scenario_of_real_row(rng, i);
        add_anything(rng, s);
        check_scenario(rng, s);
    }
}

static void short_rows(void **state)
{
    (void)state;
    for_each_scenario(3000, on_a_short_row);
}

static void long_rows(void **state)
{
    (void)state;
    for_each_scenario(100, on_a_long_row);
}

static void real_rows(void **state)
{
    (void)state;
    for_each_scenario(2, on_the_real_rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(short_rows),
        TEST(long_rows),
        TEST(real_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
