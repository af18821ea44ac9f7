/* One row's way through a sampler: checks, edits, stages, and what is reported about a token. */
#ifndef SAMPLING_PASS_H
#define SAMPLING_PASS_H

#include "sampler.h"
#include "sized.h"
#include "stages/stages.h"
#include "workspace.h"

/* What a caller gives for one position. The step and the logprobs may be NULL. */
struct position {
    struct row row;
    const sampling_step *step;
    sampling_logprobs *logprobs;
};

struct pass {
    sampling_sampler *sampler;
    struct view *view;
    struct row row;
    sampling_step step;
    sampling_logprobs *logprobs;
    struct survivors survivors;
    struct stage_context context;
};

/* Checks the input, and takes the row through the mask and the edits. */
INTERNAL sampling_status pass_begin(struct pass *pass, sampling_workspace *work,
                                    sampling_sampler *sampler, const struct position *position);

/* Runs the stage at an index of the order. */
INTERNAL void pass_run_stage(struct pass *pass, size_t index);

/* Begins, and runs every stage. */
INTERNAL sampling_status pass_through_stages(struct pass *pass, sampling_workspace *work,
                                             sampling_sampler *sampler,
                                             const struct position *position);

/* Writes the logprobs, if any were asked for. The survivors may be gone afterwards. */
INTERNAL void pass_report(struct pass *pass, int32_t token);

/* Reports, and leaves the sampler its note of the drawn token. */
INTERNAL sampling_status pass_end(struct pass *pass, int32_t token);

/* Takes the view back to what it was before the stages, or to the row as it was given. */
INTERNAL void pass_restore_edited(struct pass *pass);
INTERNAL void pass_restore_raw(struct pass *pass);

/* All of a draw, and of a draw that is accepted. Call them in the default float mode. */
INTERNAL sampling_status draw_position(sampling_workspace *work, sampling_sampler *sampler,
                                       const struct position *position, int32_t *token);
INTERNAL sampling_status next_position(sampling_workspace *work, sampling_sampler *sampler,
                                       const struct position *position, int32_t *token);

/* Refuses a NULL sampler, leaving the message on the workspace. */
INTERNAL sampling_status check_sampler(sampling_workspace *work, const sampling_sampler *sampler);

INTERNAL sampling_status check_logprobs(const sampling_logprobs *logprobs, size_t n_vocab,
                                        struct error *error);

#endif
