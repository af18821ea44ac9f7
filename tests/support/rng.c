#include "support/rng.h"

static struct {
    const struct rng *rng;
    const uint8_t *bytes;
    size_t size;
} script;

void rng_steer(const struct rng *rng, const uint8_t *bytes, size_t size)
{
    script.rng = rng;
    script.bytes = bytes;
    script.size = size;
}

bool rng_is_steered(const struct rng *rng)
{
    return rng == script.rng && script.size >= 2;
}

/* SplitMix64. */
static uint64_t next_bits(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

/* Two bytes of the script give the top bits, which decide a choice, and seed the rest. */
uint64_t rng_bits(struct rng *rng)
{
    if (!rng_is_steered(rng))
        return next_bits(&rng->state);
    uint64_t top = rng->state = (uint64_t)script.bytes[0] << 8 | script.bytes[1];
    script.bytes += 2;
    script.size -= 2;
    return top << 48 | next_bits(&rng->state) >> 16;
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
