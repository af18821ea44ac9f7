/* Reads a field's value by its shape. Each reader sees the depth from before its event. Ranges are
 * the sampler's to check, when the value is applied. */
#include "request/field.h"

#include "array.h"
#include "settings/names.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* OpenAI's lowest bias, which its users mean as a ban. */
static const double BANNING_BIAS = -100;

static sampling_status refuse_event(struct field_reader *reader, const struct event *event,
                                    const char *expected)
{
    return REFUSE(reader->error, "%s: expected %s, not %s", reader->field.name, expected,
                  event_show(event).text);
}

static sampling_status expect_event(struct field_reader *reader, const struct event *event,
                                    enum event_type type, const char *expected)
{
    return event->type == type ? SAMPLING_OK : refuse_event(reader, event, expected);
}

/* ---- Single values -------------------------------------------------------------------------- */

static sampling_status read_number_field(struct field_reader *reader, const struct event *event)
{
    struct json_number number;
    if (!event_as_number(event, &number) || isnan(number.real))
        return refuse_event(reader, event, "a number");
    bool fills_context = reader->field.shape == SHAPE_N_PREDICT && number.real == -2;
    reader->field.value.number = fills_context ? -1 : number.real;
    return SAMPLING_OK;
}

static sampling_status read_flag_field(struct field_reader *reader, const struct event *event)
{
    bool flag;
    struct json_number number;
    if (event_as_flag(event, &flag))
        reader->field.value.number = flag;
    else if (event_as_number(event, &number) && (number.real == 0 || number.real == 1))
        reader->field.value.number = number.real;
    else
        return refuse_event(reader, event, "true or false");
    return SAMPLING_OK;
}

static sampling_status read_choice_field(struct field_reader *reader, const struct event *event)
{
    const char *choices = target_row(reader->field.target)->choices;
    int index = event->type == EVENT_TEXT ? index_of_name(event->text, event->size, choices) : -1;
    struct json_number number;
    if (index >= 0)
        reader->field.value.number = index;
    else if (event_as_number(event, &number) && number.whole)
        reader->field.value.number = number.real;
    else
        return REFUSE(reader->error, "%s: expected one of (%s), not %s", reader->field.name,
                      choices, event_show(event).text);
    return SAMPLING_OK;
}

static sampling_status read_uint64_field(struct field_reader *reader, const struct event *event)
{
    struct json_number number;
    if (!event_as_number(event, &number) || !number.whole ||
        (number.real < 0 && number.magnitude > UINT64_C(1) << 63))
        return refuse_event(reader, event, "a whole number from -2^63 to 2^64 - 1");

    /* llama-server keeps its -1 in 32 unsigned bits, and clients send that back. */
    if (reader->field.target == SAMPLING_SEED && (number.real == -1 || number.real == UINT32_MAX))
        reader->field.value.number = -1;
    else
        reader->field.value.bits = number.real < 0 ? 0 - number.magnitude : number.magnitude;
    return SAMPLING_OK;
}

static sampling_status read_count_field(struct field_reader *reader, const struct event *event)
{
    struct field *field = &reader->field;
    bool may_be_flag = field->shape == SHAPE_FLAG_OR_COUNT, flag;
    if (may_be_flag && event_as_flag(event, &flag)) {
        field->target = TARGET_WANT_LOGPROBS;
        field->value.number = flag;
        return SAMPLING_OK;
    }
    struct json_number number;
    if (!event_as_number(event, &number) || !number.whole || number.real < -1)
        return refuse_event(reader, event,
                            may_be_flag ? "true, false or a whole number from -1 (all) up"
                                        : "a whole number from -1 (all) up");
    double all = (double)reader->n_vocab;
    field->value.number = number.real < 0 || number.real > all ? all : number.real;
    return SAMPLING_OK;
}

/* ---- Members of lists ----------------------------------------------------------------------- */

static sampling_status check_list_room(struct field_reader *reader, size_t n_entries)
{
    if (n_entries < SAMPLING_LIMIT_LIST)
        return SAMPLING_OK;
    return REFUSE(reader->error, "%s: a list has at most %d entries", reader->field.name,
                  SAMPLING_LIMIT_LIST);
}

static sampling_status append_field_id(struct field_reader *reader, int32_t id)
{
    struct field_value *value = &reader->field.value;
    TRY(check_list_room(reader, value->n_ids));
    if (!ARRAY_RESERVE(value->ids, value->id_capacity, value->n_ids + 1))
        return OUT_OF_MEMORY(reader->error);
    value->ids[value->n_ids++] = id;
    return SAMPLING_OK;
}

