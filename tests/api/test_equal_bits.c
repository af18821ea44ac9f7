/* Equal settings, seed, history and logit values give equal bits, however they are passed. */
#include "reference/reference.h"
#include "support/fingerprint.h"
#include "support/float_modes.h"
#include "support/generate.h"

static struct scenario *any_scenario(struct rng *rng)
{
    struct scenario *s =
        random_scenario(rng, rng_one_in(rng, 12) ? long_size(rng) : short_size(rng));
    watch_scenario(s);
    return s;
}

/* Each call lays the row out anew, so every comparison is also one across alignments. */
static struct fingerprint fingerprint(struct rng *rng, const struct scenario *s)
{
    return fingerprint_of(shared_workspace(), recipe_sampler(&s->recipe), scenario_call(rng, s));
}

static void across_kernel_sets(struct rng *rng)
{
    struct scenario *s = any_scenario(rng);
    struct fingerprint expected = fingerprint(rng, s);
    sampling_workspace *work = new_workspace(s->recipe.n_vocab);
    for (sampling_isa isa = 0; sampling_isa_name(isa); isa++)
        if (sampling_isa_available(isa)) {
            assert_ok(sampling_workspace_set_isa(work, isa));
            assert_same_fingerprint(
                fingerprint_of(work, recipe_sampler(&s->recipe), scenario_call(rng, s)), expected);
        }
}

static void kernel_sets(void **state)
{
    (void)state;
    for_each_seed(200, across_kernel_sets);
}

static void across_element_types(struct rng *rng)
{
    struct scenario *s = any_scenario(rng);
    struct fingerprint expected = fingerprint(rng, s);
    s->dtype = SAMPLING_F32;
    assert_same_fingerprint(fingerprint(rng, s), expected);
}

static void element_types_and_alignments(void **state)
{
    (void)state;
    for_each_seed(201, across_element_types);
}

static void list_or_dense(struct rng *rng)
{
    struct scenario *s = any_scenario(rng);
    struct fingerprint expected = fingerprint(rng, s);
    s->as_list = !s->as_list;
    assert_same_fingerprint(fingerprint(rng, s), expected);
}

static void a_list_and_a_dense_row(void **state)
{
    (void)state;
    for_each_seed(202, list_or_dense);
}

static void assert_same_but_for_raw(struct fingerprint actual, struct fingerprint expected)
{
    actual.raw_logprobs = expected.raw_logprobs;
    assert_same_fingerprint(actual, expected);
}

static void mask_or_minus_infinity(struct rng *rng)
{
    struct scenario *s = any_scenario(rng);
    add_mask(rng, s);
    struct scenario *unmasked = scenario_copy(s);
    unmasked->mask = NULL;
    unmasked->n_mask_words = 0;
    for (size_t id = 0; id < s->recipe.n_vocab; id++)
        if (!scenario_allows(s, id))
            unmasked->logits[id] = -INFINITY;
    assert_same_but_for_raw(fingerprint(rng, unmasked), fingerprint(rng, s));
}

static void a_mask_and_minus_infinity(void **state)
{
    (void)state;
    for_each_seed(203, mask_or_minus_infinity);
}

static void edits_or_an_edited_row(struct rng *rng)
{
    static const sampling_setting edits[] = {
        SAMPLING_LOGIT_BIAS,           SAMPLING_BANNED_TOKENS,    SAMPLING_ALLOWED_TOKENS,
        SAMPLING_END_TOKENS,           SAMPLING_STOP_TOKENS,      SAMPLING_REPETITION_PENALTY,
        SAMPLING_FREQUENCY_PENALTY,    SAMPLING_PRESENCE_PENALTY, SAMPLING_DRY_MULTIPLIER,
        SAMPLING_NO_REPEAT_NGRAM_SIZE, SAMPLING_BANNED_SEQUENCES, SAMPLING_SEQUENCE_BIAS};
    struct scenario *s = any_scenario(rng);
    add_biases(rng, s);
    struct scenario edited = {.recipe = s->recipe, .logits = reference_edit(s), .retry = s->retry};
    for (size_t i = 0; i < COUNT(edits); i++)
        edited.recipe.given[edits[i]] = false;
    assert_same_but_for_raw(fingerprint(rng, &edited), fingerprint(rng, s));
}

