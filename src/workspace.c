#include "workspace.h"

#include "dispatch.h"

#include <stdlib.h>

sampling_status sampling_workspace_create(size_t capacity, sampling_workspace **work)
{
    if (!work)
        return SAMPLING_INVALID_ARGUMENT;
    *work = NULL;
    if (capacity < 1 || capacity > SAMPLING_LIMIT_VOCAB)
        return SAMPLING_BAD_VOCAB_SIZE;
    const struct kernels *kernels = kernels_by_default();
    if (!kernels)
        return SAMPLING_UNSUPPORTED_ISA;
    sampling_workspace *created = calloc(1, sizeof *created);
    if (!created || !scratch_create(&created->scratch, capacity)) {
        free(created);
        return SAMPLING_OUT_OF_MEMORY;
    }
    created->capacity = capacity;
    created->view = (struct view){.kernels = kernels, .scratch = &created->scratch};
    *work = created;
    return SAMPLING_OK;
}

void sampling_workspace_destroy(sampling_workspace *work)
{
    if (work)
        scratch_destroy(&work->scratch);
    free(work);
}

sampling_status sampling_workspace_set_isa(sampling_workspace *work, sampling_isa isa)
{
    if (!work)
        return SAMPLING_INVALID_ARGUMENT;
    const struct kernels *kernels = kernels_for(isa);
    if (!kernels && sampling_isa_name(isa))
        return FAIL(&work->error, SAMPLING_UNSUPPORTED_ISA,
                    "this machine cannot run the %s kernels", sampling_isa_name(isa));
    if (!kernels)
        return FAIL(&work->error, SAMPLING_UNSUPPORTED_ISA, "%d is not a kernel set", (int)isa);
    work->view.kernels = kernels;
    return SAMPLING_OK;
}

sampling_isa sampling_workspace_isa(const sampling_workspace *work)
{
    return work ? work->view.kernels->isa : SAMPLING_ISA_SCALAR;
}

const char *sampling_workspace_error(const sampling_workspace *work)
{
    return work ? work->error.text : "the workspace is NULL";
}

sampling_status workspace_check_row(const sampling_workspace *work, const struct row *row,
                                    size_t n_vocab, struct error *error)
{
    if (!work)
        return REFUSE(error, "the workspace is NULL");
    if (!row->logits && row->n_logits)
        return REFUSE(error, "logits is NULL");
    if ((unsigned)row->dtype > SAMPLING_BF16)
        return REFUSE(error, "dtype must be SAMPLING_F32, SAMPLING_F16 or SAMPLING_BF16, not %d",
                      (int)row->dtype);
    if (n_vocab < 1 || n_vocab > work->capacity)
        return REFUSE(error,
                      "a row of %zu tokens does not fit a workspace, whose capacity is 1 to %zu",
                      n_vocab, work->capacity);
    if (row->ids && row->n_logits > SAMPLING_LIMIT_LIST)
        return REFUSE(error, "a row may list at most %d logits, not %zu", SAMPLING_LIMIT_LIST,
                      row->n_logits);
    if (!row->ids && row->n_logits < n_vocab)
        return REFUSE(error, "the row has %zu logits, but the vocabulary has %zu tokens",
                      row->n_logits, n_vocab);
    return SAMPLING_OK;
}
