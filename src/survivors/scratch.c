#include "survivors/scratch.h"

#include <stdlib.h>

enum {
    CACHE_LINE = 64
};

/* Hands out aligned pieces of one allocation, or only measures them while `memory` is NULL. */
struct arena {
    char *memory;
    size_t size;
};

static void *arena_take(struct arena *arena, size_t n, size_t item_size)
{
    void *piece = arena->memory ? arena->memory + arena->size : NULL;
    arena->size += round_up(n * item_size, CACHE_LINE);
    return piece;
}

#define TAKE(field, n) ((field) = arena_take(arena, n, sizeof *(field)))

static void lay_out_masses(struct block_masses *masses, struct arena *arena, size_t n_blocks)
{
    TAKE(masses->masses, round_up(n_blocks, LANES));
    TAKE(masses->looseness, n_blocks);
    TAKE(masses->lane_masses, n_blocks * LANES);
    TAKE(masses->bundle_masses, divide_up(n_blocks, LANES));
}

static void lay_out_scratch(struct scratch *scratch, struct arena *arena, size_t n_blocks)
{
    TAKE(scratch->lane_maxima, n_blocks * LANES + GROUP);
    TAKE(scratch->block_maxima, n_blocks + GROUP);
    TAKE(scratch->last_replacements, n_blocks * LANES);
    lay_out_masses(&scratch->drawn_masses, arena, n_blocks);
    lay_out_masses(&scratch->nucleus_masses, arena, n_blocks);
    TAKE(scratch->pushes.most, n_blocks);
    TAKE(scratch->pushes.doubts, n_blocks + GROUP);
    TAKE(scratch->pushes.is_rough, n_blocks);
    TAKE(scratch->list_logits, LIST_CAPACITY + GROUP);
    TAKE(scratch->list_ids, LIST_CAPACITY);
    TAKE(scratch->weights, LIST_CAPACITY);
    TAKE(scratch->block, BLOCK);
    TAKE(scratch->last_block, BLOCK);
    TAKE(scratch->rescaled, BLOCK);
    TAKE(scratch->allowed, n_blocks * BLOCK_WORDS);
    TAKE(scratch->replacements, n_blocks * REPLACEMENTS_A_BLOCK);
    TAKE(scratch->own_row, n_blocks * BLOCK);
    scratch->n_keys = n_blocks * BLOCK + 2 * GROUP;
    TAKE(scratch->keys, scratch->n_keys);
    scratch->payloads = arena_take(arena, scratch->n_keys, sizeof(int32_t));
}

bool scratch_create(struct scratch *scratch, size_t n_vocab)
{
    size_t n_blocks = divide_up(n_vocab, BLOCK);
    struct arena arena = {0};
    lay_out_scratch(scratch, &arena, n_blocks);
    char *memory = calloc(1, arena.size + CACHE_LINE);
    if (!memory)
        return false;
    arena = (struct arena){.memory = memory + CACHE_LINE - (uintptr_t)memory % CACHE_LINE};
    lay_out_scratch(scratch, &arena, n_blocks);
    scratch->memory = memory;
    return true;
}

void scratch_destroy(struct scratch *scratch)
{
    free(scratch->memory);
}
