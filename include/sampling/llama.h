/*
 * libsampling inside llama.cpp, in either of two ways:
 *
 *     sampling_llama_next(work, sampler, ctx, -1, &token);   in place of llama_sampler_sample
 *
 *     sampling_llama_link_create(sampler, 0, &link);         as the last link of a chain
 *     llama_sampler_chain_add(chain, link);
 *
 * The first is faster, because llama.cpp copies the row into records for a chain. Both draw the
 * same tokens. Set SAMPLING_DIALECT to SAMPLING_DIALECT_LLAMA_CPP for llama.cpp's conventions.
 *
 * llama.cpp's table of sampler functions keeps growing, so all of this is compiled against your
 * llama.h and is no part of libsampling's ABI. Link libsampling, libllama and the maths library.
 * Names that begin with sampling_llama_impl are private.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef SAMPLING_LLAMA_H
#define SAMPLING_LLAMA_H

/* In quotes this would find the present file. */
#include <llama.h>
#ifndef LLAMA_API
#error "<llama.h> is not llama.cpp's: put the folder above sampling/ on the include path instead"
#endif

#include <sampling/sampling.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* ---- Settings from a vocabulary ------------------------------------------------------------- */

/* Sets SAMPLING_END_TOKENS to every token that llama.cpp takes for the end of generation. */
static inline sampling_status sampling_llama_set_end_tokens(sampling_sampler *sampler,
                                                            const struct llama_vocab *vocab)
{
    if (!vocab)
        return SAMPLING_INVALID_ARGUMENT;
    llama_token n_vocab = llama_vocab_n_tokens(vocab);
    int32_t *ids = (int32_t *)calloc((size_t)n_vocab + 1, sizeof *ids);
    if (!ids)
        return SAMPLING_OUT_OF_MEMORY;
    size_t n_ids = 0;
    for (llama_token id = 0; id < n_vocab; id++)
        if (llama_vocab_is_eog(vocab, id))
            ids[n_ids++] = id;
    sampling_status status = sampling_set_tokens(sampler, SAMPLING_END_TOKENS, ids, n_ids);
    free(ids);
    return status;
}

/* Fills the first n_vocab texts and sizes. The texts lie in the result, which the caller frees. */
static inline char *sampling_llama_impl_spell(const struct llama_vocab *vocab, size_t n_vocab,
                                              const char **texts, size_t *sizes)
{
    size_t total = 0;
    for (size_t id = 0; id < n_vocab; id++) {
        char none;
        sizes[id] = (size_t)-llama_token_to_piece(vocab, (llama_token)id, &none, 0, 0, true);
        total += sizes[id];
    }
    char *bytes = (char *)malloc(total + 1), *next = bytes;
    for (size_t id = 0; bytes && id < n_vocab; next += sizes[id++]) {
        llama_token_to_piece(vocab, (llama_token)id, next, (int32_t)sizes[id], 0, true);
        texts[id] = next;
    }
    return bytes;
}

/* Sets SAMPLING_DRY_BREAKERS from C strings. llama.cpp's tools use "\n", ":", "\"" and "*". This
 * reads the whole vocabulary, so do it once and clone the sampler. */
static inline sampling_status sampling_llama_set_dry_breakers(sampling_sampler *sampler,
                                                              const struct llama_vocab *vocab,
                                                              const char *const *breakers,
                                                              size_t n_breakers)
{
    if (!vocab || (!breakers && n_breakers) || n_breakers > SAMPLING_LIMIT_LIST)
        return SAMPLING_INVALID_ARGUMENT;
    size_t n_vocab = (size_t)llama_vocab_n_tokens(vocab);
    const char **pieces = (const char **)calloc(n_vocab + 1, sizeof *pieces);
    size_t *sizes = (size_t *)calloc(n_vocab + n_breakers + 1, sizeof *sizes);
    char *bytes = pieces && sizes ? sampling_llama_impl_spell(vocab, n_vocab, pieces, sizes) : NULL;

    sampling_status status = SAMPLING_OUT_OF_MEMORY;
    if (bytes) {
        size_t *breaker_sizes = sizes + n_vocab;
        for (size_t i = 0; i < n_breakers; i++)
            breaker_sizes[i] = breakers[i] ? strlen(breakers[i]) : 0;
        status = sampling_set_dry_breakers_from_text(sampler, pieces, sizes, n_vocab, breakers,
                                                     breaker_sizes, n_breakers);
    }
    free(bytes);
    free(sizes);
    free((void *)pieces);
    return status;
}

