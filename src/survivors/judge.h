/* Tests one token against a top-p cut that has not been made. */
#ifndef SAMPLING_JUDGE_H
#define SAMPLING_JUDGE_H

#include "survivors/urn.h"

enum verdict {
    INSIDE,
    OUTSIDE,
    UNDECIDED
};

/* Whether a token is in the nucleus of the urn's survivors, as far as bounds can tell. */
INTERNAL enum verdict judge_token(struct urn *urn, const struct nucleus *nucleus, int32_t token);

#endif
