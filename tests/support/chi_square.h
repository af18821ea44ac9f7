/* Tests of drawn tokens against a distribution. A right sampler fails one about once in a million
 * seeds, and the seeds are fixed. */
#ifndef TESTS_SUPPORT_CHI_SQUARE_H
#define TESTS_SUPPORT_CHI_SQUARE_H

#include "support/scenario.h"

#define MAX_DEVIATIONS 4.75

/* How far the counts, indexed by id, stray from the distribution, in deviations of a normal. It is
 * the worst of three groupings of the tokens: by rank, by id and by vector lane. A count outside
 * the distribution gives infinity. */
double misfit(struct distribution expected, const size_t *counts, size_t n_vocab);

#define assert_fits(expected, counts, n_vocab)                                                     \
    assert_close(misfit(expected, counts, n_vocab), 0, MAX_DEVIATIONS)

/* For an event of probability p that came up `count` times in n trials. */
#define assert_frequency(count, n, p)                                                              \
    assert_close((double)(count), (n) * (p), MAX_DEVIATIONS * sqrt((n) * (p) * (1 - (p))))

#endif