/* ---- In place of llama_sampler_sample ------------------------------------------------------- */

/* Draws and accepts a token from output `index` of the last llama_decode; -1 is its last output.
 * If a backend sampler has cut the row, this draws from what is left, and if one has chosen the
 * token, this accepts it. */
static inline sampling_status sampling_llama_next(sampling_workspace *work,
                                                  sampling_sampler *sampler,
                                                  struct llama_context *ctx, int32_t index,
                                                  llama_token *token)
{
    if (!ctx || !token)
        return SAMPLING_INVALID_ARGUMENT;
    llama_token chosen = llama_get_sampled_token_ith(ctx, index);
    if (chosen != LLAMA_TOKEN_NULL) {
        *token = chosen;
        return sampling_accept(sampler, chosen);
    }

    sampling_step step;
    memset(&step, 0, sizeof step);
    step.size = sizeof step;
    size_t n_logits;
    const float *logits = llama_get_sampled_logits_ith(ctx, index);
    if (logits) {
        step.ids = llama_get_sampled_candidates_ith(ctx, index);
        n_logits = llama_get_sampled_logits_count_ith(ctx, index);
    } else {
        logits = llama_get_logits_ith(ctx, index);
        n_logits = (size_t)llama_vocab_n_tokens(llama_model_get_vocab(llama_get_model(ctx)));
    }
    return sampling_next_with(work, sampler, logits, SAMPLING_F32, n_logits, &step, NULL, token);
}

/* ---- As a link of a chain ------------------------------------------------------------------- */

#define SAMPLING_LLAMA_LINK_NAME "libsampling"

struct sampling_llama_impl_link {
    sampling_sampler *sampler;
    sampling_workspace *work;
    int32_t *top_ids;
    float *top_logprobs;
    size_t n_probs;

    struct {
        uint64_t n_draws;     /* since the last accept */
        bool past_prompt;     /* whether apply has run */
        llama_token stand_in; /* selected by the last apply if it failed, else LLAMA_TOKEN_NULL */
        sampling_status status;
    } progress;
};

static inline void sampling_llama_impl_restart(struct sampling_llama_impl_link *state)
{
    memset(&state->progress, 0, sizeof state->progress);
    state->progress.stand_in = LLAMA_TOKEN_NULL;
}

static inline void sampling_llama_impl_destroy(struct sampling_llama_impl_link *state)
{
    sampling_sampler_destroy(state->sampler);
    sampling_workspace_destroy(state->work);
    free(state->top_ids);
    free(state->top_logprobs);
    free(state);
}

static inline sampling_status sampling_llama_impl_create(struct llama_sampler_i *functions,
                                                         const sampling_sampler *sampler,
                                                         size_t n_probs,
                                                         struct llama_sampler **link)
{
    struct sampling_llama_impl_link *state =
        (struct sampling_llama_impl_link *)calloc(1, sizeof *state);
    if (!state)
        return SAMPLING_OUT_OF_MEMORY;
    size_t n_vocab = sampling_sampler_n_vocab(sampler);
    state->n_probs = n_probs < n_vocab ? n_probs : n_vocab;
    state->top_ids = (int32_t *)calloc(state->n_probs + 1, sizeof *state->top_ids);
    state->top_logprobs = (float *)calloc(state->n_probs + 1, sizeof *state->top_logprobs);
    sampling_llama_impl_restart(state);

    sampling_status status = SAMPLING_OUT_OF_MEMORY;
    if (state->top_ids && state->top_logprobs)
        status = sampling_sampler_clone(sampler, &state->sampler);
    if (status == SAMPLING_OK)
        status = sampling_workspace_create(n_vocab, &state->work);
    if (status == SAMPLING_OK)
        *link = llama_sampler_init(functions, state);
    else
        sampling_llama_impl_destroy(state);
    return status;
}

