/* The calls that take a sampler and one row. */
#include "draw/pass.h"
#include "float_mode.h"
#include "ranked_output.h"

#define POSITION(step, logprobs)                                                                   \
    (&(struct position){ROW_OF(logits, dtype, n_logits), step, logprobs})

sampling_status draw_position(sampling_workspace *work, sampling_sampler *sampler,
                              const struct position *position, int32_t *token)
{
    struct pass pass;
    TRY(pass_through_stages(&pass, work, sampler, position));
    if (!token)
        return REFUSE(&sampler->error, "token is NULL");
    int32_t drawn = survivors_draw(&pass.survivors, &pass.context.random);
    TRY(pass_end(&pass, drawn));
    *token = drawn;
    return SAMPLING_OK;
}

sampling_status next_position(sampling_workspace *work, sampling_sampler *sampler,
                              const struct position *position, int32_t *token)
{
    TRY(check_sampler(work, sampler));
    TRY(sampler_reserve(sampler, 1));
    TRY(draw_position(work, sampler, position, token));
    sampler_commit(sampler, *token);
    return SAMPLING_OK;
}

NOT_INLINED sampling_status draw_or_next(sampling_workspace *work, sampling_sampler *sampler,
                                         const struct position *position, bool accepts,
                                         int32_t *token)
{
    return (accepts ? next_position : draw_position)(work, sampler, position, token);
}

sampling_status sampling_draw(sampling_workspace *work, sampling_sampler *sampler,
                              const void *logits, sampling_dtype dtype, size_t n_logits,
                              const sampling_step *step, sampling_logprobs *logprobs,
                              int32_t *token)
{
    RETURN_IN_DEFAULT_FLOAT_MODE(
        draw_or_next(work, sampler, POSITION(step, logprobs), false, token));
}

sampling_status sampling_next_with(sampling_workspace *work, sampling_sampler *sampler,
                                   const void *logits, sampling_dtype dtype, size_t n_logits,
                                   const sampling_step *step, sampling_logprobs *logprobs,
                                   int32_t *token)
{
    RETURN_IN_DEFAULT_FLOAT_MODE(
        draw_or_next(work, sampler, POSITION(step, logprobs), true, token));
}

sampling_status sampling_next(sampling_workspace *work, sampling_sampler *sampler,
                              const void *logits, sampling_dtype dtype, size_t n_logits,
                              int32_t *token)
{
    return sampling_next_with(work, sampler, logits, dtype, n_logits, NULL, NULL, token);
}

NOT_INLINED sampling_status score_token(sampling_workspace *work, sampling_sampler *sampler,
                                        const struct position *position, int32_t token)
{
    struct pass pass;
    const sampling_logprobs *wanted = position->logprobs;
    bool is_raw = wanted && wanted->size >= sizeof *wanted && wanted->mode == SAMPLING_LOGPROBS_RAW;
    TRY((is_raw ? pass_begin : pass_through_stages)(&pass, work, sampler, position));
    TRY(check_ids(&token, 1, sampler->n_vocab, "score", &sampler->error));
    if (!wanted)
        return REFUSE(&sampler->error, "logprobs is NULL");
    pass_report(&pass, token);
    return SAMPLING_OK;
}

sampling_status sampling_score(sampling_workspace *work, sampling_sampler *sampler,
                               const void *logits, sampling_dtype dtype, size_t n_logits,
                               const sampling_step *step, sampling_logprobs *logprobs,
                               int32_t token)
{
    RETURN_IN_DEFAULT_FLOAT_MODE(score_token(work, sampler, POSITION(step, logprobs), token));
}

NOT_INLINED sampling_status list_distribution(sampling_workspace *work, sampling_sampler *sampler,
                                              const struct position *position, int32_t *ids,
                                              float *probs, size_t capacity, size_t *n_survivors)
{
    struct pass pass;
    TRY(pass_through_stages(&pass, work, sampler, position));
    return write_distribution(&pass.survivors, ids, probs, capacity, n_survivors, &sampler->error);
}

