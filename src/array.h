/* Growing and copying heap arrays. */
#ifndef SAMPLING_ARRAY_H
#define SAMPLING_ARRAY_H

#include "internal.h"

/* Both take the address of the array's pointer, and leave all as it was if memory runs out. */
INTERNAL bool array_grow(void *array, size_t *capacity, size_t needed, size_t item_size);
INTERNAL bool array_duplicate(void *copy, const void *items, size_t n_items, size_t item_size);

/* Makes room for `needed` items, growing by half at least. */
#define ARRAY_RESERVE(array, capacity, needed)                                                     \
    ((needed) <= (capacity) || array_grow(&(array), &(capacity), needed, sizeof *(array)))

/* Points `copy` at a new array of the items, or at NULL if there are none. */
#define ARRAY_COPY(copy, items, n_items) array_duplicate(&(copy), items, n_items, sizeof *(copy))

#endif
