/* FPCR: rounding, flushing and traps, all 0 by default. */

typedef uint64_t float_mode;

static inline float_mode float_mode_enter(void)
{
    float_mode host;
    __asm__ volatile("mrs %0, fpcr" : "=r"(host));
    if (host)
        __asm__ volatile("msr fpcr, xzr" : : : "memory");
    return host;
}

static inline void float_mode_leave(const float_mode *host)
{
    if (*host)
        __asm__ volatile("msr fpcr, %0" : : "r"(*host) : "memory");
}
