/* Finds the earlier places where the history ended as it ends now. */
#ifndef SAMPLING_REPEATS_H
#define SAMPLING_REPEATS_H

#include "history/history.h"

/* Both arrays lie in the history's scratch memory. A place is known by its distance from the end.
 */
struct repeats {
    const int32_t *end;
    const uint32_t *distances;
    const uint32_t *lengths; /* by distance */
    size_t count;
};

/* The places in the last `window` tokens where at least `min_length` match. Linear in the window.
 */
INTERNAL struct repeats find_repeats(const struct history *history, size_t window,
                                     size_t min_length);

static inline size_t repeat_length(const struct repeats *repeats, size_t index)
{
    return repeats->lengths[repeats->distances[index]];
}

/* The token that came next there, and would extend the repeat. */
static inline int32_t repeat_sequel(const struct repeats *repeats, size_t index)
{
    return *(repeats->end - repeats->distances[index]);
}

#endif
