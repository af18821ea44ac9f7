/* A request's life, and the host's walk over the body. */
#include "request/request.h"

#include "float_mode.h"
#include "sampler.h"
#include "sized.h"
#include "stop/stop.h"

#include <stdlib.h>
#include <string.h>

sampling_status sampling_request_create(const sampling_sampler *base,
                                        const sampling_stop *base_stop, sampling_request **request)
{
    if (request)
        *request = NULL;
    if (!base || !request)
        return SAMPLING_INVALID_ARGUMENT;
    sampling_request *created = calloc(1, sizeof *created);
    if (!created)
        return SAMPLING_OUT_OF_MEMORY;
    sampling_status status = sampler_spawn(base, &created->sampler);
    if (status == SAMPLING_OK)
        status = stop_spawn(base_stop, &created->stop);
    if (status != SAMPLING_OK) {
        sampling_request_destroy(created);
        return status;
    }
    created->reader.n_vocab = sampling_sampler_n_vocab(base);
    created->reader.error = &created->error;
    *request = created;
    return SAMPLING_OK;
}

void sampling_request_destroy(sampling_request *request)
{
    if (!request)
        return;
    for (size_t i = 0; i < request->n_fields; i++)
        field_free(&request->fields[i]);
    free(request->fields);
    field_free(&request->reader.field);
    sampling_sampler_destroy(request->sampler);
    sampling_stop_destroy(request->stop);
    free(request);
}

const char *sampling_request_error(const sampling_request *request)
{
    return request ? request->error.text : "the request is NULL";
}

/* Writes a known name at `start` of the field's, as far as it fits, and returns where it ends. */
static size_t spell_field_name(struct field *field, size_t start, const char *name)
{
    size_t size = min_size(strlen(name), sizeof field->name - 1 - start);
    memcpy(field->name + start, name, size);
    field->name[start + size] = '\0';
    return start + size;
}

static sampling_status open_section(sampling_request *request, size_t name_end)
{
    struct field *field = &request->reader.field;
    if (request->n_sections == MAX_SECTION_DEPTH)
        return REFUSE(&request->error, "%s: sections nest at most %d deep", field->name,
                      MAX_SECTION_DEPTH);
    request->section_ends[++request->n_sections] = spell_field_name(field, name_end, ".");
    return SAMPLING_OK;
}

static sampling_status close_section(sampling_request *request)
{
    if (request->n_sections == 0)
        return REFUSE(&request->error, "no list or object is open");
    request->n_sections--;
    return SAMPLING_OK;
}

static sampling_status route_event(sampling_request *request, const struct event *event)
{
    struct field_reader *reader = &request->reader;
    bool in_list = reader->depth && !reader->in_object;
    if (event->type != EVENT_CLOSE && in_list != (event->name == NULL))
        return REFUSE(&request->error, "a value must have no name in a list, and one elsewhere");
    if (!event->text && event->type == EVENT_TEXT)
        return REFUSE(&request->error, "the text is NULL");

    if (reader->depth == 0) {
        if (event->type == EVENT_CLOSE)
            return close_section(request);
        field_identify(&reader->field, event->name);
        if (reader->field.shape == SHAPE_HOST)
            return SAMPLING_UNKNOWN_NAME;
        if (event->type == EVENT_NULL)
            return SAMPLING_OK;
        size_t name_end = spell_field_name(&reader->field,
                                           request->section_ends[request->n_sections], event->name);
        if (reader->field.shape == SHAPE_SECTION && event->type == EVENT_OBJECT)
            return open_section(request, name_end);
    }
    TRY(field_read(reader, event));
    return reader->depth ? SAMPLING_OK : request_keep(request, &reader->field);
}

static sampling_status check_request_is_live(sampling_request *request)
{
    if (!request)
        return SAMPLING_INVALID_ARGUMENT;
    TRY(request->failure);
    return request->sampler ? SAMPLING_OK : REFUSE(&request->error, "the request is finished");
}

NOT_INLINED sampling_status note_event(sampling_request *request, const struct event *event)
{
    TRY(check_request_is_live(request));
    sampling_status status = route_event(request, event);
    if (status != SAMPLING_UNKNOWN_NAME)
        request->failure = status;
    return status;
}

static sampling_status take_event(sampling_request *request, struct event event)
{
    RETURN_IN_DEFAULT_FLOAT_MODE(note_event(request, &event));
}

sampling_status sampling_request_set_null(sampling_request *request, const char *name)
{
    return take_event(request, (struct event){.type = EVENT_NULL, .name = name});
}

sampling_status sampling_request_set_flag(sampling_request *request, const char *name, int value)
{
    return take_event(request, (struct event){.type = EVENT_FLAG, .name = name, .flag = value});
}

sampling_status sampling_request_set_number(sampling_request *request, const char *name,
                                            double value)
{
    return take_event(request, (struct event){EVENT_REAL, name, .real = value});
}

sampling_status sampling_request_set_integer(sampling_request *request, const char *name,
                                             int negative, uint64_t magnitude)
{
    return take_event(
        request, (struct event){EVENT_INTEGER, name, .negative = negative, .magnitude = magnitude});
}

sampling_status sampling_request_set_text(sampling_request *request, const char *name,
                                          const char *text, size_t size)
{
    return take_event(request,
                      (struct event){EVENT_TEXT, name, .text = size ? text : "", .size = size});
}

sampling_status sampling_request_open_list(sampling_request *request, const char *name)
{
    return take_event(request, (struct event){.type = EVENT_LIST, .name = name});
}

sampling_status sampling_request_open_object(sampling_request *request, const char *name)
{
    return take_event(request, (struct event){.type = EVENT_OBJECT, .name = name});
}

sampling_status sampling_request_close(sampling_request *request)
{
    return take_event(request, (struct event){.type = EVENT_CLOSE});
}

NOT_INLINED sampling_status hand_over_request(sampling_request *request,
                                              sampling_request_result *result)
{
    TRY(check_sized(result, sizeof *result, "sampling_request_result", &request->error));
    if (request->reader.depth || request->n_sections)
        return REFUSE(&request->error, "a list or object is still open");
    TRY(request_apply(request));
    TRY(request_logprobs(request, result));
    result->sampler = request->sampler;
    result->stop = request->stop;
    request->sampler = NULL;
    request->stop = NULL;
    return SAMPLING_OK;
}

sampling_status sampling_request_finish(sampling_request *request, sampling_request_result *result)
{
    if (result && result->size >= sizeof *result)
        *result = (sampling_request_result){.size = result->size, .n_top_logprobs = -1};
    TRY(check_request_is_live(request));
    RETURN_IN_DEFAULT_FLOAT_MODE(request->failure = hand_over_request(request, result));
}