static void edits_and_a_row_edited_beforehand(void **state)
{
    (void)state;
    for_each_seed(204, edits_or_an_edited_row);
}

/* Settings and accepted tokens go in under the host's mode as well. */
static struct fingerprint after_a_token(const struct scenario *s, struct call call)
{
    sampling_sampler *sampler = recipe_sampler(&s->recipe);
    int32_t token;
    if (sampling_draw(shared_workspace(), sampler, ROW(call), &call.step, NULL, &token) ==
        SAMPLING_OK)
        assert_ok(sampling_accept(sampler, token));
    return fingerprint_of(shared_workspace(), loaded_sampler(saved_bytes(sampler)), call);
}

static void across_float_modes(struct rng *rng)
{
    struct scenario *s = any_scenario(rng);
    struct call call = scenario_call(rng, s);
    struct fingerprint expected = after_a_token(s, call);
    int mode = enter_float_mode(RNG_PICK(rng, float_modes));
    struct fingerprint actual = after_a_token(s, call);
    leave_float_mode(mode);
    assert_same_fingerprint(actual, expected);
}

static void floating_point_modes(void **state)
{
    (void)state;
    for_each_seed(300, across_float_modes);
}

static void a_denormal_temperature_survives_flush_to_zero(void **state)
{
    (void)state;
    static const double temperatures[] = {1e-40, 1e-310};
    for (size_t i = 0; i < COUNT(temperatures); i++) {
        int mode = enter_float_mode(float_modes[0]);
        sampling_sampler *sampler =
            sampler_with(3, SETTINGS({SAMPLING_TEMPERATURE, temperatures[i]}));
        int32_t token = draw_token(sampler, plain_call(FLOATS(1, 3, 2)));
        struct distribution tied = distribution_of(sampler, plain_call(FLOATS(3, 3, 2)));
        leave_float_mode(mode);
        assert_int_equal(token, 1);
        assert_close(tied.probs[0], 0.5, 0);
    }
}

static void kernels_in_every_way(struct rng *rng)
{
    static const double temperatures[] = {1, 0.7, 1.9, 1e-40, 1e38};
    size_t n = rng_one_in(rng, 12) ? long_size(rng) : short_size(rng);
    struct scenario *s = scenario_of_shape(rng, (enum shape)rng_below(rng, N_SHAPES), n);
    double temperature = RNG_PICK(rng, temperatures);
    recipe_set(&s->recipe, SAMPLING_TEMPERATURE, temperature);
    watch_scenario(s);
    uint64_t expected =
        kernel_fingerprint(shared_workspace(), plain_call(s->logits, n), temperature);

    sampling_workspace *work = new_workspace(n);
    for (sampling_isa isa = 0; sampling_isa_name(isa); isa++)
        if (sampling_isa_available(isa)) {
            assert_ok(sampling_workspace_set_isa(work, isa));
            struct call call = {guarded_row(rng, s->logits, n, s->dtype), s->dtype, n, {0}};
            int mode = enter_float_mode(RNG_PICK(rng, float_modes));
            uint64_t actual = kernel_fingerprint(work, call, temperature);
            leave_float_mode(mode);
            CHECK(actual == expected, "the kernels differ on %s", sampling_isa_name(isa));
        }
}

static void the_kernels_alone(void **state)
{
    (void)state;
    for_each_seed(150, kernels_in_every_way);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(kernel_sets),
        TEST(element_types_and_alignments),
        TEST(a_list_and_a_dense_row),
        TEST(a_mask_and_minus_infinity),
        TEST(edits_and_a_row_edited_beforehand),
        TEST(floating_point_modes),
        TEST(a_denormal_temperature_survives_flush_to_zero),
        TEST(the_kernels_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
