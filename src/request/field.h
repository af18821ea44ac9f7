/* One field of a body: which name means what (names.c), and how its value is read (field.c). */
#ifndef SAMPLING_REQUEST_FIELD_H
#define SAMPLING_REQUEST_FIELD_H

#include "request/event.h"
#include "settings/settings.h"

/* What a field sets: a sampling_setting, or one of these. */
enum request_target {
    TARGET_STOP_STRINGS = -1,
    TARGET_INCLUDE_STOP = -2,
    TARGET_DO_SAMPLE = -3,
    TARGET_SAMPLERS = -4,
    TARGET_WANT_LOGPROBS = -5,
    TARGET_N_LOGPROBS = -6,
    TARGET_FINAL_LOGPROBS = -7,
};

/* How the value is written. */
enum field_shape {
    SHAPE_HOST,    /* not ours */
    SHAPE_SECTION, /* an object of further fields */
    SHAPE_NUMBER,
    SHAPE_FLAG,
    SHAPE_CHOICE,
    SHAPE_UINT64,
    SHAPE_N_PREDICT,     /* a number, where -2 means the same as -1 */
    SHAPE_COUNT,         /* of alternatives; -1 is all */
    SHAPE_FLAG_OR_COUNT, /* "logprobs" */
    SHAPE_STRINGS,
    SHAPE_STAGES,
    SHAPE_TOKENS,
    SHAPE_BIAS,
    SHAPE_SEQUENCES,
    SHAPE_BIASED_SEQUENCES,
};

struct field_value {
    double number; /* for a seed, -1 asks for a random one */
    uint64_t bits; /* of a seed or stream */

    int32_t *ids; /* tokens or stages */
    size_t n_ids, id_capacity;
    float *biases;
    size_t n_biases, bias_capacity;
    uint32_t *lengths; /* of sequences or strings */
    size_t n_lengths, length_capacity;
    char *bytes;
    size_t n_bytes, byte_capacity;
};

struct field {
    char name[72]; /* as the body spells it, after its sections: "options.topK" */
    int target;
    enum field_shape shape;
    struct field_value value;
};

/* Where the walk stands inside a field's value. No shape nests deeper than three. */
struct field_reader {
    struct field field;
    size_t n_vocab;
    struct error *error;
    size_t depth;
    size_t n_members[4]; /* read so far at each depth */
    bool in_object;
};

/* Sets the target and the shape. */
INTERNAL void field_identify(struct field *field, const char *name);

/* The stage that a name or letter of llama-server's stands for, or -1. The penalties and DRY go by
 * SAMPLING_REPETITION_PENALTY and SAMPLING_DRY_MULTIPLIER. */
INTERNAL int32_t stage_from_name(const char *name, size_t size);
INTERNAL int32_t stage_from_letter(char letter);

/* The value is whole once this leaves the depth at 0. */
INTERNAL sampling_status field_read(struct field_reader *reader, const struct event *event);
INTERNAL void field_free(struct field *field);

/* The value of a list setting, as the sampler takes it. */
static inline struct list_input field_list(const struct field *field)
{
    const struct field_value *value = &field->value;
    return (struct list_input){value->ids, value->n_ids, value->lengths, value->biases,
                               value->lengths ? value->n_lengths : value->n_ids};
}

static inline const struct setting_row *target_row(int setting)
{
    return setting_row((sampling_setting)setting);
}

#endif
