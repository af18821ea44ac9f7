/* Token ids in ascending order. */
#ifndef SAMPLING_ID_SET_H
#define SAMPLING_ID_SET_H

#include "internal.h"

struct id_set {
    const int32_t *ids;
    size_t count;
};

/* How many of the set are below the id. */
static inline size_t ids_below(struct id_set set, int32_t id)
{
    size_t low = 0, high = set.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (set.ids[middle] < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static inline bool id_set_has(struct id_set set, int32_t id)
{
    size_t index = ids_below(set, id);
    return index < set.count && set.ids[index] == id;
}

#endif
