/* What a draw means, written for clarity alone: float64, with everything sorted. It shares no code
 * with the library and calls none of it. */
#ifndef TESTS_REFERENCE_REFERENCE_H
#define TESTS_REFERENCE_REFERENCE_H

#include "support/scenario.h"

/* The promised accuracy: relative for a probability, absolute for the mass at a cut. */
#define ACCURACY 1e-5

/* ---- Settings ---- */

#define N_STAGES 12

/* The value given, else the dialect's, else the default. */
double reference_number(const struct recipe *recipe, sampling_setting setting);
#define NUMBER(setting) reference_number(recipe, SAMPLING_##setting)

void reference_order(const struct recipe *recipe, int32_t order[N_STAGES]);
bool reference_mirostat_is_alone(const struct recipe *recipe);

/* ---- Edits ---- */

/* The row after the mask and every edit but the thinking budget. */
float *reference_edit(const struct scenario *scenario);

/* SAMPLING_OK, or the error that an edited row calls for. */
sampling_status reference_status(const float *edited, size_t n);

struct thinking {
    bool is_open;
    int32_t forced_token; /* or -1 */
};

struct thinking reference_thinking(const struct recipe *recipe);

/* ---- Distributions ---- */

struct token {
    int32_t id;
    double logit, logprob, prob;
};

struct survivors {
    struct token *tokens; /* in rank order */
    size_t n;
    double temperature;
};

/* The tokens that are neither -inf nor NaN, without probabilities. */
struct survivors reference_rank(const float *logits, size_t n);

/* Those of them that share the probability. Temperature 0 leaves rank 1. */
struct survivors reference_softmax(struct survivors ranked, double temperature);

struct survivors reference_keep(struct survivors survivors, const bool *keep);
double reference_entropy(struct survivors survivors);

/* ---- Stages ---- */

/* What mirostat and adaptive-p remember. */
struct learned {
    double mu, weighted_sum, total_weight;
};

struct learned reference_start(const struct recipe *recipe);

/* `prob` is the accepted token's in the draw, and `original_prob` its one before adaptive-p. */
void reference_learn(const struct recipe *recipe, struct learned *learned, double prob,
                     double original_prob);

bool reference_is_on(const struct recipe *recipe, sampling_setting stage);

/* A positive `slack` errs that much toward a higher temperature. */
double reference_temperature(const struct recipe *recipe, struct survivors survivors, double slack);

struct survivors reference_adapt(const struct recipe *recipe, const struct learned *learned,
                                 struct survivors survivors);

enum verdict {
    CUT_EXACT,
    CUT_NEAR_BOUNDARY, /* it differs, but only within ACCURACY of the boundary */
    CUT_WRONG
};

/* Judges a cut, given as a flag for each survivor, and tells how many the exact one keeps. */
enum verdict reference_judge(const struct recipe *recipe, const struct learned *learned,
                             sampling_setting stage, struct survivors survivors, const bool *keep,
                             size_t *n_expected);

/* The same for typical-p, the one cut that does not go by rank. */
enum verdict reference_judge_typical(const struct recipe *recipe, struct survivors survivors,
                                     const bool *keep, size_t *n_expected);

#endif
