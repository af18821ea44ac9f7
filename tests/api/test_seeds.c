#include "support/chi_square.h"
#include "support/fingerprint.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#define N_VOCAB 64

static const float flat_row[N_VOCAB];

static uint64_t hash_of_a_run(sampling_sampler *sampler)
{
    uint64_t hash = 0;
    for (int i = 0; i < 16; i++)
        hash = hash_number(hash, (uint64_t)next_token(sampler, plain_call(flat_row, N_VOCAB)));
    return hash;
}

static sampling_sampler *seeded(uint64_t seed, uint64_t stream)
{
    return recipe_sampler(&(struct recipe){.n_vocab = N_VOCAB, .seed = seed, .stream = stream});
}

static void every_seed_and_stream_has_its_own_repeatable_sequence(void **state)
{
    (void)state;
    static const uint64_t pairs[][2] = {{0, 0},
                                        {1, 0},
                                        {UINT64_C(0x100000001), 0},
                                        {UINT64_C(1) << 63, 0},
                                        {UINT64_MAX, 0},
                                        {7, 0},
                                        {7, 1},
                                        {7, 2},
                                        {7, 3},
                                        {8, 0},
                                        {0, 7},
                                        {7, UINT64_C(1) << 32}};
    uint64_t hashes[COUNT(pairs)];
    for (size_t i = 0; i < COUNT(pairs); i++) {
        sampling_sampler *sampler = seeded(pairs[i][0], pairs[i][1]);
        assert_true(sampling_get_seed(sampler) == pairs[i][0]);
        assert_true(sampling_get_stream(sampler) == pairs[i][1]);
        hashes[i] = hash_of_a_run(sampler);
        assert_true(hashes[i] == hash_of_a_run(seeded(pairs[i][0], pairs[i][1])));
        for (size_t j = 0; j < i; j++)
            assert_true(hashes[i] != hashes[j]);
    }
}

static void unseeded_samplers_differ_and_report_their_seeds(void **state)
{
    (void)state;
    uint64_t hashes[2];
    for (int i = 0; i < 2; i++) {
        sampling_sampler *sampler;
        assert_ok(sampling_sampler_create(N_VOCAB, &sampler));
        hashes[i] = hash_of_a_run(owned_sampler(sampler));
        assert_true(hashes[i] == hash_of_a_run(seeded(sampling_get_seed(sampler), 0)));
    }
    assert_true(hashes[0] != hashes[1]);
}

static void the_position_counts_accepted_output_alone(void **state)
{
    (void)state;
    sampling_sampler *plain = seeded(5, 0), *busy = seeded(5, 0);
    assert_ok(sampling_prompt(busy, IDS(1, 2, 3)));
    struct call call = plain_call(flat_row, N_VOCAB);
    for (int i = 0; i < 20; i++) {
        int32_t token = next_token(plain, call);
        assert_int_equal(draw_token(busy, call), token);
        assert_int_equal(draw_token(busy, call), token);
        assert_ok(sampling_accept(busy, 0));
    }
}

static void a_fork_is_a_clone_on_another_stream(void **state)
{
    (void)state;
    sampling_sampler *original = seeded(7, 0), *fork;
    assert_ok(sampling_accept(original, 1));
    assert_ok(sampling_sampler_fork(original, 3, &fork));
    static const unsigned char stream_and_branch[16] = {[8] = 3};
    sampling_sampler *expected = seeded(7, XXH3_64bits(stream_and_branch, 16));
    assert_ok(sampling_accept(expected, 1));
    assert_true(hash_of_a_run(owned_sampler(fork)) == hash_of_a_run(expected));
    assert_int_equal(sampling_get_stream(original), 0);
}

static void no_two_forks_in_a_tree_share_a_stream(void **state)
{
    (void)state;
    sampling_sampler *tree[40] = {seeded(7, 0)};
    for (size_t i = 1; i < COUNT(tree); i++) {
        assert_ok(sampling_sampler_fork(tree[(i - 1) / 3], (i - 1) % 3, &tree[i]));
        owned_sampler(tree[i]);
        for (size_t earlier = 0; earlier < i; earlier++)
            assert_true(sampling_get_stream(tree[i]) != sampling_get_stream(tree[earlier]));
    }
}

static void a_retry_is_independent_of_the_rejected_draw(void **state)
{
    (void)state;
    enum {
        N = 10000
    };
    struct scenario *s = scenario_of_ln(FLOATS(0.5f, 0.3f, 0.2f), NO_SETTINGS);
    sampling_sampler *sampler = recipe_sampler(&s->recipe);
    struct call first = plain_call(s->logits, 3), second = first;
    second.step = (sampling_step){
        .size = sizeof second.step, .mask = (const uint32_t[]){6}, .n_mask_words = 1, .retry = 1};
    size_t counts[3] = {0};
    for (int i = 0; i < N; i++) {
        int32_t token = draw_token(sampler, first);
        counts[token ? token : draw_token(sampler, second)]++;
        assert_ok(sampling_accept(sampler, 0));
    }
    assert_int_equal(counts[0], 0);
    assert_frequency(counts[1], N, 0.6);
}

static void neighbouring_positions_seeds_and_streams_are_independent(void **state)
{
    (void)state;
    enum {
        N = 4000
    };
    struct call four = plain_call(flat_row, 4);
    struct distribution pairs =
        distribution_of(sampler_with(16, NO_SETTINGS), plain_call(flat_row, 16));
    for (int varied = 0; varied < 3; varied++) {
        sampling_sampler *sampler = sampler_with(4, NO_SETTINGS);
        size_t counts[16] = {0};
        for (int32_t i = 0, pair = 0; i < 2 * N; i++) {
            assert_ok(varied == 0   ? sampling_accept(sampler, 0)
                      : varied == 1 ? sampling_set_seed(sampler, (uint64_t)i)
                                    : sampling_set_stream(sampler, (uint64_t)i));
            pair = pair % 4 * 4 + draw_token(sampler, four);
            counts[pair] += i % 2;
        }
        assert_fits(pairs, counts, 16);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_seed_and_stream_has_its_own_repeatable_sequence),
        TEST(unseeded_samplers_differ_and_report_their_seeds),
        TEST(the_position_counts_accepted_output_alone),
        TEST(a_fork_is_a_clone_on_another_stream),
        TEST(no_two_forks_in_a_tree_share_a_stream),
        TEST(a_retry_is_independent_of_the_rejected_draw),
        TEST(neighbouring_positions_seeds_and_streams_are_independent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
