/* Lets Go pass its memory without a copy. cgo refuses a struct that holds a Go pointer, so structs
 * are built here. It also refuses a void pointer into an object that holds other pointers, such as
 * an array in a struct, so rows and bytes arrive as char pointers. */
#ifndef SAMPLING_GO_SHIM_H
#define SAMPLING_GO_SHIM_H

#include <sampling/sampling.h>

#include <stdlib.h>

#define ROW_PARAMETERS const char *logits, sampling_dtype dtype, size_t n_logits
#define ROW logits, dtype, n_logits

/* cgo spends time on each pointer to an incomplete type, to see whether it leads into Go's memory.
 */
#define HANDLE_PARAMETERS uintptr_t work, uintptr_t sampler
#define HANDLES (sampling_workspace *)work, (sampling_sampler *)sampler

#define STEP_PARAMETERS                                                                            \
    const uint32_t *mask, size_t n_mask_words, const int32_t *ids, size_t stride,                  \
        const int32_t *bias_ids, const float *biases, size_t n_biases, uint64_t retry
#define STEP                                                                                       \
    (&(sampling_step){sizeof(sampling_step), mask, n_mask_words, ids, stride, stride, bias_ids,    \
                      biases, n_biases, retry})

/* The pointers in these arrays are pinned already. As bytes, cgo does not look each one up again.
 */
#define ROWS_PARAMETERS                                                                            \
    ROW_PARAMETERS, size_t n_rows, int32_t repeat_row, const char *steps, char *logprobs
#define ROWS                                                                                       \
    (&(sampling_rows){sizeof(sampling_rows), logits, dtype, repeat_row, n_logits, n_rows, 0,       \
                      (const sampling_step *)steps, sizeof(sampling_step),                         \
                      (sampling_logprobs *)logprobs, sizeof(sampling_logprobs)})

enum {
    GO_NEXT,
    GO_DRAW,
    GO_SCORE,
    GO_DISTRIBUTION,
    GO_CANDIDATES,
    GO_EXPLAIN
};

/* A sampling_logprobs without its pointers. */
typedef struct {
    int32_t mode, want_entropy;
    size_t top_capacity, n_named, n_top;
    double entropy;
    float logprob;
    int32_t rank;
} go_report;

static inline sampling_status go_next(HANDLE_PARAMETERS, ROW_PARAMETERS, int32_t *token)
{
    return sampling_next(HANDLES, ROW, token);
}

static inline sampling_status go_pick(int call, HANDLE_PARAMETERS, ROW_PARAMETERS, STEP_PARAMETERS,
                                      go_report *report, int32_t *top_ids, float *top_logprobs,
                                      const int32_t *named_ids, float *named_logprobs,
                                      int32_t *named_ranks, int32_t *token)
{
    sampling_logprobs filled, *logprobs = report ? &filled : NULL;
    if (report)
        filled = (sampling_logprobs){.size = sizeof filled,
                                     .mode = report->mode,
                                     .want_entropy = report->want_entropy,
                                     .top_ids = top_ids,
                                     .top_logprobs = top_logprobs,
                                     .top_capacity = report->top_capacity,
                                     .named_ids = named_ids,
                                     .named_logprobs = named_logprobs,
                                     .named_ranks = named_ranks,
                                     .n_named = report->n_named};
    sampling_status status =
        call == GO_NEXT   ? sampling_next_with(HANDLES, ROW, STEP, logprobs, token)
        : call == GO_DRAW ? sampling_draw(HANDLES, ROW, STEP, logprobs, token)
                          : sampling_score(HANDLES, ROW, STEP, logprobs, *token);
    if (report)
        *report = (go_report){.n_top = filled.n_top,
                              .entropy = filled.entropy,
                              .logprob = filled.logprob,
                              .rank = filled.rank};
    return status;
}

