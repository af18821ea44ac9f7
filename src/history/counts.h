/* How often each token occurs in the penalty window, kept up as tokens come and go. */
#ifndef SAMPLING_COUNTS_H
#define SAMPLING_COUNTS_H

#include "internal.h"

/* The three arrays have an entry for each distinct token, in no order. */
struct counts {
    int32_t *ids;
    int32_t *in_prompt;
    int32_t *in_output;
    size_t n_distinct;
    size_t capacity;

    /* An open-addressed table from an id to its entry plus 1. There is memory for `capacity`
     * entries, but the part in use grows with n_distinct, which is mostly far less. */
    uint32_t *slots;
    size_t n_slots;
    uintptr_t salt;

    /* A mask of the tokens that have no entry. NULL while it would be far larger than the rest. */
    uint32_t *unseen;
};

/* Sets `copy` to the same counts with room for `capacity` distinct tokens. */
INTERNAL bool counts_copy(struct counts *copy, const struct counts *counts, size_t capacity,
                          size_t n_vocab);
INTERNAL void counts_free(struct counts *counts);
INTERNAL void counts_clear(struct counts *counts);

/* There must be room for a token that is added, and one that is removed must have been. */
INTERNAL void counts_add(struct counts *counts, int32_t id, bool in_prompt);
INTERNAL void counts_remove(struct counts *counts, int32_t id, bool in_prompt);

#endif
