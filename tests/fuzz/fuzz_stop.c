/* Calls on a stop matcher, against its model. */
#include "fuzz/fuzz.h"
#include "stop/model.h"

void fuzz(struct rng *rng, const uint8_t *bytes, size_t size)
{
    (void)bytes;
    (void)size;
    run_matcher_calls(rng);
}
