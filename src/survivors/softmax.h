/* A softmax that skips the scan. */
#ifndef SAMPLING_SOFTMAX_H
#define SAMPLING_SOFTMAX_H

#include "survivors/view.h"

/* Takes an opened view of a plain row. False, with the output spoiled, if the row or the
 * temperature is out of the ordinary: the survivors then have to find the answer or the error. */
INTERNAL bool softmax_unscanned(struct view *view, double temperature, float *probs);

#endif
