/* Changes that are no cut through the rank order. In a description they go into the view. */
#include "survivors/sort.h"
#include "survivors/weigher.h"

static void remove_from_list(struct survivors *survivors, const struct removal *removal)
{
    int32_t *ids = scratch_of(survivors)->list_ids;
    float *logits = scratch_of(survivors)->list_logits;
    size_t count = 0;
    for (int32_t i = 0; i < (int32_t)survivors->n_listed; i++) {
        if (logits[i] >= removal->low && logits[i] <= removal->high && i >= removal->first &&
            i <= removal->last && !id_set_has(removal->exempt, ids[i]))
            continue;
        ids[count] = ids[i];
        logits[count++] = logits[i];
    }
    set_list_length(survivors, count);
}

/* The bits of a word that stand for ids below `end`, the word's first id being `first`. */
static uint32_t bits_below(int64_t end, int64_t first)
{
    if (end <= first)
        return 0;
    return end - first >= 32 ? ~0U : (1U << (end - first)) - 1;
}

static void remove_from_block(struct survivors *survivors, const struct block *block,
                              const struct removal *removal)
{
    uint32_t bits[BLOCK_WORDS] = {0};
    kernels_of(survivors)->match(block->logits, block->size, block->floor, removal->high, bits);
    int32_t first = (int32_t)(block->index * BLOCK), end = first + (int32_t)block->size;
    if (removal->first > first || removal->last < end) {
        for (int32_t id = first; id < end; id += 32)
            bits[(id - first) / 32] &=
                bits_below((int64_t)removal->last + 1, id) & ~bits_below(removal->first, id);
    }
    struct id_set exempt = removal->exempt;
    for (size_t i = ids_below(exempt, first); i < exempt.count && exempt.ids[i] < end; i++)
        bitmap_take(bits, (size_t)(exempt.ids[i] - first));
    if (coverage_of(bits) != COVERS_NONE)
        view_hide(survivors->view, block->index, bits);
}

void remove_between(struct survivors *survivors, const struct removal *removal)
{
    if (survivors->n_listed) {
        remove_from_list(survivors, removal);
        return;
    }
    FOR_EACH_BLOCK (block, survivors, removal->low)
        remove_from_block(survivors, &block, removal);
    survivors->top_logit = find_top_logit(survivors->view);
    survivors->known_mass = 0;
}

void survivors_remove_first(struct survivors *survivors, size_t n, struct id_set exempt)
{
    survivors_settle(survivors);
    struct cut last = cut_at_rank(survivors, n);
    struct removal ties = {last.logit, last.logit, 0, last.last_tie, exempt};
    struct removal above = {float_above(last.logit), INFINITY, 0, EVERY_TIE, exempt};
    remove_between(survivors, &ties);
    remove_between(survivors, &above);
}

/* Ties rank by id, and the sort keeps them as it finds them. Ids are exact as floats. */
static void sort_list_again(struct survivors *survivors, const float *new_logits)
{
    const struct scratch *scratch = scratch_of(survivors);
    struct tokens work = candidates_from(survivors, 0);
    struct tokens list = {scratch->list_ids, scratch->list_logits};
    size_t n = survivors->n_listed;
    for (size_t i = 0; i < n; i++) {
        work.logits[i] = -(float)list.ids[i];
        work.ids[i] = (int32_t)i;
    }
    pad_to_group(work.logits, n);
    sort_by_rank(kernels_of(survivors), work, n, list, n);
    for (size_t i = 0; i < n; i++) {
        work.ids[i] = (int32_t)-list.logits[i];
        work.logits[i] = new_logits[list.ids[i]];
    }
    pad_to_group(work.logits, n);
    sort_by_rank(kernels_of(survivors), work, n, list, n);
    set_list_length(survivors, n);
}

void survivors_reweight(struct survivors *survivors,
                        void (*to_logits)(float *values, size_t n, float parameter),
                        float parameter)
{
    survivors_settle(survivors);
    struct weigher weigher = weigher_for(survivors);
    const struct scratch *scratch = scratch_of(survivors);
    float inverse = (float)(1 / total_mass(survivors, &weigher));

    for (size_t index = 0; index < count_blocks(survivors); index++) {
        float *out = (survivors->n_listed ? scratch->weights : scratch->own_row) + index * BLOCK;
        struct block block;
        if (!open_block(survivors, index, LOWEST_LOGIT, &block)) {
            fill_floats(out, BLOCK, -INFINITY);
            continue;
        }
        uint32_t surviving[BLOCK_WORDS] = {0};
        weigher.kernels->match(block.logits, block.size, block.floor, INFINITY, surviving);
        weigh_block(&weigher, &block, out);
        weigher.kernels->multiply(out, block.size, inverse, 0);
        to_logits(out, block.size, parameter);
        if (coverage_of(surviving) != COVERS_ALL)
            weigher.kernels->widen(out, SAMPLING_F32, block.size, surviving, out);
    }

    survivors->temperature = 1;
    if (survivors->n_listed) {
        sort_list_again(survivors, scratch->weights);
    } else {
        view_adopt_own_row(survivors->view);
        view_scan(survivors->view);
        survivors->view->altered = true;
        survivors->cut = (struct cut){LOWEST_LOGIT, EVERY_TIE};
        survivors->top_logit = find_top_logit(survivors->view);
        survivors->known_mass = 0;
    }
}
