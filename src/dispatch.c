#include "dispatch.h"

#include "x86/cpu.h"

#include <stdlib.h>

static const char *const isa_names[] = {"scalar", "avx2", "avx512", "neon"};

/* Fastest first. */
static const struct kernels *const built_kernels[] = {
#if defined(__x86_64__)
    &sampling_kernels_avx512,
    &sampling_kernels_avx2,
#elif defined(__AARCH64EL__)
    &sampling_kernels_neon,
#endif
    &sampling_kernels_scalar,
};

const char *sampling_isa_name(sampling_isa isa)
{
    return (size_t)isa < COUNT_OF(isa_names) ? isa_names[isa] : NULL;
}

/* The first set that can run and has the name, or any name if that is NULL. */
static const struct kernels *find_kernels(const char *name)
{
    struct x86_cpu cpu = x86_cpu_read();
    for (size_t i = 0; i < COUNT_OF(built_kernels); i++) {
        sampling_isa isa = built_kernels[i]->isa;
        bool runs =
            isa == SAMPLING_ISA_SCALAR || isa == SAMPLING_ISA_NEON || x86_cpu_runs(&cpu, isa);
        if (runs && (!name || strcmp(name, isa_names[isa]) == 0))
            return built_kernels[i];
    }
    return NULL;
}

const struct kernels *kernels_for(sampling_isa isa)
{
    const char *name = sampling_isa_name(isa);
    return name ? find_kernels(name) : NULL;
}

const struct kernels *kernels_by_default(void)
{
    const char *name = getenv("SAMPLING_ISA");
    return find_kernels(name && *name ? name : NULL);
}

int sampling_isa_available(sampling_isa isa)
{
    return kernels_for(isa) != NULL;
}
