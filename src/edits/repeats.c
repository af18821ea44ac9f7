#include "edits/repeats.h"

/* Places that are searched at once. */
enum {
    SEARCH_RUN = 32
};

/* Whether a place in the run ends in the last token, and has the same one `back` before it. */
ALWAYS_INLINE bool run_ends_alike(const int32_t *run, const int32_t *last, size_t back)
{
    int32_t found = 0;
    for (size_t i = 0; i < SEARCH_RUN; i++)
        found |= -(run[i] == *last) & -(*(run + i - back) == *(last - back));
    return found;
}

/* Most last tokens are rare. A common one, like a comma, needs the token before it too. */
static bool run_may_match(const int32_t *run, const int32_t *last, size_t min_length)
{
    return !min_length ||
           (run_ends_alike(run, last, 0) && (min_length < 2 || run_ends_alike(run, last, 1)));
}

/* The Z algorithm, run backwards. Places that cannot match `min_length` tokens may be passed over,
 * and then have no length to look up. */
struct repeats find_repeats(const struct history *history, size_t window, size_t min_length)
{
    size_t n = min_size(window, history->length);
    if (n < 2)
        return (struct repeats){0};
    const int32_t *last = history->tokens + history->length - 1;
    uint32_t *lengths = history->repeats, *distances = lengths + n;
    size_t count = 0, back = min_length > 1, end = n - back;
    const int32_t last_token = *last, earlier_token = *(last - back);

    /* The match that reaches furthest back, as distances from and up to. */
    size_t box_from = 0, box_to = 0;
    for (size_t run = 1; run < end; run += SEARCH_RUN) {
        size_t run_end = min_size(run + SEARCH_RUN, end);
        if (run + SEARCH_RUN <= end && !run_may_match(last - (run_end - 1), last, min_length))
            continue;
        for (size_t distance = run; distance < run_end; distance++) {
            const int32_t *place = last - distance;
            size_t length = 0;
            if (*place == last_token && *(place - back) == earlier_token) {
                if (distance + back < box_to)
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
