/* Memory and handles that last until the end of the test or the seed. For the main thread only. */
#ifndef TESTS_SUPPORT_MEMORY_H
#define TESTS_SUPPORT_MEMORY_H

#include <sampling/sampling.h>

#include "support/rng.h"

/* Zeroed. */
#define NEW(type, n) ((type *)allocate((n) * sizeof(type)))
void *allocate(size_t size);
void *duplicate(const void *bytes, size_t size);

/* Memory between two inaccessible pages, touching one of them or up to 63 bytes from it. It and the
 * slack around it hold bytes of 0xff, a NaN in every element type; release checks the slack. */
#define GUARDED(rng, type, n) ((type *)guarded(rng, (n) * sizeof(type), sizeof(type)))
void *guarded(struct rng *rng, size_t size, size_t alignment);

/* The same, holding a read-only copy. */
const void *guarded_copy(struct rng *rng, const void *bytes, size_t size, size_t alignment);

sampling_sampler *owned_sampler(sampling_sampler *sampler);
sampling_workspace *new_workspace(size_t capacity);

/* One workspace for the whole program, so that whatever a call leaves in it meets the next call. */
#define SHARED_CAPACITY 262144
sampling_workspace *shared_workspace(void);

size_t release_mark(void);
void release_to(size_t mark);

#endif
