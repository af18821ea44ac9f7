/* The stages. Each does nothing while its setting is off, and is given at least two survivors or a
 * description that may hold one. */
#ifndef SAMPLING_STAGES_H
#define SAMPLING_STAGES_H

#include "history/history.h"
#include "survivors/survivors.h"

struct stage_context {
    const struct settings *settings;
    struct feedback feedback;
    struct random random;
    size_t n_vocab;

    /* Results. */
    double temperature;
    bool reweighted;
    struct rescaling original_logprobs; /* as they were before that */
};

INTERNAL void apply_adaptive_p(struct survivors *survivors, struct stage_context *context);
INTERNAL void apply_epsilon_cutoff(struct survivors *survivors, struct stage_context *context);
INTERNAL void apply_eta_cutoff(struct survivors *survivors, struct stage_context *context);
INTERNAL void apply_min_p(struct survivors *survivors, struct stage_context *context);
INTERNAL void apply_mirostat(struct survivors *survivors, struct stage_context *context);
INTERNAL void apply_temperature(struct survivors *survivors, struct stage_context *context);
INTERNAL void apply_top_h(struct survivors *survivors, struct stage_context *context);
INTERNAL void apply_top_k(struct survivors *survivors, struct stage_context *context);
INTERNAL void apply_top_n_sigma(struct survivors *survivors, struct stage_context *context);
INTERNAL void apply_top_p(struct survivors *survivors, struct stage_context *context);
INTERNAL void apply_typical_p(struct survivors *survivors, struct stage_context *context);
INTERNAL void apply_xtc(struct survivors *survivors, struct stage_context *context);

/* The new feedback, once a drawn token has been accepted. */
INTERNAL double mirostat_learn(const struct settings *settings, double feedback, double surprise);
INTERNAL double adaptive_p_learn(const struct settings *settings, double feedback,
                                 double original_probability);

static inline size_t min_keep_of(const struct stage_context *context)
{
    return setting_size(context->settings, SAMPLING_MIN_KEEP);
}

#endif
