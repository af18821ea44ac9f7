/* The sampler handle. */
#ifndef SAMPLING_SAMPLER_H
#define SAMPLING_SAMPLER_H

#include "history/history.h"

/* What the last draw leaves for `accept`, if mirostat or adaptive-p is on. A negative number stands
 * for one that was not worked out. */
struct note {
    int32_t token;
    double surprise;             /* in bits, under the final distribution */
    double original_probability; /* before adaptive-p */
};

#define NO_NOTE ((struct note){.token = -1})

struct sampling_sampler {
    size_t n_vocab;
    struct settings settings;
    struct history history;
    struct note note;
    struct error error;
};

/* A sampler with the settings and locks of `base`, no history, and a fresh seed unless one was set.
 */
INTERNAL sampling_status sampler_spawn(const sampling_sampler *base, sampling_sampler **fresh);

/* Replaces a seed that was set by one from the operating system. */
INTERNAL sampling_status sampler_unset_seed(sampling_sampler *sampler);

/* With default settings and the seed 0. */
INTERNAL sampling_status sampler_create_unseeded(size_t n_vocab, sampling_sampler **sampler);

/* Ends the making of a sampler: a failure leaves none. */
INTERNAL sampling_status sampler_keep_if_made(sampling_sampler **sampler, sampling_status status);

INTERNAL sampling_status sampler_set_whole(sampling_sampler *sampler, sampling_setting setting,
                                           uint64_t value);
INTERNAL sampling_status sampler_set_list(sampling_sampler *sampler, sampling_setting setting,
                                          const struct list_input *input);

/* `sampler_commit` accepts a valid token for which there is room. If the note may be about that
 * token, call both in the default float mode. */
INTERNAL sampling_status sampler_reserve(sampling_sampler *sampler, size_t n_tokens);
INTERNAL void sampler_commit(sampling_sampler *sampler, int32_t token);

#endif
