/* XXH3 from the system's header, inlined: a draw hashes a few dozen short keys. */
#ifndef SAMPLING_HASH_H
#define SAMPLING_HASH_H

#include <stddef.h>
#include <stdint.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#if XXH_VERSION_NUMBER < 800
#error "XXH3 has been stable only since xxHash 0.8.0"
#endif

static inline void store_little_endian(unsigned char *bytes, uint64_t value, size_t size)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < size; i++)
        bytes[i] = (unsigned char)(value >> 8 * i);
}

static inline uint64_t load_little_endian(const unsigned char *bytes, size_t size)
{
    uint64_t value = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < size; i++)
        value |= (uint64_t)bytes[i] << 8 * i;
    return value;
}

#endif
