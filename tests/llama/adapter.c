/* The link of sampling/llama.h on made-up candidates, driven by the real libllama. */
#include "llama/link.h"

enum {
    N_VOCAB = 3000,
    END_TOKEN = 17
};

static sampling_workspace *work;
static sampling_sampler *sampler;
static float row[N_VOCAB];
static llama_token_data records[N_VOCAB];

static int set_up(void **state)
{
    (void)state;
    struct rng rng = {1};
    for (size_t id = 0; id < N_VOCAB; id++)
        row[id] = (float)(3 * rng_normal(&rng));
    return sampling_workspace_create(N_VOCAB, &work) ||
           sampling_sampler_create(N_VOCAB, &sampler) || sampling_set_seed(sampler, 5);
}

static int tear_down(void **state)
{
    (void)state;
    sampling_sampler_destroy(sampler);
    sampling_workspace_destroy(work);
    return 0;
}

static llama_token_data_array whole_row(void)
{
    for (llama_token id = 0; id < N_VOCAB; id++)
        records[id] = (llama_token_data){id, row[id], 0};
    return (llama_token_data_array){records, N_VOCAB, -1, false};
}

static llama_token select_from(struct llama_sampler *link, llama_token_data_array *candidates)
{
    llama_sampler_apply(link, candidates);
    assert_in_range(candidates->selected, 0, candidates->size - 1);
    return candidates->data[candidates->selected].id;
}

static llama_token draw(struct llama_sampler *link)
{
    llama_token_data_array candidates = whole_row();
    return select_from(link, &candidates);
}

static llama_token next(struct llama_sampler *link)
{
    llama_token token = draw(link);
    llama_sampler_accept(link, token);
    return token;
}

static void expect_history(const struct llama_sampler *link, size_t n_prompt, size_t n_output)
{
    size_t counts[2];
    sampling_history(sampling_llama_link_sampler(link), &counts[0], &counts[1]);
    assert_int_equal(counts[0], n_prompt);
    assert_int_equal(counts[1], n_output);
}

static void shuffled_subsets_draw_like_the_row(void **state)
{
    (void)state;
    assert_ok(sampling_set(sampler, SAMPLING_PRESENCE_PENALTY, 0.5));
    assert_ok(sampling_set(sampler, SAMPLING_MIROSTAT, 2));
    struct llama_sampler *link = create_link(sampler, 3);
    struct rng rng = {2};
    for (size_t step = 0; step < 100; step++) {
        int32_t ids[N_VOCAB], expected;
        float sparse[N_VOCAB];
        for (int32_t id = 0; id < N_VOCAB; id++) {
            ids[id] = id;
            sparse[id] = -INFINITY;
        }
        rng_shuffle(&rng, ids, N_VOCAB);
        size_t n = step % 2 ? N_VOCAB : 1 + rng_below(&rng, N_VOCAB);
        for (size_t i = 0; i < n; i++)
            records[i] = (llama_token_data){ids[i], sparse[ids[i]] = row[ids[i]], NAN};

        assert_ok(sampling_next(work, sampler, sparse, SAMPLING_F32, N_VOCAB, &expected));
        assert_int_equal(select_from(link, &(llama_token_data_array){records, n, -1, false}),
                         expected);
        llama_sampler_accept(link, expected);
    }
    assert_ok(sampling_llama_link_take_status(link));
    llama_sampler_free(link);
}

static void expect_truthful_records(size_t n_probs)
{
    static int32_t ids[N_VOCAB];
    static float probs[N_VOCAB];
    size_t n;
    assert_ok(sampling_distribution(work, sampler, row, SAMPLING_F32, N_VOCAB, NULL, ids, probs,
                                    N_VOCAB, &n));
    struct llama_sampler *link = create_link(sampler, n_probs);
    for (size_t attempt = 0; attempt < 10; attempt++) {
        llama_token_data_array left = whole_row();
        llama_token token = select_from(link, &left);
        size_t n_listed = n_probs < n ? n_probs : n, token_rank = 0;
        while (token_rank < n && ids[token_rank] != token)
            token_rank++;
        assert_true(token_rank < n);
        assert_int_equal(left.size, n_listed + (token_rank >= n_listed));
        assert_true(left.sorted);
        for (size_t i = 0; i < left.size; i++) {
            size_t rank = i < n_listed ? i : token_rank;
            assert_int_equal(left.data[i].id, ids[rank]);
            assert_true(fabsf(left.data[i].p / probs[rank] - 1) < 1e-4F);
            assert_true(fabsf(left.data[i].logit - logf(probs[rank])) < 1e-4F);
            assert_true(i == 0 || left.data[i].logit <= left.data[i - 1].logit);
        }
    }
    llama_sampler_free(link);
}

