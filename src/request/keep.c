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

struct biased_id {
    int32_t id;
    float bias;
};

static int compare_biased_ids(const void *left, const void *right)
{
    const struct biased_id *a = left, *b = right;
    return a->id != b->id ? a->id - b->id : (a->bias > b->bias) - (a->bias < b->bias);
}

/* Gives a set of tokens, or of biases, its one spelling. False if memory runs out. */
static bool sort_field_ids(struct field_value *value)
{
    if (value->n_ids < 2)
        return true;
    struct biased_id *entries = malloc(value->n_ids * sizeof *entries);
    if (!entries)
        return false;
    size_t n_entries = value->n_ids;
    for (size_t i = 0; i < n_entries; i++)
        entries[i] = (struct biased_id){value->ids[i], value->biases ? value->biases[i] : 0};
    qsort(entries, n_entries, sizeof *entries, compare_biased_ids);
    value->n_ids = 0;
    for (size_t i = 0; i < n_entries; i++) {
        if (value->biases)
            value->biases[i] = entries[i].bias;
        if (value->biases || i == 0 || entries[i].id != entries[i - 1].id)
            value->ids[value->n_ids++] = entries[i].id;
    }
    free(entries);
    return true;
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

static sampling_status merge_fields(sampling_request *request, struct field *kept,
                                    struct field *field)
{
    bool is_set = (field->shape == SHAPE_TOKENS || field->shape == SHAPE_BIAS) &&
                  target_row(field->target)->form != LIST_AS_GIVEN;
    if (is_set && !(sort_field_ids(&kept->value) && sort_field_ids(&field->value)))
        return OUT_OF_MEMORY(&request->error);
    if (!field_values_equal(&kept->value, &field->value)) {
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
