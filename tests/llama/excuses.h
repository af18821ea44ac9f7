/* The state of a comparison, and the differences that it allows. */
#ifndef TESTS_LLAMA_EXCUSES_H
#define TESTS_LLAMA_EXCUSES_H

#include "llama/candidates.h"
#include "llama/judge.h"

struct trial {
    struct setup setup;
    struct verdict verdict;
    sampling_sampler *ours;
    sampling_workspace *work;
    struct llama_sampler *edits, *links[MOST_STAGES];
    llama_token_data drawn; /* by llama.cpp's mirostat or adaptive-p */
    float mu;               /* of llama.cpp's mirostat, which does not tell */
    double drift; /* the most by which its adaptive-p's probabilities have missed a sum of 1 */

    float row[LARGEST_VOCAB], edited[LARGEST_VOCAB], probs[LARGEST_VOCAB];
    int32_t cut_by[LARGEST_VOCAB], ids[LARGEST_VOCAB];
    bool we_keep[LARGEST_VOCAB]; /* after the stage in hand */
    size_t n_we_keep;

    /* llama.cpp's candidates after the stage, before it, and after a link run on trial. */
    struct candidates peer, before, other;
};

static inline bool excuse(struct trial *trial, enum excuse excuse)
{
    return trial->verdict.excused[excuse] = true;
}

/* What is left of two sets when equal logits have cancelled. */
struct dispute {
    size_t n_only_ours, n_only_theirs;
    double mass; /* of those tokens, before the stage */
};

struct dispute find_dispute(const struct trial *trial, const struct candidates *theirs);

/* Applies llama.cpp's link to `peer`, clear of the bugs that tokens of probability 0 set off. */
void apply_link(struct trial *trial, sampling_setting stage, struct llama_sampler *link);

/* For a stage after which `peer` is not our set. False if nothing excuses that. */
bool excuse_other_set(struct trial *trial, sampling_setting stage, struct dispute dispute);

/* Updates `drift` from the candidates before the stage. */
void measure_drift(struct trial *trial);

#endif