static void records_hold_the_final_distribution(void **state)
{
    (void)state;
    const double settings[][2] = {{SAMPLING_TEMPERATURE, 1.3},
                                  {SAMPLING_TOP_P, 0.9},
                                  {SAMPLING_TOP_K, 20},
                                  {SAMPLING_ADAPTIVE_TARGET, 0.05},
                                  {SAMPLING_TEMPERATURE, 0}};
    const size_t n_probs[] = {1, 10, SIZE_MAX};
    for (size_t i = 0; i < COUNT(settings); i++) {
        assert_ok(sampling_set(sampler, (sampling_setting)settings[i][0], settings[i][1]));
        for (size_t j = 0; j < COUNT(n_probs); j++)
            expect_truthful_records(n_probs[j]);
    }
}

static void without_probabilities_the_same_token_is_left_alone(void **state)
{
    (void)state;
    struct llama_sampler *bare = create_link(sampler, 0), *listing = create_link(sampler, 1);
    for (size_t attempt = 0; attempt < 10; attempt++) {
        llama_token expected = draw(listing);
        llama_token_data_array left = whole_row();
        assert_int_equal(select_from(bare, &left), expected);
        assert_int_equal(left.size, 1);
        assert_true(left.data[0].p == 1 && left.data[0].logit == 0);
    }
    llama_sampler_free(bare);
    llama_sampler_free(listing);
}

/* What llama.cpp's tools do when a grammar rejects the token. With the same random number twice,
 * the tokens after a rejected 0 would not come in the ratio 3 to 2. */
static void applying_again_draws_afresh(void **state)
{
    (void)state;
    struct llama_sampler *link = create_link(sampler, 0);
    size_t n_steps = 4000, n_ones = 0;
    for (size_t step = 0; step < n_steps; step++) {
        llama_token token = 0;
        for (size_t masked = 0; token == 0; masked++) {
            llama_token_data three[] = {
                {0, masked ? -INFINITY : logf(0.5F), 0}, {1, logf(0.3F), 0}, {2, logf(0.2F), 0}};
            token = select_from(link, &(llama_token_data_array){three, 3, -1, false});
            expect_history(link, 0, step);
        }
        llama_sampler_accept(link, token);
        n_ones += token == 1;
    }
    assert_true(fabs((double)n_ones / (double)n_steps - 0.6) < 0.03);
    llama_sampler_free(link);
}

static void tokens_before_the_first_apply_are_the_prompt(void **state)
{
    (void)state;
    struct llama_sampler *link = create_link(sampler, 0);
    llama_token first[8];
    for (size_t round = 0; round < 2; round++) {
        llama_sampler_accept(link, 4);
        llama_sampler_accept(link, 5);
        for (size_t i = 0; i < COUNT(first); i++) {
            llama_token token = next(link);
            assert_true(round == 0 || token == first[i]);
            first[i] = token;
        }
        expect_history(link, 2, COUNT(first));
        draw(link);
        llama_sampler_reset(link);
        expect_history(link, 0, 0);
    }
    llama_sampler_free(link);

    assert_ok(sampling_accept(sampler, 4));
    link = create_link(sampler, 0);
    llama_sampler_accept(link, 5);
    expect_history(link, 0, 2);
    llama_sampler_free(link);
}

static void a_cloned_chain_goes_on_alike_and_alone(void **state)
{
    (void)state;
    assert_ok(sampling_set(sampler, SAMPLING_FREQUENCY_PENALTY, 1));
    assert_ok(sampling_set(sampler, SAMPLING_MIROSTAT, 2));
    assert_ok(sampling_set(sampler, SAMPLING_MIROSTAT_ETA, 2));
    struct llama_sampler *chain = llama_sampler_chain_init(llama_sampler_chain_default_params());
    llama_sampler_chain_add(chain, llama_sampler_init_top_k(500));
    llama_sampler_chain_add(chain, create_link(sampler, 0));
    assert_null(sampling_llama_link_sampler(chain));
    assert_string_equal(llama_sampler_name(llama_sampler_chain_get(chain, 1)), "libsampling");
    next(chain);

    /* Between apply and accept, where the most state is pending. */
    llama_token expected[30];
    draw(chain);
    struct llama_sampler *clone = llama_sampler_clone(chain);
    llama_token pending = draw(chain);
    assert_int_equal(draw(clone), pending);
    llama_sampler_free(clone);
    clone = llama_sampler_clone(chain);
    llama_sampler_accept(chain, pending);
    for (size_t i = 0; i < COUNT(expected); i++)
        expected[i] = next(chain);
    llama_sampler_free(chain);

    llama_sampler_accept(clone, pending);
    for (size_t i = 0; i < COUNT(expected); i++)
        assert_int_equal(next(clone), expected[i]);
    llama_sampler_free(clone);
}

