/*
 * The view's edited logits. A replaced token loses its bit in `allowed`, so the scan skips it, and
 * its logit joins a list that is linked lane by lane. The lane maxima are kept up meanwhile.
 */
#include "survivors/blocks.h"
#include "survivors/select.h"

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

ALWAYS_INLINE void gather_elements(const char *row, size_t size, const int32_t *ids, size_t n,
                                   void *out)
{
    _Pragma("GCC unroll 4") for (size_t i = 0; i < n; i++)
        memcpy((char *)out + i * size, row + (uint32_t)ids[i] * size, size);
}

static void gather_halves(const struct view *view, const int32_t *ids, size_t n, float *logits)
{
    size_t done = 0;
    while (n - done >= GROUP) {
        uint16_t halves[BLOCK];
        size_t count = min_size(BLOCK, (n - done) / GROUP * GROUP);
        gather_elements(view->logits, sizeof *halves, ids + done, count, halves);
        view->kernels->widen(halves, view->dtype, count, NULL, logits + done);
        done += count;
    }
    for (; done < n; done++)
        logits[done] =
            load_logit(logit_at(view->logits, view->dtype, (uint32_t)ids[done]), view->dtype);
}

void view_gather(const struct view *view, const int32_t *ids, size_t n, float *logits)
{
    if (view->dtype == SAMPLING_F32)
        gather_elements(view->logits, sizeof(float), ids, n, logits);
    else
        gather_halves(view, ids, n, logits);
    const uint32_t *allowed = view->allowed;
    if (view->n_replaced) {
        for (size_t i = 0; i < n; i++) {
            if (bitmap_has(allowed, (uint32_t)ids[i]))
                continue;
            const struct replacement *replacement = find_replacement(view, (uint32_t)ids[i]);
            logits[i] = replacement ? replacement->logit : -INFINITY;
        }
    } else if (allowed) {
        /* Without a branch, which a mask would make unpredictable. */
        for (size_t i = 0; i < n; i++)
            logits[i] = ((float[]){-INFINITY, logits[i]})[bitmap_has(allowed, (uint32_t)ids[i])];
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
    if (!view->has_lists) {
        view->has_lists = true;
        memset(scratch.last_replacements, 0, view->n_blocks * LANES * sizeof(uint32_t));
        view->kernels->fill(scratch.lane_maxima, view->n_blocks * LANES, -INFINITY);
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
    view->may_hold_nan |= find_nan(logits, n) < n;
}

static void copy_row(struct view *view)
{
    for (size_t block = 0; block < view->n_blocks; block++)
        memcpy(view->scratch->own_row + block * BLOCK, view_block(view, block, -INFINITY),
               BLOCK * sizeof(float));
    view_adopt_own_row(view);
}

static bool has_room_to_list(const struct view *view, size_t n)
{
    return view->n_replaced + n <= view->n_blocks * REPLACEMENTS_A_BLOCK;
}

void view_replace(struct view *view, const int32_t *ids, size_t n, const float *logits)
{
    float *own_row = view->scratch->own_row;
    if (view->logits != own_row && !has_room_to_list(view, n))
        copy_row(view);
    if (view->logits != own_row) {
        list_replacements(view, ids, n, logits);
        return;
    }
    for (size_t i = 0; i < n; i++)
        own_row[ids[i]] = logits[i];
}

/* Sets the replacements of tokens that have no bit in the mask to -inf. */
static void restrict_replacements(const struct view *view, const uint32_t *mask)
{
    for (size_t lane = 0; view->n_replaced && lane < view->n_blocks * LANES; lane++) {
        FOR_EACH_REPLACEMENT (replacement, view->scratch, lane) {
            size_t id = lane / LANES * BLOCK + offset_in_block(replacement, lane);
            if (!bitmap_has(mask, id))
                replace_again(view, id, -INFINITY);
        }
    }
}

/* The new logits are tokens too, so the kth of them is a level that the first k all reach. Those
 * below it need only be hidden, which one mask does. False if that is not open or no quicker. */
static bool replace_highest(struct view *view, const int32_t *ids, size_t n, const uint32_t *others)
{
    const struct kernels *kernels = view->kernels;
    const struct scratch *scratch = view->scratch;
    /* The margin allows for later edits. */
    size_t k = view->n_needed + 8, padded = pad_to_group(scratch->keys, n), used = padded + GROUP;
    if (!view->n_needed || n < 4 * k || 2 * used > scratch->n_keys ||
        view->logits == scratch->own_row ||
        kernels->count(scratch->keys, padded, -INFINITY, INFINITY) < padded)
        return false;
    struct tokens high = {scratch->payloads, scratch->keys + used};
    float level = select_crossing(kernels, scratch->keys, NULL, n, (double)k, high.logits).key;
    size_t n_high = 0;
    for (size_t start = 0; start < n; start += BLOCK) {
        struct search search = {
            .run = {scratch->keys + start, SAMPLING_F32, min_size(BLOCK, padded - start)},
            .low = level,
            .first = (int32_t)start};
        n_high +=
            kernels->collect(&search, (struct tokens){high.ids + n_high, high.logits + n_high});
    }
    if (!has_room_to_list(view, n_high))
        return false;
    restrict_replacements(view, others);
    view_restrict(view, others, bitmap_words(view->n_vocab));
    uint32_t *allowed = view_own_allowed(view);
    for (size_t i = 0; i < n_high; i++) {
        size_t id = (uint32_t)(high.ids[i] = ids[high.ids[i]]);
        if (!find_replacement(view, id))
            bitmap_add(allowed, id);
    }
    list_replacements(view, high.ids, n_high, high.logits);
    view->right_from = level;
    view->altered = true;
    return true;
}

void view_replace_many(struct view *view, const int32_t *ids, size_t n, const uint32_t *others)
{
    if (!others || !replace_highest(view, ids, n, others))
        view_replace(view, ids, n, view->scratch->keys);
}

void apply_replacements(const struct view *view, size_t block, float lowest, float *out)
{
    const struct scratch *scratch = view->scratch;
    unsigned lanes = lowest > -INFINITY ? lanes_reaching(view, block, lowest) : (1U << LANES) - 1;
    for (; lanes; lanes &= lanes - 1) {
        size_t lane = block * LANES + lowest_bit(lanes);
        FOR_EACH_REPLACEMENT (replacement, scratch, lane)
            out[offset_in_block(replacement, lane)] = replacement->logit;
    }
}

size_t insert_replacements(const struct view *view, const struct search *search, unsigned lanes,
                           struct tokens found, size_t n)
{
    for (; lanes; lanes &= lanes - 1) {
        size_t lane = lane_of((size_t)search->first) + lowest_bit(lanes);
        FOR_EACH_REPLACEMENT (replacement, view->scratch, lane) {
            if (!(replacement->logit >= search->low))
                continue;
            int32_t id = search->first + (int32_t)offset_in_block(replacement, lane);
            size_t place = n++;
            for (; place && found.ids[place - 1] > id; place--) {
                found.ids[place] = found.ids[place - 1];
                found.logits[place] = found.logits[place - 1];
            }
            found.ids[place] = id;
            found.logits[place] = replacement->logit;
        }
    }
    return n;
}

void hide_replacements(struct view *view, size_t block, const uint32_t *hidden)
{
    for (size_t lane = block * LANES; lane < (block + 1) * LANES; lane++) {
        FOR_EACH_REPLACEMENT (replacement, view->scratch, lane)
            if (bitmap_has(hidden, offset_in_block(replacement, lane)))
                replacement->logit = -INFINITY;
    }
}
