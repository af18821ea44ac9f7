/* A token for each row, from that row's own sampler. */
#include "draw/rows.h"
#include "float_mode.h"

static sampling_status check_batch(sampling_workspace *work, sampling_sampler *const *samplers,
                                   const sampling_rows *rows, bool has_outputs)
{
    if (!work)
        return SAMPLING_INVALID_ARGUMENT;
    TRY(check_rows(rows, &work->error));
    if (rows->n_rows && (!samplers || !has_outputs))
        return REFUSE(&work->error, "samplers, tokens or statuses is NULL");
    return SAMPLING_OK;
}

NOT_INLINED sampling_status next_rows(sampling_workspace *work, sampling_sampler *const *samplers,
                                      const sampling_rows *rows, int32_t *tokens,
                                      sampling_status *statuses)
{
    /* Without the struct there is no telling how many rows have failed. */
    TRY(check_sized(rows, sizeof *rows, "sampling_rows", work ? &work->error : NULL));
    sampling_status shared = check_batch(work, samplers, rows, tokens && statuses);
    sampling_status first_failure = shared;
    for (size_t i = 0; tokens && statuses && i < rows->n_rows; i++) {
        tokens[i] = -1;
        statuses[i] = shared;
        if (shared != SAMPLING_OK)
            continue;
        struct position position = position_in_rows(rows, i);
        statuses[i] = next_position(work, samplers[i], &position, &tokens[i]);
        if (statuses[i] != SAMPLING_OK && first_failure == SAMPLING_OK)
            first_failure = FAIL(&work->error, statuses[i], "row %zu: %s", i,
                                 sampling_sampler_error(samplers[i]));
    }
    return first_failure;
}

sampling_status sampling_next_batch(sampling_workspace *work, sampling_sampler *const *samplers,
                                    const sampling_rows *rows, int32_t *tokens,
                                    sampling_status *statuses)
{
    RETURN_IN_DEFAULT_FLOAT_MODE(next_rows(work, samplers, rows, tokens, statuses));
}