static sampling_status append_field_length(struct field_reader *reader, size_t length)
{
    struct field_value *value = &reader->field.value;
    TRY(check_list_room(reader, value->n_lengths));
    if (!ARRAY_RESERVE(value->lengths, value->length_capacity, value->n_lengths + 1))
        return OUT_OF_MEMORY(reader->error);
    value->lengths[value->n_lengths++] = (uint32_t)length;
    return SAMPLING_OK;
}

static sampling_status read_token_id(struct field_reader *reader, const struct event *event)
{
    struct json_number id;
    bool is_number = event_as_number(event, &id);
    if (is_number && id.whole && id.real >= 0 && id.magnitude < reader->n_vocab)
        return append_field_id(reader, (int32_t)id.magnitude);
    return REFUSE(reader->error, "%s: expected a token id from 0 to %zu, not %s%s",
                  reader->field.name, reader->n_vocab - 1, event_show(event).text,
                  event->type == EVENT_TEXT && !is_number ? " (text needs a tokenizer)" : "");
}

static sampling_status read_bias_amount(struct field_reader *reader, const struct event *event)
{
    struct field_value *value = &reader->field.value;
    struct json_number bias = {.real = -INFINITY};
    bool flag;
    bool is_false = event_as_flag(event, &flag) && !flag;
    if (!is_false && !(event_as_number(event, &bias) && bias.real <= FLT_MAX))
        return refuse_event(reader, event, "a bias below 3.4e38, or false for a ban");
    if (!ARRAY_RESERVE(value->biases, value->bias_capacity, value->n_biases + 1))
        return OUT_OF_MEMORY(reader->error);
    bool bans =
        bias.real <= (reader->field.target == SAMPLING_LOGIT_BIAS ? BANNING_BIAS : -FLT_MAX);
    value->biases[value->n_biases++] = bans ? -INFINITY : (float)bias.real;
    return SAMPLING_OK;
}

/* A sequence's opening, ids and close. Its opening lies at the depth `outside`. */
static sampling_status read_id_sequence(struct field_reader *reader, const struct event *event,
                                        size_t outside)
{
    if (reader->depth == outside)
        return expect_event(reader, event, EVENT_LIST, "a list of token ids");
    if (event->type == EVENT_CLOSE)
        return append_field_length(reader, reader->n_members[reader->depth]);
    return read_token_id(reader, event);
}

/* ---- Lists ---------------------------------------------------------------------------------- */

static bool is_outer_bracket(const struct field_reader *reader, const struct event *event)
{
    return reader->depth == 0 ? event->type == EVENT_LIST
                              : reader->depth == 1 && event->type == EVENT_CLOSE;
}

static sampling_status read_stop_string(struct field_reader *reader, const struct event *event)
{
    struct field_value *value = &reader->field.value;
    if (event->type != EVENT_TEXT || event->size == 0)
        return refuse_event(reader, event, "a stop string that is not empty");
    if (event->size > SAMPLING_LIMIT_STOP_BYTES - value->n_bytes)
        return REFUSE(reader->error, "%s: the stop strings have more than %d bytes in all",
                      reader->field.name, SAMPLING_LIMIT_STOP_BYTES);
    if (!ARRAY_RESERVE(value->bytes, value->byte_capacity, value->n_bytes + event->size))
        return OUT_OF_MEMORY(reader->error);
    memcpy(value->bytes + value->n_bytes, event->text, event->size);
    value->n_bytes += event->size;
    return append_field_length(reader, event->size);
}

static sampling_status append_stage(struct field_reader *reader, int32_t stage)
{
    const struct field_value *value = &reader->field.value;
    for (size_t i = 0; i < value->n_ids; i++)
        if (value->ids[i] == stage)
            return REFUSE(reader->error, "%s: %s is listed twice", reader->field.name,
                          target_row(stage)->name);
    return append_field_id(reader, stage);
}

static sampling_status read_stage_name(struct field_reader *reader, const struct event *event)
{
    int32_t stage = event->type == EVENT_TEXT ? stage_from_name(event->text, event->size) : -1;
    if (stage < 0)
        return refuse_event(reader, event, "the name of a stage, such as top_k");
    return append_stage(reader, stage);
}

