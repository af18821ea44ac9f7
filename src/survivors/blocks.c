#include "survivors/blocks.h"

/* The one block where the cut runs through ties is copied, with the later ones taken out. */
static const float *without_later_ties(const struct survivors *survivors, const float *logits,
                                       size_t size)
{
    float *copy = scratch_of(survivors)->block;
    float tied = survivors->cut.logit;
    if (logits != copy)
        memcpy(copy, logits, size * sizeof *copy);
    for (size_t i = (size_t)survivors->cut.last_tie % BLOCK + 1; i < size; i++)
        copy[i] = copy[i] == tied ? -INFINITY : copy[i];
    return copy;
}

/* All of open_block but for the logits. */
static bool place_block(const struct survivors *survivors, size_t index, float lowest,
                        struct block *block)
{
    const struct scratch *scratch = scratch_of(survivors);
    block->index = index;
    if (survivors->n_listed) {
        block->size = round_up(min_size(BLOCK, survivors->n_listed - index * BLOCK), GROUP);
        block->floor = lowest;
        return scratch->list_logits[index * BLOCK] >= lowest;
    }
    struct cut cut = survivors->cut;
    float floor = index > (size_t)cut.last_tie / BLOCK ? float_above(cut.logit) : cut.logit;
    block->size = view_block_size(survivors->view, index);
    block->floor = lowest > floor ? lowest : floor;
    return scratch->block_maxima[index] >= floor && scratch->block_maxima[index] >= lowest;
}

static bool parts_ties(const struct survivors *survivors, const struct block *block)
{
    return block->index == (size_t)survivors->cut.last_tie / BLOCK &&
           block->floor == survivors->cut.logit;
}

static void load_block(const struct survivors *survivors, struct block *block)
{
    if (survivors->n_listed) {
        block->logits = scratch_of(survivors)->list_logits + block->index * BLOCK;
        return;
    }
    block->logits = view_block(survivors->view, block->index, block->floor);
    if (parts_ties(survivors, block))
        block->logits = without_later_ties(survivors, block->logits, block->size);
}

bool open_block(const struct survivors *survivors, size_t index, float lowest, struct block *block)
{
    bool has_survivors = place_block(survivors, index, lowest, block);
    if (has_survivors)
        load_block(survivors, block);
    return has_survivors;
}

/* A bit for each of 64 blocks that may reach `lowest`. Testing them one by one would cost a
 * mispredicted branch for every block found. */
static uint64_t search_blocks(const struct survivors *survivors, size_t first, float lowest)
{
    if (survivors->n_listed)
        return (1U << count_blocks(survivors)) - 1;
    uint32_t bits[2];
    float floor = survivors->cut.logit > lowest ? survivors->cut.logit : lowest;
    kernels_of(survivors)->match(scratch_of(survivors)->block_maxima + first, 64, floor, INFINITY,
                                 bits);
    return bits[0] | (uint64_t)bits[1] << 32;
}

/* The next block that may reach `lowest`, without moving to it; SIZE_MAX at the end. */
static size_t peek_block(const struct survivors *survivors, float lowest, struct block *block)
{
    for (; !block->ahead; block->searched += 64) {
        if (block->searched >= count_blocks(survivors))
            return SIZE_MAX;
        block->ahead = search_blocks(survivors, block->searched, lowest);
    }
    return block->searched - 64 + lowest_bit(block->ahead);
}

static bool place_next_block(const struct survivors *survivors, float lowest, struct block *block)
{
    for (size_t index; (index = peek_block(survivors, lowest, block)) != SIZE_MAX;) {
        block->ahead &= block->ahead - 1;
        if (place_block(survivors, index, lowest, block))
            return true;
    }
    return false;
}

bool next_block(const struct survivors *survivors, float lowest, struct block *block)
{
    bool found = place_next_block(survivors, lowest, block);
    if (found)
        load_block(survivors, block);
    return found;
}

