/* The floating-point modes that a host may leave the CPU in. */
#ifndef TESTS_SUPPORT_FLOAT_MODES_H
#define TESTS_SUPPORT_FLOAT_MODES_H

#include <fenv.h>
#include <stdbool.h>

/* set_flush_to_zero does nothing on CPUs that have no such mode. */
#if defined(__SSE2__)
#include <xmmintrin.h>

static inline void set_flush_to_zero(bool is_on)
{
    const unsigned flush_results_and_inputs = 0x8040;
    _mm_setcsr((_mm_getcsr() & ~flush_results_and_inputs) | (is_on ? flush_results_and_inputs : 0));
}
#elif defined(__aarch64__)
static inline void set_flush_to_zero(bool is_on)
{
    unsigned long long control, flush = 1 << 24;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    __asm__ volatile("msr fpcr, %0" : : "r"(is_on ? control | flush : control & ~flush));
}
#else
static inline void set_flush_to_zero(bool is_on)
{
    (void)is_on;
}
#endif

/* Tells the modes apart by what arithmetic does in them. */
static inline int observed_float_mode(void)
{
    volatile float one = 1, tiny = 0x1p-30f, denormal = 0x1p-140f;
    volatile float above = one + tiny, below = one - tiny, negative = tiny - one;
    volatile float product = denormal * one;
    return (above > 1) | (below < 1) << 1 | (negative > -1) << 2 | (product == 0) << 3;
}

#endif
