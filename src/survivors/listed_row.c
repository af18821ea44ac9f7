/* A row that is given as a list of ids and logits. */
#include "survivors/view.h"

/* Stands for no token, in a list that is filled up to the length of others. */
#define PADDING_ID (-1)

static int32_t listed_id(const struct row *row, size_t index)
{
    int32_t id;
    memcpy(&id, (const char *)row->ids + index * row->id_stride, sizeof id);
    return id;
}

static float listed_logit(const struct row *row, size_t index)
{
    return load_logit((const char *)row->logits + index * row->logit_stride, row->dtype);
}

/* Hosts often list the whole vocabulary in order, which needs no check for repeats. */
static size_t copy_while_in_order(const struct kernels *kernels, struct row row, float *dense)
{
    bool are_records = row.dtype == SAMPLING_F32 && row.id_stride == RECORD_SIZE &&
                       row.logit_stride == RECORD_SIZE &&
                       row.logits == (const char *)row.ids + sizeof(int32_t);
    /* The last record may end with its logit, so the kernel never gets it. */
    size_t whole = are_records && row.n_logits ? (row.n_logits - 1) / BLOCK * BLOCK : 0;
    size_t n = whole && listed_id(&row, whole - 1) == (int32_t)whole - 1 ? whole : 0;
    /* Backwards, since the host has just written the end and the scan begins at the start. */
    for (size_t start = n; start;) {
        start -= BLOCK;
        if (!kernels->unpack_records((const char *)row.ids + start * RECORD_SIZE, (uint32_t)start,
                                     dense + start))
            n = start;
    }
    for (; n < row.n_logits && listed_id(&row, n) == (int32_t)n; n++)
        dense[n] = listed_logit(&row, n);
    return n;
}

sampling_status scatter_list(struct view *view, struct row row, struct error *error)
{
    float *dense = view->scratch->own_row;
    uint32_t *listed = view->scratch->allowed;

    size_t in_order = copy_while_in_order(view->kernels, row, dense);
    size_t full_words = in_order / 32;
    memset(listed, 0xFF, full_words * sizeof *listed);
    memset(listed + full_words, 0, (view->n_blocks * BLOCK_WORDS - full_words) * sizeof *listed);

    size_t n_listed = row.n_logits;
    for (size_t i = full_words * 32; i < row.n_logits; i++) {
        int32_t id = listed_id(&row, i);
        if (id == PADDING_ID) {
            n_listed--;
            continue;
        }
        if (id < 0 || (size_t)id >= view->n_vocab)
            return REFUSE(error, "the row lists the id %d, which is not from 0 to %zu", (int)id,
                          view->n_vocab - 1);
        if (bitmap_has(listed, (size_t)id))
            return REFUSE(error, "the row lists the id %d twice", (int)id);
        bitmap_add(listed, (size_t)id);
        dense[id] = listed_logit(&row, i);
    }
    view->logits = dense;
    view->dtype = SAMPLING_F32;
    view->allowed = n_listed < view->n_vocab ? listed : NULL;
    return SAMPLING_OK;
}
