#include "support/rng.h"

/* SplitMix64. */
uint64_t rng_bits(struct rng *rng)
{
    uint64_t bits = rng->state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

size_t rng_below(struct rng *rng, size_t limit)
{
    return (size_t)((rng_bits(rng) >> 32) * limit >> 32);
}

int32_t rng_id(struct rng *rng, size_t n_vocab)
{
    return (int32_t)rng_below(rng, n_vocab);
}

bool rng_one_in(struct rng *rng, size_t n)
{
    return rng_below(rng, n) == 0;
}

double rng_uniform(struct rng *rng, double low, double high)
{
    return low + (high - low) * ((double)(rng_bits(rng) >> 11) * 0x1p-53);
}

/* The sum of four uniform 16-bit numbers is close enough to a bell. */
double rng_normal(struct rng *rng)
{
    uint64_t bits = rng_bits(rng);
    int32_t sum = 0;
    for (int shift = 0; shift < 64; shift += 16)
        sum += (int32_t)(bits >> shift & 0xffff);
    return (sum - 131070) / 37837.0;
}

void rng_shuffle(struct rng *rng, int32_t *values, size_t n)
{
    for (; n > 1; n--) {
        size_t other = rng_below(rng, n);
        int32_t last = values[n - 1];
        values[n - 1] = values[other];
        values[other] = last;
    }
}
