/* Compares the library with the reference.
 *
 * A cut may differ near its boundary, and on a long flat row every token is that near. So the
 * reference judges each cut that sampling_explain reports, then goes on from what the library kept.
 * No case is skipped, and those that needed the tolerance are counted. */
#ifndef TESTS_SUPPORT_AGREEMENT_H
#define TESTS_SUPPORT_AGREEMENT_H

#include "reference/reference.h"

struct outcome {
    sampling_status status;
    float *edited;
    struct survivors ranked; /* the edited row */
    double temperature;
    struct survivors original; /* before adaptive-p */
    struct survivors final;
    bool is_adapted;
    int32_t token; /* the last that was drawn */
};

/* Checks explain, candidates, distribution, draw and score, with logprobs in a random mode. */
struct outcome check_scenario(struct rng *rng, const struct scenario *scenario);

/* The same for a sampler that has the scenario's settings and history, and has learned from it. */
struct outcome check_sampler(struct rng *rng, const struct scenario *scenario,
                             sampling_sampler *sampler, const struct learned *learned);

/* for_each_seed, which also checks that few scenarios end in an error or near a boundary. */
void for_each_scenario(size_t n_seeds, void (*property)(struct rng *rng));

/* Fails unless the value is as accurate as promised, or `looseness` times less. */
void check_prob(int32_t id, double actual, double expected, double looseness);
void check_logprob(int32_t id, double actual, double expected, double looseness);

/* The token's entry, or NULL. */
const struct token *find_token(struct survivors survivors, int32_t id);

#endif
