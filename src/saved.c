#include "saved.h"

#include "hash.h"

#include <string.h>

enum {
    FORMAT_VERSION = 1,
    CHECKSUM_SIZE = 8
};
static const char SAVED_MAGIC[8] = {'s', 'a', 'm', 'p', 'l', 'i', 'n', 'g'};

static void write_number(struct writer *writer, uint64_t value, size_t size)
{
    if (writer->bytes)
        store_little_endian(writer->bytes + writer->size, value, size);
    writer->size += size;
}

void write_u32(struct writer *writer, uint32_t value)
{
    write_number(writer, value, sizeof value);
}

void write_u64(struct writer *writer, uint64_t value)
{
    write_number(writer, value, sizeof value);
}

void write_f64(struct writer *writer, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    write_u64(writer, bits);
}

void write_bytes(struct writer *writer, const void *bytes, size_t size)
{
    if (writer->bytes && size)
        memcpy(writer->bytes + writer->size, bytes, size);
    writer->size += size;
}

/* This is its own inverse, and so encodes too. */
void decode_words(void *words, const void *bytes, size_t n_words)
{
    if (n_words)
        memcpy(words, bytes, 4 * n_words);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    for (unsigned char *word = words; n_words--; word += 4) {
        uint32_t value = (uint32_t)load_little_endian(word, 4);
        memcpy(word, &value, sizeof value);
    }
#endif
}

void write_words(struct writer *writer, const void *words, size_t n_words)
{
    if (writer->bytes)
        decode_words(writer->bytes + writer->size, words, n_words);
    writer->size += 4 * n_words;
}

static void write_envelope(struct writer *writer, enum saved_kind kind, const void *object,
                           void (*write_fields)(struct writer *, const void *))
{
    write_bytes(writer, SAVED_MAGIC, sizeof SAVED_MAGIC);
    write_u32(writer, FORMAT_VERSION);
    write_u32(writer, kind);
    write_fields(writer, object);
    write_u64(writer, writer->bytes ? XXH3_64bits(writer->bytes, writer->size) : 0);
}

sampling_status saved_write(enum saved_kind kind, const void *object,
                            void (*write_fields)(struct writer *, const void *), void *bytes,
                            size_t capacity, size_t *size)
{
    if (!object || !size || (!bytes && capacity))
        return SAMPLING_INVALID_ARGUMENT;
    struct writer counter = {0};
    write_envelope(&counter, kind, object, write_fields);
    *size = counter.size;
    if (counter.size > SAMPLING_LIMIT_SAVED)
        return SAMPLING_INVALID_ARGUMENT;
    if (counter.size > capacity)
        return SAMPLING_SHORT_BUFFER;
    write_envelope(&(struct writer){.bytes = bytes}, kind, object, write_fields);
    return SAMPLING_OK;
}

const void *read_bytes(struct reader *reader, size_t size)
{
    reader->damaged |= size > reader->remaining;
    if (reader->damaged)
        return NULL;
    reader->bytes += size;
    reader->remaining -= size;
    return reader->bytes - size;
}

static uint64_t read_number(struct reader *reader, size_t size)
{
    const unsigned char *bytes = read_bytes(reader, size);
    return bytes ? load_little_endian(bytes, size) : 0;
}

uint32_t read_u32(struct reader *reader)
{
    return (uint32_t)read_number(reader, sizeof(uint32_t));
}

uint64_t read_u64(struct reader *reader)
{
    return read_number(reader, sizeof(uint64_t));
}

double read_f64(struct reader *reader)
{
    uint64_t bits = read_u64(reader);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

const void *read_words(struct reader *reader, size_t n_words)
{
    reader->damaged |= n_words > reader->remaining / 4;
    return read_bytes(reader, 4 * n_words);
}

sampling_status saved_open(enum saved_kind kind, const void *bytes, size_t size,
                           struct reader *reader)
{
    if (!bytes && size)
        return SAMPLING_INVALID_ARGUMENT;
    if (size < sizeof SAVED_MAGIC + CHECKSUM_SIZE || size > SAMPLING_LIMIT_SAVED)
        return SAMPLING_DAMAGED_STATE;
    size_t covered = size - CHECKSUM_SIZE;
    *reader = (struct reader){.bytes = bytes, .remaining = covered};
    uint64_t checksum = load_little_endian(reader->bytes + covered, CHECKSUM_SIZE);
    if (memcmp(bytes, SAVED_MAGIC, sizeof SAVED_MAGIC) != 0 ||
        checksum != XXH3_64bits(bytes, covered))
        return SAMPLING_DAMAGED_STATE;
    read_bytes(reader, sizeof SAVED_MAGIC);
    uint32_t version = read_u32(reader);
    if (version > FORMAT_VERSION)
        return SAMPLING_NEWER_STATE;
    return version && read_u32(reader) == (uint32_t)kind ? SAMPLING_OK : SAMPLING_DAMAGED_STATE;
}

sampling_status saved_close(const struct reader *reader, sampling_status outcome)
{
    if (outcome == SAMPLING_OUT_OF_MEMORY || outcome == SAMPLING_NEWER_STATE)
        return outcome;
    bool whole = outcome == SAMPLING_OK && !reader->damaged && reader->remaining == 0;
    return whole ? SAMPLING_OK : SAMPLING_DAMAGED_STATE;
}
