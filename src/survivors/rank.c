/* Operations that follow the rank order and need no exponential. */
#include "maths.h"
#include "survivors/select.h"
#include "survivors/sort.h"
#include "survivors/weigher.h"

enum {
    /* Survivors spread over more blocks than this cost more to list than to draw from. */
    LISTED_BLOCKS = 48,
    /* Fewer candidates than this are cheaper to sort whole than to trim first. */
    UNTRIMMED = 96,
    /* With more tokens than this wanted from each lane, even the lowest lane maximum is too high.
     */
    LIKELY_DEPTH = 5,
    /* With so many folded maxima for each token wanted, few of the first k share one. */
    FOLDS_A_TOKEN = 6,
};

static struct tokens list_of(const struct survivors *survivors)
{
    return (struct tokens){scratch_of(survivors)->list_ids, scratch_of(survivors)->list_logits};
}

/* A logit that the first k tokens all reach: the kth of the lane maxima, since each is a token. So
 * are the maxima of several lanes, which are quicker to select from. */
static float bound_first(const struct survivors *survivors, size_t k)
{
    const struct kernels *kernels = kernels_of(survivors);
    const struct scratch *scratch = scratch_of(survivors);
    size_t n_lanes = survivors->view->n_blocks * LANES;
    if (k == 1)
        return survivors->top_logit;
    if (k > n_lanes)
        return survivors->cut.logit;
    const float *maxima = scratch->lane_maxima;
    size_t n_maxima = n_lanes, n_folds = round_up(FOLDS_A_TOKEN * k, GROUP);
    if (2 * n_folds <= n_lanes) {
        /* An odd stride spreads out a lane that is high in every block. */
        float *folded = scratch->keys + n_lanes;
        kernels->fold(maxima, n_lanes, n_folds + 1, n_folds, folded);
        maxima = folded;
        n_maxima = n_folds;
    }
    float bound = select_crossing(kernels, maxima, NULL, n_maxima, (double)k, scratch->keys).key;
    return bound > survivors->cut.logit ? bound : survivors->cut.logit;
}

/* When k nears the number of lanes, a higher bound usually does: tokens strewn at random would fill
 * only this many lanes, and those of real rows bunch together more. */
static size_t lanes_likely_filled(size_t k, size_t n_lanes)
{
    if (k < n_lanes / 3)
        return k;
    double tokens_a_lane = 1.15 * (double)k / (double)n_lanes;
    return (size_t)((double)n_lanes * (1 - portable_exp(-tokens_a_lane))) + 1;
}

static size_t collect_first(const struct survivors *survivors, size_t k)
{
    size_t n_full_lanes = survivors->view->n_vocab / BLOCK * LANES;
    size_t likely = k < n_full_lanes * LIKELY_DEPTH ? lanes_likely_filled(k, n_full_lanes) : k;
    if (likely < k) {
        size_t n = collect_survivors(survivors, bound_first(survivors, likely), k, SIZE_MAX);
        if (n >= k)
            return n;
    }
    return collect_survivors(survivors, bound_first(survivors, k), k, SIZE_MAX);
}

static size_t drop_ties(struct tokens tokens, size_t n, float tied, size_t n_kept)
{
    size_t count = 0, n_seen = 0;
    for (size_t i = 0; i < n; i++) {
        bool is_tie = tokens.logits[i] == tied;
        tokens.logits[count] = tokens.logits[i];
        tokens.ids[count] = tokens.ids[i];
        n_seen += is_tie;
        count += !is_tie | (n_seen <= n_kept);
    }
    return count;
}

/* Cuts n candidates down to the first k by rank, still in id order. */
static void trim_candidates(const struct survivors *survivors, size_t n, size_t k)
{
    const struct kernels *kernels = kernels_of(survivors);
    struct tokens candidates = candidates_from(survivors, 0);
    size_t used = round_up(n, GROUP) + GROUP;
    bool has_room = 2 * used <= scratch_of(survivors)->n_keys;
    struct crossing last = select_crossing(kernels, candidates.logits, NULL, n, (double)k,
                                           candidates.logits + (has_room ? used : 0));
    if (has_room)
        n = kernels->filter(candidates.logits, candidates.ids, round_up(n, LANES), last.key,
                            INFINITY, candidates.logits, candidates.ids);
    else
        n = collect_survivors(survivors, last.key, k, SIZE_MAX);
    if (n > k)
        drop_ties(candidates, n, last.key, k - last.n_above);
    pad_to_group(candidates.logits, k);
}

