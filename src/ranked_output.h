/* How survivors reach a caller's buffers, in rank order. */
#ifndef SAMPLING_RANKED_OUTPUT_H
#define SAMPLING_RANKED_OUTPUT_H

#include "survivors/survivors.h"

/* All of them with their probabilities, or the first k with their logits. */
INTERNAL sampling_status write_distribution(struct survivors *survivors, int32_t *ids, float *probs,
                                            size_t capacity, size_t *count, struct error *error);
INTERNAL sampling_status write_first(struct survivors *survivors, size_t k, int32_t *ids,
                                     float *logits, size_t *count, struct error *error);

/* What write_first does if there are no survivors to open. */
INTERNAL sampling_status write_none(size_t k, const int32_t *ids, const float *logits,
                                    size_t *count, struct error *error);

#endif
