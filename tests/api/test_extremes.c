/* Settings and logits at the ends of their ranges, in any order of calls. */
#include "support/recipe.h"
#include "support/rows.h"
#include "support/wild.h"

static void a_wild_life(struct rng *rng)
{
    sampling_sampler *sampler = sampler_with(short_size(rng), NO_SETTINGS);
    for (int i = 0; i < 60; i++)
        wild_call(rng, sampler);
}

static void each_call_gives_a_distribution_or_a_clean_refusal(void **state)
{
    (void)state;
    for_each_seed(300, a_wild_life);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_call_gives_a_distribution_or_a_clean_refusal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
