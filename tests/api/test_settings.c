#include <stdio.h>

#include "reference/reference.h"
#include "support/fingerprint.h"

#define N_VOCAB 10

/* In the order of their numbers, which are part of the ABI. */
static const char names[] =
    "temperature top_k top_p min_p seed stream order dialect logit_bias banned_tokens "
    "allowed_tokens repetition_penalty frequency_penalty presence_penalty penalty_last_n "
    "repetition_counts_prompt frequency_counts_prompt end_tokens stop_tokens min_tokens max_tokens "
    "ignore_eos ignore_eos_bans typical_p top_n_sigma epsilon_cutoff eta_cutoff top_h "
    "xtc_probability xtc_threshold xtc_exempt_tokens min_keep keep_ties dynatemp_range "
    "dynatemp_exponent mirostat mirostat_tau mirostat_eta mirostat_alone adaptive_target "
    "adaptive_decay dry_multiplier dry_base dry_allowed_length dry_penalty_last_n dry_breakers "
    "no_repeat_ngram_size banned_sequences sequence_bias sequences_match_prompt thinking_budget "
    "thinking_start thinking_end";

static bool is_number(sampling_setting setting)
{
    return describe_setting(setting).kind <= SAMPLING_KIND_CHOICE;
}

static bool is_list(sampling_setting setting)
{
    return describe_setting(setting).kind >= SAMPLING_KIND_TOKENS;
}

static double get(sampling_sampler *sampler, sampling_setting setting)
{
    double value = NAN;
    assert_ok(sampling_get(sampler, setting, &value));
    return value;
}

static sampling_setting find(const char *name)
{
    sampling_setting setting;
    CHECK(sampling_setting_find(name, &setting) == SAMPLING_OK, "%s is unknown", name);
    return setting;
}

static void every_name_and_alias_finds_its_setting(void **state)
{
    (void)state;
    assert_int_equal(sampling_setting_count(), N_SETTINGS);
    const char *rest = names;
    for (sampling_setting setting = 0; setting < N_SETTINGS; setting++) {
        sampling_setting_info info = describe_setting(setting);
        char name[64];
        int length;
        assert_int_equal(sscanf(rest, "%63s%n", name, &length), 1);
        rest += length;
        assert_string_equal(info.name, name);
        assert_int_equal(find(name), setting);
        assert_true(*info.description);
        assert_int_equal(*info.choices != '\0', info.kind == SAMPLING_KIND_CHOICE);
        for (const char *alias = info.aliases; sscanf(alias, "%63s%n", name, &length) == 1;
             alias += length)
            assert_int_equal(find(name), setting);
    }
}

static void names_are_found_as_people_write_them(void **state)
{
    (void)state;
    assert_int_equal(find("topP"), SAMPLING_TOP_P);
    assert_int_equal(find("TOP-P"), SAMPLING_TOP_P);
    assert_int_equal(find("repeat_penalty"), SAMPLING_REPETITION_PENALTY);
    assert_int_equal(find("repeat-last-n"), SAMPLING_PENALTY_LAST_N);
    static const char *const strangers[] = {"",       "_",     "top",
                                            "top_pp", "top p", "temperatur\xc3\xa9"};
    sampling_setting setting;
    for (size_t i = 0; i < COUNT(strangers); i++)
        assert_status(sampling_setting_find(strangers[i], &setting), SAMPLING_UNKNOWN_NAME);
}

static void the_stages_are_marked(void **state)
{
    (void)state;
    int32_t order[N_STAGES], n_marked = 0;
    reference_order(&(struct recipe){0}, order);
    for (size_t i = 0; i < N_STAGES; i++)
        assert_true(describe_setting((sampling_setting)order[i]).is_stage);
    for (sampling_setting setting = 0; setting < N_SETTINGS; setting++)
        n_marked += describe_setting(setting).is_stage != 0;
    assert_int_equal(n_marked, N_STAGES);
}

static void assert_numbers(sampling_sampler *sampler, const struct recipe *recipe)
{
    for (sampling_setting setting = 0; setting < N_SETTINGS; setting++)
        if (is_number(setting))
            CHECK(get(sampler, setting) == reference_number(recipe, setting), "%s is %g",
                  describe_setting(setting).name, get(sampler, setting));
}

