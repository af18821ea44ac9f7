/* "Don't repeat yourself": a penalty that grows with the repeat a token would extend. */
#include "edits/edits.h"
#include "edits/repeats.h"
#include "maths.h"

/* ln(FLT_MAX), past which the power is not raised. */
#define LARGEST_LOG_POWER 88.7228391

/* The first breaker that begins with the token, which is also the shortest; n_entries if none. */
static size_t first_breaker(const struct list *breakers, int32_t token)
{
    size_t low = 0, high = breakers->n_entries;
    if (!breakers->mask || !bitmap_has(breakers->mask, (size_t)token))
        return high;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (breakers->ids[breakers->starts[middle]] < token)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_breaker_alone(const struct list *breakers, int32_t token)
{
    size_t first = first_breaker(breakers, token);
    return first < breakers->n_entries && breakers->lengths[first] == 1;
}

/* How many tokens follow the breaker that began last, looking back at most `reach`; else SIZE_MAX.
 */
static size_t tokens_since_breaker(const struct list *breakers, const struct history *history,
                                   size_t reach)
{
    for (size_t back = 1; breakers->n_entries && back <= reach; back++) {
        size_t start = history->length - back, longest = 0;
        int32_t token = history->tokens[start];
        for (size_t i = first_breaker(breakers, token); i < breakers->n_entries; i++) {
            const int32_t *ids = breakers->ids + breakers->starts[i];
            size_t length = breakers->lengths[i];
            if (ids[0] != token || length > back)
                break;
            if (history_has_sequence(history, start, start + length, ids, length))
                longest = length;
        }
        if (longest)
            return back - longest;
    }
    return SIZE_MAX;
}

void edit_dry(struct view *view, const struct settings *settings, const struct history *history)
{
    double multiplier = setting_number(settings, SAMPLING_DRY_MULTIPLIER);
    size_t allowed = setting_size(settings, SAMPLING_DRY_ALLOWED_LENGTH);
    size_t window = min_size(setting_size(settings, SAMPLING_DRY_PENALTY_LAST_N), history->length);
    if (multiplier == 0 || window <= allowed)
        return;
    struct repeats repeats = find_repeats(history, window, allowed);

    /* By token: 1 plus the longest repeat that it would extend. Only the entries used are cleared.
     */
    uint32_t *longest = view->scratch->payloads, longest_of_all = 0;
    for (size_t i = 0; i < repeats.count; i++)
        longest[repeat_sequel(&repeats, i)] = 0;
    for (size_t i = 0; i < repeats.count; i++) {
        uint32_t *entry = &longest[repeat_sequel(&repeats, i)];
        uint32_t length = (uint32_t)repeat_length(&repeats, i) + 1;
        *entry = length > *entry ? length : *entry;
        longest_of_all = length > longest_of_all ? length : longest_of_all;
    }

    double base = setting_number(settings, SAMPLING_DRY_BASE);
    double largest_exponent = base > 1 ? floor(LARGEST_LOG_POWER / portable_log(base)) : 0;

    /* A breaker further back than this would shorten no repeat enough to matter. */
    const struct list *breakers = setting_list(settings, SAMPLING_DRY_BREAKERS);
    size_t longest_that_counts = (size_t)fmin(longest_of_all, (double)allowed + largest_exponent);
    size_t reach = min_size(window, longest_that_counts + breakers->longest);
    size_t limit = repeats.count ? tokens_since_breaker(breakers, history, reach) : 0;
    if (limit < allowed)
        return;

    for (size_t i = 0; i < repeats.count; i++) {
        int32_t token = repeat_sequel(&repeats, i);
        size_t entry = longest[token];
        longest[token] = 0;
        if (!entry || is_breaker_alone(breakers, token))
            continue;
        double exponent = fmin((double)(min_size(entry - 1, limit) - allowed), largest_exponent);
        double penalty = multiplier * (exponent > 0 ? portable_pow(base, exponent) : 1);
        edit_distinct_biases(view, &token, &(float){(float)-fmin(penalty, FLT_MAX)}, 1);
    }
}
