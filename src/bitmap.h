/* Bitmaps in the layout of a mask: bit index % 32 of word index / 32. */
#ifndef SAMPLING_BITMAP_H
#define SAMPLING_BITMAP_H

#include "internal.h"

static inline size_t bitmap_words(size_t n_bits)
{
    return divide_up(n_bits, 32);
}

static inline bool bitmap_has(const uint32_t *bitmap, size_t index)
{
    return bitmap[index / 32] >> index % 32 & 1;
}

static inline void bitmap_add(uint32_t *bitmap, size_t index)
{
    bitmap[index / 32] |= 1U << index % 32;
}

/* Clears a bit, and tells whether it was set. */
static inline bool bitmap_take(uint32_t *bitmap, size_t index)
{
    uint32_t before = bitmap[index / 32], after = before & ~(1U << index % 32);
    bitmap[index / 32] = after;
    return after != before;
}

static inline unsigned count_bits(uint32_t bits)
{
    return (unsigned)__builtin_popcount(bits);
}

static inline unsigned lowest_bit(uint64_t bits)
{
    return (unsigned)__builtin_ctzll(bits);
}

#endif