static void a_dialect_sets_its_conventions_and_nothing_else(void **state)
{
    (void)state;
    struct recipe recipe = {.n_vocab = N_VOCAB};
    sampling_sampler *sampler = recipe_sampler(&recipe);
    for (sampling_setting setting = 0; setting < N_SETTINGS; setting++)
        if (is_number(setting))
            assert_close(describe_setting(setting).default_value, get(sampler, setting), 0);
    for (int dialect = SAMPLING_DIALECT_LLAMA_CPP; dialect >= 0; dialect--) {
        recipe_set(&recipe, SAMPLING_DIALECT, dialect);
        assert_ok(sampling_set(sampler, SAMPLING_DIALECT, dialect));
        assert_numbers(sampler, &recipe);
    }
}

static void an_explicit_convention_wins_even_if_it_is_the_default(void **state)
{
    (void)state;
    struct recipe recipe = {.n_vocab = N_VOCAB};
    recipe_set_all(&recipe, SETTINGS({SAMPLING_PENALTY_LAST_N, -1}, {SAMPLING_KEEP_TIES, 0}));
    sampling_sampler *sampler = loaded_sampler(saved_bytes(recipe_sampler(&recipe)));
    for (int dialect = 0; dialect <= SAMPLING_DIALECT_LLAMA_CPP; dialect++) {
        recipe_set(&recipe, SAMPLING_DIALECT, dialect);
        assert_ok(sampling_set(sampler, SAMPLING_DIALECT, dialect));
        assert_numbers(sampler, &recipe);
    }
}

static void assert_refused_by_name(sampling_setting setting, double value)
{
    sampling_sampler *sampler = sampler_with(N_VOCAB, NO_SETTINGS);
    struct bytes before = saved_bytes(sampler);
    const char *name = describe_setting(setting).name;
    bool is_number = describe_setting(setting).kind <= SAMPLING_KIND_CHOICE;
    sampling_status refusal = is_number ? SAMPLING_INVALID_ARGUMENT : SAMPLING_WRONG_KIND;
    CHECK(sampling_set(sampler, setting, value) == refusal, "%s took %g", name, value);
    assert_mentions(sampling_sampler_error(sampler), name);
    assert_true(is_unchanged(sampler, before));
}

static void values_outside_the_range_are_refused_by_name(void **state)
{
    (void)state;
    for (sampling_setting setting = 0; setting < N_SETTINGS; setting++) {
        sampling_setting_info info = describe_setting(setting);
        assert_refused_by_name(setting, NAN);
        assert_refused_by_name(setting, INFINITY);
        assert_refused_by_name(setting, -INFINITY);
        if (!is_number(setting)) {
            assert_refused_by_name(setting, 1);
            continue;
        }
        assert_refused_by_name(setting, nextafter(info.minimum, -INFINITY));
        assert_refused_by_name(setting, nextafter(info.maximum, INFINITY));
        if (info.kind != SAMPLING_KIND_REAL)
            assert_refused_by_name(setting, info.minimum + 0.5);
    }
    assert_refused_by_name(SAMPLING_TEMPERATURE, -1);
    assert_refused_by_name(SAMPLING_REPETITION_PENALTY, 0);
    assert_refused_by_name(SAMPLING_TOP_P, 1.01);
    assert_refused_by_name(SAMPLING_TOP_K, -2);
    assert_refused_by_name(SAMPLING_MIROSTAT, 3);
}

/* With several settings at the ends of their ranges, draws still give a distribution. */
static void extreme_settings(struct rng *rng)
{
    struct scenario *s =
        scenario_of_shape(rng, (enum shape)rng_below(rng, N_SHAPES), short_size(rng));
    for (sampling_setting setting = 0; setting < N_SETTINGS; setting++) {
        sampling_setting_info info = describe_setting(setting);
        if (is_number(setting) && setting != SAMPLING_NO_REPEAT_NGRAM_SIZE && rng_one_in(rng, 4))
            recipe_set(&s->recipe, setting, rng_one_in(rng, 2) ? info.minimum : info.maximum);
    }
    recipe_set_tokens(&s->recipe, SAMPLING_THINKING_START, IDS(0, 0, 0, 0, 0, 0, 0));
    recipe_set_tokens(&s->recipe, SAMPLING_THINKING_END, IDS(0));
    watch_scenario(s);
    sampling_sampler *sampler = recipe_sampler(&s->recipe);
    assert_numbers(sampler, &s->recipe);
    struct call call = scenario_call(rng, s);
    for (int step = 0; step < 6; step++) {
        struct distribution distribution = distribution_of(sampler, call);
        int32_t token = next_token(sampler, call);
        double mass = 0, of_token = 0;
        for (size_t i = 0; i < distribution.n; i++) {
            mass += distribution.probs[i];
            of_token += distribution.ids[i] == token ? distribution.probs[i] : 0;
        }
        assert_close(mass, 1, ACCURACY);
        assert_true(of_token > 0);
    }
    loaded_sampler(saved_bytes(sampler));
}

