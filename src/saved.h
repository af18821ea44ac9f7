/* The envelope of saved state: kind, format version, little-endian fields, XXH3 checksum. */
#ifndef SAMPLING_SAVED_H
#define SAMPLING_SAVED_H

#include "internal.h"

enum saved_kind {
    SAVED_SAMPLER = 1,
    SAVED_STOP = 2
};

/* Counts bytes, and stores them if it has a buffer. */
struct writer {
    unsigned char *bytes;
    size_t size;
};

INTERNAL void write_u32(struct writer *writer, uint32_t value);
INTERNAL void write_u64(struct writer *writer, uint64_t value);
INTERNAL void write_f64(struct writer *writer, double value);
INTERNAL void write_bytes(struct writer *writer, const void *bytes, size_t size);
/* For arrays of any 32-bit type. */
INTERNAL void write_words(struct writer *writer, const void *words, size_t n_words);

/* The whole of a public save call, around a function that writes the fields. */
INTERNAL sampling_status saved_write(enum saved_kind kind, const void *object,
                                     void (*write_fields)(struct writer *, const void *),
                                     void *bytes, size_t capacity, size_t *size);

/* Reading past the end gives zeros and sets `damaged`, so a caller checks once. */
struct reader {
    const unsigned char *bytes;
    size_t remaining;
    bool damaged;
};

/* Checks the envelope and points the reader at the fields. */
INTERNAL sampling_status saved_open(enum saved_kind kind, const void *bytes, size_t size,
                                    struct reader *reader);
INTERNAL uint32_t read_u32(struct reader *reader);
INTERNAL uint64_t read_u64(struct reader *reader);
INTERNAL double read_f64(struct reader *reader);
/* Borrows from the input; NULL if it is too short. */
INTERNAL const void *read_bytes(struct reader *reader, size_t size);
/* The same for an array of any 32-bit type, which `decode_words` then copies out. A caller that
 * asks for this first allocates only what the input can fill. */
INTERNAL const void *read_words(struct reader *reader, size_t n_words);
INTERNAL void decode_words(void *words, const void *bytes, size_t n_words);

/* What a load returns once its fields have been read and applied with the given outcome. */
INTERNAL sampling_status saved_close(const struct reader *reader, sampling_status outcome);

#endif
