#include "support/testing.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static struct {
    uint64_t seed; /* 0 outside a property */
    void (*describe)(const void *subject);
    const void *subject;
} context;

/* cmocka calls this after a crash or one of its own assertions too, so the seed is never lost. */
int end_test(void **state)
{
    (void)state;
    if (context.seed)
        fprintf(stderr, "To repeat the failure, set TEST_SEED=%" PRIu64 "\n", context.seed);
    if (context.seed && context.describe)
        context.describe(context.subject);
    memset(&context, 0, sizeof context);
    release_to(0);
    return 0;
}

void on_failure(void (*describe)(const void *subject), const void *subject)
{
    context.describe = describe;
    context.subject = subject;
}

void fail_at(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    if (context.describe)
        context.describe(context.subject);
    context.describe = NULL;
    _fail(file, line);
    abort();
}

bool is_close(double actual, double expected, double tolerance)
{
    return actual == expected || (isfinite(expected) && fabs(actual - expected) <= tolerance);
}

void check_close(double actual, double expected, double tolerance, const char *what,
                 const char *file, int line)
{
    if (!is_close(actual, expected, tolerance))
        fail_at(file, line, "%s is %.10g, not within %g of %.10g", what, actual, tolerance,
                expected);
}

void check_status(sampling_status actual, sampling_status expected, const char *what,
                  const char *file, int line)
{
    if (actual != expected)
        fail_at(file, line, "%s\ngave status %d (%s), not %d", what, (int)actual,
                sampling_status_text(actual), (int)expected);
}

static uint64_t number_in_environment(const char *name, uint64_t otherwise)
{
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : otherwise;
}

bool is_single_seed(void)
{
    return getenv("TEST_SEED") != NULL;
}

size_t for_each_seed(size_t n_seeds, void (*property)(struct rng *rng))
{
    uint64_t first = number_in_environment("TEST_SEED", 1);
    size_t n = is_single_seed() ? 1 : n_seeds * (size_t)number_in_environment("TEST_EFFORT", 1);
    for (size_t i = 0; i < n; i++) {
        size_t mark = release_mark();
        context.seed = first + i;
        /* Properties that differ in their number of seeds also differ in their cases. */
        struct rng rng = {context.seed << 20 | n_seeds};
        property(&rng);
        context.describe = NULL;
        release_to(mark);
    }
    context.seed = 0;
    return n;
}
