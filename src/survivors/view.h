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

    /* The tokens read from `logits`, so not the edited ones: a caller's mask, scratch->allowed, or
     * NULL for all. */
    const uint32_t *allowed;
    size_t n_plain;      /* leading blocks that can be read in place, known from the scan on */
    bool has_last_block; /* scratch->last_block is up to date */
    bool has_lists;      /* the lists of replacements have been cleared for this row */
    size_t n_replaced;
    bool altered; /* it no longer shows every edited logit as it was */
    bool may_hold_nan;

    /* If not 0, only so many tokens from the top will be looked at. Logits below `right_from` may
     * then be wrong, as long as they stay below it. */
    size_t n_needed;
    float right_from;
};

INTERNAL sampling_status view_open(struct view *view, const struct row *row, size_t n_vocab,
                                   struct error *error);

/* For view_open: a list becomes scratch->own_row, masked down to the ids that it names. */
INTERNAL sampling_status scatter_list(struct view *view, struct row row, struct error *error);

/* Removes the tokens that have no bit in the mask. */
INTERNAL void view_restrict(struct view *view, const uint32_t *mask, size_t n_words);

/* Removes these tokens, which may repeat. */
INTERNAL void view_ban(struct view *view, const int32_t *ids, size_t n);

/* Removes all tokens but one. That one gets the logit 0, unless a mask has removed it. */
INTERNAL void view_force(struct view *view, int32_t id);

/* Finds the maxima of every lane and block. */
INTERNAL void view_scan(struct view *view);

/* After the scan: whether enough tokens reach `right_from`. If not, edit again with n_needed 0. */
INTERNAL bool view_has_needed_tokens(struct view *view);

/* After the scan: the first allowed token whose logit is NaN, or -1. */
INTERNAL int32_t view_find_nan(struct view *view);
INTERNAL void view_hide_nans(struct view *view);

INTERNAL const float *view_assemble_block(struct view *view, size_t block, float lowest);

/* A block's edited logits, padded with -inf, as may be those below `lowest`. Valid until the next
 * call. */
static inline const float *view_block(struct view *view, size_t block, float lowest)
{
    return block < view->n_plain ? (const float *)view->logits + block * BLOCK
                                 : view_assemble_block(view, block, lowest);
}

/* Whole blocks of the row, before any mask or replacement. */
static inline struct run view_run(const struct view *view, size_t first, size_t n_blocks)
{
    return (struct run){logit_at(view->logits, view->dtype, first * BLOCK), view->dtype,
                        n_blocks * BLOCK};
}

/* Packs a block's tokens that reach `lowest`, in id order. Mostly it need not assemble the block.
 */
INTERNAL size_t view_collect(struct view *view, size_t block, float lowest, struct tokens out);

/* Removes the tokens of a block that have a bit in `hidden`, and renews its maxima. */
INTERNAL void view_hide(struct view *view, size_t block, const uint32_t hidden[BLOCK_WORDS]);

/* Makes scratch->own_row the row, with no mask or replacement left to apply. */
INTERNAL void view_adopt_own_row(struct view *view);

/* How much of a block the kernels need to read. */
static inline size_t view_block_size(const struct view *view, size_t block)
{
    return round_up(min_size(BLOCK, view->n_vocab - block * BLOCK), GROUP);
}

/* ---- Replacements ---- */

/* Reads and replaces logits. Replaced tokens must be distinct, and one that reads -inf must stay
 * so, unless view_force is the caller. */
INTERNAL void view_gather(const struct view *view, const int32_t *ids, size_t n, float *logits);
INTERNAL void view_replace(struct view *view, const int32_t *ids, size_t n, const float *logits);

/* view_replace of the logits in scratch->keys, which makes use of the view's n_needed. `others` is
 * a mask of all the other tokens, or NULL. */
INTERNAL void view_replace_many(struct view *view, const int32_t *ids, size_t n,
                                const uint32_t *others);

static inline float view_get(const struct view *view, int32_t id)
{
    float logit;
    view_gather(view, &id, 1, &logit);
    return logit;
}

/* Makes `allowed` the view's own, to be changed. */
INTERNAL uint32_t *view_own_allowed(struct view *view);

/* A bit for each lane of a block whose maximum reaches `lowest`. */
static inline unsigned lanes_reaching(const struct view *view, size_t block, float lowest)
{
    uint32_t lanes;
    view->kernels->match(view->scratch->lane_maxima + block * LANES, 32, lowest, INFINITY, &lanes);
    return lanes & ((1U << LANES) - 1);
}

/* Adds the replacements that a search would have found in these lanes to its n results. */
INTERNAL size_t insert_replacements(const struct view *view, const struct search *search,
                                    unsigned lanes, struct tokens found, size_t n);

/* Writes a block's replacements over its logits, perhaps leaving out those below `lowest`. */
INTERNAL void apply_replacements(const struct view *view, size_t block, float lowest, float *out);

/* Sets those that have a bit to -inf. */
INTERNAL void hide_replacements(struct view *view, size_t block, const uint32_t *hidden);

#endif
