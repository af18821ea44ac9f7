/* What every source file needs. */
#ifndef SAMPLING_INTERNAL_H
#define SAMPLING_INTERNAL_H

#include <sampling/sampling.h>
#include <stdbool.h>

/* The portable sources are compiled as one unit, in which a function declared INTERNAL is static.
 * So a static libsampling brings no unprefixed name into its host. */
#ifdef SAMPLING_ONE_UNIT
#define INTERNAL static
#else
#define INTERNAL
#endif

#ifdef __GNUC__
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#else
#define ALWAYS_INLINE static inline
#define PRINTF_LIKE(text, first)
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Passes a failure on to the caller. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        sampling_status tried = (call);                                                            \
        if (tried != SAMPLING_OK)                                                                  \
            return tried;                                                                          \
    } while (0)

static inline size_t min_size(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t divide_up(size_t n, size_t unit)
{
    return (n + unit - 1) / unit;
}

static inline size_t round_up(size_t n, size_t unit)
{
    return divide_up(n, unit) * unit;
}

#endif