static void expect_stand_in(struct llama_sampler *link, llama_token_data_array candidates,
                            llama_token stand_in, sampling_status status, const char *message)
{
    assert_int_equal(select_from(link, &candidates), stand_in);
    assert_int_equal(candidates.size, 1);
    assert_true(candidates.data[0].p == 0);
    llama_sampler_accept(link, stand_in);
    expect_history(link, 0, 0);
    assert_int_equal(sampling_llama_link_take_status(link), status);
    assert_mentions(sampling_sampler_error(sampling_llama_link_sampler(link)), message);
    assert_ok(sampling_llama_link_take_status(link));
}

static void a_failure_selects_a_stand_in_and_is_reported(void **state)
{
    (void)state;
    struct llama_sampler *link = create_link(sampler, 5);
    llama_token_data_array two = {records, 2, -1, false};
    records[0] = (llama_token_data){9, 1, 0};
    records[1] = (llama_token_data){8, NAN, 0};
    expect_stand_in(link, two, 9, SAMPLING_NAN_LOGIT, "NaN");

    assert_ok(sampling_set_tokens(sampling_llama_link_sampler(link), SAMPLING_END_TOKENS,
                                  &(int32_t){END_TOKEN}, 1));
    records[0] = (llama_token_data){9, -INFINITY, 0};
    records[1] = (llama_token_data){8, -INFINITY, 0};
    expect_stand_in(link, two, END_TOKEN, SAMPLING_NO_TOKEN_LEFT, "token");
    records[0] = records[1] = (llama_token_data){9, 1, 0};
    expect_stand_in(link, two, END_TOKEN, SAMPLING_INVALID_ARGUMENT, "twice");
    records[1].id = N_VOCAB;
    expect_stand_in(link, two, END_TOKEN, SAMPLING_INVALID_ARGUMENT, "3000");

    llama_token_data_array empty = {NULL, 0, 0, false};
    llama_sampler_apply(link, &empty);
    assert_int_equal(empty.selected, -1);
    assert_int_equal(sampling_llama_link_take_status(link), SAMPLING_NO_TOKEN_LEFT);
    llama_sampler_accept(link, LLAMA_TOKEN_NULL);
    assert_int_equal(sampling_llama_link_take_status(link), SAMPLING_INVALID_ARGUMENT);

    int32_t expected;
    assert_ok(sampling_next(work, sampler, row, SAMPLING_F32, N_VOCAB, &expected));
    assert_int_equal(next(link), expected);
    llama_sampler_free(link);
}

static void null_arguments_are_refused(void **state)
{
    (void)state;
    struct llama_sampler *link;
    llama_token token;
    const sampling_status statuses[] = {sampling_llama_link_create(NULL, 0, &link),
                                        sampling_llama_link_create(sampler, 0, NULL),
                                        sampling_llama_link_take_status(NULL),
                                        sampling_llama_next(work, sampler, NULL, -1, &token),
                                        sampling_llama_set_end_tokens(sampler, NULL),
                                        sampling_llama_set_dry_breakers(sampler, NULL, NULL, 0)};
    for (size_t i = 0; i < COUNT(statuses); i++)
        assert_int_equal(statuses[i], SAMPLING_INVALID_ARGUMENT);
    assert_null(link);
}

#define WITH_SAMPLER(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SAMPLER(shuffled_subsets_draw_like_the_row),
        WITH_SAMPLER(records_hold_the_final_distribution),
        WITH_SAMPLER(without_probabilities_the_same_token_is_left_alone),
        WITH_SAMPLER(applying_again_draws_afresh),
        WITH_SAMPLER(tokens_before_the_first_apply_are_the_prompt),
        WITH_SAMPLER(a_cloned_chain_goes_on_alike_and_alone),
        WITH_SAMPLER(a_failure_selects_a_stand_in_and_is_reported),
        WITH_SAMPLER(null_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
