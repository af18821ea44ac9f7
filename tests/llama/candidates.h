/* A llama_token_data_array with storage of its own. */
#ifndef TESTS_LLAMA_CANDIDATES_H
#define TESTS_LLAMA_CANDIDATES_H

#include "llama/setup.h"

struct candidates {
    llama_token_data_array array;
    llama_token_data records[LARGEST_VOCAB];
};

#define EACH_RECORD(record, candidates)                                                            \
    llama_token_data *record = (candidates)->array.data,                                           \
                     *end_ = record + (candidates)->array.size;                                    \
    record < end_;                                                                                 \
    record++

static inline void copy(struct candidates *to, const struct candidates *from)
{
    to->array = from->array;
    to->array.data = memcpy(to->records, from->array.data, from->array.size * sizeof *to->records);
}

static inline float top_logit(const struct candidates *candidates)
{
    float top = -INFINITY;
    for (EACH_RECORD(record, candidates))
        top = record->logit > top ? record->logit : top;
    return top;
}

static inline size_t count_above(const struct candidates *candidates, float floor)
{
    size_t n = 0;
    for (EACH_RECORD(record, candidates))
        n += record->logit > floor;
    return n;
}

static inline void keep_above(struct candidates *candidates, float floor)
{
    size_t n = 0;
    for (EACH_RECORD(record, candidates))
        if (record->logit > floor)
            candidates->array.data[n++] = *record;
    candidates->array.size = n;
}

#endif
