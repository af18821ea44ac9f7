/* Logprobs, ranks and entropy. */
#include "draw/pass.h"

sampling_status check_logprobs(const sampling_logprobs *logprobs, size_t n_vocab,
                               struct error *error)
{
    TRY(check_sized(logprobs, sizeof *logprobs, "sampling_logprobs", error));
    if (logprobs->mode < SAMPLING_LOGPROBS_RAW || logprobs->mode > SAMPLING_LOGPROBS_FINAL)
        return REFUSE(error, "the logprobs mode must be 0 (raw), 1 (tempered) or 2 (final), not %d",
                      (int)logprobs->mode);
    if ((logprobs->top_capacity && (!logprobs->top_ids || !logprobs->top_logprobs)) ||
        (logprobs->n_named && !logprobs->named_logprobs))
        return REFUSE(error, "a buffer for logprobs is NULL");
    struct list_input named = {logprobs->named_ids, logprobs->n_named, NULL, NULL,
                               logprobs->n_named};
    return list_check(&named, n_vocab, "named logprobs", error);
}

/* False if the mode's distribution is empty, as the raw one may be when a token was forced. */
static bool open_mode(struct pass *pass, sampling_logprobs_mode mode)
{
    if (mode == SAMPLING_LOGPROBS_FINAL)
        return true;
    if (mode == SAMPLING_LOGPROBS_RAW)
        pass_restore_raw(pass);
    else
        pass_restore_edited(pass);
    struct error unused;
    if (survivors_open(&pass->survivors, pass->view, &unused) != SAMPLING_OK)
        return false;
    if (mode == SAMPLING_LOGPROBS_TEMPERED && pass->context.temperature > 0)
        survivors_temper(&pass->survivors, pass->context.temperature);
    return true;
}

/* `survivors` is NULL for an empty distribution, and `rank` if none is wanted. */
static void report_token(struct survivors *survivors, const struct rescaling *to_logprob,
                         int32_t token, float *logprob, int32_t *rank)
{
    *logprob =
        survivors ? rescale_logit(survivors_logit_of(survivors, token), to_logprob) : -INFINITY;
    if (rank)
        *rank = survivors ? (int32_t)survivors_rank_of(survivors, token) : 0;
}

void pass_report(struct pass *pass, int32_t token)
{
    sampling_logprobs *out = pass->logprobs;
    if (!out)
        return;
    struct survivors *survivors =
        open_mode(pass, (sampling_logprobs_mode)out->mode) ? &pass->survivors : NULL;
    struct rescaling to_logprob = {0};
    out->n_top = 0;
    /* The entropy comes first, because its pass finds the total mass too. */
    out->entropy = survivors && out->want_entropy ? survivors_entropy(survivors) : 0;
    if (survivors) {
        to_logprob = survivors_logprob_rescaling(survivors);
        out->n_top = survivors_rank(survivors, out->top_capacity, out->top_ids, out->top_logprobs);
        pass->view->kernels->rescale(out->top_logprobs, out->n_top, &to_logprob, out->top_logprobs);
    }
    report_token(survivors, &to_logprob, token, &out->logprob, &out->rank);
    for (size_t i = 0; i < out->n_named; i++)
        report_token(survivors, &to_logprob, out->named_ids[i], &out->named_logprobs[i],
                     out->named_ranks ? &out->named_ranks[i] : NULL);
}
