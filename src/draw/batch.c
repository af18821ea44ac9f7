/* A token for each row of a matrix. */
#include "draw/matrix.h"
#include "float_mode.h"

static sampling_status check_struct_stride(const void *structs, size_t stride, size_t size,
                                           const char *name, struct error *error)
{
    if (structs && (stride < size || stride % sizeof(size_t)))
        return REFUSE(error, "the stride of the %s must be aligned and at least %zu bytes, not %zu",
                      name, size, stride);
    return SAMPLING_OK;
}

sampling_status check_matrix(const struct matrix *matrix, struct error *error)
{
    if (matrix->n_rows && !matrix->first.logits)
        return REFUSE(error, "logits is NULL");
    /* A stride of 0 gives every sequence the same row. A short one was given in elements. */
    size_t row_size = matrix->first.n_logits * dtype_size(matrix->first.dtype);
    if (matrix->n_rows > 1 && matrix->row_stride && matrix->row_stride < row_size)
        return REFUSE(error, "row_stride is in bytes, and must be 0 or at least %zu, not %zu",
                      row_size, matrix->row_stride);
    TRY(check_struct_stride(matrix->steps, matrix->step_stride, sizeof *matrix->steps, "steps",
                            error));
    return check_struct_stride(matrix->logprobs, matrix->logprobs_stride, sizeof *matrix->logprobs,
                               "logprobs", error);
}

/* A struct that is filled in but lacks its size is passed on, to be refused. */
static bool is_blank(const void *given, size_t size)
{
    const unsigned char *bytes = given;
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0;
}

struct position matrix_position(const struct matrix *matrix, size_t index)
{
    struct position position = {.row = matrix->first};
    position.row.logits = (const char *)matrix->first.logits + index * matrix->row_stride;
    if (matrix->steps) {
        const void *step = (const char *)matrix->steps + index * matrix->step_stride;
        position.step = is_blank(step, sizeof *position.step) ? NULL : step;
    }
    if (matrix->logprobs) {
        void *logprobs = (char *)matrix->logprobs + index * matrix->logprobs_stride;
        position.logprobs = is_blank(logprobs, sizeof *position.logprobs) ? NULL : logprobs;
    }
    return position;
}

static sampling_status check_batch(sampling_workspace *work, sampling_sampler *const *samplers,
                                   const struct matrix *matrix, bool has_outputs)
{
    if (!work)
        return SAMPLING_INVALID_ARGUMENT;
    if (matrix->n_rows && (!samplers || !has_outputs))
        return REFUSE(&work->error, "samplers, tokens or statuses is NULL");
    return check_matrix(matrix, &work->error);
}

NOT_INLINED sampling_status next_rows(sampling_workspace *work, sampling_sampler *const *samplers,
                                      const struct matrix *matrix, int32_t *tokens,
                                      sampling_status *statuses)
{
    sampling_status shared = check_batch(work, samplers, matrix, tokens && statuses);
    sampling_status first_failure = shared;
    for (size_t i = 0; tokens && statuses && i < matrix->n_rows; i++) {
        tokens[i] = -1;
        statuses[i] = shared;
        if (shared != SAMPLING_OK)
            continue;
        struct position position = matrix_position(matrix, i);
        statuses[i] = next_position(work, samplers[i], &position, &tokens[i]);
        if (statuses[i] != SAMPLING_OK && first_failure == SAMPLING_OK)
            first_failure = FAIL(&work->error, statuses[i], "row %zu: %s", i,
                                 sampling_sampler_error(samplers[i]));
    }
    return first_failure;
}

sampling_status sampling_next_batch(sampling_workspace *work, sampling_sampler *const *samplers,
                                    const void *logits, sampling_dtype dtype, size_t n_logits,
                                    size_t n_rows, size_t row_stride, const sampling_step *steps,
                                    size_t step_stride, sampling_logprobs *logprobs,
                                    size_t logprobs_stride, int32_t *tokens,
                                    sampling_status *statuses)
{
    struct matrix matrix = {ROW_OF(logits, dtype, n_logits),
                            n_rows,
                            row_stride,
                            steps,
                            step_stride,
                            logprobs,
                            logprobs_stride};
    RETURN_IN_DEFAULT_FLOAT_MODE(next_rows(work, samplers, &matrix, tokens, statuses));
}
