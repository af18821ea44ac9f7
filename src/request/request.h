/* A request gathers fields as they come (request.c, keep.c) and applies them all at the end, in an
 * order of its own (apply.c). So the order of the keys cannot matter. */
#ifndef SAMPLING_REQUEST_REQUEST_H
#define SAMPLING_REQUEST_REQUEST_H

#include "request/field.h"

enum {
    MAX_SECTION_DEPTH = 8
};

struct sampling_request {
    sampling_sampler *sampler;
    sampling_stop *stop;

    struct field *fields; /* at most one for each target */
    size_t n_fields, field_capacity;
    struct field_reader reader;

    /* reader.field.name begins with the open sections, and this says where each ends. */
    size_t section_ends[MAX_SECTION_DEPTH + 1];
    size_t n_sections;

    sampling_status failure; /* the first, which every later call returns */
    struct error error;
};

/* NULL if the body does not set the target. */
INTERNAL struct field *request_field(const sampling_request *request, int target);

/* Takes over the field's value. A second one for the same target must equal the first. */
INTERNAL sampling_status request_keep(sampling_request *request, struct field *field);

INTERNAL sampling_status request_apply(sampling_request *request);
INTERNAL sampling_status request_logprobs(sampling_request *request,
                                          sampling_request_result *result);

#endif