/* Letters ("kpt"), or names as on llama.cpp's command line ("top_k;top_p;temperature"). */
static sampling_status read_stage_text(struct field_reader *reader, const struct event *event)
{
    const char *text = event->text;
    size_t n_letters = 0;
    while (n_letters < event->size && stage_from_letter(text[n_letters]) >= 0)
        n_letters++;
    if (n_letters == event->size) {
        for (size_t i = 0; i < n_letters; i++)
            TRY(append_stage(reader, stage_from_letter(text[i])));
        return SAMPLING_OK;
    }
    for (size_t start = 0, end = 0; start < event->size; start = ++end) {
        while (end < event->size && text[end] != ';' && text[end] != ',' && text[end] != ' ')
            end++;
        struct event word = {.type = EVENT_TEXT, .text = text + start, .size = end - start};
        if (word.size)
            TRY(read_stage_name(reader, &word));
    }
    return SAMPLING_OK;
}

/* A member of {"id": bias}. */
static sampling_status read_bias_entry(struct field_reader *reader, const struct event *event)
{
    if (event->type == EVENT_NULL)
        return SAMPLING_OK;
    struct event key = {.type = EVENT_TEXT, .text = event->name, .size = strlen(event->name)};
    TRY(read_token_id(reader, &key));
    return read_bias_amount(reader, event);
}

/* Inside [[id, bias], ...] or [[[id, ...], bias], ...]. */
static sampling_status read_biased_pair(struct field_reader *reader, const struct event *event)
{
    bool of_sequences = reader->field.shape == SHAPE_BIASED_SEQUENCES;
    if (reader->depth < 2)
        return expect_event(reader, event, EVENT_LIST,
                            of_sequences ? "a list of [[id, ...], bias] pairs"
                                         : "{\"id\": bias} or a list of [id, bias] pairs");
    if (reader->depth > 2 || reader->n_members[2] == 0)
        return of_sequences ? read_id_sequence(reader, event, 2) : read_token_id(reader, event);
    if (reader->n_members[2] == 1)
        return read_bias_amount(reader, event);
    return expect_event(reader, event, EVENT_CLOSE, "the pair to end after its bias");
}

static sampling_status read_list_field(struct field_reader *reader, const struct event *event)
{
    if (is_outer_bracket(reader, event))
        return SAMPLING_OK;
    switch (reader->field.shape) {
    case SHAPE_STRINGS:
        return read_stop_string(reader, event);
    case SHAPE_STAGES:
        return reader->depth == 0 && event->type == EVENT_TEXT ? read_stage_text(reader, event)
                                                               : read_stage_name(reader, event);
    case SHAPE_TOKENS:
        return read_token_id(reader, event);
    case SHAPE_SEQUENCES:
        return reader->depth == 0 ? refuse_event(reader, event, "a list of lists of token ids")
                                  : read_id_sequence(reader, event, 1);
    case SHAPE_BIAS:
        if (reader->depth == 0 && event->type == EVENT_OBJECT)
            return SAMPLING_OK;
        return reader->in_object ? read_bias_entry(reader, event) : read_biased_pair(reader, event);
    default:
        return read_biased_pair(reader, event);
    }
}

static sampling_status read_by_shape(struct field_reader *reader, const struct event *event)
{
    switch (reader->field.shape) {
    case SHAPE_SECTION:
        return refuse_event(reader, event, "an object");
    case SHAPE_NUMBER:
    case SHAPE_N_PREDICT:
        return read_number_field(reader, event);
    case SHAPE_FLAG:
        return read_flag_field(reader, event);
    case SHAPE_CHOICE:
        return read_choice_field(reader, event);
    case SHAPE_UINT64:
        return read_uint64_field(reader, event);
    case SHAPE_COUNT:
    case SHAPE_FLAG_OR_COUNT:
        return read_count_field(reader, event);
    default:
        return read_list_field(reader, event);
    }
}

sampling_status field_read(struct field_reader *reader, const struct event *event)
{
    TRY(read_by_shape(reader, event));
    if (event->type == EVENT_CLOSE) {
        reader->depth--;
        reader->in_object = false;
        return SAMPLING_OK;
    }
    reader->n_members[reader->depth]++;
    if (event->type == EVENT_LIST || event->type == EVENT_OBJECT) {
        reader->n_members[++reader->depth] = 0;
        reader->in_object = event->type == EVENT_OBJECT;
    }
    return SAMPLING_OK;
}

void field_free(struct field *field)
{
    free(field->value.ids);
    free(field->value.biases);
    free(field->value.lengths);
    free(field->value.bytes);
    field->value = (struct field_value){0};
}
