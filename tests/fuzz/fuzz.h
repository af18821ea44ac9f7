/* What the fuzz targets share. A failed check ends the program, and libFuzzer keeps the input. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "support/testing.h"

/* Each target defines this. The input also steers `rng`. */
void fuzz(struct rng *rng, const uint8_t *bytes, size_t size);

/* Puts the shared workspace on one of the kernel sets that this machine has. */
void choose_isa(struct rng *rng);

#endif
