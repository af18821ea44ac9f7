/* Runs one setup through both libraries and judges each difference. */
#ifndef TESTS_LLAMA_JUDGE_H
#define TESTS_LLAMA_JUDGE_H

#include "llama/setup.h"

enum excuse {
    EQUAL_LOGITS,
    ROUNDING_AT_A_CUT,
    BUG_TYPICAL_NAN,
    BUG_COUNTS_MASKED,
    BUG_MIROSTAT_NAN,
    BUG_MIROSTAT_OVERFLOW,
    BUG_DRY_OVERFLOW,
    BUG_ADAPTIVE_DRIFT,
    N_EXCUSES
};

struct verdict {
    char difference[200]; /* empty if every difference had an excuse */
    bool excused[N_EXCUSES];
    bool stage_cut[N_SETTINGS]; /* whether the stage removed a token */
    size_t n_steps;             /* rows compared */
    double largest_error;       /* of a probability, as a share of the tolerance */
};

/* llama.cpp reads the setup, and `ours` stands for it on our side. */
struct verdict judge(struct setup setup, sampling_sampler *ours, sampling_workspace *work);

#endif