static inline void sampling_llama_impl_append(llama_token_data_array *candidates, llama_token id,
                                              float logprob)
{
    llama_token_data *record = &candidates->data[candidates->size++];
    record->id = id;
    record->logit = logprob;
    record->p = expf(logprob);
}

/* llama_sampler_sample aborts unless a token is selected. An end token stops most hosts' loops. */
static inline void sampling_llama_impl_select_stand_in(struct sampling_llama_impl_link *state,
                                                       llama_token_data_array *candidates)
{
    candidates->selected = -1;
    if (!candidates->size)
        return;
    sampling_list ends;
    memset(&ends, 0, sizeof ends);
    ends.size = sizeof ends;
    (void)sampling_get_list(state->sampler, SAMPLING_END_TOKENS, &ends);
    state->progress.stand_in = ends.n_ids ? ends.ids[0] : candidates->data[0].id;
    candidates->size = 0;
    candidates->selected = 0;
    candidates->sorted = true;
    sampling_llama_impl_append(candidates, state->progress.stand_in, -INFINITY);
}

static inline sampling_status sampling_llama_impl_draw(struct sampling_llama_impl_link *state,
                                                       llama_token_data_array *candidates)
{
    /* An empty array may have no address, and a list needs one. */
    llama_token_data none = {0, 0, 0};
    const llama_token_data *records = candidates->size ? candidates->data : &none;

    sampling_step step;
    memset(&step, 0, sizeof step);
    step.size = sizeof step;
    step.ids = &records->id;
    step.id_stride = step.logit_stride = sizeof *records;
    /* A host applies again when its grammar rejects the token, and that needs fresh randomness. */
    step.retry = state->progress.n_draws;

    sampling_logprobs drawn;
    memset(&drawn, 0, sizeof drawn);
    drawn.size = sizeof drawn;
    drawn.mode = SAMPLING_LOGPROBS_FINAL;
    drawn.top_ids = state->top_ids;
    drawn.top_logprobs = state->top_logprobs;
    drawn.top_capacity = state->n_probs;

    /* A draw alone can do without the sum over the row that even one probability needs. */
    sampling_logprobs *wanted = state->n_probs ? &drawn : NULL;
    int32_t token;
    sampling_status status = sampling_draw(state->work, state->sampler, &records->logit,
                                           SAMPLING_F32, candidates->size, &step, wanted, &token);
    if (status != SAMPLING_OK)
        return status;
    if (!candidates->size)
        return SAMPLING_NO_TOKEN_LEFT; /* a token was forced, and there is no room for it */
    state->progress.n_draws++;

    size_t selected = 0;
    while (selected < drawn.n_top && drawn.top_ids[selected] != token)
        selected++;
    candidates->size = 0;
    candidates->selected = (int64_t)selected;
    candidates->sorted = true;
    for (size_t i = 0; i < drawn.n_top; i++)
        sampling_llama_impl_append(candidates, drawn.top_ids[i], drawn.top_logprobs[i]);
    if (selected == drawn.n_top)
        sampling_llama_impl_append(candidates, token, drawn.logprob);
    return SAMPLING_OK;
}

static inline void sampling_llama_impl_apply(struct llama_sampler *link,
                                             llama_token_data_array *candidates)
{
    struct sampling_llama_impl_link *state = (struct sampling_llama_impl_link *)link->ctx;
    state->progress.past_prompt = true;
    state->progress.stand_in = LLAMA_TOKEN_NULL;
    sampling_status status = sampling_llama_impl_draw(state, candidates);
    if (status != SAMPLING_OK) {
        state->progress.status = status;
        sampling_llama_impl_select_stand_in(state, candidates);
    }
}

static inline void sampling_llama_impl_accept(struct llama_sampler *link, llama_token token)
{
    struct sampling_llama_impl_link *state = (struct sampling_llama_impl_link *)link->ctx;
    if (token != LLAMA_TOKEN_NULL && token == state->progress.stand_in) {
        state->progress.stand_in = LLAMA_TOKEN_NULL;
        return;
    }
    size_t n_output;
    sampling_history(state->sampler, NULL, &n_output);
    sampling_status status = state->progress.past_prompt || n_output
                                 ? sampling_accept(state->sampler, token)
                                 : sampling_prompt(state->sampler, &token, 1);
    if (status != SAMPLING_OK) {
        state->progress.status = status;
        return;
    }
    state->progress.n_draws = 0;
    state->progress.stand_in = LLAMA_TOKEN_NULL;
}

