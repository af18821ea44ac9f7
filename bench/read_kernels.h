// Plain vector maxima, the yardstick. Each set is read_kernels.cpp built for one instruction set.
#pragma once

#include <cstddef>

// `values` is 64-byte aligned.
using ReadKernel = float (*)(const float *values, size_t n_values);

constexpr size_t n_read_kernels = 7;
using ReadKernels = ReadKernel[n_read_kernels];

extern const ReadKernels baseline_reads, avx2_reads, avx512_reads;
