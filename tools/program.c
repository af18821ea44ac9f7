#include "program.h"

#include "text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Blocks stay linked, so that a leak checker sees them as held. */
struct block {
    struct block *previous;
    max_align_t memory[];
};
static struct block *volatile last_block;

static _Noreturn void quit(enum exit_status status, const char *safe_message)
{
    fflush(stdout);
    fprintf(stderr, "sampling: %s\n", safe_message);
    _Exit((int)status);
}

void *allocate(size_t count, size_t size)
{
    struct block *block = NULL;
    if (count < SIZE_MAX / 2 / size)
        block = calloc(1, sizeof *block + count * size);
    if (!block)
        quit(FAILED, "out of memory");
    block->previous = last_block;
    last_block = block;
    return block->memory;
}

__attribute__((format(printf, 1, 0))) static char *format_list(const char *pattern, va_list values)
{
    va_list copy;
    va_copy(copy, values);
    size_t size = (size_t)vsnprintf(NULL, 0, pattern, copy) + 1;
    va_end(copy);
    char *text = allocate(size, 1);
    vsnprintf(text, size, pattern, values);
    return text;
}

char *format(const char *pattern, ...)
{
    va_list values;
    va_start(values, pattern);
    char *text = format_list(pattern, values);
    va_end(values);
    return text;
}

void fail(enum exit_status status, const char *pattern, ...)
{
    va_list values;
    va_start(values, pattern);
    char *message = format_list(pattern, values);
    va_end(values);
    quit(status, text_show(text_of(message), TEXT_PLAIN, SIZE_MAX).bytes);
}

void flush_output(void)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        fail(FAILED, "cannot write the output: %s", strerror(errno));
}
