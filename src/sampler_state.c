/* A sampler as bytes. docs/saved-state.md describes the format. */
#include "array.h"
#include "float_mode.h"
#include "sampler.h"
#include "saved.h"

#include <math.h>
#include <stdlib.h>

enum {
    SAVED_GIVEN = 1,
    SAVED_LOCKED = 2
};

/* The seed is saved even if it came from the operating system. */
static bool is_saved(const struct settings *settings, sampling_setting setting)
{
    return settings->given[setting] || setting == SAMPLING_SEED;
}

static void write_setting(struct writer *writer, const struct settings *settings,
                          sampling_setting setting)
{
    const struct setting_row *row = setting_row(setting);
    write_u32(writer, setting);
    write_u32(writer, (settings->given[setting] ? SAVED_GIVEN : 0U) |
                          (settings->locked[setting] ? SAVED_LOCKED : 0U));
    if (holds_number(row)) {
        write_f64(writer, setting_number(settings, setting));
    } else if (holds_list(row)) {
        const struct list *list = setting_list(settings, setting);
        write_u32(writer, (uint32_t)list->n_ids);
        write_u32(writer, (uint32_t)list->n_entries);
        write_words(writer, list->ids, list->n_ids);
        write_words(writer, list->lengths, list->lengths ? list->n_entries : 0);
        write_words(writer, list->biases, list->biases ? list->n_entries : 0);
    } else {
        write_u64(writer, settings->values[setting].whole);
    }
}

static void write_sampler(struct writer *writer, const void *object)
{
    const sampling_sampler *sampler = object;
    uint32_t n_saved = 0;
    for (sampling_setting setting = 0; (size_t)setting < N_SETTINGS; setting++)
        n_saved += is_saved(&sampler->settings, setting);
    write_u32(writer, (uint32_t)sampler->n_vocab);
    write_u32(writer, n_saved);
    for (sampling_setting setting = 0; (size_t)setting < N_SETTINGS; setting++)
        if (is_saved(&sampler->settings, setting))
            write_setting(writer, &sampler->settings, setting);

    const struct history *history = &sampler->history;
    write_u32(writer, (uint32_t)history->n_prompt);
    write_u32(writer, (uint32_t)history_n_output(history));
    write_words(writer, history->tokens, history->length);
    write_u32(writer, (uint32_t)history->n_records);
    for (size_t i = 0; i < history->n_records; i++) {
        write_u32(writer, (uint32_t)history->records[i].position);
        write_f64(writer, history->records[i].feedback.mirostat);
        write_f64(writer, history->records[i].feedback.adaptive);
    }
    write_u32(writer, (uint32_t)sampler->note.token);
    write_f64(writer, sampler->note.surprise);
    write_f64(writer, sampler->note.original_probability);
}

sampling_status sampling_sampler_save(const sampling_sampler *sampler, void *bytes, size_t capacity,
                                      size_t *size)
{
    return saved_write(SAVED_SAMPLER, sampler, write_sampler, bytes, capacity, size);
}

static sampling_status read_list_setting(struct reader *reader, sampling_sampler *sampler,
                                         sampling_setting setting)
{
    sampling_kind kind = setting_row(setting)->kind;
    size_t n_ids = read_u32(reader), n_entries = read_u32(reader);
    size_t n_lengths = kind_has_lengths(kind) ? n_entries : 0;
    size_t n_biases = kind_has_biases(kind) ? n_entries : 0;
    reader->damaged |= n_ids > SAMPLING_LIMIT_LIST || n_entries > n_ids;
    size_t n_words = n_ids + n_lengths + n_biases;
    const void *bytes = read_words(reader, n_words);
    if (!bytes)
        return SAMPLING_DAMAGED_STATE;
    int32_t *ids = malloc((n_words + 1) * sizeof *ids);
    if (!ids)
        return SAMPLING_OUT_OF_MEMORY;
    decode_words(ids, bytes, n_words);
    const void *lengths = ids + n_ids, *biases = ids + n_ids + n_lengths;
    struct list_input input = {ids, n_ids, n_lengths ? lengths : NULL, n_biases ? biases : NULL,
                               n_entries};
    sampling_status status = sampler_set_list(sampler, setting, &input);
    free(ids);
    return status;
}

