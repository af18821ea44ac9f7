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

/* `survivors` is NULL for an empty distribution, and `ranks` if none are wanted. */
static void report_tokens(struct survivors *survivors, const struct rescaling *to_logprob,
                          const int32_t *tokens, size_t n, float *logprobs, int32_t *ranks)
{
    for (size_t i = 0; i < n; i++)
        logprobs[i] = survivors
                          ? rescale_logit(survivors_logit_of(survivors, tokens[i]), to_logprob)
                          : -INFINITY;
    if (ranks && survivors)
        survivors_ranks_of(survivors, tokens, n, ranks);
    else if (ranks)
        memset(ranks, 0, n * sizeof *ranks);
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
    report_tokens(survivors, &to_logprob, &token, 1, &out->logprob, &out->rank);
    report_tokens(survivors, &to_logprob, out->named_ids, out->n_named, out->named_logprobs,
                  out->named_ranks);
}
