/* Walks a body as a binding would. Bodies are JSON with ' for ", no escapes and no outer braces. */
#ifndef TESTS_REQUEST_BODY_H
#define TESTS_REQUEST_BODY_H

#include "support/testing.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    N_VOCAB = 1000
};

struct reading {
    sampling_status status;
    sampling_sampler *sampler;
    sampling_stop *stop;
    int32_t n_top_logprobs;
    sampling_logprobs_mode mode;
    char left[256]; /* the host's fields, each followed by a space */
    char error[256];
};

static inline size_t quoted_size(const char *quote)
{
    return strcspn(quote + 1, "'");
}

static inline const char *past_container(const char *next)
{
    for (int depth = 1; depth; next++) {
        if (*next == '\'')
            next += quoted_size(next) + 1;
        depth += (*next == '[' || *next == '{') - (*next == ']' || *next == '}');
    }
    return next;
}

static inline sampling_status send_word(sampling_request *request, const char *name,
                                        const char *word, size_t size)
{
    if (*word == 'n')
        return sampling_request_set_null(request, name);
    if (*word == 't' || *word == 'f')
        return sampling_request_set_flag(request, name, *word == 't');
    bool negative = *word == '-';
    if (strspn(word, "-0123456789") == size)
        return sampling_request_set_integer(request, name, negative,
                                            strtoull(word + negative, NULL, 10));
    return sampling_request_set_number(request, name, strtod(word, NULL));
}

static inline sampling_status send_value(sampling_request *request, const char *name,
                                         const char **next)
{
    const char *start = (*next)++;
    switch (*start) {
    case '[':
        return sampling_request_open_list(request, name);
    case '{':
        return sampling_request_open_object(request, name);
    case ']':
    case '}':
        return sampling_request_close(request);
    case '\'':
        *next += quoted_size(start) + 1;
        return sampling_request_set_text(request, name, start + 1, quoted_size(start));
    default:
        *next = start + strcspn(start, ",]} ");
        return send_word(request, name, start, (size_t)(*next - start));
    }
}

/* It goes on after a failure, as a careless host would. */
static inline void walk_body(sampling_request *request, const char *next, struct reading *reading)
{
    while (*(next += strspn(next, ", "))) {
        char key[128] = "";
        const char *name = NULL;
        if (*next == '\'' && next[quoted_size(next) + 2] == ':') {
            name = memcpy(key, next + 1, quoted_size(next));
            next += quoted_size(next) + 3;
            next += strspn(next, " ");
        }
        bool opens = *next == '[' || *next == '{';
        if (send_value(request, name, &next) == SAMPLING_UNKNOWN_NAME) {
            size_t used = strlen(reading->left);
            snprintf(reading->left + used, sizeof reading->left - used, "%s ", key);
            next = opens ? past_container(next) : next;
        }
    }
}

static inline sampling_status finish_into(sampling_request *request, struct reading *reading)
{
    sampling_request_result result = {.size = sizeof result};
    sampling_status status = sampling_request_finish(request, &result);
    reading->sampler = result.sampler;
    reading->stop = result.stop;
    reading->n_top_logprobs = result.n_top_logprobs;
    reading->mode = (sampling_logprobs_mode)result.logprobs_mode;
    return status;
}

/* The caller owns the sampler and the matcher. */
static inline struct reading read_body(const sampling_sampler *base, const sampling_stop *base_stop,
                                       const char *body)
{
    struct reading reading = {0};
    sampling_request *request;
    reading.status = sampling_request_create(base, base_stop, &request);
    if (reading.status != SAMPLING_OK)
        return reading;
    walk_body(request, body, &reading);
    reading.status = finish_into(request, &reading);
    snprintf(reading.error, sizeof reading.error, "%s", sampling_request_error(request));
    sampling_request_destroy(request);
    return reading;
}

#endif
