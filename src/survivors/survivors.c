/* Opening the survivors, and questions about single tokens. */
#include "survivors/blocks.h"
#include "survivors/sort.h"

/* Sorting the row takes about as long as counting through it this many times. */
enum {
    COUNTS_A_SORT = 256
};

float find_top_logit(const struct view *view)
{
    /* Adding 0 makes the two zeros one. */
    return view->kernels->maximum(view->scratch->block_maxima, view->n_blocks) + 0.0F;
}

sampling_status survivors_open(struct survivors *survivors, struct view *view, struct error *error)
{
    int32_t nan_id = view_find_nan(view);
    if (nan_id >= 0)
        return FAIL(error, SAMPLING_NAN_LOGIT, "the logit of token %d is NaN", (int)nan_id);
    float top = find_top_logit(view);
    if (top == -INFINITY)
        return FAIL(error, SAMPLING_NO_TOKEN_LEFT, "%s",
                    sampling_status_text(SAMPLING_NO_TOKEN_LEFT));
    *survivors = (struct survivors){
        .top_logit = top,
        .temperature = 1,
        .view = view,
        .cut = {top == INFINITY ? INFINITY : LOWEST_LOGIT, EVERY_TIE},
    };
    return SAMPLING_OK;
}

void survivors_admit_finite(struct survivors *survivors)
{
    survivors->cut.logit = LOWEST_LOGIT;
}

void survivors_temper(struct survivors *survivors, double temperature)
{
    if (temperature == 0) {
        survivors_keep_by_rank(survivors, 1, false);
    } else {
        survivors->temperature *= temperature;
        survivors->known_mass = 0;
    }
}

size_t survivors_count(struct survivors *survivors, double lowest_logit)
{
    survivors_settle(survivors);
    return count_between(survivors, float_reaching(lowest_logit), INFINITY);
}

static size_t find_in_list(const struct survivors *survivors, int32_t token)
{
    size_t index = 0;
    while (index < survivors->n_listed && scratch_of(survivors)->list_ids[index] != token)
        index++;
    return index;
}

float survivors_logit_of(struct survivors *survivors, int32_t token)
{
    survivors_settle(survivors);
    if (survivors->n_listed)
        return scratch_of(survivors)->list_logits[find_in_list(survivors, token)];
    float logit = view_get(survivors->view, token);
    return cut_keeps(survivors->cut, logit, token) ? logit : -INFINITY;
}

size_t count_earlier_ties(const struct block *block, int32_t token)
{
    size_t offset = block->index == (size_t)token / BLOCK ? (size_t)token % BLOCK : 0;
    uint32_t count = 0;
    for (size_t i = 0; i < offset; i++)
        count += block->logits[i] == block->logits[offset];
    return count;
}

/* Block by block, so that each is assembled once. The ranks start at 1, or stay 0. */
static void ranks_by_counting(const struct survivors *survivors, const int32_t *tokens, size_t n,
                              int32_t *ranks)
{
    float logits[COUNTS_A_SORT], lowest = INFINITY;
    view_gather(survivors->view, tokens, n, logits);
    for (size_t i = 0; i < n; i++)
        lowest = ranks[i] && logits[i] < lowest ? logits[i] : lowest;
    FOR_EACH_BLOCK (block, survivors, lowest) {
        for (size_t i = 0; i < n; i++) {
            if (!ranks[i] || scratch_of(survivors)->block_maxima[block.index] < logits[i])
                continue;
            float ahead = lowest_ahead(block.index, tokens[i], logits[i]);
            ranks[i] +=
                (int32_t)(kernels_of(survivors)->count(block.logits, block.size, ahead, INFINITY) +
                          count_earlier_ties(&block, tokens[i]));
        }
    }
}

static int32_t count_ahead(struct tokens sorted, size_t n, float logit, int32_t token)
{
    size_t low = 0, high = n;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (cut_keeps((struct cut){logit, token - 1}, sorted.logits[middle], sorted.ids[middle]))
            low = middle + 1;
        else
            high = middle;
    }
    return (int32_t)low;
}

/* A rank is a sum over parts of the row, each small enough to sort in the scratch memory. */
static void ranks_by_sorting(struct survivors *survivors, const int32_t *tokens, size_t n,
                             int32_t *ranks)
{
    size_t half = scratch_of(survivors)->n_keys / 2;
    struct tokens part = candidates_from(survivors, 0), sorted = candidates_from(survivors, half);
    struct block block = {0};
    for (bool has_more = true; has_more;) {
        size_t count = 0;
        while (has_more && count + BLOCK + GROUP <= half)
            has_more = collect_next_block(survivors, LOWEST_LOGIT, true, &block, &count);
        pad_to_group(part.logits, count);
        sort_by_rank(kernels_of(survivors), part, count, sorted, count);
        for (size_t i = 0; i < n; i++)
            if (ranks[i])
                ranks[i] +=
                    count_ahead(sorted, count, view_get(survivors->view, tokens[i]), tokens[i]);
    }
}

void survivors_ranks_of(struct survivors *survivors, const int32_t *tokens, size_t n,
                        int32_t *ranks)
{
    survivors_settle(survivors);
    if (survivors->n_listed) {
        for (size_t i = 0; i < n; i++) {
            size_t index = find_in_list(survivors, tokens[i]);
            ranks[i] = index < survivors->n_listed ? (int32_t)index + 1 : 0;
        }
        return;
    }
    for (size_t i = 0; i < n; i++)
        ranks[i] = survivors_logit_of(survivors, tokens[i]) > -INFINITY;
    if (n > COUNTS_A_SORT && count_blocks(survivors) > LIST_CAPACITY / BLOCK) {
        ranks_by_sorting(survivors, tokens, n, ranks);
        return;
    }
    for (size_t done = 0; done < n; done += COUNTS_A_SORT)
        ranks_by_counting(survivors, tokens + done, min_size(COUNTS_A_SORT, n - done),
                          ranks + done);
}

const int32_t *survivors_ids(struct survivors *survivors, size_t *count)
{
    survivors_settle(survivors);
    *count = survivors->n_listed;
    if (*count)
        return scratch_of(survivors)->list_ids;
    *count = collect_survivors(survivors, LOWEST_LOGIT, SIZE_MAX, SIZE_MAX);
    return scratch_of(survivors)->payloads;
}
