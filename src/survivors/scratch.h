/* The memory that the view and the survivors work in: about 13 bytes a token. */
#ifndef SAMPLING_SCRATCH_H
#define SAMPLING_SCRATCH_H

#include "kernels/kernels.h"

/* The most survivors that are kept as a list. */
enum {
    LIST_CAPACITY = 2 * BLOCK
};

/* With more edits than this on average, copying the row is cheaper than listing them. */
enum {
    REPLACEMENTS_A_BLOCK = 24
};

/* What is known of each block's mass. */
struct block_masses {
    float *masses;        /* the most that it can be */
    float *lane_masses;   /* the least that each lane's can be */
    float *looseness;     /* a block's mass over the sum of its lane_masses */
    float *bundle_masses; /* sums over bundles of LANES blocks, to pick one quickly */
};

/* For judge.c: the most that each block pushes, and how much less it may. */
struct pushes {
    float *most;
    float *doubts; /* 0 once it is exact */
    bool *is_rough;
};

/* An edited logit. The link is the lane's previous replacement plus 1, times LANE_DEPTH, plus the
 * token's depth in its lane. */
struct replacement {
    float logit;
    uint32_t link;
};

struct scratch {
    void *memory;

    /* The view's. */
    float *own_row; /* for a list, a reweighted row, or one with too many edits to list */
    struct replacement *replacements;
    uint32_t *last_replacements; /* of each lane, as an index plus 1 */
    uint32_t *allowed;
    float *last_block; /* a padded copy, if the row ends inside it */
    float *lane_maxima;
    float *block_maxima;

    /* Candidates, with room for the whole row and its padding. A payload is an id or a weight. */
    size_t n_keys;
    float *keys;
    void *payloads;

    struct block_masses drawn_masses;
    struct block_masses nucleus_masses;
    struct pushes pushes;

    float *list_logits;
    int32_t *list_ids;
    float *weights;  /* of a list or a block */
    float *block;    /* one that cannot be read in place */
    float *rescaled; /* one whose scale is extreme */
};

INTERNAL bool scratch_create(struct scratch *scratch, size_t n_vocab);
INTERNAL void scratch_destroy(struct scratch *scratch);

#endif
