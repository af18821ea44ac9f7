/* Failure and memory, for a program that runs once and exits. */
#ifndef SAMPLING_TOOLS_PROGRAM_H
#define SAMPLING_TOOLS_PROGRAM_H

#include <stddef.h>

enum exit_status {
    FAILED = 1,   /* a file, a row or the output */
    BAD_USAGE = 2 /* the command line */
};

/* Prints the message, made safe for a terminal, and exits. */
__attribute__((format(printf, 2, 3))) _Noreturn void fail(enum exit_status status,
                                                          const char *pattern, ...);

/* Fails if anything printed so far could not be written. */
void flush_output(void);

/* Both give memory that lasts until the exit. The first zeroes it. */
void *allocate(size_t count, size_t size);
__attribute__((format(printf, 1, 2))) char *format(const char *pattern, ...);

#endif
