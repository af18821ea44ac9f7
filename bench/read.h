// One read of a row, and the cache state that it is timed in.
#pragma once

#include "cases.h"
#include "read_kernels.h"
#include "timing.h"

// Brings memory into the caches, or flushes it out of all of them.
void set_cache(Cache cache, const void *memory, size_t size);

const ReadKernels &read_kernels(sampling_isa isa);

// Every kernel is timed throughout a run, and the one with the lowest median is the read.
struct ReadLaps {
    Laps by_kernel[n_read_kernels];

    const Laps &fastest() const;
};
