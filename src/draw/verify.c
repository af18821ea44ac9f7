/* Speculative decoding: how much of a draft the target model accepts. */
#include "draw/rows.h"
#include "float_mode.h"

/* Room for probabilities that were rounded to bfloat16. They are renormalised. */
#define DRAFT_SUM_TOLERANCE 0.02

/* The distribution that one draft token was drawn from. */
struct proposal {
    int32_t token;
    const float *probs;
    const int32_t *ids; /* NULL if the probabilities are indexed by token */
    size_t n_probs;
    double of_token;
    double sum;
};

/* A negative or NaN probability makes the sum NaN. */
static void sum_dense_proposal(struct proposal *proposal, const struct view *view)
{
    size_t whole = view->n_vocab / GROUP * GROUP;
    struct moments totals = {0};
    view->kernels->add_moments(&(struct run){proposal->probs, SAMPLING_F32, whole}, 0, 0, &totals);
    proposal->sum = totals.count == whole ? totals.sum : NAN;
    for (size_t id = whole; id < view->n_vocab; id++)
        proposal->sum += proposal->probs[id] >= 0 ? proposal->probs[id] : NAN;
    proposal->of_token = proposal->probs[proposal->token];
}

static sampling_status sum_sparse_proposal(struct proposal *proposal, sampling_sampler *sampler)
{
    for (size_t i = 0; i < proposal->n_probs; i++) {
        if (proposal->ids[i] == -1)
            continue;
        TRY(check_ids(&proposal->ids[i], 1, sampler->n_vocab, "draft probabilities",
                      &sampler->error));
        proposal->sum += proposal->probs[i] >= 0 ? proposal->probs[i] : NAN;
        proposal->of_token += proposal->ids[i] == proposal->token ? proposal->probs[i] : 0;
    }
    return SAMPLING_OK;
}

static sampling_status read_proposal(struct proposal *proposal, const sampling_draft *draft,
                                     size_t index, const struct pass *pass)
{
    struct error *error = &pass->sampler->error;
    *proposal = (struct proposal){
        .token = draft->tokens[index],
        .probs = draft->probs + index * draft->n_probs,
        .ids = draft->prob_ids ? draft->prob_ids + index * draft->n_probs : NULL,
        .n_probs = draft->n_probs,
    };
    if (proposal->ids)
        TRY(sum_sparse_proposal(proposal, pass->sampler));
    else
        sum_dense_proposal(proposal, pass->view);
    if (isnan(proposal->sum))
        return REFUSE(error, "a draft probability at position %zu is negative or NaN", index);
    if (fabs(proposal->sum - 1) > DRAFT_SUM_TOLERANCE)
        return REFUSE(error, "the draft probabilities at position %zu add up to %g, not 1", index,
                      proposal->sum);
    if (proposal->of_token == 0)
        return REFUSE(error, "the draft token %d at position %zu has the draft probability 0",
                      (int)proposal->token, index);
    return SAMPLING_OK;
}

static const float *densely(const struct proposal *proposal, const struct view *view)
{
    if (!proposal->ids)
        return proposal->probs;
    float *dense = view->scratch->keys;
    view->kernels->fill(dense, view->n_vocab, 0);
    for (size_t i = 0; i < proposal->n_probs; i++)
        if (proposal->ids[i] >= 0)
            dense[proposal->ids[i]] += proposal->probs[i];
    return dense;
}

/* Keeps the draft token with probability p / q, else draws from what p has in excess of q. */
static int32_t accept_or_replace(struct pass *pass, const struct proposal *proposal)
{
    struct survivors *survivors = &pass->survivors;
    float probability = survivors_logit_of(survivors, proposal->token);
    survivors_to_probabilities(survivors, &probability, 1);
    struct random coin = pass->context.random;
    coin.purpose = PURPOSE_ACCEPT_DRAFT;
    if (random_uniform(&coin) * proposal->of_token < probability * proposal->sum)
        return proposal->token;
    return survivors_draw_excess(survivors, densely(proposal, pass->view), 1 / proposal->sum,
                                 &pass->context.random);
}

