/* Which kernel sets an x86-64 machine can run. */
#ifndef SAMPLING_X86_CPU_H
#define SAMPLING_X86_CPU_H

#include "internal.h"

struct x86_cpu {
    uint32_t leaf1_ecx;
    uint32_t leaf7_ebx;
    uint64_t xcr0; /* the registers that the operating system saves */
};

/* All zeros on another architecture. */
INTERNAL struct x86_cpu x86_cpu_read(void);
INTERNAL bool x86_cpu_runs(const struct x86_cpu *cpu, sampling_isa isa);

#endif
