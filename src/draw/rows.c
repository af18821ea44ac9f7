#include "draw/rows.h"

static size_t packed_row_size(const sampling_rows *rows)
{
    return rows->n_logits * dtype_size((sampling_dtype)rows->dtype);
}

static sampling_status check_struct_stride(const void *structs, size_t stride, size_t size,
                                           const char *name, struct error *error)
{
    if (structs && (stride < size || stride % sizeof(size_t)))
        return REFUSE(error, "%s must be aligned and at least %zu bytes, not %zu", name, size,
                      stride);
    return SAMPLING_OK;
}

static const sampling_step *step_at(const sampling_rows *rows, size_t index)
{
    return (const void *)((const char *)rows->steps + index * rows->step_stride);
}

/* Where a row of records ends is for the caller to say, since each step has a stride of its own. */
static sampling_status check_packed_rows(const sampling_rows *rows, struct error *error)
{
    bool are_packed = rows->n_rows > 1 && !rows->row_stride && !rows->repeat_row;
    for (size_t i = 0; are_packed && rows->steps && i < rows->n_rows; i++)
        if (step_at(rows, i)->logit_stride > dtype_size((sampling_dtype)rows->dtype))
            return REFUSE(error, "row %zu has a logit_stride, so the rows need a row_stride", i);
    return SAMPLING_OK;
}

sampling_status check_rows(const sampling_rows *rows, struct error *error)
{
    TRY(check_sized(rows, sizeof *rows, "sampling_rows", error));
    if (rows->n_rows && !rows->logits)
        return REFUSE(error, "logits is NULL");
    if (rows->repeat_row && rows->row_stride)
        return REFUSE(error, "a repeated row has no row_stride, but it is %zu", rows->row_stride);
    if (rows->n_rows > 1 && rows->row_stride && rows->row_stride < packed_row_size(rows))
        return REFUSE(error, "row_stride is in bytes, and must be 0 or at least %zu, not %zu",
                      packed_row_size(rows), rows->row_stride);
    TRY(check_struct_stride(rows->steps, rows->step_stride, sizeof *rows->steps, "step_stride",
                            error));
    TRY(check_packed_rows(rows, error));
    return check_struct_stride(rows->logprobs, rows->logprobs_stride, sizeof *rows->logprobs,
                               "logprobs_stride", error);
}

/* A struct that is filled in but lacks its size is passed on, to be refused. */
static bool is_blank(const void *given, size_t size)
{
    const unsigned char *bytes = given;
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0;
}

struct position position_in_rows(const sampling_rows *rows, size_t index)
{
    size_t stride = rows->repeat_row ? 0 : max_size(rows->row_stride, packed_row_size(rows));
    const char *logits = (const char *)rows->logits + index * stride;
    struct position position = {.row = ROW_OF(logits, (sampling_dtype)rows->dtype, rows->n_logits)};
    if (rows->steps) {
        const sampling_step *step = step_at(rows, index);
        position.step = is_blank(step, sizeof *position.step) ? NULL : step;
    }
    if (rows->logprobs) {
        void *logprobs = (char *)rows->logprobs + index * rows->logprobs_stride;
        position.logprobs = is_blank(logprobs, sizeof *position.logprobs) ? NULL : logprobs;
    }
    return position;
}
