/*
 * The survivors: the tokens still in play, and every operation that a stage or the draw needs.
 *
 * While they are many they are a description, a cut through the view's rank order. Once few they
 * are a sorted list. Only this folder knows which, and the choice depends on nothing but the
 * survivors and the operations so far, so a row draws the same token however it was masked, edited
 * or stored.
 */
#ifndef SAMPLING_SURVIVORS_H
#define SAMPLING_SURVIVORS_H

#include "id_set.h"
#include "random.h"
#include "survivors/view.h"

/* A place in the rank order: all above `logit`, and its ties up to and including `last_tie`. */
struct cut {
    float logit;
    int32_t last_tie;
};

/* A top-p cut not yet made. Finding it takes several passes, whereas testing one drawn token
 * against it usually takes none. Cuts by rank and temperatures may follow while it waits. */
struct nucleus {
    bool pending;
    double p;
    double temperature;
    struct cut among;    /* the survivors whose mass counts */
    struct cut at_least; /* kept whatever its mass */
};

struct survivors {
    /* Stages may read these two. */
    float top_logit;
    double temperature;

    struct view *view;
    struct cut cut;
    size_t n_listed; /* 0 while they are a description */
    struct nucleus nucleus;
    double known_mass; /* 0 until it is summed, and after any change */
};

/* Starts from all that a scanned view holds above -inf, or from the tokens at +inf if there are
 * any. */
INTERNAL sampling_status survivors_open(struct survivors *survivors, struct view *view,
                                        struct error *error);

/* Includes the finite tokens beside those at +inf, for a ranking that needs no probabilities. */
INTERNAL void survivors_admit_finite(struct survivors *survivors);

/* ---- Measures ---- */

/* True only if one token is left; false says nothing. */
static inline bool survivors_are_decided(const struct survivors *survivors)
{
    return survivors->n_listed == 1;
}

INTERNAL size_t survivors_count(struct survivors *survivors, double lowest_logit);

/* -ln of the top token's probability. */
INTERNAL double survivors_log_mass(struct survivors *survivors);
INTERNAL double survivors_entropy(struct survivors *survivors);

/* The population standard deviation of the logits. */
INTERNAL double survivors_deviation(struct survivors *survivors);

/* The logit whose probability is e^log_ratio times the top token's, or is `probability`. */
INTERNAL double survivors_logit_at_ratio(const struct survivors *survivors, double log_ratio);
INTERNAL double survivors_logit_at_probability(struct survivors *survivors, double probability);

/* Edited logits, and ranks from 1; -inf and 0 for a token that is gone. */
INTERNAL float survivors_logit_of(struct survivors *survivors, int32_t token);
INTERNAL void survivors_ranks_of(struct survivors *survivors, const int32_t *tokens, size_t n,
                                 int32_t *ranks);

/* Turns logits of survivors into log-probabilities. */
INTERNAL struct rescaling survivors_logprob_rescaling(struct survivors *survivors);

/* ---- Cuts. None leaves the survivors empty. ---- */

INTERNAL void survivors_keep_by_rank(struct survivors *survivors, size_t k, bool keep_ties);
INTERNAL void survivors_keep_at_least(struct survivors *survivors, double logit, size_t min_keep);
INTERNAL void survivors_keep_by_mass(struct survivors *survivors, double p, size_t min_keep);

/* Keeps the band of tokens nearest the mean logit whose mass reaches p. */
INTERNAL void survivors_keep_band(struct survivors *survivors, double p, size_t min_keep,
                                  bool keep_ties);

/* Removes the first n by rank, which must not be all, except the exempt ones. */
INTERNAL void survivors_remove_first(struct survivors *survivors, size_t n, struct id_set exempt);

/* ---- Other changes ---- */

/* Divides the logits by a temperature. 0 keeps rank 1 alone. */
INTERNAL void survivors_temper(struct survivors *survivors, double temperature);

/* Gives every survivor a new finite logit: `to_logits` turns n probabilities into them in place. */
INTERNAL void survivors_reweight(struct survivors *survivors,
                                 void (*to_logits)(float *values, size_t n, float parameter),
                                 float parameter);

/* ---- Results ---- */

/* Writes the first k by rank, or all if there are fewer, and returns how many. */
INTERNAL size_t survivors_rank(struct survivors *survivors, size_t k, int32_t *ids, float *logits);

/* The ids of all, in any order, valid until the next operation. */
INTERNAL const int32_t *survivors_ids(struct survivors *survivors, size_t *count);

/* Turns logits of survivors into probabilities, in place. */
INTERNAL void survivors_to_probabilities(struct survivors *survivors, float *values, size_t n);

/* A value for every token of the vocabulary. */
INTERNAL void survivors_write_probabilities(struct survivors *survivors, float *probs);
INTERNAL void survivors_write_logprobs(struct survivors *survivors, float *logprobs);

INTERNAL int32_t survivors_draw(struct survivors *survivors, struct random *random);

/* Draws in proportion to max(0, p - other[id] * other_scale), or to p if that is 0 throughout. */
INTERNAL int32_t survivors_draw_excess(struct survivors *survivors, const float *other,
                                       double other_scale, struct random *random);

/* Makes a pending top-p cut. After that, and until a cut or ranking, scratch->keys is free. */
INTERNAL void survivors_settle(struct survivors *survivors);

#endif