static sampling_status verify_position(sampling_workspace *work, sampling_sampler *sampler,
                                       const struct position *position, const sampling_draft *draft,
                                       size_t index, int32_t *token)
{
    if (!draft->probs)
        return draw_position(work, sampler, position, token);
    struct pass pass;
    TRY(pass_through_stages(&pass, work, sampler, position));
    pass.context.random.purpose = PURPOSE_AFTER_DRAFT;
    if (index < draft->n_tokens) {
        struct proposal proposal;
        TRY(read_proposal(&proposal, draft, index, &pass));
        *token = accept_or_replace(&pass, &proposal);
    } else {
        *token = survivors_draw(&pass.survivors, &pass.context.random);
    }
    return pass_end(&pass, *token);
}

static sampling_status check_draft(const sampling_draft *draft, size_t n_rows,
                                   sampling_sampler *sampler)
{
    struct error *error = &sampler->error;
    TRY(check_sized(draft, sizeof *draft, "sampling_draft", error));
    if (n_rows < draft->n_tokens || n_rows - draft->n_tokens > 1)
        return REFUSE(error, "a draft of %zu tokens needs as many rows or one more, not %zu",
                      draft->n_tokens, n_rows);
    if (!draft->probs && draft->n_tokens && (draft->prob_ids || draft->n_probs))
        return REFUSE(error, "the draft has prob_ids or n_probs, but its probs are NULL");
    if (draft->probs && !draft->prob_ids && draft->n_probs < sampler->n_vocab)
        return REFUSE(error, "the draft has %zu probabilities a token, but the vocabulary has %zu",
                      draft->n_probs, sampler->n_vocab);
    return check_ids(draft->tokens, draft->n_tokens, sampler->n_vocab, "draft", error);
}

NOT_INLINED sampling_status verify_draft(sampling_workspace *work, sampling_sampler *sampler,
                                         const sampling_rows *rows, const sampling_draft *draft,
                                         int32_t *tokens, size_t capacity, size_t *n_tokens)
{
    TRY(check_sampler(work, sampler));
    TRY(check_rows(rows, &sampler->error));
    TRY(check_draft(draft, rows->n_rows, sampler));
    if (capacity < rows->n_rows)
        return FAIL(&sampler->error, SAMPLING_SHORT_BUFFER,
                    "%zu rows may give as many tokens, but the buffer holds %zu", rows->n_rows,
                    capacity);
    if (!n_tokens || (!tokens && rows->n_rows))
        return REFUSE(&sampler->error, "an output pointer is NULL");
    TRY(sampler_reserve(sampler, rows->n_rows));

    struct note note = sampler->note;
    size_t count = 0;
    for (bool agrees = true; agrees && count < rows->n_rows; count++) {
        if (sampling_finish_reason(sampler, NULL) != SAMPLING_FINISH_NONE)
            break;
        struct position position = position_in_rows(rows, count);
        int32_t token;
        sampling_status status = verify_position(work, sampler, &position, draft, count, &token);
        if (status != SAMPLING_OK) {
            history_truncate(&sampler->history, &sampler->settings,
                             sampler->history.length - count);
            sampler->note = note;
            return status;
        }
        /* The draft may be a rolled-back tail of the history, which the commit overwrites. */
        agrees = count < draft->n_tokens && token == draft->tokens[count];
        sampler_commit(sampler, token);
        tokens[count] = token;
    }
    *n_tokens = count;
    return SAMPLING_OK;
}

sampling_status sampling_verify(sampling_workspace *work, sampling_sampler *sampler,
                                const sampling_rows *rows, const sampling_draft *draft,
                                int32_t *tokens, size_t capacity, size_t *n_tokens)
{
    RETURN_IN_DEFAULT_FLOAT_MODE(
        verify_draft(work, sampler, rows, draft, tokens, capacity, n_tokens));
}
