/* sampling/llama.h on the real model. */
#include "llama/link.h"
#include "llama/model.h"

enum {
    N_OUTPUT = 64,
    CONTEXT_SIZE = 256
};

#define QUESTION(text)                                                                             \
    "<|im_start|>system\nYou are a helpful assistant.<|im_end|>\n<|im_start|>user\n" text          \
    "<|im_end|>\n<|im_start|>assistant\n"

static struct llama_model *model;
static const struct llama_vocab *vocab;
static sampling_workspace *work;
static llama_token prompt[CONTEXT_SIZE - N_OUTPUT];
static size_t n_prompt;

static int load(void **state)
{
    (void)state;
    model = model_load(false);
    vocab = llama_model_get_vocab(model);
    return sampling_workspace_create((size_t)llama_vocab_n_tokens(vocab), &work);
}

static int unload(void **state)
{
    (void)state;
    sampling_workspace_destroy(work);
    llama_model_free(model);
    return 0;
}

static void decode(struct llama_context *ctx, llama_token *tokens, size_t n_tokens)
{
    assert_int_equal(llama_decode(ctx, llama_batch_get_one(tokens, (int32_t)n_tokens)), 0);
}

/* A context that has read the text. `backend` may be NULL. */
static struct llama_context *begin(const char *text, struct llama_sampler *backend)
{
    struct llama_sampler_seq_config config = {0, backend};
    struct llama_context_params parameters = llama_context_default_params();
    parameters.n_ctx = CONTEXT_SIZE;
    parameters.n_threads = parameters.n_threads_batch = 1;
    parameters.samplers = &config;
    parameters.n_samplers = backend != NULL;
    struct llama_context *ctx = llama_init_from_model(model, parameters);
    assert_non_null(ctx);
    n_prompt = tokenize(vocab, text, prompt, COUNT(prompt));
    decode(ctx, prompt, n_prompt);
    return ctx;
}

static sampling_sampler *create_sampler(double temperature)
{
    sampling_sampler *sampler;
    assert_ok(sampling_sampler_create((size_t)llama_vocab_n_tokens(vocab), &sampler));
    assert_ok(sampling_set(sampler, SAMPLING_DIALECT, SAMPLING_DIALECT_LLAMA_CPP));
    assert_ok(sampling_set(sampler, SAMPLING_TEMPERATURE, temperature));
    assert_ok(sampling_set_seed(sampler, 1));
    return sampler;
}

/* The links end at NULL. */
static struct llama_sampler *chain_of(struct llama_sampler *const *links)
{
    struct llama_sampler *chain = llama_sampler_chain_init(llama_sampler_chain_default_params());
    for (; *links; links++)
        llama_sampler_chain_add(chain, *links);
    return chain;
}

#define CHAIN(...) chain_of((struct llama_sampler *[]){__VA_ARGS__, NULL})

static struct llama_sampler *their_penalties(void)
{
    return llama_sampler_init_penalties(64, 1.1F, 0.05F, 0.1F);
}

static struct llama_sampler *their_dry(void)
{
    return llama_sampler_init_dry(vocab, CONTEXT_SIZE, 0.8F, 1.75F, 2, -1, default_breakers,
                                  N_DEFAULT_BREAKERS);
}

/* All read one context, which is sound as long as they agree on each token. */
static void expect_greedy_agreement(const char *text)
{
    struct llama_context *ctx = begin(text, NULL);
    sampling_sampler *sampler = create_sampler(0);
    assert_ok(sampling_set(sampler, SAMPLING_REPETITION_PENALTY, 1.1));
    assert_ok(sampling_set(sampler, SAMPLING_FREQUENCY_PENALTY, 0.05));
    assert_ok(sampling_set(sampler, SAMPLING_PRESENCE_PENALTY, 0.1));
    assert_ok(sampling_set(sampler, SAMPLING_DRY_MULTIPLIER, 0.8));
    assert_ok(
        sampling_llama_set_dry_breakers(sampler, vocab, default_breakers, N_DEFAULT_BREAKERS));

    enum {
        THEIRS,
        OURS,
        WITHOUT_DRY,
        WITHOUT_PENALTIES
    };
    struct llama_sampler *chains[] = {
        [THEIRS] = CHAIN(their_penalties(), their_dry(), llama_sampler_init_greedy()),
        [OURS] = CHAIN(create_link(sampler, 0)),
        [WITHOUT_DRY] = CHAIN(their_penalties(), llama_sampler_init_greedy()),
        [WITHOUT_PENALTIES] = CHAIN(their_dry(), llama_sampler_init_greedy())};
    assert_ok(sampling_prompt(sampler, prompt, n_prompt));
    for (size_t i = 0; i < COUNT(chains); i++)
        for (size_t j = 0; j < n_prompt; j++)
            llama_sampler_accept(chains[i], prompt[j]);

    bool departed[COUNT(chains)] = {false};
    for (size_t step = 0; step < N_OUTPUT; step++) {
        llama_token expected = llama_sampler_sample(chains[THEIRS], ctx, -1), token;
        assert_ok(sampling_llama_next(work, sampler, ctx, -1, &token));
        assert_int_equal(token, expected);
        for (size_t i = OURS; i < COUNT(chains); i++)
            departed[i] = departed[i] || llama_sampler_sample(chains[i], ctx, -1) != expected;
        decode(ctx, &token, 1);
    }
    assert_false(departed[OURS]);
    /* Otherwise the text would not have put both to the test. */
    assert_true(departed[WITHOUT_DRY] && departed[WITHOUT_PENALTIES]);

    for (size_t i = 0; i < COUNT(chains); i++)
        llama_sampler_free(chains[i]);
    sampling_sampler_destroy(sampler);
    llama_free(ctx);
}

