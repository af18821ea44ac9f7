#include "stop/model.h"
#include "support/testing.h"

static size_t n_calls_with_a_match;

static void run_random_calls(struct rng *rng)
{
    n_calls_with_a_match += run_matcher_calls(rng);
}

static void the_matcher_follows_the_model(void **state)
{
    (void)state;
    size_t n_calls = for_each_seed(4000, run_random_calls) * N_MATCHER_CALLS;
    if (!is_single_seed())
        assert_in_range(n_calls_with_a_match, n_calls / 10, n_calls / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(the_matcher_follows_the_model)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
