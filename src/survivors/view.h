/*
 * The view: the caller's row, a mask and sparse replacement logits, seen as one edited row. It is
 * opened, restricted, edited and scanned, in that order, and then read block by block.
 */
#ifndef SAMPLING_VIEW_H
#define SAMPLING_VIEW_H

#include "error.h"
#include "survivors/scratch.h"

/* A row as the caller gave it. With `ids` it is a list, and both strides are set. */
struct row {
    const void *logits;
    sampling_dtype dtype;
    size_t n_logits;
    const void *ids;
    size_t id_stride;
    size_t logit_stride;
};

#define ROW_OF(values, type, count)                                                                \
    ((struct row){.logits = (values), .dtype = (type), .n_logits = (count)})

struct view {
    const struct kernels *kernels;
    struct scratch *scratch;
    const void *logits;
    sampling_dtype dtype;
    size_t n_vocab;
    size_t n_blocks;
    bool masked;  /* scratch->allowed applies */
    bool edited;  /* scratch->edited applies */
    bool altered; /* since the scan, by a stage */
    bool may_hold_nan;
};

INTERNAL sampling_status view_open(struct view *view, const struct row *row, size_t n_vocab,
                                   struct error *error);

/* Removes the tokens that have no bit in the mask. */
INTERNAL void view_restrict(struct view *view, const uint32_t *mask, size_t n_words);

/* Removes all tokens but one. That one gets the logit 0, unless a mask has removed it. */
INTERNAL void view_force(struct view *view, int32_t id);

/* Comes before any view_replace. */
INTERNAL void view_begin_edits(struct view *view);

/* Finds the maxima of every lane and block. */
INTERNAL void view_scan(struct view *view);

/* After the scan: the first allowed token whose logit is NaN, or -1. */
INTERNAL int32_t view_find_nan(const struct view *view);
INTERNAL void view_hide_nans(struct view *view);

/* A block's edited logits, padded with -inf. Valid until the next call. */
INTERNAL const float *view_block(const struct view *view, size_t block);

/* Removes the tokens of a block that have a bit in `hidden`, and renews its maxima. */
INTERNAL void view_hide(struct view *view, size_t block, const uint32_t *hidden, size_t n_words);

/* Makes scratch->replacements, written in whole blocks, the row. */
INTERNAL void view_adopt_replacements(struct view *view);

/* How much of a block the kernels need to read. */
static inline size_t view_block_size(const struct view *view, size_t block)
{
    return round_up(min_size(BLOCK, view->n_vocab - block * BLOCK), GROUP);
}

static inline void fill_floats(float *values, size_t n, float value)
{
    for (size_t i = 0; i < n; i++)
        values[i] = value;
}

static inline bool bitmap_has(const uint32_t *bitmap, size_t index)
{
    return bitmap[index / 32] >> index % 32 & 1;
}

static inline void bitmap_add(uint32_t *bitmap, size_t index)
{
    bitmap[index / 32] |= 1U << index % 32;
}

static inline bool view_allows(const struct view *view, size_t id)
{
    return !view->masked || bitmap_has(view->scratch->allowed, id);
}

ALWAYS_INLINE float view_get(const struct view *view, int32_t token)
{
    size_t id = (size_t)token;
    if (!view_allows(view, id))
        return -INFINITY;
    if (view->edited && bitmap_has(view->scratch->edited, id))
        return view->scratch->replacements[id];
    return load_logit((const char *)view->logits + id * dtype_size(view->dtype), view->dtype);
}

/* The scan skips edited tokens, so their share of the lane maxima is kept up here. A second edit
 * may lower a maximum, which marks the block for another look. */
ALWAYS_INLINE void view_replace(struct view *view, int32_t token, float logit)
{
    size_t id = (size_t)token;
    struct scratch *scratch = view->scratch;
    if (!view_allows(view, id))
        return;
    if (bitmap_has(scratch->edited, id))
        scratch->stale[id / BLOCK] = true;
    if (isnan(logit))
        view->may_hold_nan = true;
    bitmap_add(scratch->edited, id);
    scratch->replacements[id] = logit;
    float *maximum = &scratch->lane_maxima[id / BLOCK * LANES + id % LANES];
    *maximum = logit > *maximum ? logit : *maximum;
}

#endif
