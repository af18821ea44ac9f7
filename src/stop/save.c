/* A saved matcher is its strings and its tokens. Loading feeds them again, so no bytes can describe
 * a state that feeding cannot reach, and the format does not depend on the automaton. */
#include "saved.h"
#include "stop/stop.h"

static void write_sized_bytes(struct writer *writer, const char *bytes, size_t size)
{
    write_u32(writer, (uint32_t)size);
    write_bytes(writer, bytes, size);
}

static void write_stop_fields(struct writer *writer, const void *object)
{
    const sampling_stop *stop = object;
    write_u32(writer, (uint32_t)stop->automaton.n_strings);
    for (size_t i = 0; i < stop->automaton.n_strings; i++) {
        size_t size;
        const char *string = automaton_string(&stop->automaton, i, &size);
        write_sized_bytes(writer, string, size);
    }
    write_u32(writer, (uint32_t)stop->n_tokens);
    for (size_t i = 0; i < stop->n_tokens; i++) {
        size_t start = stop->before[i].n_bytes;
        size_t size = stop_token_end(stop, i) - start;
        write_u32(writer, stop->before[i].mode);
        write_sized_bytes(writer, size ? stop->text + start : "", size);
    }
    write_u32(writer, stop->now.mode);
    write_u64(writer, (uint64_t)stop->min_tokens);
}

sampling_status sampling_stop_save(const sampling_stop *stop, void *bytes, size_t capacity,
                                   size_t *size)
{
    return saved_write(SAVED_STOP, stop, write_stop_fields, bytes, capacity, size);
}

static const char *read_sized_bytes(void *reader, size_t *size)
{
    *size = read_u32(reader);
    return read_bytes(reader, *size);
}

static sampling_status load_stop_strings(sampling_stop *stop, struct reader *reader)
{
    size_t n_strings = read_u32(reader);
    if (n_strings > min_size(reader->remaining / sizeof(uint32_t), SAMPLING_LIMIT_STOP_BYTES))
        return SAMPLING_DAMAGED_STATE;
    return stop_take_strings(stop, n_strings, read_sized_bytes, reader);
}

static sampling_status replay_stop_mode(sampling_stop *stop, uint32_t mode)
{
    if (mode > (STOP_MODE_PAUSED | STOP_MODE_INCLUDE | STOP_MODE_FLUSHED))
        return SAMPLING_DAMAGED_STATE;
    stop->now.mode = (uint8_t)mode;
    const char *text;
    size_t size;
    return mode & STOP_MODE_FLUSHED ? sampling_stop_flush(stop, &text, &size) : SAMPLING_OK;
}

static sampling_status replay_stop_token(sampling_stop *stop, struct reader *reader)
{
    uint32_t mode = read_u32(reader);
    size_t size;
    const char *piece = read_sized_bytes(reader, &size);
    if (reader->damaged || (size && stop->match.token >= 0))
        return SAMPLING_DAMAGED_STATE;
    stop->min_tokens = mode & STOP_MODE_EARLY ? INT64_MAX : 0;
    TRY(replay_stop_mode(stop, mode & ~(uint32_t)STOP_MODE_EARLY));
    const char *text;
    size_t text_size;
    return sampling_stop_feed(stop, piece, size, &text, &text_size);
}

static sampling_status load_stop_fields(sampling_stop *stop, struct reader *reader)
{
    TRY(load_stop_strings(stop, reader));
    for (uint32_t n_tokens = read_u32(reader); n_tokens; n_tokens--)
        TRY(replay_stop_token(stop, reader));
    TRY(replay_stop_mode(stop, read_u32(reader)));
    uint64_t min_tokens = read_u64(reader);
    if (min_tokens > INT64_MAX)
        return SAMPLING_DAMAGED_STATE;
    stop->min_tokens = (int64_t)min_tokens;
    return SAMPLING_OK;
}

sampling_status sampling_stop_load(const void *bytes, size_t size, sampling_stop **stop)
{
    if (!stop)
        return SAMPLING_INVALID_ARGUMENT;
    *stop = NULL;
    struct reader reader;
    TRY(saved_open(SAVED_STOP, bytes, size, &reader));
    sampling_stop *loaded;
    TRY(sampling_stop_create(&loaded));
    sampling_status status = saved_close(&reader, load_stop_fields(loaded, &reader));
    if (status == SAMPLING_OK)
        *stop = loaded;
    else
        sampling_stop_destroy(loaded);
    return status;
}
