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

static const void *listed_logit(const struct row *row, size_t index)
{
    return (const char *)row->logits + index * row->logit_stride;
}

/* llama.cpp lists the whole vocabulary in order. Returns how many such records it has copied. */
static size_t copy_records(const struct view *view, const struct row *row)
{
    bool are_records = row->dtype == SAMPLING_F32 && row->id_stride == RECORD_SIZE &&
                       row->logit_stride == RECORD_SIZE &&
                       row->logits == (const char *)row->ids + sizeof(int32_t);
    /* The last record may end with its logit, so the kernel never gets it. */
    size_t most = are_records ? min_size(row->n_logits, view->n_vocab) : 0;
    size_t whole = most ? (most - 1) / BLOCK * BLOCK : 0;
    size_t n = whole && listed_id(row, whole - 1) == (int32_t)whole - 1 ? whole : 0;
    /* Backwards, since the host has just written the end and the scan begins at the start. */
    for (size_t start = n; start;) {
        start -= BLOCK;
        if (!view->kernels->unpack_records((const char *)row->ids + start * RECORD_SIZE,
                                           (uint32_t)start, view->scratch->own_row + start))
            n = start;
    }
    return n;
}

ALWAYS_INLINE bool ids_count_up(const void *ids, size_t stride, uint32_t first)
{
    const struct row group = {.ids = ids, .id_stride = stride};
    if ((uint32_t)listed_id(&group, GROUP - 1) != first + GROUP - 1)
        return false;
    uint32_t differences = 0;
    for (uint32_t i = 0; i < GROUP; i++)
        differences |= (uint32_t)listed_id(&group, i) ^ (first + i);
    return !differences;
}

/* A shard lists consecutive ids, so a group goes at once. False if it has to go one by one. */
static bool scatter_group(const struct view *view, const struct row *row, size_t start)
{
    uint32_t first = (uint32_t)listed_id(row, start);
    if (row->n_logits - start < GROUP || (uint64_t)first + GROUP >= view->n_vocab)
        return false;
    const void *ids = (const char *)row->ids + start * row->id_stride;
    /* A constant stride lets the loop be vectorised. */
    if (row->id_stride == sizeof first ? !ids_count_up(ids, sizeof first, first)
                                       : !ids_count_up(ids, row->id_stride, first))
        return false;
    uint32_t *words = view->scratch->allowed + first / 32, leading = ~0U << first % 32;
    if ((words[0] & leading) || words[1] || (words[2] & ~leading))
        return false;
    words[0] |= leading;
    words[1] = ~0U;
    words[2] |= ~leading;
    float *out = view->scratch->own_row + first;
    if (row->logit_stride == dtype_size(row->dtype)) {
        view->kernels->widen(listed_logit(row, start), row->dtype, GROUP, NULL, out);
        return true;
    }
    for (size_t i = 0; i < GROUP; i++)
        out[i] = load_logit(listed_logit(row, start + i), row->dtype);
    return true;
}

sampling_status scatter_list(struct view *view, struct row row, struct error *error)
{
    float *dense = view->scratch->own_row;
    uint32_t *listed = view->scratch->allowed;
    size_t n_copied = copy_records(view, &row), full_words = n_copied / 32;
    memset(listed, 0xFF, full_words * sizeof *listed);
    memset(listed + full_words, 0, (view->n_blocks * BLOCK_WORDS - full_words) * sizeof *listed);

    size_t n_listed = row.n_logits;
    for (size_t start = n_copied; start < row.n_logits; start += GROUP) {
        if (scatter_group(view, &row, start))
            continue;
        for (size_t i = start; i < min_size(start + GROUP, row.n_logits); i++) {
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
            dense[id] = load_logit(listed_logit(&row, i), row.dtype);
        }
    }
    view->logits = dense;
    view->dtype = SAMPLING_F32;
    view->allowed = n_listed < view->n_vocab ? listed : NULL;
    return SAMPLING_OK;
}