static size_t rank_description(const struct survivors *survivors, size_t k, struct tokens ranked)
{
    size_t n = collect_first(survivors, k);
    if (n > k && n > UNTRIMMED) {
        trim_candidates(survivors, n, k);
        n = k;
    }
    sort_by_rank(kernels_of(survivors), candidates_from(survivors, 0), n, ranked, min_size(n, k));
    return min_size(n, k);
}

size_t survivors_rank(struct survivors *survivors, size_t k, int32_t *ids, float *logits)
{
    survivors_settle(survivors);
    if (!k)
        return 0;
    size_t n = min_size(k, survivors->n_listed);
    if (n) {
        memcpy(ids, list_of(survivors).ids, n * sizeof *ids);
        memcpy(logits, list_of(survivors).logits, n * sizeof *logits);
    } else {
        n = rank_description(survivors, k, (struct tokens){ids, logits});
    }
    for (size_t i = 0; i < n; i++)
        logits[i] += 0.0F;
    return n;
}

struct cut cut_at_rank(const struct survivors *survivors, size_t k)
{
    if (survivors->n_listed) {
        size_t last = min_size(k, survivors->n_listed) - 1;
        return (struct cut){list_of(survivors).logits[last], (int32_t)last};
    }
    size_t n = collect_first(survivors, k);
    if (n < k)
        return survivors->cut;
    float *keys = scratch_of(survivors)->keys;
    struct crossing last = select_crossing(kernels_of(survivors), keys, NULL, n, (double)k, keys);
    return (struct cut){last.key, find_between(survivors, last.key, last.key, k - last.n_above)};
}

void set_list_length(struct survivors *survivors, size_t count)
{
    pad_to_group(list_of(survivors).logits, count);
    survivors->n_listed = count;
    survivors->top_logit = list_of(survivors).logits[0] + 0.0F;
    survivors->known_mass = 0;
}

static void list_if_few(struct survivors *survivors)
{
    const float *maxima = scratch_of(survivors)->block_maxima;
    size_t n_blocks = survivors->view->n_blocks;
    struct tally reaching =
        kernels_of(survivors)->tally(maxima, NULL, round_up(n_blocks, LANES), survivors->cut.logit);
    /* Blocks whose top is a tie may lie past the cut, so they are left to the limit below. */
    if (reaching.n_above > LISTED_BLOCKS)
        return;
    size_t n = collect_survivors(survivors, survivors->cut.logit, SIZE_MAX, SORT_FEW);
    if (n > SORT_FEW)
        return;
    sort_by_rank(kernels_of(survivors), candidates_from(survivors, 0), n, list_of(survivors), n);
    set_list_length(survivors, n);
}

void keep_through(struct survivors *survivors, struct cut cut)
{
    struct tokens list = list_of(survivors);
    size_t n = survivors->n_listed;
    if (n) {
        while (n > 1 && !cut_keeps(cut, list.logits[n - 1], list.ids[n - 1]))
            n--;
        set_list_length(survivors, n);
        return;
    }
    if (cut_covers(survivors->cut, cut))
        survivors->cut = cut;
    if (cut.logit >= weigher_for(survivors).lowest)
        survivors->known_mass = 0;
    list_if_few(survivors);
}

void survivors_keep_by_rank(struct survivors *survivors, size_t k, bool keep_ties)
{
    if (k >= (survivors->n_listed ? survivors->n_listed : survivors->view->n_vocab) && k > 1)
        return;
    if (keep_ties)
        keep_through(survivors, (struct cut){cut_at_rank(survivors, k).logit, EVERY_TIE});
    else if (survivors->n_listed)
        set_list_length(survivors, k);
    else if (k <= LIST_CAPACITY)
        set_list_length(survivors, rank_description(survivors, k, list_of(survivors)));
    else
        keep_through(survivors, cut_at_rank(survivors, k));
}

void survivors_keep_at_least(struct survivors *survivors, double logit, size_t min_keep)
{
    float floor = logit < survivors->top_logit ? float_reaching(logit) : survivors->top_logit;
    if (min_keep > 1 && count_between(survivors, floor, INFINITY) < min_keep)
        survivors_keep_by_rank(survivors, min_keep, false);
    else
        keep_through(survivors, (struct cut){floor, EVERY_TIE});
}
