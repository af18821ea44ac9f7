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

    /* An open-addressed table from an id to its entry plus 1. */
    uint32_t *slots;
    unsigned slot_bits;
};

/* Sets `resized` to a copy with room for `capacity` distinct tokens. */
INTERNAL bool counts_resize(struct counts *resized, const struct counts *counts, size_t capacity);
INTERNAL void counts_free(struct counts *counts);
INTERNAL void counts_clear(struct counts *counts);

/* `change` is 1 or -1. There must be room. */
INTERNAL void counts_change(struct counts *counts, int32_t id, bool in_prompt, int32_t change);

#endif
