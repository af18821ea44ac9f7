/* A seeded generator. It uses integer arithmetic alone, so a seed means the same everywhere.
 *
 * C leaves open the order in which arguments and operands are evaluated, so make one call a
 * statement wherever the result must not depend on the compiler. */
#ifndef TESTS_SUPPORT_RNG_H
#define TESTS_SUPPORT_RNG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define RNG_PICK(rng, array) ((array)[rng_below(rng, COUNT(array))])

struct rng {
    uint64_t state;
};

/* Lets a fuzzer make this one generator's choices, for as long as the bytes last. */
void rng_steer(const struct rng *rng, const uint8_t *bytes, size_t size);
bool rng_is_steered(const struct rng *rng);

uint64_t rng_bits(struct rng *rng);
size_t rng_below(struct rng *rng, size_t limit);
int32_t rng_id(struct rng *rng, size_t n_vocab);
bool rng_one_in(struct rng *rng, size_t n);

/* In [low, high). */
double rng_uniform(struct rng *rng, double low, double high);

/* Mean 0, deviation 1, and never beyond 3.5. */
double rng_normal(struct rng *rng);

void rng_shuffle(struct rng *rng, int32_t *values, size_t n);

#endif
