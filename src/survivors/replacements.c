/*
 * The view's edited logits. A replaced token loses its bit in `allowed`, so the scan skips it, and
 * its logit joins a list that is linked lane by lane. The lane maxima are kept up meanwhile.
 */
#include "survivors/view.h"

static size_t lane_of(size_t id)
{
    return id / BLOCK * LANES + id % LANES;
}

static uint32_t depth_of(size_t id)
{
    return (uint32_t)(id % BLOCK / LANES);
}

#define FOR_EACH_REPLACEMENT(name, scratch, lane)                                                  \
    for (struct replacement *name = linked(scratch, (scratch)->last_replacements[lane]); name;     \
         (name) = linked(scratch, (name)->link / LANE_DEPTH))

static struct replacement *linked(const struct scratch *scratch, uint32_t number)
{
    return number ? &scratch->replacements[number - 1] : NULL;
}

static size_t offset_in_block(const struct replacement *replacement, size_t lane)
{
    return (size_t)(replacement->link % LANE_DEPTH) * LANES + lane % LANES;
}

static struct replacement *find_replacement(const struct view *view, size_t id)
{
    if (view->n_replaced) {
        FOR_EACH_REPLACEMENT (replacement, view->scratch, lane_of(id))
            if (replacement->link % LANE_DEPTH == depth_of(id))
                return replacement;
    }
    return NULL;
}

ALWAYS_INLINE void gather_as(const void *row, sampling_dtype dtype, const int32_t *ids, size_t n,
                             float *logits)
{
    _Pragma("GCC unroll 4") for (size_t i = 0; i < n; i++) logits[i] =
        load_logit(logit_at(row, dtype, (uint32_t)ids[i]), dtype);
}

void view_gather(const struct view *view, const int32_t *ids, size_t n, float *logits)
{
    if (view->dtype == SAMPLING_F32)
        gather_as(view->logits, SAMPLING_F32, ids, n, logits);
    else
        gather_as(view->logits, view->dtype, ids, n, logits);
    for (size_t i = 0; view->allowed && i < n; i++) {
        if (!bitmap_has(view->allowed, (uint32_t)ids[i])) {
            const struct replacement *replacement = find_replacement(view, (uint32_t)ids[i]);
            logits[i] = replacement ? replacement->logit : -INFINITY;
        }
    }
}

/* For a token that is masked, or has been replaced before. */
static void replace_again(const struct view *view, size_t id, float logit)
{
    struct replacement *replaced = find_replacement(view, id);
    if (!replaced)
        return;
    replaced->logit = logit;
    float maximum = -INFINITY;
    FOR_EACH_REPLACEMENT (replacement, view->scratch, lane_of(id))
        maximum = replacement->logit > maximum ? replacement->logit : maximum;
    view->scratch->lane_maxima[lane_of(id)] = maximum;
}

static void list_replacements(struct view *view, const int32_t *ids, size_t n, const float *logits)
{
    const struct scratch scratch = *view->scratch;
    view_own_allowed(view);
    if (!view->n_replaced) {
        memset(scratch.last_replacements, 0, view->n_blocks * LANES * sizeof(uint32_t));
        fill_floats(scratch.lane_maxima, view->n_blocks * LANES, -INFINITY);
    }
    uint32_t count = (uint32_t)view->n_replaced;
    for (size_t i = 0; i < n; i++) {
        size_t id = (uint32_t)ids[i], lane = lane_of(id);
        float logit = logits[i], maximum = scratch.lane_maxima[lane];
        if (!bitmap_take(scratch.allowed, id)) {
            replace_again(view, id, logit);
            continue;
        }
        scratch.replacements[count].logit = logit;
        scratch.replacements[count].link =
            scratch.last_replacements[lane] * LANE_DEPTH + depth_of(id);
        scratch.last_replacements[lane] = ++count;
        scratch.lane_maxima[lane] = logit > maximum ? logit : maximum;
    }
    view->n_replaced = count;

    uint32_t n_numbers = 0;
    for (size_t i = 0; i < n; i++)
        n_numbers += isnan(logits[i]) ? 0U : 1U;
    view->may_hold_nan |= n_numbers < n;
}

static void copy_row(struct view *view)
{
    for (size_t block = 0; block < view->n_blocks; block++)
        memcpy(view->scratch->own_row + block * BLOCK, view_block(view, block, -INFINITY),
               BLOCK * sizeof(float));
    view_adopt_own_row(view);
}

void view_replace(struct view *view, const int32_t *ids, size_t n, const float *logits)
{
    float *own_row = view->scratch->own_row;
    if (view->logits != own_row && view->n_replaced + n > view->n_blocks * REPLACEMENTS_A_BLOCK)
        copy_row(view);
    if (view->logits != own_row) {
        list_replacements(view, ids, n, logits);
        return;
    }
    for (size_t i = 0; i < n; i++)
        own_row[ids[i]] = logits[i];
}

void view_ban(struct view *view, const int32_t *ids, size_t n)
{
    uint32_t *allowed = n ? view_own_allowed(view) : NULL;
    for (size_t i = 0; i < n; i++) {
        size_t id = (uint32_t)ids[i];
        if (bitmap_has(allowed, id))
            bitmap_take(allowed, id);
        else if (view->n_replaced)
            replace_again(view, id, -INFINITY);
    }
}

void apply_replacements(const struct view *view, size_t block, float lowest, float *out)
{
    const struct scratch *scratch = view->scratch;
    /* When a top-k collects, few lanes reach its cutoff. */
    uint32_t lanes = ~0U;
    if (lowest > -INFINITY)
        view->kernels->match(scratch->lane_maxima + block * LANES, 32, lowest, INFINITY, &lanes);
    for (lanes &= (1U << LANES) - 1; lanes; lanes &= lanes - 1) {
        size_t lane = block * LANES + lowest_bit(lanes);
        FOR_EACH_REPLACEMENT (replacement, scratch, lane)
            out[offset_in_block(replacement, lane)] = replacement->logit;
    }
}

void hide_replacements(struct view *view, size_t block, const uint32_t *hidden)
{
    for (size_t lane = block * LANES; lane < (block + 1) * LANES; lane++) {
        FOR_EACH_REPLACEMENT (replacement, view->scratch, lane)
            if (bitmap_has(hidden, offset_in_block(replacement, lane)))
                replacement->logit = -INFINITY;
    }
}
