/* The calls that take a row and no sampler. */
#include "float_mode.h"
#include "ranked_output.h"
#include "survivors/softmax.h"
#include "workspace.h"

static sampling_status open_view(sampling_workspace *work, const struct row *row,
                                 double temperature)
{
    if (!work)
        return SAMPLING_INVALID_ARGUMENT;
    if (!(temperature >= 0 && temperature <= DBL_MAX))
        return REFUSE(&work->error, "temperature must be finite and at least 0, not %g",
                      temperature);
    TRY(workspace_check_row(work, row, row->n_logits, &work->error));
    return view_open(&work->view, row, row->n_logits, &work->error);
}

static sampling_status open_row(sampling_workspace *work, const struct row *row, double temperature,
                                struct survivors *survivors)
{
    TRY(open_view(work, row, temperature));
    view_scan(&work->view);
    TRY(survivors_open(survivors, &work->view, &work->error));
    survivors_temper(survivors, temperature);
    return SAMPLING_OK;
}

NOT_INLINED sampling_status row_top_k(sampling_workspace *work, const struct row *row, size_t k,
                                      int32_t *ids, float *top_logits, size_t *n_found)
{
    struct survivors survivors;
    TRY(open_row(work, row, 1, &survivors));
    return write_first(&survivors, k, ids, top_logits, n_found, &work->error);
}

sampling_status sampling_top_k(sampling_workspace *work, const void *logits, sampling_dtype dtype,
                               size_t n_logits, size_t k, int32_t *ids, float *top_logits,
                               size_t *n_found)
{
    RETURN_IN_DEFAULT_FLOAT_MODE(
        row_top_k(work, &ROW_OF(logits, dtype, n_logits), k, ids, top_logits, n_found));
}

sampling_status sampling_argmax(sampling_workspace *work, const void *logits, sampling_dtype dtype,
                                size_t n_logits, int32_t *token)
{
    float top_logit;
    size_t n_found;
    return sampling_top_k(work, logits, dtype, n_logits, 1, token, &top_logit, &n_found);
}

NOT_INLINED sampling_status write_row(sampling_workspace *work, const struct row *row,
                                      double temperature, bool as_logs, float *out, size_t n_out)
{
    TRY(open_view(work, row, temperature));
    if (n_out < row->n_logits)
        return FAIL(&work->error, SAMPLING_SHORT_BUFFER,
                    "the row has %zu logits, but the output holds %zu", row->n_logits, n_out);
    if (!out)
        return REFUSE(&work->error, "the output is NULL");
    uintptr_t from = (uintptr_t)row->logits, to = (uintptr_t)out;
    if (from < to + row->n_logits * sizeof *out &&
        to < from + row->n_logits * dtype_size(row->dtype))
        return REFUSE(&work->error, "the output overlaps the row");
    if ((as_logs ? log_softmax_unscanned : softmax_unscanned)(&work->view, temperature, out))
        return SAMPLING_OK;
    struct survivors survivors;
    TRY(open_row(work, row, temperature, &survivors));
    (as_logs ? survivors_write_logprobs : survivors_write_probabilities)(&survivors, out);
    return SAMPLING_OK;
}

sampling_status sampling_softmax(sampling_workspace *work, const void *logits, sampling_dtype dtype,
                                 size_t n_logits, double temperature, float *probs, size_t n_probs)
{
    RETURN_IN_DEFAULT_FLOAT_MODE(
        write_row(work, &ROW_OF(logits, dtype, n_logits), temperature, false, probs, n_probs));
}

sampling_status sampling_log_softmax(sampling_workspace *work, const void *logits,
                                     sampling_dtype dtype, size_t n_logits, double temperature,
                                     float *logprobs, size_t n_logprobs)
{
    RETURN_IN_DEFAULT_FLOAT_MODE(
        write_row(work, &ROW_OF(logits, dtype, n_logits), temperature, true, logprobs, n_logprobs));
}

NOT_INLINED sampling_status row_log_sum_exp(sampling_workspace *work, const struct row *row,
                                            double temperature, double *result)
{
    struct survivors survivors;
    TRY(open_row(work, row, temperature, &survivors));
    if (temperature == 0)
        return REFUSE(&work->error, "the temperature of a log-sum-exp must be above 0");
    if (!result)
        return REFUSE(&work->error, "result is NULL");
    *result = survivors.top_logit / temperature + survivors_log_mass(&survivors);
    return SAMPLING_OK;
}

sampling_status sampling_log_sum_exp(sampling_workspace *work, const void *logits,
                                     sampling_dtype dtype, size_t n_logits, double temperature,
                                     double *result)
{
    RETURN_IN_DEFAULT_FLOAT_MODE(
        row_log_sum_exp(work, &ROW_OF(logits, dtype, n_logits), temperature, result));
}

NOT_INLINED sampling_status row_top_p(sampling_workspace *work, const struct row *row,
                                      double temperature, double p, int32_t *ids, float *probs,
                                      size_t capacity, size_t *n_found)
{
    struct survivors survivors;
    TRY(open_row(work, row, temperature, &survivors));
    if (!(p >= 0 && p <= 1))
        return REFUSE(&work->error, "top_p must be a number from 0 to 1, not %g", p);
    if (p < 1)
        survivors_keep_by_mass(&survivors, p, 0);
    return write_distribution(&survivors, ids, probs, capacity, n_found, &work->error);
}

sampling_status sampling_top_p(sampling_workspace *work, const void *logits, sampling_dtype dtype,
                               size_t n_logits, double temperature, double p, int32_t *ids,
                               float *probs, size_t capacity, size_t *n_found)
{
    RETURN_IN_DEFAULT_FLOAT_MODE(row_top_p(work, &ROW_OF(logits, dtype, n_logits), temperature, p,
                                           ids, probs, capacity, n_found));
}
