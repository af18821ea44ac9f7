/* The edits: changes to single logits, made before the stages and in a fixed order. */
#ifndef SAMPLING_EDITS_H
#define SAMPLING_EDITS_H

#include "history/history.h"
#include "survivors/view.h"

/* Applies them all to an opened view. The step has been checked. */
INTERNAL void edit_view(struct view *view, const struct settings *settings,
                        const struct history *history, const sampling_step *step);

/* Ids may repeat in the second. */
INTERNAL void edit_distinct_biases(struct view *view, const int32_t *ids, const float *biases,
                                   size_t n);
INTERNAL void edit_biases(struct view *view, const int32_t *ids, const float *biases, size_t n);
INTERNAL void edit_penalties(struct view *view, const struct settings *settings,
                             const struct counts *counts);
INTERNAL void edit_dry(struct view *view, const struct settings *settings,
                       const struct history *history);
INTERNAL void edit_ngram_ban(struct view *view, const struct settings *settings,
                             const struct history *history);
INTERNAL void edit_finish_bans(struct view *view, const struct settings *settings,
                               const struct history *history);

/* Sequences without biases are banned. */
INTERNAL void edit_sequences(struct view *view, const struct settings *settings,
                             const struct history *history, const struct list *sequences);

/* The token that a spent thinking budget forces, or -1. */
INTERNAL int32_t forced_token(const struct settings *settings, const struct history *history);

#endif