static inline sampling_status go_inspect(int call, HANDLE_PARAMETERS, ROW_PARAMETERS,
                                         STEP_PARAMETERS, int32_t *integers, float *reals,
                                         size_t capacity, size_t *count, double *temperature)
{
    if (call == GO_DISTRIBUTION)
        return sampling_distribution(HANDLES, ROW, STEP, integers, reals, capacity, count);
    if (call == GO_CANDIDATES)
        return sampling_candidates(HANDLES, ROW, STEP, capacity, integers, reals, count);
    *count = capacity;
    return sampling_explain(HANDLES, ROW, STEP, reals, integers, capacity, temperature);
}

static inline sampling_status go_next_batch(sampling_workspace *work, const char *samplers,
                                            ROWS_PARAMETERS, int32_t *tokens,
                                            sampling_status *statuses)
{
    return sampling_next_batch(work, (sampling_sampler *const *)samplers, ROWS, tokens, statuses);
}

static inline sampling_status go_verify(sampling_workspace *work, sampling_sampler *sampler,
                                        ROWS_PARAMETERS, const int32_t *drafted, size_t n_drafted,
                                        const float *probs, const int32_t *prob_ids, size_t n_probs,
                                        int32_t *tokens, size_t *n_tokens)
{
    sampling_draft draft = {sizeof draft, drafted, n_drafted, probs, prob_ids, n_probs};
    return sampling_verify(work, sampler, ROWS, &draft, tokens, n_drafted + 1, n_tokens);
}

static inline sampling_status go_argmax(sampling_workspace *work, ROW_PARAMETERS, int32_t *token)
{
    return sampling_argmax(work, ROW, token);
}

static inline sampling_status go_softmax(sampling_workspace *work, ROW_PARAMETERS,
                                         double temperature, int logarithms, float *out,
                                         size_t n_out)
{
    return (logarithms ? sampling_log_softmax : sampling_softmax)(work, ROW, temperature, out,
                                                                  n_out);
}

static inline sampling_status go_log_sum_exp(sampling_workspace *work, ROW_PARAMETERS,
                                             double temperature, double *result)
{
    return sampling_log_sum_exp(work, ROW, temperature, result);
}

static inline sampling_status go_top_k(sampling_workspace *work, ROW_PARAMETERS, size_t k,
                                       int32_t *ids, float *top_logits, size_t *count)
{
    return sampling_top_k(work, ROW, k, ids, top_logits, count);
}

static inline sampling_status go_top_p(sampling_workspace *work, ROW_PARAMETERS, double temperature,
                                       double p, int32_t *ids, float *probs, size_t *count)
{
    return sampling_top_p(work, ROW, temperature, p, ids, probs, n_logits, count);
}

static inline sampling_status go_sampler_load(const char *bytes, size_t size,
                                              sampling_sampler **sampler)
{
    return sampling_sampler_load(bytes, size, sampler);
}

static inline sampling_status go_stop_load(const char *bytes, size_t size, sampling_stop **stop)
{
    return sampling_stop_load(bytes, size, stop);
}

typedef struct {
    sampling_status status;
    const char *text;
    size_t size;
} go_shown;

static inline go_shown go_stop_feed(sampling_stop *stop, const char *piece, size_t size)
{
    go_shown shown = {0};
    shown.status = sampling_stop_feed(stop, piece, size, &shown.text, &shown.size);
    return shown;
}

static inline go_shown go_stop_flush(sampling_stop *stop)
{
    go_shown shown = {0};
    shown.status = sampling_stop_flush(stop, &shown.text, &shown.size);
    return shown;
}

typedef struct {
    int64_t values[SAMPLING_STOP_FIELD_RELEASED_TOKENS + 1];
} go_stop_fields;

/* Crossing from Go once costs less than once for each field. */
static inline go_stop_fields go_stop_state(const sampling_stop *stop)
{
    go_stop_fields fields = {0};
    for (int field = 0; field <= SAMPLING_STOP_FIELD_RELEASED_TOKENS; field++)
        (void)sampling_stop_get(stop, (sampling_stop_field)field, &fields.values[field]);
    return fields;
}

#endif