static void the_ends_of_every_range_work(void **state)
{
    (void)state;
    for_each_seed(400, extreme_settings);
}

/* Gives a list setting of any kind the two ids. */
static sampling_status set_list(sampling_sampler *sampler, sampling_setting setting, int32_t first,
                                int32_t second, float bias)
{
    struct recipe recipe = {0};
    int32_t kind = describe_setting(setting).kind;
    bool has_biases = kind == SAMPLING_KIND_BIAS || kind == SAMPLING_KIND_BIASED_SEQUENCES;
    const float biases[] = {bias, bias};
    recipe.lists[setting] =
        (struct list){IDS(first, second), (const uint32_t[]){2}, has_biases ? biases : NULL, 1};
    return recipe_apply_one(&recipe, setting, sampler);
}

static void lists_are_replaced_and_read_back(void **state)
{
    (void)state;
    sampling_sampler *sampler = sampler_with(N_VOCAB, NO_SETTINGS);
    for (sampling_setting setting = 0; setting < N_SETTINGS; setting++) {
        if (!is_list(setting))
            continue;
        int32_t kind = describe_setting(setting).kind;
        sampling_list list = {.size = sizeof list};
        assert_ok(set_list(sampler, setting, 5, 6, 1));
        assert_ok(set_list(sampler, setting, 1, 2, 0.5f));
        assert_ok(sampling_get_list(sampler, setting, &list));
        assert_int_equal(list.n_ids, 2);
        assert_int_equal(list.ids[0] * list.ids[1], 2);
        assert_int_equal(list.n_entries, kind >= SAMPLING_KIND_SEQUENCES ? 1 : 2);
        assert_int_equal(list.lengths ? list.lengths[0] : 0,
                         kind >= SAMPLING_KIND_SEQUENCES ? 2 : 0);
        assert_close(list.biases ? list.biases[0] : 0,
                     kind == SAMPLING_KIND_BIAS || kind == SAMPLING_KIND_BIASED_SEQUENCES ? 0.5 : 0,
                     0);
        assert_ok(recipe_apply_one(&(struct recipe){0}, setting, sampler));
        assert_ok(sampling_get_list(sampler, setting, &list));
        assert_int_equal(list.n_ids, 0);
    }
}

static void a_bad_list_is_refused_by_name_and_the_old_one_stays(void **state)
{
    (void)state;
    sampling_sampler *sampler = sampler_with(N_VOCAB, NO_SETTINGS);
    for (sampling_setting setting = 0; setting < N_SETTINGS; setting++) {
        if (!is_list(setting))
            continue;
        assert_ok(set_list(sampler, setting, 0, N_VOCAB - 1, 1));
        struct bytes before = saved_bytes(sampler);
        assert_invalid(set_list(sampler, setting, 1, -1, 1));
        assert_invalid(set_list(sampler, setting, 1, N_VOCAB, 1));
        assert_mentions(sampling_sampler_error(sampler), describe_setting(setting).name);
        if (setting == SAMPLING_LOGIT_BIAS || setting == SAMPLING_SEQUENCE_BIAS)
            assert_invalid(set_list(sampler, setting, 1, 2, NAN));
        assert_true(is_unchanged(sampler, before));
    }
}

static void a_lock_passes_its_own_value_alone(void **state)
{
    (void)state;
    sampling_sampler *original = sampler_with(N_VOCAB, SETTINGS({SAMPLING_TEMPERATURE, 0.6}));
    assert_ok(set_list(original, SAMPLING_BANNED_TOKENS, 1, 2, 0));
    assert_ok(sampling_lock(original, SAMPLING_TEMPERATURE));
    assert_ok(sampling_lock(original, SAMPLING_BANNED_TOKENS));
    sampling_sampler *samplers[] = {original, cloned_sampler(original),
                                    loaded_sampler(saved_bytes(original))};
    for (size_t i = 0; i < COUNT(samplers); i++) {
        assert_ok(sampling_reset(samplers[i]));
        assert_status(sampling_set(samplers[i], SAMPLING_TEMPERATURE, 0.600001), SAMPLING_LOCKED);
        assert_mentions(sampling_sampler_error(samplers[i]), "temperature");
        assert_ok(sampling_set(samplers[i], SAMPLING_TEMPERATURE, (double)0.6f));
        assert_close(get(samplers[i], SAMPLING_TEMPERATURE), 0.6, 0);
        assert_ok(set_list(samplers[i], SAMPLING_BANNED_TOKENS, 2, 1, 0));
        assert_ok(sampling_set(samplers[i], SAMPLING_TOP_K, 3));
    }
}

