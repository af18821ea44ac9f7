/* The floating-point modes that a host may leave the CPU in. */
#ifndef TESTS_SUPPORT_FLOAT_MODES_H
#define TESTS_SUPPORT_FLOAT_MODES_H

#include "support/testing.h"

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

static const struct float_mode {
    int rounding;
    bool flushes;
} float_modes[] = {
    {FE_TONEAREST, true}, {FE_UPWARD, false}, {FE_DOWNWARD, false}, {FE_TOWARDZERO, true}};

/* Returns what observed_float_mode must give until the mode is left. */
static inline int enter_float_mode(struct float_mode mode)
{
    assert_int_equal(fesetround(mode.rounding), 0);
    set_flush_to_zero(mode.flushes);
    return observed_float_mode();
}

static inline void leave_float_mode(int entered)
{
    int found = observed_float_mode();
    enter_float_mode((struct float_mode){FE_TONEAREST, false});
    CHECK(found == entered, "the library did not restore the host's floating-point mode");
}

#endif
