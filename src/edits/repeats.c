#include "edits/repeats.h"

/* Tokens that are searched at once for the last one. */
enum {
    SEARCH_RUN = 32
};

static bool run_holds(const int32_t *run, int32_t token)
{
    int32_t found = 0;
    for (size_t i = 0; i < SEARCH_RUN; i++)
        found |= -(run[i] == token);
    return found;
}

/* The Z algorithm, run backwards. Places that do not hold the last token match nothing and are
 * passed over; the algorithm never looks their lengths up. */
struct repeats find_repeats(const struct history *history, size_t window, size_t min_length)
{
    size_t n = min_size(window, history->length);
    if (n < 2)
        return (struct repeats){0};
    const int32_t *last = history->tokens + history->length - 1;
    uint32_t *lengths = history->repeats, *distances = lengths + n;
    size_t count = 0;

    /* The match that reaches furthest back, as distances from and up to. */
    size_t box_from = 0, box_to = 0;
    for (size_t run = 1; run < n; run += SEARCH_RUN) {
        size_t run_end = min_size(run + SEARCH_RUN, n);
        if (min_length && run + SEARCH_RUN <= n && !run_holds(last - (run_end - 1), *last))
            continue;
        for (size_t distance = run; distance < run_end; distance++) {
            const int32_t *place = last - distance;
            size_t length = 0;
            if (*place == *last) {
                if (distance < box_to)
                    length = min_size(lengths[distance - box_from], box_to - distance);
                while (distance + length < n && *(place - length) == *(last - length))
                    length++;
                if (distance + length > box_to) {
                    box_from = distance;
                    box_to = distance + length;
                }
            } else if (min_length) {
                continue;
            }
            lengths[distance] = (uint32_t)length;
            distances[count] = (uint32_t)distance;
            count += length >= min_length;
        }
    }
    return (struct repeats){last + 1, distances, lengths, count};
}
