#include "survivors/view.h"

static size_t view_words(const struct view *view)
{
    return view->n_blocks * BLOCK_WORDS;
}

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

/* A list becomes a dense row in the scratch memory, masked down to the ids that it names. */
static sampling_status scatter_list(struct view *view, struct row row, struct error *error)
{
    float *dense = view->scratch->replacements;
    uint32_t *listed = view->scratch->allowed;

    /* Hosts often list the whole vocabulary in order, which needs no check for repeats. */
    size_t in_order = 0;
    for (size_t limit = min_size(row.n_logits, view->n_vocab); in_order < limit; in_order++) {
        if (listed_id(&row, in_order) != (int32_t)in_order)
            break;
        dense[in_order] = listed_logit(&row, in_order);
    }
    size_t full_words = in_order / 32;
    memset(listed, 0xFF, full_words * sizeof *listed);
    memset(listed + full_words, 0, (view_words(view) - full_words) * sizeof *listed);

    for (size_t i = full_words * 32; i < row.n_logits; i++) {
        int32_t id = listed_id(&row, i);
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
    view->masked = true;
    return SAMPLING_OK;
}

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
    };
    return row->ids ? scatter_list(view, *row, error) : SAMPLING_OK;
}

void view_restrict(struct view *view, const uint32_t *mask, size_t n_words)
{
    uint32_t *restrict allowed = view->scratch->allowed;
    n_words = min_size(n_words, view_words(view));
    if (view->masked) {
        for (size_t i = 0; i < n_words; i++)
            allowed[i] &= mask[i];
    } else {
        memcpy(allowed, mask, n_words * sizeof *mask);
    }
    memset(allowed + n_words, 0, (view_words(view) - n_words) * sizeof *mask);
    view->masked = true;
}

void view_force(struct view *view, int32_t id)
{
    bool allowed = view_allows(view, (size_t)id);
    memset(view->scratch->allowed, 0, view_words(view) * sizeof(uint32_t));
    view->masked = true;
    if (allowed)
        bitmap_add(view->scratch->allowed, (size_t)id);
    view_begin_edits(view);
    view_replace(view, id, 0);
}

void view_begin_edits(struct view *view)
{
    if (view->edited)
        return;
    view->edited = true;
    memset(view->scratch->edited, 0, view_words(view) * sizeof(uint32_t));
    memset(view->scratch->stale, 0, view->n_blocks * sizeof(bool));
    fill_floats(view->scratch->lane_maxima, view->n_blocks * LANES, -INFINITY);
}

static bool all_words_are(const uint32_t *words, uint32_t value)
{
    uint32_t differences = 0;
    for (size_t i = 0; i < BLOCK_WORDS; i++)
        differences |= words[i] ^ value;
    return !differences;
}

/* The last block is read through a copy, because the row may end at a page boundary. */
static void widen_partial_block(const struct view *view, const void *logits, size_t n,
                                const uint32_t *allowed)
{
    float *out = view->scratch->block;
    size_t whole = n / GROUP * GROUP, size = dtype_size(view->dtype);
    view->kernels->widen(logits, view->dtype, whole, allowed, out);
    float last_group[GROUP] = {0};
    memcpy(last_group, (const char *)logits + whole * size, (n - whole) * size);
    view->kernels->widen(last_group, view->dtype, GROUP, allowed ? allowed + whole / 32 : NULL,
                         out + whole);
    fill_floats(out + n, BLOCK - n, -INFINITY);
}

static void apply_replacements(const struct view *view, size_t block)
{
    const struct scratch *scratch = view->scratch;
    const uint32_t *edited = scratch->edited + block * BLOCK_WORDS;
    const float *replacements = scratch->replacements + block * BLOCK;
    for (size_t word = 0; word < BLOCK_WORDS; word += 2) {
        uint64_t bits = edited[word] | (uint64_t)edited[word + 1] << 32;
        for (; bits; bits &= bits - 1) {
            size_t offset = word * 32 + lowest_bit(bits);
            scratch->block[offset] = replacements[offset];
        }
    }
}

