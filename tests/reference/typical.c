#include "reference/reference.h"

#include <stdlib.h>

/* Tokens farther out have no mass, so the accuracy rule lets min_keep take any of them. */
#define MASSLESS_DISTANCE 70

struct placed {
    double distance; /* of the token's surprise from the entropy */
    size_t rank;
};

static int compare_distance(const void *left, const void *right)
{
    const struct placed *a = left, *b = right;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return a->rank < b->rank ? -1 : a->rank > b->rank;
}

/* Surprise and entropy are both measured from the top token's surprise, which keeps their
 * difference accurate at any temperature. */
static struct placed *sort_by_distance(struct survivors survivors)
{
    struct placed *order = NEW(struct placed, survivors.n);
    double top = survivors.tokens[0].logit, mean = 0;
    for (size_t i = 0; i < survivors.n; i++) {
        const struct token *token = &survivors.tokens[i];
        double gap = token->logit == top ? 0 : (top - token->logit) / survivors.temperature;
        order[i] = (struct placed){gap, i};
        mean += token->prob > 0 ? token->prob * gap : 0;
    }
    for (size_t i = 0; i < survivors.n; i++)
        order[i].distance = fabs(order[i].distance - mean);
    qsort(order, survivors.n, sizeof *order, compare_distance);
    return order;
}

/* Whether the cut is right for some entropy and some p within ACCURACY of the true ones. */
static bool is_near(const struct recipe *recipe, struct survivors survivors,
                    const struct placed *order, const bool *keep)
{
    double farthest_kept = 0, nearest_dropped = INFINITY, mass = 0;
    size_t n_kept = 0;
    for (size_t i = 0; i < survivors.n; i++)
        if (keep[order[i].rank]) {
            farthest_kept = fmin(order[i].distance, MASSLESS_DISTANCE);
            mass += survivors.tokens[order[i].rank].prob;
            n_kept++;
        } else {
            nearest_dropped = fmin(nearest_dropped, order[i].distance);
        }

    /* Any kept token at the rim may be the one that was added last. */
    bool keeps_ties = NUMBER(KEEP_TIES);
    double last_mass = 0;
    size_t n_last = 0;
    for (size_t i = 0; i < survivors.n; i++)
        if (keep[order[i].rank] && order[i].distance >= farthest_kept - 2 * ACCURACY) {
            double prob = survivors.tokens[order[i].rank].prob;
            last_mass = keeps_ties ? last_mass + prob : fmax(last_mass, prob);
            n_last = keeps_ties ? n_last + 1 : 1;
        }
    for (size_t i = 1; i < survivors.n; i++)
        if (survivors.tokens[i].logit == survivors.tokens[i - 1].logit && keep[i] != keep[i - 1] &&
            (keep[i] || (keeps_ties && (double)n_kept != NUMBER(MIN_KEEP))))
            return false;

    double p = NUMBER(TYPICAL_P), least = fmin(fmax(NUMBER(MIN_KEEP), 1), (double)survivors.n);
    bool is_enough = mass >= p - ACCURACY && (double)n_kept >= least;
    bool needs_last = mass - last_mass < p + ACCURACY || (double)(n_kept - n_last) < least;
    return farthest_kept <= nearest_dropped + 2 * ACCURACY && is_enough && needs_last;
}

enum verdict reference_judge_typical(const struct recipe *recipe, struct survivors survivors,
                                     const bool *keep, size_t *n_expected)
{
    const struct placed *order = sort_by_distance(survivors);
    double p = NUMBER(TYPICAL_P), mass = 0;
    size_t n = 0;
    while (n < survivors.n && (mass < p || n == 0))
        mass += survivors.tokens[order[n++].rank].prob;
    while (n < survivors.n && order[n].distance == order[n - 1].distance && NUMBER(KEEP_TIES))
        n++;
    n = MAX(n, (size_t)fmin(NUMBER(MIN_KEEP), (double)survivors.n));

    *n_expected = n;
    for (size_t i = 0; i < survivors.n; i++)
        if (keep[order[i].rank] != (i < n))
            return is_near(recipe, survivors, order, keep) ? CUT_NEAR_BOUNDARY : CUT_WRONG;
    return CUT_EXACT;
}
