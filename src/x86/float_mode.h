/* MXCSR: rounding, flushing and traps of SSE and AVX. */
#include <xmmintrin.h>

typedef unsigned float_mode;

enum {
    MXCSR_FLAGS = 0x3F,
    MXCSR_DEFAULT = 0x1F80
};

static inline float_mode float_mode_enter(void)
{
    float_mode host = _mm_getcsr();
    if ((host & ~(unsigned)MXCSR_FLAGS) != MXCSR_DEFAULT)
        _mm_setcsr(MXCSR_DEFAULT);
    return host;
}

static inline void float_mode_leave(const float_mode *host)
{
    if ((*host & ~(unsigned)MXCSR_FLAGS) != MXCSR_DEFAULT)
        _mm_setcsr(*host);
}
