/* Checks against values worked out from the definitions. Each also compares with the reference, so
 * these values test the reference too. */
#ifndef TESTS_SUPPORT_EXAMPLES_H
#define TESTS_SUPPORT_EXAMPLES_H

#include "support/agreement.h"
#include "support/generate.h"

/* Survivors and probabilities are in rank order, and the probabilities have four decimals. */
#define assert_survivors(scenario, ...) check_survivors(scenario, IDS(__VA_ARGS__), HERE)
#define assert_probs(scenario, ...) check_probs(scenario, FLOATS(__VA_ARGS__), HERE)
#define assert_edited(scenario, ...) check_edited(scenario, FLOATS(__VA_ARGS__), HERE)
#define assert_fails(scenario, expected) assert_status(check_example(scenario).status, expected)
#define HERE __FILE__, __LINE__

struct outcome check_example(const struct scenario *scenario);
void check_survivors(const struct scenario *scenario, const int32_t *ids, size_t n,
                     const char *file, int line);
void check_probs(const struct scenario *scenario, const float *probs, size_t n, const char *file,
                 int line);
void check_edited(const struct scenario *scenario, const float *logits, size_t n, const char *file,
                  int line);

/* Compares one stage with the reference, on few tokens and on many thousands, since the library
 * holds those in different forms. Some case must leave at least `widest` tokens. */
void check_stage_in_both_forms(sampling_setting stage, size_t widest);

/* Compares one kind of edit with the reference, on short and long rows. */
void check_edit(void (*add_edit)(struct rng *rng, struct scenario *scenario));

/* Compares with the reference over a run of drawn and accepted tokens, and of some tokens that are
 * accepted without being drawn, which teach nothing. */
void check_learning(sampling_setting stage);

#endif