/* Values go through the setters, so nothing can be loaded that could not have been set. */
static sampling_status read_settings(struct reader *reader, sampling_sampler *sampler)
{
    uint32_t next = 0;
    for (uint32_t remaining = read_u32(reader); remaining; remaining--) {
        uint32_t number = read_u32(reader), flags = read_u32(reader);
        if (reader->damaged || number < next || flags > (SAVED_GIVEN | SAVED_LOCKED))
            return SAMPLING_DAMAGED_STATE;
        if (number >= N_SETTINGS)
            return SAMPLING_NEWER_STATE;
        next = number + 1;
        sampling_setting setting = (sampling_setting)number;
        const struct setting_row *row = setting_row(setting);
        if (holds_number(row))
            TRY(sampling_set(sampler, setting, read_f64(reader)));
        else if (holds_list(row))
            TRY(read_list_setting(reader, sampler, setting));
        else
            TRY(sampler_set_whole(sampler, setting, read_u64(reader)));
        if (setting == SAMPLING_SEED)
            sampler->settings.given[setting] = flags & SAVED_GIVEN;
        if (flags & SAVED_LOCKED)
            TRY(sampling_lock(sampler, setting));
    }
    return SAMPLING_OK;
}

static sampling_status read_tokens(struct reader *reader, sampling_sampler *sampler)
{
    size_t n_prompt = read_u32(reader), n_output = read_u32(reader);
    reader->damaged |= n_prompt > SAMPLING_LIMIT_HISTORY || n_output > SAMPLING_LIMIT_HISTORY;
    size_t length = n_prompt + n_output;
    const void *bytes = read_words(reader, length);
    if (!bytes)
        return SAMPLING_DAMAGED_STATE;
    struct history *history = &sampler->history;
    TRY(history_reserve(history, &sampler->settings, length, &sampler->error));
    decode_words(history->tokens, bytes, length);
    TRY(check_ids(history->tokens, length, sampler->n_vocab, "history", &sampler->error));
    history_extend(history, &sampler->settings, n_prompt, false);
    history_extend(history, &sampler->settings, n_output, true);
    return SAMPLING_OK;
}

/* No sequence within the limits takes feedback near this. */
static double read_bounded(struct reader *reader)
{
    double value = read_f64(reader);
    reader->damaged |= !(fabs(value) < 1e30);
    return value;
}

static sampling_status read_feedback(struct reader *reader, struct history *history)
{
    size_t n_records = read_u32(reader);
    if (n_records > history_n_output(history))
        return SAMPLING_DAMAGED_STATE;
    if (!ARRAY_RESERVE(history->records, history->records_capacity, n_records))
        return SAMPLING_OUT_OF_MEMORY;
    for (size_t next = 0; history->n_records < n_records;) {
        struct feedback_record *record = &history->records[history->n_records++];
        record->position = read_u32(reader);
        record->feedback.mirostat = read_bounded(reader);
        record->feedback.adaptive = read_bounded(reader);
        if (record->position < next || record->position >= history_n_output(history))
            return SAMPLING_DAMAGED_STATE;
        next = record->position + 1;
    }
    return SAMPLING_OK;
}

NOT_INLINED sampling_status read_sampler(struct reader *reader, sampling_sampler **loaded)
{
    TRY(sampler_create_unseeded(read_u32(reader), loaded));
    sampling_sampler *sampler = *loaded;
    TRY(read_settings(reader, sampler));
    TRY(read_tokens(reader, sampler));
    TRY(read_feedback(reader, &sampler->history));
    sampler->note.token = (int32_t)read_u32(reader);
    sampler->note.surprise = read_bounded(reader);
    sampler->note.original_probability = read_bounded(reader);
    return SAMPLING_OK;
}

static sampling_status read_sampler_in_default_mode(struct reader *reader,
                                                    sampling_sampler **loaded)
{
    RETURN_IN_DEFAULT_FLOAT_MODE(read_sampler(reader, loaded));
}

sampling_status sampling_sampler_load(const void *bytes, size_t size, sampling_sampler **sampler)
{
    if (!sampler)
        return SAMPLING_INVALID_ARGUMENT;
    *sampler = NULL;
    struct reader reader;
    TRY(saved_open(SAVED_SAMPLER, bytes, size, &reader));
    sampling_status outcome = read_sampler_in_default_mode(&reader, sampler);
    return sampler_keep_if_made(sampler, saved_close(&reader, outcome));
}
