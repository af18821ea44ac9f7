/* Hashes of every bit that the library gives out. They do not depend on byte order, and computing
 * one takes no floating-point arithmetic outside the library. */
#ifndef TESTS_SUPPORT_FINGERPRINT_H
#define TESTS_SUPPORT_FINGERPRINT_H

#include "support/scenario.h"

struct fingerprint {
    uint64_t tokens;       /* statuses and tokens over a few retries */
    uint64_t distribution; /* and the candidates */
    uint64_t logprobs;     /* tempered and final, with ranks and entropy */
    uint64_t raw_logprobs;
};

/* Changes nothing in the sampler but its note of the last draw. */
struct fingerprint fingerprint_of(sampling_workspace *work, sampling_sampler *sampler,
                                  struct call call);

#define assert_same_fingerprint(a, b) check_same_fingerprint(a, b, __FILE__, __LINE__)
void check_same_fingerprint(struct fingerprint a, struct fingerprint b, const char *file, int line);

/* Of every kernel on a dense row. */
uint64_t kernel_fingerprint(sampling_workspace *work, struct call call, double temperature);

/* A request for a few top logprobs and the entropy, and the hash of its answer. */
sampling_logprobs new_report(int32_t mode);
uint64_t hash_report(uint64_t hash, const sampling_logprobs *report);

uint64_t hash_number(uint64_t hash, uint64_t number);

struct bytes {
    unsigned char *data;
    size_t size;
};

struct bytes saved_bytes(const sampling_sampler *sampler);
sampling_sampler *loaded_sampler(struct bytes bytes);
sampling_sampler *cloned_sampler(const sampling_sampler *sampler);

/* Whether the sampler still saves as these bytes. */
bool is_unchanged(const sampling_sampler *sampler, struct bytes before);

#endif
