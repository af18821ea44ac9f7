#include "x86/cpu.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

#define LEAF1_FMA (1U << 12)
#define LEAF1_POPCNT (1U << 23)
#define LEAF1_OSXSAVE (1U << 27)
#define LEAF1_AVX (1U << 28)
#define LEAF1_F16C (1U << 29)
#define LEAF7_AVX2 (1U << 5)
#define LEAF7_AVX512_F_DQ_BW_VL (1U << 16 | 1U << 17 | 1U << 30 | 1U << 31)
#define XCR0_YMM 0x06U
#define XCR0_ZMM 0xE0U

struct x86_cpu x86_cpu_read(void)
{
    struct x86_cpu cpu = {0};
#ifdef __x86_64__
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
    if (__get_cpuid(1, &eax, &ebx, &ecx, &edx))
        cpu.leaf1_ecx = ecx;
    if (__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx))
        cpu.leaf7_ebx = ebx;
    if (cpu.leaf1_ecx & LEAF1_OSXSAVE) {
        __asm__ volatile("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
        cpu.xcr0 = (uint64_t)edx << 32 | eax;
    }
#endif
    return cpu;
}

static bool has_all(uint64_t bits, uint64_t wanted)
{
    return (bits & wanted) == wanted;
}

bool x86_cpu_runs(const struct x86_cpu *cpu, sampling_isa isa)
{
    bool avx2 = has_all(cpu->leaf1_ecx,
                        LEAF1_FMA | LEAF1_POPCNT | LEAF1_OSXSAVE | LEAF1_AVX | LEAF1_F16C) &&
                has_all(cpu->leaf7_ebx, LEAF7_AVX2) && has_all(cpu->xcr0, XCR0_YMM);
    bool avx512 =
        avx2 && has_all(cpu->leaf7_ebx, LEAF7_AVX512_F_DQ_BW_VL) && has_all(cpu->xcr0, XCR0_ZMM);
    return (isa == SAMPLING_ISA_AVX2 && avx2) || (isa == SAMPLING_ISA_AVX512 && avx512);
}
