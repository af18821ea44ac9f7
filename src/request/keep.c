/* The fields that a request has read, and whether two names for one setting agree. */
#include "array.h"
#include "request/request.h"

#include <stdlib.h>
#include <string.h>

struct field *request_field(const sampling_request *request, int target)
{
    for (size_t i = 0; i < request->n_fields; i++)
        if (request->fields[i].target == target)
            return &request->fields[i];
    return NULL;
}

static bool field_arrays_equal(const void *a, size_t n_a, const void *b, size_t n_b, size_t size)
{
    return n_a == n_b && (n_a == 0 || memcmp(a, b, n_a * size) == 0);
}

static bool field_values_equal(const struct field_value *a, const struct field_value *b)
{
    return a->number == b->number && a->bits == b->bits &&
           field_arrays_equal(a->ids, a->n_ids, b->ids, b->n_ids, sizeof *a->ids) &&
           field_arrays_equal(a->biases, a->n_biases, b->biases, b->n_biases, sizeof *a->biases) &&
           field_arrays_equal(a->lengths, a->n_lengths, b->lengths, b->n_lengths,
                              sizeof *a->lengths) &&
           field_arrays_equal(a->bytes, a->n_bytes, b->bytes, b->n_bytes, 1);
}

/* A set of tokens, or of biases, has many spellings, which the sampler's lists reduce to one. */
static sampling_status compare_fields(sampling_request *request, const struct field *a,
                                      const struct field *b, bool *are_equal)
{
    *are_equal = field_values_equal(&a->value, &b->value);
    bool are_sets = (a->shape == SHAPE_TOKENS || a->shape == SHAPE_BIAS) &&
                    target_row(a->target)->form != LIST_AS_GIVEN;
    if (*are_equal || !are_sets || !a->value.n_ids || !b->value.n_ids)
        return SAMPLING_OK;
    struct list_input given_a = field_list(a), given_b = field_list(b);
    struct list *set_a = list_create(&given_a, LIST_SET, request->reader.n_vocab);
    struct list *set_b = list_create(&given_b, LIST_SET, request->reader.n_vocab);
    bool are_made = set_a && set_b;
    *are_equal = are_made && list_equals(set_a, set_b);
    free(set_a);
    free(set_b);
    return are_made ? SAMPLING_OK : OUT_OF_MEMORY(&request->error);
}

static sampling_status merge_fields(sampling_request *request, struct field *kept,
                                    const struct field *field)
{
    bool are_equal;
    TRY(compare_fields(request, kept, field, &are_equal));
    if (!are_equal) {
        bool in_order = strcmp(kept->name, field->name) < 0;
        return REFUSE(&request->error, "%s and %s give one setting different values",
                      in_order ? kept->name : field->name, in_order ? field->name : kept->name);
    }

    /* A count of 0 asks for logprobs under this name alone. */
    if (field->shape == SHAPE_FLAG_OR_COUNT)
        kept->shape = field->shape;
    return SAMPLING_OK;
}

sampling_status request_keep(sampling_request *request, struct field *field)
{
    struct field *kept = request_field(request, field->target);
    if (kept) {
        sampling_status status = merge_fields(request, kept, field);
        field_free(field);
        return status;
    }
    if (!ARRAY_RESERVE(request->fields, request->field_capacity, request->n_fields + 1)) {
        field_free(field);
        return OUT_OF_MEMORY(&request->error);
    }
    request->fields[request->n_fields++] = *field;
    field->value = (struct field_value){0};
    return SAMPLING_OK;
}
