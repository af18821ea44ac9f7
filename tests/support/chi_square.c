#include "support/chi_square.h"

#define N_GROUPS 16
#define LEAST_EXPECTED 10

struct group {
    double expected, observed;
};

static double deviations(const struct group *groups)
{
    /* A group that expects too little joins the next, or at the end the one before. */
    struct group pooled[N_GROUPS] = {{0}};
    double expected_later = 0;
    for (size_t i = 0; i < N_GROUPS; i++)
        expected_later += groups[i].expected;
    size_t last = 0;
    for (size_t i = 0; i < N_GROUPS; i++) {
        last += pooled[last].expected >= LEAST_EXPECTED && expected_later >= LEAST_EXPECTED;
        pooled[last].expected += groups[i].expected;
        pooled[last].observed += groups[i].observed;
        expected_later -= groups[i].expected;
    }
    if (last == 0)
        return 0;

    double statistic = 0;
    for (size_t i = 0; i <= last; i++)
        statistic += pow(pooled[i].observed - pooled[i].expected, 2) / pooled[i].expected;

    /* Wilson and Hilferty: the cube root of a chi-square is nearly normal. */
    double variance = 2 / (9.0 * (double)last);
    return fmax(0, (cbrt(statistic / (double)last) - 1 + variance) / sqrt(variance));
}

double misfit(struct distribution expected, const size_t *counts, size_t n_vocab)
{
    size_t n_draws = 0, n_listed = 0;
    for (size_t id = 0; id < n_vocab; id++)
        n_draws += counts[id];

    struct group by_rank[N_GROUPS] = {{0}}, by_id[N_GROUPS] = {{0}}, by_lane[N_GROUPS] = {{0}};
    double mass = 0;
    for (size_t i = 0; i < expected.n && expected.probs[i] > 0; i++) {
        size_t id = (size_t)expected.ids[i];
        size_t slice = expected.n <= N_GROUPS ? i : MIN((size_t)(mass * N_GROUPS), N_GROUPS - 1);
        struct group *groups[] = {&by_rank[slice], &by_id[id * N_GROUPS / n_vocab],
                                  &by_lane[id % N_GROUPS]};
        for (size_t j = 0; j < COUNT(groups); j++) {
            groups[j]->expected += expected.probs[i] * (double)n_draws;
            groups[j]->observed += (double)counts[id];
        }
        mass += expected.probs[i];
        n_listed += counts[id];
    }
    if (n_listed != n_draws || n_draws == 0 || !is_close(mass, 1, 1e-4))
        return INFINITY;
    return fmax(deviations(by_rank), fmax(deviations(by_id), deviations(by_lane)));
}