const float *view_block(const struct view *view, size_t block)
{
    const struct scratch *scratch = view->scratch;
    const void *logits = (const char *)view->logits + block * BLOCK * dtype_size(view->dtype);
    const uint32_t *allowed = scratch->allowed + block * BLOCK_WORDS;
    if (!view->masked || all_words_are(allowed, ~0U))
        allowed = NULL;
    bool edited = view->edited && !all_words_are(scratch->edited + block * BLOCK_WORDS, 0);
    bool readable = view->dtype == SAMPLING_F32 && (uintptr_t)logits % sizeof(float) == 0;

    size_t n = view->n_vocab - block * BLOCK;
    if (n < BLOCK)
        widen_partial_block(view, logits, n, allowed);
    else if (allowed || edited || !readable)
        view->kernels->widen(logits, view->dtype, BLOCK, allowed, scratch->block);
    else
        return logits;
    if (edited)
        apply_replacements(view, block);
    return scratch->block;
}

static void scan_one_block(struct view *view, size_t block)
{
    struct blocks blocks = {.logits = view_block(view, block), .dtype = SAMPLING_F32, .count = 1};
    view->may_hold_nan |= view->kernels->scan(&blocks, view->scratch->lane_maxima + block * LANES,
                                              view->scratch->block_maxima + block);
}

void view_scan(struct view *view)
{
    struct scratch *scratch = view->scratch;
    struct blocks whole = {
        .logits = view->logits,
        .dtype = view->dtype,
        .count = view->n_vocab / BLOCK,
        .allowed = view->masked ? scratch->allowed : NULL,
        .edited = view->edited ? scratch->edited : NULL,
    };
    view->may_hold_nan |= view->kernels->scan(&whole, scratch->lane_maxima, scratch->block_maxima);
    for (size_t block = 0; view->edited && block < whole.count; block++)
        if (scratch->stale[block])
            scan_one_block(view, block);
    if (whole.count < view->n_blocks)
        scan_one_block(view, whole.count);
    fill_floats(scratch->lane_maxima + view->n_blocks * LANES, GROUP, -INFINITY);
    fill_floats(scratch->block_maxima + view->n_blocks, GROUP, -INFINITY);
}

static bool match_nans(const struct view *view, size_t block, uint32_t *nans)
{
    if (view->kernels->match(view_block(view, block), BLOCK, -INFINITY, INFINITY, nans) == BLOCK)
        return false;
    for (size_t i = 0; i < BLOCK_WORDS; i++)
        nans[i] = ~nans[i];
    return true;
}

int32_t view_find_nan(const struct view *view)
{
    uint32_t nans[BLOCK_WORDS];
    for (size_t block = 0; view->may_hold_nan && block < view->n_blocks; block++) {
        if (!match_nans(view, block, nans))
            continue;
        size_t word = 0;
        while (!nans[word])
            word++;
        return (int32_t)(block * BLOCK + word * 32 + lowest_bit(nans[word]));
    }
    return -1;
}

void view_hide_nans(struct view *view)
{
    uint32_t nans[BLOCK_WORDS];
    for (size_t block = 0; view->may_hold_nan && block < view->n_blocks; block++)
        if (match_nans(view, block, nans))
            view_hide(view, block, nans, BLOCK_WORDS);
    view->may_hold_nan = false;
}

void view_hide(struct view *view, size_t block, const uint32_t *hidden, size_t n_words)
{
    struct scratch *scratch = view->scratch;
    if (!view->masked)
        memset(scratch->allowed, 0xFF, view_words(view) * sizeof(uint32_t));
    view->masked = view->altered = true;
    for (size_t i = 0; i < n_words; i++) {
        scratch->allowed[block * BLOCK_WORDS + i] &= ~hidden[i];
        scratch->edited[block * BLOCK_WORDS + i] &= ~hidden[i];
    }
    scan_one_block(view, block);
}

void view_adopt_replacements(struct view *view)
{
    view->logits = view->scratch->replacements;
    view->dtype = SAMPLING_F32;
    view->masked = view->edited = false;
    view->altered = true;
    view_scan(view);
}