static void greedy_equals_llama_cpp_with_penalties_and_dry(void **state)
{
    (void)state;
    expect_greedy_agreement("The cat sat on the mat. The dog sat on the mat. The cat sat on the");
    expect_greedy_agreement("Ann: \"I will go to the old market today.\"\n"
                            "Bob: \"I will go to the old market today.\"\nCid:");
}

static void the_model_answers_and_ends(void **state)
{
    (void)state;
    struct llama_context *ctx = begin(QUESTION("What is the capital of France?"), NULL);
    sampling_sampler *sampler = create_sampler(0);
    assert_ok(sampling_set(sampler, SAMPLING_MAX_TOKENS, N_OUTPUT));
    assert_ok(sampling_llama_set_end_tokens(sampler, vocab));
    while (sampling_finish_reason(sampler, NULL) == SAMPLING_FINISH_NONE) {
        llama_token token;
        assert_ok(sampling_llama_next(work, sampler, ctx, -1, &token));
        decode(ctx, &token, 1);
    }
    assert_int_equal(sampling_finish_reason(sampler, NULL), SAMPLING_FINISH_END_TOKEN);

    size_t n_output;
    const int32_t *output = sampling_history(sampler, NULL, &n_output);
    char text[1024] = "";
    llama_detokenize(vocab, output, (int32_t)n_output, text, sizeof text - 1, false, false);
    assert_mentions(text, "The capital of France is Paris.");
    sampling_sampler_destroy(sampler);
    llama_free(ctx);
}

static void a_backend_sampler_comes_first(void **state)
{
    (void)state;
    const char *text = "My favourite animal is the";
    struct llama_sampler *backend = CHAIN(llama_sampler_init_top_k(3));
    struct llama_context *plain = begin(text, NULL), *cut = begin(text, backend);
    assert_int_equal(llama_get_sampled_logits_count_ith(cut, -1), 3);
    sampling_sampler *after_cut = create_sampler(5);
    llama_token token;
    size_t n_by_rank[3] = {0};
    int32_t top_ids[3];
    float top_logits[3];
    size_t n_found;
    assert_ok(sampling_top_k(work, llama_get_logits_ith(plain, -1), SAMPLING_F32,
                             sampling_sampler_n_vocab(after_cut), 3, top_ids, top_logits,
                             &n_found));
    for (size_t step = 0; step < 60; step++) {
        assert_ok(sampling_llama_next(work, after_cut, cut, -1, &token));
        for (size_t rank = 0; rank < 3; rank++)
            n_by_rank[rank] += token == top_ids[rank];
    }
    assert_true(n_by_rank[0] && n_by_rank[1] && n_by_rank[2]);
    assert_int_equal(n_by_rank[0] + n_by_rank[1] + n_by_rank[2], 60);
    llama_free(cut);
    llama_sampler_free(backend);

    backend = CHAIN(llama_sampler_init_greedy());
    cut = begin(text, backend);
    assert_ok(sampling_reset(after_cut));
    assert_ok(sampling_llama_next(work, after_cut, cut, -1, &token));
    assert_int_equal(token, top_ids[0]);
    assert_int_equal(sampling_history(after_cut, NULL, NULL)[0], token);

    sampling_sampler_destroy(after_cut);
    llama_free(cut);
    llama_free(plain);
    llama_sampler_free(backend);
}

static void failures_are_reported_and_do_not_abort(void **state)
{
    (void)state;
    struct llama_context *ctx = begin("Hello", NULL);
    sampling_sampler *sampler = create_sampler(1);
    assert_ok(sampling_llama_set_end_tokens(sampler, vocab));
    const char *bad_breakers[] = {"", NULL};
    for (size_t i = 0; i < COUNT(bad_breakers); i++) {
        assert_int_equal(sampling_llama_set_dry_breakers(sampler, vocab, &bad_breakers[i], 1),
                         SAMPLING_INVALID_ARGUMENT);
        assert_mentions(sampling_sampler_error(sampler), "breaker");
    }

    llama_token token;
    assert_int_equal(sampling_llama_next(work, sampler, ctx, 99, &token),
                     SAMPLING_INVALID_ARGUMENT);
    assert_mentions(sampling_sampler_error(sampler), "NULL");

    llama_get_logits_ith(ctx, -1)[1234] = NAN;
    assert_int_equal(sampling_llama_next(work, sampler, ctx, -1, &token), SAMPLING_NAN_LOGIT);
    struct llama_sampler *link = create_link(sampler, 0);
    assert_true(llama_vocab_is_eog(vocab, llama_sampler_sample(link, ctx, -1)));
    assert_int_equal(sampling_llama_link_take_status(link), SAMPLING_NAN_LOGIT);

    llama_sampler_free(link);
    sampling_sampler_destroy(sampler);
    llama_free(ctx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(greedy_equals_llama_cpp_with_penalties_and_dry),
        cmocka_unit_test(the_model_answers_and_ends),
        cmocka_unit_test(a_backend_sampler_comes_first),
        cmocka_unit_test(failures_are_reported_and_do_not_abort),
    };
    return cmocka_run_group_tests(tests, load, unload);
}
