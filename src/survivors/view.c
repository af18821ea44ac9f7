#include "survivors/view.h"

sampling_status view_open(struct view *view, const struct row *row, size_t n_vocab,
                          struct error *error)
{
    *view = (struct view){
        .kernels = view->kernels,
        .scratch = view->scratch,
        .logits = row->logits,
        .dtype = row->dtype,
        .n_vocab = n_vocab,
        .n_blocks = divide_up(n_vocab, BLOCK),
        .right_from = -INFINITY,
    };
    return row->ids ? scatter_list(view, *row, error) : SAMPLING_OK;
}

/* Words past these stand for no token, and a caller's mask need not have them. */
static size_t mask_words(const struct view *view)
{
    return bitmap_words(view->n_vocab);
}

/* Narrows the allowed tokens to the mask, in the view's own memory. */
static void narrow_allowed(struct view *view, const uint32_t *mask, size_t n_words)
{
    uint32_t *own = view->scratch->allowed;
    const uint32_t *allowed = view->allowed ? view->allowed : mask;
    for (size_t i = 0; i < n_words; i++)
        own[i] = allowed[i] & mask[i];
    memset(own + n_words, 0, (view->n_blocks * BLOCK_WORDS - n_words) * sizeof *own);
    view->allowed = own;
}

uint32_t *view_own_allowed(struct view *view)
{
    uint32_t *own = view->scratch->allowed;
    if (!view->allowed)
        memset(own, 0xFF, mask_words(view) * sizeof *own);
    else if (view->allowed != own)
        memcpy(own, view->allowed, mask_words(view) * sizeof *own);
    view->allowed = own;
    view->n_plain = 0;
    return own;
}

void view_restrict(struct view *view, const uint32_t *mask, size_t n_words)
{
    if (!view->allowed && n_words >= mask_words(view))
        view->allowed = mask;
    else
        narrow_allowed(view, mask, min_size(n_words, mask_words(view)));
}

void view_ban(struct view *view, const int32_t *ids, size_t n)
{
    uint32_t *allowed = n ? view_own_allowed(view) : NULL;
    for (size_t i = 0; i < n; i++)
        bitmap_take(allowed, (uint32_t)ids[i]);
}

void view_force(struct view *view, int32_t id)
{
    bool allowed = !view->allowed || bitmap_has(view->allowed, (size_t)id);
    narrow_allowed(view, NULL, 0);
    if (allowed)
        bitmap_add(view->scratch->allowed, (size_t)id);
    view_replace(view, &id, 1, &(float){0});
}

/* The last block is read through copies, because the row and the mask may end at a page boundary.
 */
static void widen_last_block(const struct view *view, const void *logits, size_t block)
{
    size_t n = view->n_vocab - block * BLOCK, whole = n / GROUP * GROUP;
    uint32_t bits[BLOCK_WORDS] = {0};
    if (view->allowed)
        memcpy(bits, view->allowed + block * BLOCK_WORDS, bitmap_words(n) * sizeof *bits);
    float *out = view->scratch->last_block;
    view->kernels->widen(logits, view->dtype, whole, view->allowed ? bits : NULL, out);
    if (whole < n) {
        size_t size = dtype_size(view->dtype);
        float last_group[GROUP] = {0};
        memcpy(last_group, (const char *)logits + whole * size, (n - whole) * size);
        view->kernels->widen(last_group, view->dtype, GROUP,
                             view->allowed ? bits + whole / 32 : NULL, out + whole);
    }
    view->kernels->fill(out + n, BLOCK - n, -INFINITY);
}

static bool is_aligned_float32(const struct view *view)
{
    return view->dtype == SAMPLING_F32 && (uintptr_t)view->logits % sizeof(float) == 0;
}

const float *view_assemble_block(struct view *view, size_t block, float lowest)
{
    const void *logits = logit_at(view->logits, view->dtype, block * BLOCK);
    float *out;
    if (block == view->n_vocab / BLOCK) {
        out = view->scratch->last_block;
        if (view->has_last_block)
            return out;
        widen_last_block(view, logits, block);
        view->has_last_block = true;
        lowest = -INFINITY;
    } else {
        const uint32_t *allowed = view->allowed ? view->allowed + block * BLOCK_WORDS : NULL;
        if (allowed && coverage_of(allowed) == COVERS_ALL)
            allowed = NULL;
        if (!allowed && is_aligned_float32(view))
            return logits;
        out = view->scratch->block;
        view->kernels->widen(logits, view->dtype, BLOCK, allowed, out);
    }
    if (view->n_replaced)
        apply_replacements(view, block, lowest, out);
    return out;
}

/* With more lanes than this to search, inserting replacements could take longer than assembling. */
enum {
    INSERTED_LANES = 2
};

