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

/* The sums are float64, or the head would swallow a rare tail. Four parts are summed side by side,
 * and one is walked again, to its end because a mispredicted exit would take longer. */
size_t pick_weighted(const float *weights, size_t n, size_t stride, double uniform)
{
    size_t part = n / 4;
    double sums[4] = {0};
    for (size_t i = 0; i < part; i++)
        for (size_t j = 0; j < 4; j++)
            sums[j] += weights[(j * part + i) * stride];
    for (size_t i = 4 * part; i < n; i++)
        sums[3] += weights[i * stride];
    double before[4] = {0, sums[0], sums[0] + sums[1], sums[0] + sums[1] + sums[2]};
    /* Rounded to nearest, this product is below the total, so the walk ends in time. */
    double target = uniform * (before[3] + sums[3]), sum = 0;
    size_t chosen = (size_t)(before[1] <= target) + (before[2] <= target) + (before[3] <= target);
    size_t index = chosen * part, end = chosen == 3 ? n : index + part;
    for (size_t i = index; i + 1 < end; i++) {
        sum += weights[i * stride];
        index += before[chosen] + sum <= target;
    }
    return index;
}
