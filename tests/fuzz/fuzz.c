#include "fuzz/fuzz.h"

#include <stdlib.h>

void choose_isa(struct rng *rng)
{
    /* Instrumented, the scalar set is so slow that an equal share would take all the time. */
    size_t choice = rng_below(rng, 32);
    sampling_isa isa = choice == 7   ? SAMPLING_ISA_SCALAR
                       : choice < 16 ? SAMPLING_ISA_NEON
                                     : SAMPLING_ISA_AVX2;
    if (!sampling_isa_available(isa))
        isa = SAMPLING_ISA_NEON;
    while (!sampling_isa_available(isa))
        isa--;
    assert_ok(sampling_workspace_set_isa(shared_workspace(), isa));
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    /* Outside a test, cmocka would otherwise exit without its message. */
    return setenv("CMOCKA_TEST_ABORT", "1", 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static struct rng rng;
    rng.state = 0;
    rng_steer(&rng, bytes, size);
    fuzz(&rng, bytes, size);
    return end_test(NULL);
}