static inline void sampling_llama_impl_reset(struct llama_sampler *link)
{
    struct sampling_llama_impl_link *state = (struct sampling_llama_impl_link *)link->ctx;
    sampling_llama_impl_restart(state);
    state->progress.status = sampling_reset(state->sampler);
}

static inline struct llama_sampler *sampling_llama_impl_clone(const struct llama_sampler *link)
{
    struct sampling_llama_impl_link *state = (struct sampling_llama_impl_link *)link->ctx;
    struct llama_sampler *clone = NULL;
    sampling_status status =
        sampling_llama_impl_create(link->iface, state->sampler, state->n_probs, &clone);
    if (status == SAMPLING_OK)
        ((struct sampling_llama_impl_link *)clone->ctx)->progress = state->progress;
    return clone;
}

static inline void sampling_llama_impl_free(struct llama_sampler *link)
{
    sampling_llama_impl_destroy((struct sampling_llama_impl_link *)link->ctx);
}

static inline const char *sampling_llama_impl_name(const struct llama_sampler *link)
{
    (void)link;
    return SAMPLING_LLAMA_LINK_NAME;
}

/* By name, because each file that includes this header has a table of its own. */
static inline struct sampling_llama_impl_link *
sampling_llama_impl_state(const struct llama_sampler *link)
{
    bool is_ours = link && link->iface && link->iface->name &&
                   strcmp(llama_sampler_name(link), SAMPLING_LLAMA_LINK_NAME) == 0;
    return is_ours ? (struct sampling_llama_impl_link *)link->ctx : NULL;
}

/* Makes a llama_sampler from a clone of `sampler`, with a workspace of its own. It selects the
 * token, so it goes last in a chain. The chain frees it, or else llama_sampler_free does.
 *
 * apply takes candidates in any order, each id at most once. It leaves the first n_probs survivors
 * by rank, then the selected one if it is not among them; SIZE_MAX leaves all. Each has its final
 * probability in `p` and the logarithm of that in `logit`. An n_probs of 0 is fastest: it works out
 * no probability, and leaves the selected token alone, with p = 1.
 *
 * Applying again draws afresh. Only accept changes the history, and tokens accepted before the
 * first apply are the prompt. */
static inline sampling_status sampling_llama_link_create(const sampling_sampler *sampler,
                                                         size_t n_probs,
                                                         struct llama_sampler **link)
{
/* The slots after these six differ between releases of llama.cpp, and stay NULL. */
#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#endif
    static struct llama_sampler_i functions = {
        sampling_llama_impl_name,  sampling_llama_impl_accept, sampling_llama_impl_apply,
        sampling_llama_impl_reset, sampling_llama_impl_clone,  sampling_llama_impl_free,
    };
#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif
    if (link)
        *link = NULL;
    if (!sampler || !link)
        return SAMPLING_INVALID_ARGUMENT;
    return sampling_llama_impl_create(&functions, sampler, n_probs, link);
}

/* The link's own sampler, borrowed, for its settings, history, finish reason and message. NULL if
 * the link is of another kind. */
static inline sampling_sampler *sampling_llama_link_sampler(const struct llama_sampler *link)
{
    struct sampling_llama_impl_link *state = sampling_llama_impl_state(link);
    return state ? state->sampler : NULL;
}

/* The last failure of apply or accept since this was last called. llama.cpp has no way to pass one
 * on, so call this after each token.
 *
 * A failed apply selects a stand-in with p = 0: an end token, or the first candidate if the sampler
 * has none. Accepting the stand-in changes nothing. */
static inline sampling_status sampling_llama_link_take_status(struct llama_sampler *link)
{
    struct sampling_llama_impl_link *state = sampling_llama_impl_state(link);
    if (!state)
        return SAMPLING_INVALID_ARGUMENT;
    sampling_status status = state->progress.status;
    state->progress.status = SAMPLING_OK;
    return status;
}

#endif
