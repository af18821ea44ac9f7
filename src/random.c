#include "random.h"

#include "hash.h"

#ifdef _WIN32
#include <windows.h>
/* After windows.h, which it needs. */
#include <bcrypt.h>
#else
#include <sys/random.h>
#endif

double random_uniform(struct random *random)
{
    unsigned char key[40];
    store_little_endian(key, random->seed, 8);
    store_little_endian(key + 8, random->stream, 8);
    store_little_endian(key + 16, random->position, 8);
    store_little_endian(key + 24, random->retry, 8);
    store_little_endian(key + 32, (uint64_t)random->counter++ << 32 | random->purpose, 8);
    return (double)(int64_t)(XXH3_64bits(key, sizeof key) >> 11) * 0x1p-53;
}

uint64_t random_branch(uint64_t stream, uint64_t branch)
{
    unsigned char key[16];
    store_little_endian(key, stream, 8);
    store_little_endian(key + 8, branch, 8);
    return XXH3_64bits(key, sizeof key);
}

sampling_status random_fresh_seed(uint64_t *seed)
{
#ifdef _WIN32
    bool failed =
        BCryptGenRandom(NULL, (PUCHAR)seed, sizeof *seed, BCRYPT_USE_SYSTEM_PREFERRED_RNG);
#else
    bool failed = getentropy(seed, sizeof *seed) != 0;
#endif
    return failed ? SAMPLING_NO_ENTROPY : SAMPLING_OK;
}

/* The sums are float64, or the head would swallow a rare tail. */
size_t pick_weighted(const float *weights, size_t n, size_t stride, double uniform)
{
    double total = 0;
    for (size_t i = 0; i < n; i++)
        total += weights[i * stride];
    /* Rounded to nearest, this product is below the total, so the walk ends in time. */
    double target = uniform * total;
    size_t index = 0;
    for (double sum = weights[0]; sum <= target && index + 1 < n; sum += weights[index * stride])
        index++;
    return index;
}