sampling_status sampling_distribution(sampling_workspace *work, sampling_sampler *sampler,
                                      const void *logits, sampling_dtype dtype, size_t n_logits,
                                      const sampling_step *step, int32_t *ids, float *probs,
                                      size_t capacity, size_t *n_survivors)
{
    RETURN_IN_DEFAULT_FLOAT_MODE(
        list_distribution(work, sampler, POSITION(step, NULL), ids, probs, capacity, n_survivors));
}

NOT_INLINED sampling_status list_candidates(sampling_workspace *work, sampling_sampler *sampler,
                                            const struct position *position, size_t k, int32_t *ids,
                                            float *edited_logits, size_t *n_found)
{
    struct pass pass;
    sampling_status status = pass_begin(&pass, work, sampler, position);
    /* A mask may leave one shard nothing while the others have tokens. */
    if (status == SAMPLING_NO_TOKEN_LEFT)
        return write_none(k, ids, edited_logits, n_found, &sampler->error);
    TRY(status);
    return write_first(&pass.survivors, k, ids, edited_logits, n_found, &sampler->error);
}

sampling_status sampling_candidates(sampling_workspace *work, sampling_sampler *sampler,
                                    const void *logits, sampling_dtype dtype, size_t n_logits,
                                    const sampling_step *step, size_t k, int32_t *ids,
                                    float *edited_logits, size_t *n_found)
{
    RETURN_IN_DEFAULT_FLOAT_MODE(
        list_candidates(work, sampler, POSITION(step, NULL), k, ids, edited_logits, n_found));
}

/* Blames `cause` for every token that had survived so far and is now gone. */
static void blame_losses(struct pass *pass, int32_t *cut_by, int32_t cause)
{
    for (size_t id = 0; id < pass->view->n_vocab; id++)
        cut_by[id] = cut_by[id] == SAMPLING_SURVIVED ? cause : cut_by[id];
    size_t count;
    const int32_t *ids = survivors_ids(&pass->survivors, &count);
    for (size_t i = 0; i < count; i++)
        cut_by[ids[i]] = SAMPLING_SURVIVED;
}

NOT_INLINED sampling_status explain_row(sampling_workspace *work, sampling_sampler *sampler,
                                        const struct position *position, float *edited_logits,
                                        int32_t *cut_by, size_t capacity, double *temperature)
{
    struct pass pass;
    TRY(pass_begin(&pass, work, sampler, position));
    if (capacity < sampler->n_vocab)
        return FAIL(&sampler->error, SAMPLING_SHORT_BUFFER,
                    "the vocabulary has %zu tokens, but the buffers hold %zu", sampler->n_vocab,
                    capacity);
    if (!edited_logits || !cut_by || !temperature)
        return REFUSE(&sampler->error, "an output pointer is NULL");
    for (size_t id = 0; id < sampler->n_vocab; id++) {
        edited_logits[id] = view_get(pass.view, (int32_t)id) + 0.0F;
        cut_by[id] = SAMPLING_EXCLUDED;
    }
    blame_losses(&pass, cut_by, SAMPLING_EXCLUDED);
    for (size_t index = 0; index < sampler->settings.n_stages; index++) {
        pass_run_stage(&pass, index);
        blame_losses(&pass, cut_by, sampler->settings.order[index]);
    }
    *temperature = pass.context.temperature;
    return SAMPLING_OK;
}

sampling_status sampling_explain(sampling_workspace *work, sampling_sampler *sampler,
                                 const void *logits, sampling_dtype dtype, size_t n_logits,
                                 const sampling_step *step, float *edited_logits, int32_t *cut_by,
                                 size_t capacity, double *temperature)
{
    RETURN_IN_DEFAULT_FLOAT_MODE(explain_row(work, sampler, POSITION(step, NULL), edited_logits,
                                             cut_by, capacity, temperature));
}
