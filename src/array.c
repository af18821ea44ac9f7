#include "array.h"

#include <stdlib.h>
#include <string.h>

bool array_grow(void *array, size_t *capacity, size_t needed, size_t item_size)
{
    size_t grown = max_size(max_size(needed, 16), *capacity + *capacity / 2);
    if (grown > SIZE_MAX / item_size)
        return false;
    void *items;
    memcpy(&items, array, sizeof items);
    items = realloc(items, grown * item_size);
    if (!items)
        return false;
    memcpy(array, &items, sizeof items);
    *capacity = grown;
    return true;
}

bool array_duplicate(void *copy, const void *items, size_t n_items, size_t item_size)
{
    void *copied = NULL;
    if (items && n_items) {
        copied = malloc(n_items * item_size);
        if (!copied)
            return false;
        memcpy(copied, items, n_items * item_size);
    }
    memcpy(copy, &copied, sizeof copied);
    return true;
}
