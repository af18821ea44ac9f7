/* Cuts that keep a share of the mass: from the top, or outward from the mean. */
#include "maths.h"
#include "survivors/select.h"
#include "survivors/weigher.h"

/* Each failed search for enough candidates lowers their least weight by this much. */
#define SEARCH_STEP 16.0

static double mass_to_reach(double p, double total)
{
    return fmax(p * total * (1 - BOUNDARY_SLACK), DBL_MIN);
}

/* How many of the ties it takes to add `remainder`. */
static size_t ties_to_reach(double remainder, double weight, size_t n_ties)
{
    if (remainder <= 0)
        return 0;
    double needed = ceil(remainder / weight);
    return needed < (double)n_ties ? (size_t)needed : n_ties;
}

/* Orders by logit, or by nearness if `centering` is given. Most rows reach the target with few
 * tokens, so it starts with the heavy ones and takes in lighter ones only as needed. */
static struct crossing find_mass_crossing(struct survivors *survivors,
                                          const struct weigher *weigher, double p,
                                          const struct centering *centering)
{
    const struct kernels *kernels = kernels_of(survivors);
    float *keys = scratch_of(survivors)->keys, *weights = scratch_of(survivors)->payloads;
    double total = total_mass(survivors, weigher), target = mass_to_reach(p, total);
    double n_vocab = (double)survivors->view->n_vocab;

    /* Tokens that each weigh less than 1 / n_vocab of the mass to be left out cannot matter. */
    for (double divisor = SEARCH_STEP;; divisor *= SEARCH_STEP) {
        double level =
            survivors_logit_at_ratio(survivors, portable_log((total - target) / divisor));
        bool takes_all = survivors->n_listed || divisor > SEARCH_STEP * SEARCH_STEP * n_vocab ||
                         level <= survivors->cut.logit;
        float lowest = takes_all ? LOWEST_LOGIT : float_reaching(level);
        float edge = centering ? center_logit(lowest, centering) : 0;
        if (!takes_all && (!(lowest <= survivors->top_logit) || edge > 0))
            continue;

        size_t n = collect_logits(survivors, lowest);
        double reached = weigh_array(weigher, keys, n, weights);
        if (!takes_all && reached < target) {
            divisor *= reached * SEARCH_STEP < target ? SEARCH_STEP : 1;
            continue;
        }
        if (centering)
            kernels->nearness(keys, n, centering);
        struct crossing last = select_crossing(kernels, keys, weights, n, target, keys);
        /* A band that reaches the edge may lack tokens from beyond it. */
        if (takes_all || !centering || last.key > edge)
            return last;
    }
}

static void keep_list_by_mass(struct survivors *survivors, double p, size_t min_keep)
{
    struct weigher weigher = weigher_for(survivors);
    float *weights = scratch_of(survivors)->weights;
    size_t n = survivors->n_listed, count = 0;
    double target =
        mass_to_reach(p, weigh_array(&weigher, scratch_of(survivors)->list_logits, n, weights));
    for (double sum = 0; sum < target && count < n; count++)
        sum += weights[count];
    set_list_length(survivors, min_size(n, max_size(count, min_keep)));
}

void survivors_keep_by_mass(struct survivors *survivors, double p, size_t min_keep)
{
    survivors_settle(survivors);
    if (p == 0) {
        survivors_keep_by_rank(survivors, max_size(min_keep, 1), false);
    } else if (survivors->n_listed) {
        keep_list_by_mass(survivors, p, min_keep);
    } else {
        struct cut nothing = {survivors->top_logit, -1};
        survivors->nucleus = (struct nucleus){
            .pending = true,
            .p = p,
            .temperature = survivors->temperature,
            .among = survivors->cut,
            .at_least = min_keep > 1 ? cut_at_rank(survivors, min_keep) : nothing,
        };
    }
}

struct survivors nucleus_source(const struct survivors *survivors)
{
    return (struct survivors){
        .top_logit = survivors->top_logit,
        .temperature = survivors->nucleus.temperature,
        .view = survivors->view,
        .cut = survivors->nucleus.among,
    };
}

void survivors_settle(struct survivors *survivors)
{
    struct nucleus *nucleus = &survivors->nucleus;
    if (!nucleus->pending)
        return;
    nucleus->pending = false;
    if (survivors_are_decided(survivors))
        return;
    struct survivors source = nucleus_source(survivors);
    struct weigher weigher = weigher_for(&source);
    struct crossing last = find_mass_crossing(&source, &weigher, nucleus->p, NULL);
    size_t n_ties = ties_to_reach(last.remainder, weigh_logit(&weigher, last.key), SIZE_MAX);
    struct cut cut = {last.key, find_between(&source, last.key, last.key, n_ties)};
    keep_through(survivors, cut_covers(cut, nucleus->at_least) ? cut : nucleus->at_least);
}

