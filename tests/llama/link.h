/* What the cmocka tests of the adapter share. */
#ifndef TESTS_LLAMA_LINK_H
#define TESTS_LLAMA_LINK_H

#include <sampling/llama.h>

#include "support/testing.h"

static inline struct llama_sampler *create_link(const sampling_sampler *sampler, size_t n_probs)
{
    struct llama_sampler *link;
    assert_ok(sampling_llama_link_create(sampler, n_probs, &link));
    return link;
}

#endif
