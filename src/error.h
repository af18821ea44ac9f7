/* The message that a handle keeps about its last failure. */
#ifndef SAMPLING_ERROR_H
#define SAMPLING_ERROR_H

#include "internal.h"

struct error {
    char text[256];
};

/* `error` is NULL in a call that has no handle, or a const one. */
INTERNAL void error_write(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Each records a message and has the status as its value. */
#define FAIL(error, status, ...) (error_write(error, __VA_ARGS__), (sampling_status)(status))
#define REFUSE(error, ...) FAIL(error, SAMPLING_INVALID_ARGUMENT, __VA_ARGS__)
#define OUT_OF_MEMORY(error) FAIL(error, SAMPLING_OUT_OF_MEMORY, "out of memory")

#endif
