/*
 * Both forms of the survivors read as a run of blocks, so sums, counts and searches are written
 * once. A position is a token's id in a description, and its index in a list.
 */
#ifndef SAMPLING_BLOCKS_H
#define SAMPLING_BLOCKS_H

#include "survivors/survivors.h"

/* A boundary that rounding leaves this close is taken as met, so ten ties at top-p 0.5 keep five.
 */
#define BOUNDARY_SLACK 4e-7

#define EVERY_TIE INT32_MAX
#define LOWEST_LOGIT (-FLT_MAX)

/* Entries from `floor` up are survivors. */
struct block {
    const float *logits;
    size_t size;
    float floor;
    size_t index;

    /* For next_block: the blocks still to visit among the 64 before `searched`. */
    uint64_t ahead;
    size_t searched;
};

/* False if the block has no survivor of at least `lowest`. */
INTERNAL bool open_block(const struct survivors *survivors, size_t index, float lowest,
                         struct block *block);

/* Moves to the next block that opens. `lowest` may rise between calls. */
INTERNAL bool next_block(const struct survivors *survivors, float lowest, struct block *block);

#define FOR_EACH_BLOCK(name, survivors, lowest)                                                    \
    for (struct block name = {0}; next_block(survivors, lowest, &(name));)

/* Like open_block and next_block, for sums. Where no survivor is cut or hidden, `run` is the row in
 * place and in its own type, and the second takes consecutive blocks at once. Else it is the block.
 */
INTERNAL bool open_run(const struct survivors *survivors, size_t index, float lowest,
                       struct block *block, struct run *run);
INTERNAL bool next_run(const struct survivors *survivors, float lowest, struct block *block,
                       struct run *run);

static inline struct run run_of(const struct block *block)
{
    return (struct run){block->logits, SAMPLING_F32, block->size};
}

INTERNAL size_t count_between(const struct survivors *survivors, float low, float high);

/* The position of the nth survivor (from 1) from low to high, or EVERY_TIE if there are fewer. */
INTERNAL int32_t find_between(const struct survivors *survivors, float low, float high, size_t nth);

/* Like next_block, but packs the block's survivors after the `count` candidates so far. */
INTERNAL bool collect_next_block(const struct survivors *survivors, float lowest,
                                 bool with_positions, struct block *block, size_t *count);

/* Packs survivors of at least `lowest` into scratch->keys, padded, with their positions as
 * payloads. Once it has `enough`, it takes no more ties at `lowest`. It gives up on passing
 * `limit`. */
INTERNAL size_t collect_survivors(const struct survivors *survivors, float lowest, size_t enough,
                                  size_t limit);

/* The same without positions, which is quicker when there are many. */
INTERNAL size_t collect_logits(const struct survivors *survivors, float lowest);

/* The ties that come before a token in a block of a description, if it is the token's own. */
INTERNAL size_t count_earlier_ties(const struct block *block, int32_t token);

INTERNAL float find_top_logit(const struct view *view);

/* The survivors as they were when the pending nucleus was asked for. */
INTERNAL struct survivors nucleus_source(const struct survivors *survivors);

/* Where the first k by rank end. The last tie is a position, so in a list it is no id. */
INTERNAL struct cut cut_at_rank(const struct survivors *survivors, size_t k);

/* The last tie is an id here, in either form. */
INTERNAL void keep_through(struct survivors *survivors, struct cut cut);
INTERNAL void set_list_length(struct survivors *survivors, size_t count);

/* Removes the survivors from low to high that lie from one position to another. */
struct removal {
    float low, high;
    int32_t first, last;
    struct id_set exempt;
};

INTERNAL void remove_between(struct survivors *survivors, const struct removal *removal);

static inline const struct kernels *kernels_of(const struct survivors *survivors)
{
    return survivors->view->kernels;
}

static inline struct scratch *scratch_of(const struct survivors *survivors)
{
    return survivors->view->scratch;
}

static inline struct tokens candidates_from(const struct survivors *survivors, size_t index)
{
    return (struct tokens){(int32_t *)scratch_of(survivors)->payloads + index,
                           scratch_of(survivors)->keys + index};
}

static inline size_t count_blocks(const struct survivors *survivors)
{
    return survivors->n_listed ? divide_up(survivors->n_listed, BLOCK) : survivors->view->n_blocks;
}

static inline bool cut_keeps(struct cut cut, float logit, int32_t id)
{
    return logit > cut.logit || (logit == cut.logit && id <= cut.last_tie);
}

static inline bool cut_covers(struct cut cut, struct cut other)
{
    return cut_keeps(cut, other.logit, other.last_tie);
}

/* Numbers the floats in ascending order, the two zeros side by side. */
static inline uint32_t float_ordinal(float value)
{
    uint32_t bits = float_bits(value);
    return bits ^ ((0U - (bits >> 31)) | 0x80000000U);
}

static inline float ordinal_float(uint32_t ordinal)
{
    return bits_float(ordinal ^ (((ordinal >> 31) - 1) | 0x80000000U));
}

/* Above +inf comes a NaN, which nothing reaches. */
static inline float float_above(float value)
{
    return ordinal_float(float_ordinal(value + 0.0F) + 1);
}

/* In a block of a description, all from this logit up rank ahead of the token. */
static inline float lowest_ahead(size_t index, int32_t token, float logit)
{
    return index < (size_t)token / BLOCK ? logit : float_above(logit);
}

static inline float float_below(float value)
{
    return -float_above(-value);
}

/* The lowest finite float that reaches the level. */
static inline float float_reaching(double level)
{
    if (level <= LOWEST_LOGIT)
        return LOWEST_LOGIT;
    float nearest = (float)level;
    return nearest < level ? float_above(nearest) : nearest;
}

static inline size_t pad_to_group(float *values, size_t n)
{
    fill_floats(values + n, GROUP, -INFINITY);
    return round_up(n, GROUP);
}

#endif
