/* Under a top-k the library penalises only the tokens of a long history that could matter. */
#include "support/examples.h"

static struct scenario *scenario_with_long_history(struct rng *rng)
{
    size_t n_vocab = 3000 + rng_below(rng, 6000), n_tokens = 400 + rng_below(rng, 1000);
    struct scenario *s =
        rng_one_in(rng, 4) ? random_scenario(rng, n_vocab)
                           : scenario_of_shape(rng, (enum shape)rng_below(rng, N_SHAPES), n_vocab);
    int32_t *tokens = NEW(int32_t, n_tokens);
    size_t spread = rng_one_in(rng, 3) ? 1000 : n_vocab;
    for (size_t i = 0; i < n_tokens; i++)
        tokens[i] = rng_id(rng, spread);
    recipe_add_output(&s->recipe, tokens, n_tokens);
    recipe_set(&s->recipe, SAMPLING_PENALTY_LAST_N, -1);
    recipe_set(&s->recipe, SAMPLING_REPETITION_PENALTY, rng_uniform(rng, 0.7, 1.5));
    recipe_set(&s->recipe, SAMPLING_PRESENCE_PENALTY, rng_uniform(rng, -3, 3));
    recipe_set(&s->recipe, SAMPLING_TOP_K, (double)(1 + rng_below(rng, 40)));
    /* This lowers the whole history afterwards, and so every token that the level was taken from.
     */
    if (rng_one_in(rng, 4)) {
        recipe_set(&s->recipe, SAMPLING_DRY_MULTIPLIER, 64);
        recipe_set(&s->recipe, SAMPLING_DRY_ALLOWED_LENGTH, 0);
    }
    return s;
}

static void agrees(struct rng *rng)
{
    check_scenario(rng, scenario_with_long_history(rng));
}

static void top_k_after_many_penalties_agrees_with_the_reference(void **state)
{
    (void)state;
    for_each_seed(120, agrees);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(top_k_after_many_penalties_agrees_with_the_reference)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
