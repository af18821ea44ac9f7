#include "survivors/sort.h"

#include "survivors/blocks.h"

enum {
    DIGIT_BITS = 8,
    N_DIGITS = 4,
    RADIX = 1 << DIGIT_BITS
};

static void sort_few(const struct kernels *kernels, struct tokens input, size_t n,
                     struct tokens output, size_t k)
{
    int32_t greater[SORT_FEW];
    uint8_t earlier_ties[SORT_FEW] = {0};
    kernels->count_greater(input.logits, n, greater);
    for (size_t i = 0; i < n; i++) {
        size_t place = (size_t)greater[i];
        place += earlier_ties[place]++;
        if (place < k) {
            output.ids[place] = input.ids[i];
            output.logits[place] = input.logits[i];
        }
    }
}

/* Adding 0 makes the two zeros one. */
static uint32_t descending_key(float logit)
{
    return ~float_ordinal(logit + 0.0F);
}

static void sort_many(struct tokens input, size_t n, struct tokens output)
{
    /* Keys relative to the smallest often share their top digit, which saves a pass. */
    uint32_t smallest = UINT32_MAX;
    for (size_t i = 0; i < n; i++) {
        uint32_t key = descending_key(input.logits[i]);
        smallest = key < smallest ? key : smallest;
    }
    uint32_t counts[N_DIGITS][RADIX] = {{0}};
    for (size_t i = 0; i < n; i++) {
        uint32_t key = descending_key(input.logits[i]) - smallest;
        input.logits[i] = bits_float(key);
        for (size_t digit = 0; digit < N_DIGITS; digit++)
            counts[digit][key >> digit * DIGIT_BITS & (RADIX - 1)]++;
    }

    struct tokens from = input, to = output;
    for (size_t digit = 0; digit < N_DIGITS; digit++) {
        uint32_t *places = counts[digit];
        if (places[0] == n)
            continue;
        for (uint32_t value = 0, place = 0; value < RADIX; value++) {
            uint32_t count = places[value];
            places[value] = place;
            place += count;
        }
        for (size_t i = 0; i < n; i++) {
            uint32_t key = float_bits(from.logits[i]);
            uint32_t place = places[key >> digit * DIGIT_BITS & (RADIX - 1)]++;
            to.logits[place] = bits_float(key);
            to.ids[place] = from.ids[i];
        }
        struct tokens filled = to;
        to = from;
        from = filled;
    }
    if (from.ids != output.ids)
        memcpy(output.ids, from.ids, n * sizeof *output.ids);
    for (size_t i = 0; i < n; i++)
        output.logits[i] = ordinal_float(~(float_bits(from.logits[i]) + smallest));
}

void sort_by_rank(const struct kernels *kernels, struct tokens input, size_t n,
                  struct tokens output, size_t k)
{
    if (n <= SORT_FEW)
        sort_few(kernels, input, n, output, k);
    else
        sort_many(input, n, output);
}
