/* A host may flush denormals, round another way or trap. Results must not depend on that. */
#ifndef SAMPLING_FLOAT_MODE_H
#define SAMPLING_FLOAT_MODE_H

#include "internal.h"

#if defined(__SSE2__)
#include "x86/float_mode.h"
#elif defined(__aarch64__)
#include "arm/float_mode.h"
#else
#include <fenv.h>

typedef fenv_t float_mode;

static inline float_mode float_mode_enter(void)
{
    float_mode host;
    fegetenv(&host);
    fesetenv(FE_DFL_ENV);
    return host;
}

static inline void float_mode_leave(const float_mode *host)
{
    fesetenv(host);
}
#endif

/* Returns the status of a call made in the default mode. Mark the callee NOT_INLINED, or the
 * compiler may move its arithmetic across the switch. */
#define RETURN_IN_DEFAULT_FLOAT_MODE(call)                                                         \
    do {                                                                                           \
        float_mode host_mode = float_mode_enter();                                                 \
        sampling_status outcome = (call);                                                          \
        float_mode_leave(&host_mode);                                                              \
        return outcome;                                                                            \
    } while (0)

#define NOT_INLINED static __attribute__((noinline))

#endif
