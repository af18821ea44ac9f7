#include "read.h"

#include <stdexcept>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace
{

constexpr size_t cache_line = 64;

void flush([[maybe_unused]] const char *bytes, [[maybe_unused]] size_t size)
{
#if defined(__x86_64__)
    for (size_t i = 0; i < size; i += cache_line)
        _mm_clflush(bytes + i);
    _mm_mfence();
#elif defined(__aarch64__)
    for (size_t i = 0; i < size; i += cache_line)
        asm volatile("dc civac, %0" : : "r"(bytes + i) : "memory");
    asm volatile("dsb ish" : : : "memory");
#else
    throw std::runtime_error("cannot flush the caches of this CPU");
#endif
}

} // namespace

void set_cache(Cache cache, const void *memory, size_t size)
{
    if (cache == Cache::cold)
        return flush(static_cast<const char *>(memory), size);
    // A cache may keep a line only once it has been used again.
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < size; i += cache_line)
            (void)static_cast<const volatile char *>(memory)[i];
}

const ReadKernels &read_kernels([[maybe_unused]] sampling_isa isa)
{
#if defined(__x86_64__)
    if (isa == SAMPLING_ISA_AVX512)
        return avx512_reads;
    if (isa == SAMPLING_ISA_AVX2)
        return avx2_reads;
#endif
    return baseline_reads;
}

const Laps &ReadLaps::fastest() const
{
    return *std::min_element(std::begin(by_kernel), std::end(by_kernel),
                             [](const Laps &a, const Laps &b) { return a.median() < b.median(); });
}