size_t view_collect(struct view *view, size_t block, float lowest, struct tokens out)
{
    struct search search = {.run = view_run(view, block, 1),
                            .low = lowest,
                            .first = (int32_t)(block * BLOCK),
                            .allowed = view->allowed ? view->allowed + block * BLOCK_WORDS : NULL,
                            .lane_maxima = view->scratch->lane_maxima + block * LANES};
    unsigned lanes = view->n_replaced ? lanes_reaching(view, block, lowest) : 0;
    if (block == view->n_vocab / BLOCK ||
        (lanes && (!out.ids || count_bits(lanes) > INSERTED_LANES))) {
        search.run = (struct run){view_block(view, block, lowest), SAMPLING_F32,
                                  view_block_size(view, block)};
        search.allowed = NULL;
        lanes = 0;
    }
    size_t n = view->kernels->collect(&search, out);
    return lanes ? insert_replacements(view, &search, lanes, out, n) : n;
}

static void scan_one_block(struct view *view, size_t block)
{
    view->has_last_block &= block != view->n_vocab / BLOCK;
    struct stretch one = {
        .logits = view_block(view, block, -INFINITY), .dtype = SAMPLING_F32, .count = 1};
    view->may_hold_nan |= view->kernels->scan(&one, view->scratch->lane_maxima + block * LANES,
                                              view->scratch->block_maxima + block);
}

void view_scan(struct view *view)
{
    struct scratch *scratch = view->scratch;
    struct stretch whole = {view->logits, view->dtype, view->n_vocab / BLOCK, view->allowed,
                            view->n_replaced > 0};
    view->n_plain = !view->allowed && is_aligned_float32(view) ? whole.count : 0;
    view->may_hold_nan |= view->kernels->scan(&whole, scratch->lane_maxima, scratch->block_maxima);
    if (whole.count < view->n_blocks)
        scan_one_block(view, whole.count);
    fill_floats(scratch->lane_maxima + view->n_blocks * LANES, GROUP, -INFINITY);
    fill_floats(scratch->block_maxima + view->n_blocks, GROUP, -INFINITY);
}

bool view_has_needed_tokens(struct view *view)
{
    if (view->right_from == -INFINITY)
        return true;
    const struct scratch *scratch = view->scratch;
    float level = view->right_from;
    size_t n_lanes = round_up(view->n_blocks * LANES, GROUP), count = 0;
    if (view->kernels->count(scratch->lane_maxima, n_lanes, level, INFINITY) >= view->n_needed)
        return true;
    for (size_t block = 0; block < view->n_blocks && count < view->n_needed; block++)
        if (scratch->block_maxima[block] >= level)
            count += view->kernels->count(view_block(view, block, level), BLOCK, level, INFINITY);
    return count >= view->n_needed;
}

static bool match_nans(struct view *view, size_t block, uint32_t *nans)
{
    const float *logits = view_block(view, block, -INFINITY);
    if (view->kernels->count(logits, BLOCK, -INFINITY, INFINITY) == BLOCK)
        return false;
    view->kernels->match(logits, BLOCK, -INFINITY, INFINITY, nans);
    for (size_t i = 0; i < BLOCK_WORDS; i++)
        nans[i] = ~nans[i];
    return true;
}

int32_t view_find_nan(struct view *view)
{
    uint32_t nans[BLOCK_WORDS];
    for (size_t block = 0; view->may_hold_nan && block < view->n_blocks; block++) {
        if (!match_nans(view, block, nans))
            continue;
        for (size_t word = 0; word < BLOCK_WORDS; word++)
            if (nans[word])
                return (int32_t)(block * BLOCK + word * 32 + lowest_bit(nans[word]));
    }
    return -1;
}

void view_hide_nans(struct view *view)
{
    uint32_t nans[BLOCK_WORDS];
    for (size_t block = 0; view->may_hold_nan && block < view->n_blocks; block++)
        if (match_nans(view, block, nans))
            view_hide(view, block, nans);
    view->may_hold_nan = false;
}

void view_hide(struct view *view, size_t block, const uint32_t hidden[BLOCK_WORDS])
{
    uint32_t *allowed = view_own_allowed(view) + block * BLOCK_WORDS;
    for (size_t i = 0; i < BLOCK_WORDS; i++)
        allowed[i] &= ~hidden[i];
    if (view->n_replaced)
        hide_replacements(view, block, hidden);
    view->altered = true;
    scan_one_block(view, block);
}

void view_adopt_own_row(struct view *view)
{
    view->logits = view->scratch->own_row;
    view->dtype = SAMPLING_F32;
    view->allowed = NULL;
    view->n_replaced = 0;
}
