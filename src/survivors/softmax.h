/* Softmax and its logarithm without a scan. */
#ifndef SAMPLING_SOFTMAX_H
#define SAMPLING_SOFTMAX_H

#include "survivors/view.h"

/* Both take an opened view of a plain row. They give false, perhaps with the output spoiled, if the
 * row or the temperature is out of the ordinary: the survivors then have to find the answer or the
 * error. */
INTERNAL bool softmax_unscanned(struct view *view, double temperature, float *probs);
INTERNAL bool log_softmax_unscanned(struct view *view, double temperature, float *logprobs);

#endif