/* How many leading blocks can be summed as they were given, since none of them is cut or hidden. */
static size_t count_whole_blocks(const struct survivors *survivors)
{
    bool is_whole = !survivors->n_listed && !survivors->view->allowed &&
                    survivors->cut.logit == LOWEST_LOGIT && survivors->cut.last_tie == EVERY_TIE;
    return is_whole ? survivors->view->n_vocab / BLOCK : 0;
}

bool open_run(const struct survivors *survivors, size_t index, float lowest, struct block *block,
              struct run *run)
{
    if (!place_block(survivors, index, lowest, block))
        return false;
    bool is_whole = index < count_whole_blocks(survivors);
    if (!is_whole)
        load_block(survivors, block);
    *run = is_whole ? view_run(survivors->view, index, 1) : run_of(block);
    return true;
}

bool next_run(const struct survivors *survivors, float lowest, struct block *block, struct run *run)
{
    size_t first = peek_block(survivors, lowest, block), n_whole = count_whole_blocks(survivors);
    size_t end = first;
    for (; end < n_whole && peek_block(survivors, lowest, block) == end; end++)
        block->ahead &= block->ahead - 1;
    if (end > first) {
        block->floor = lowest;
        *run = view_run(survivors->view, first, end - first);
        return true;
    }
    bool found = next_block(survivors, lowest, block);
    *run = run_of(block);
    return found;
}

size_t count_between(const struct survivors *survivors, float low, float high)
{
    size_t count = 0;
    FOR_EACH_BLOCK (block, survivors, low)
        count += kernels_of(survivors)->count(block.logits, block.size, block.floor, high);
    return count;
}

static size_t nth_set_bit(const uint32_t *bits, size_t n_words, size_t nth)
{
    for (size_t word = 0; word < n_words; word++)
        for (uint32_t rest = bits[word]; rest; rest &= rest - 1)
            if (--nth == 0)
                return word * 32 + lowest_bit(rest);
    return 0;
}

int32_t find_between(const struct survivors *survivors, float low, float high, size_t nth)
{
    const struct kernels *kernels = kernels_of(survivors);
    FOR_EACH_BLOCK (block, survivors, low) {
        size_t count = kernels->count(block.logits, block.size, block.floor, high);
        if (count >= nth) {
            uint32_t bits[BLOCK_WORDS];
            kernels->match(block.logits, block.size, block.floor, high, bits);
            return (int32_t)(block.index * BLOCK + nth_set_bit(bits, block.size / 32, nth));
        }
        nth -= count;
    }
    return EVERY_TIE;
}

bool collect_next_block(const struct survivors *survivors, float lowest, bool with_positions,
                        struct block *block, size_t *count)
{
    if (!place_next_block(survivors, lowest, block))
        return false;
    struct tokens out = candidates_from(survivors, *count);
    out.ids = with_positions ? out.ids : NULL;
    if (survivors->n_listed || parts_ties(survivors, block)) {
        load_block(survivors, block);
        struct search search = {
            .run = run_of(block), .low = block->floor, .first = (int32_t)(block->index * BLOCK)};
        *count += kernels_of(survivors)->collect(&search, out);
    } else {
        *count += view_collect(survivors->view, block->index, block->floor, out);
    }
    return true;
}

size_t collect_survivors(const struct survivors *survivors, float lowest, size_t enough,
                         size_t limit)
{
    float above = float_above(lowest);
    size_t count = 0;
    struct block block = {0};
    while (count <= limit &&
           collect_next_block(survivors, count < enough ? lowest : above, true, &block, &count))
        continue;
    pad_to_group(scratch_of(survivors)->keys, count);
    return count;
}

size_t collect_logits(const struct survivors *survivors, float lowest)
{
    size_t count = 0;
    struct block block = {0};
    while (collect_next_block(survivors, lowest, false, &block, &count))
        continue;
    pad_to_group(scratch_of(survivors)->keys, count);
    return count;
}