/* The tokens at one distance from the mean, on one side of it, as a range of ordinals. */
struct rim {
    uint32_t from, to; /* `to` is the first one past it */
    size_t count;
    size_t n_kept;
};

struct band {
    struct rim upper, lower;
    size_t count;
};

/* Each end of a rim is the lowest ordinal whose centred value reaches a level. The four searches
 * take turns, since each waits for its last step. */
static struct band find_rims(const struct centering *centering, float distance)
{
    float levels[4] = {distance, float_above(distance), -distance, float_above(-distance)};
    uint32_t first = float_ordinal(LOWEST_LOGIT), end = float_ordinal(centering->top) + 1;
    uint32_t found[4] = {first, first, first, first};
    for (uint32_t step = 1U << 31; step; step /= 2) {
        for (size_t i = 0; i < 4; i++) {
            bool is_short = center_logit(ordinal_float(found[i] + step - 1), centering) < levels[i];
            found[i] += step & -(uint32_t)(is_short & (step <= end - found[i]));
        }
    }
    return (struct band){.upper = {.from = found[0], .to = found[1]},
                         .lower = {.from = found[2], .to = found[3]}};
}

/* Equally near tokens are taken by rank, so the upper rim goes first. Without a weigher the
 * crossing counts tokens. */
static struct band find_band(const struct survivors *survivors, const struct centering *centering,
                             struct crossing last, const struct weigher *weigher, bool keep_ties)
{
    struct band band = find_rims(centering, -last.key);
    band.count = last.n_above;
    if (last.key == 0)
        band.upper.count = last.n_ties;
    else if (band.upper.from < band.upper.to)
        band.upper.count = count_between(survivors, ordinal_float(band.upper.from),
                                         ordinal_float(band.upper.to - 1));
    band.lower.count = last.n_ties - band.upper.count;
    struct rim *rims[] = {&band.upper, &band.lower};
    for (size_t i = 0; i < COUNT_OF(rims); i++) {
        struct rim *rim = rims[i];
        if (!rim->count)
            continue;
        double weight = weigher ? weigh_logit(weigher, ordinal_float(rim->from)) : 1;
        rim->n_kept = keep_ties ? rim->count : ties_to_reach(last.remainder, weight, rim->count);
        last.remainder -= weight * (double)rim->n_kept;
        band.count += rim->n_kept;
    }
    return band;
}

static void trim_rim(struct survivors *survivors, const struct rim *rim)
{
    if (rim->n_kept == rim->count)
        return;
    struct removal surplus = {
        .low = ordinal_float(rim->from), .high = ordinal_float(rim->to - 1), .last = EVERY_TIE};
    surplus.first = find_between(survivors, surplus.low, surplus.high, rim->n_kept + 1);
    remove_between(survivors, &surplus);
}

void survivors_keep_band(struct survivors *survivors, double p, size_t min_keep, bool keep_ties)
{
    survivors_settle(survivors);
    struct weigher weigher = weigher_for(survivors);
    /* Only a high temperature can make a distance near float32's limit matter. */
    float unit = survivors->temperature > 1 ? 0.25F : 1;
    double mean_drop = mean_log_ratio(survivors, &weigher) * survivors->temperature;
    struct centering centering = {survivors->top_logit, unit, (float)(mean_drop * unit)};

    struct crossing last = find_mass_crossing(survivors, &weigher, p, &centering);
    struct band band = find_band(survivors, &centering, last, &weigher, keep_ties);
    if (band.count < min_keep) {
        float *keys = scratch_of(survivors)->keys;
        size_t n = collect_logits(survivors, LOWEST_LOGIT);
        weigher.kernels->nearness(keys, n, &centering);
        last = select_crossing(weigher.kernels, keys, NULL, n, (double)min_size(n, min_keep), keys);
        band = find_band(survivors, &centering, last, NULL, false);
    }

    struct removal above = {
        .low = ordinal_float(band.upper.to), .high = INFINITY, .last = EVERY_TIE};
    keep_through(survivors, (struct cut){ordinal_float(band.lower.from), EVERY_TIE});
    trim_rim(survivors, &band.lower);
    trim_rim(survivors, &band.upper);
    remove_between(survivors, &above);
}