static void every_setting_can_be_locked(void **state)
{
    (void)state;
    for (sampling_setting setting = 0; setting < N_SETTINGS; setting++) {
        sampling_setting_info info = describe_setting(setting);
        sampling_sampler *sampler = sampler_with(N_VOCAB, NO_SETTINGS);
        assert_ok(sampling_lock(sampler, setting));
        struct recipe same = {0}, other = {.seed = 1, .stream = 1};
        recipe_set(&same, setting, info.default_value);
        recipe_set(&other, setting,
                   info.default_value == info.maximum ? info.minimum : info.maximum);
        recipe_set_tokens(&other, SAMPLING_ORDER, IDS(SAMPLING_TOP_P));
        assert_ok(recipe_apply_one(&same, setting, sampler));
        struct bytes before = saved_bytes(sampler);
        assert_status(is_list(setting) ? set_list(sampler, setting, 1, 2, 1)
                                       : recipe_apply_one(&other, setting, sampler),
                      SAMPLING_LOCKED);
        assert_mentions(sampling_sampler_error(sampler), info.name);
        assert_true(is_unchanged(sampler, before));
    }
}

static void a_dialect_does_not_move_a_locked_convention(void **state)
{
    (void)state;
    sampling_sampler *sampler = sampler_with(N_VOCAB, NO_SETTINGS);
    assert_ok(sampling_lock(sampler, SAMPLING_PENALTY_LAST_N));
    assert_ok(sampling_lock(sampler, SAMPLING_ORDER));
    assert_ok(sampling_set(sampler, SAMPLING_DIALECT, SAMPLING_DIALECT_LLAMA_CPP));
    assert_close(get(sampler, SAMPLING_PENALTY_LAST_N), -1, 0);
    sampling_list order = {.size = sizeof order};
    assert_ok(sampling_get_list(sampler, SAMPLING_ORDER, &order));
    assert_int_equal(order.ids[0], SAMPLING_TEMPERATURE);
}

static void a_locked_list_must_match_in_ids_lengths_and_biases(void **state)
{
    (void)state;
    const sampling_setting setting = SAMPLING_SEQUENCE_BIAS;
    const uint32_t lengths[] = {1, 2}, other_lengths[] = {2, 1};
    sampling_sampler *sampler = sampler_with(4, NO_SETTINGS);
    assert_ok(sampling_set_sequences(sampler, setting, IDS(1, 2, 3), lengths, FLOATS(1, 2)));
    assert_ok(sampling_lock(sampler, setting));
    assert_ok(sampling_set_sequences(sampler, setting, IDS(1, 2, 3), lengths, FLOATS(1, 2)));
    assert_status(sampling_set_sequences(sampler, setting, IDS(1, 2, 0), lengths, FLOATS(1, 2)),
                  SAMPLING_LOCKED);
    assert_status(
        sampling_set_sequences(sampler, setting, IDS(1, 2, 3), other_lengths, FLOATS(1, 2)),
        SAMPLING_LOCKED);
    assert_status(sampling_set_sequences(sampler, setting, IDS(1, 2, 3), lengths, FLOATS(1, 3)),
                  SAMPLING_LOCKED);
}

static void a_limit_rounded_to_float32_is_that_limit(void **state)
{
    (void)state;
    sampling_sampler *sampler = sampler_with(2, SETTINGS({SAMPLING_ADAPTIVE_DECAY, 0.99F}));
    double decay;
    assert_ok(sampling_get(sampler, SAMPLING_ADAPTIVE_DECAY, &decay));
    assert_close(decay, 0.99, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_limit_rounded_to_float32_is_that_limit),
        TEST(every_name_and_alias_finds_its_setting),
        TEST(names_are_found_as_people_write_them),
        TEST(the_stages_are_marked),
        TEST(a_dialect_sets_its_conventions_and_nothing_else),
        TEST(an_explicit_convention_wins_even_if_it_is_the_default),
        TEST(values_outside_the_range_are_refused_by_name),
        TEST(the_ends_of_every_range_work),
        TEST(lists_are_replaced_and_read_back),
        TEST(a_bad_list_is_refused_by_name_and_the_old_one_stays),
        TEST(a_lock_passes_its_own_value_alone),
        TEST(every_setting_can_be_locked),
        TEST(a_dialect_does_not_move_a_locked_convention),
        TEST(a_locked_list_must_match_in_ids_lengths_and_biases),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
