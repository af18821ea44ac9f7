/*
 * The table of kernels. Each is written once, over a vocabulary of 16-lane vectors that every
 * instruction set implements, so all sets add in the same order and give the same bits.
 *
 * Unless a kernel says otherwise its arrays are padded with -inf to a multiple of GROUP, and may
 * have any alignment.
 */
#ifndef SAMPLING_KERNELS_H
#define SAMPLING_KERNELS_H

#include "bitmap.h"
#include "kernels/element.h"

enum {
    LANES = 16,
    GROUP = 64,
    BLOCK = 1024,
    LANE_DEPTH = BLOCK / LANES,
    RECORD_SIZE = 12,
    BLOCK_WORDS = BLOCK / 32, /* of a bitmap */
};

/* Consecutive whole blocks of a row. */
struct stretch {
    const void *logits;
    sampling_dtype dtype;
    size_t count;
    const uint32_t *allowed; /* a bit for each logit that counts; NULL if all do */
    bool adds_to_maxima;     /* the lane maxima hold those of other tokens already */
};

/* Logits for a sum. Only float32 ones may be under a cut. */
struct run {
    const void *logits;
    sampling_dtype dtype;
    size_t size;
};

struct tokens {
    int32_t *ids;
    float *logits;
};

/* The logits of at most a block that reach `low`, numbered from `first`. With `allowed` the block
 * is whole, and its lane maxima are given. */
struct search {
    struct run run;
    float low;
    int32_t first;
    const uint32_t *allowed;
    const float *lane_maxima;
};

/* The weight of a logit z is 2^(z * scale - offset), or 0 below `floor`. The offset is whole and
 * puts the top weight near 1. */
struct weighing {
    float scale;
    float offset;
    float floor;
    bool is_cut; /* else `floor` only ends the range, and a sum may count what is below it as 2^-100
                  */
};

/* Weights end here, so that no product or quotient of them is denormal. */
#define LOWEST_EXPONENT (-100)
/* Beyond this the range reduction is no longer exact. */
#define LARGEST_OFFSET 65536.0

/* The truth lies between these multiples of a rough sum. */
#define LEAST_OF_ROUGH 0.94F
#define MOST_OF_ROUGH 1.002F

struct penalties {
    float repetition, frequency, presence;
    bool repetition_counts_prompt, frequency_counts_prompt;
};

struct weight_sums {
    double mass, other;
};

struct moments {
    size_t count;
    double sum, sum_of_squares;
};

struct tally {
    size_t n_above, n_reaching;
    double above, reaching;
};

struct kernels {
    sampling_isa isa;

    /* Writes the 16 lane maxima and the maximum of each block. True if it met a NaN. */
    bool (*scan)(const struct stretch *stretch, float *lane_maxima, float *block_maxima);

    /* Widens n logits, putting -inf where `allowed` (which may be NULL) has no bit. */
    void (*widen)(const void *logits, sampling_dtype dtype, size_t n, const uint32_t *allowed,
                  float *out);

    /* Copies the float32 logits out of a block of llama.cpp's records: id, logit and one more word.
     * False unless their ids count up from `first`. */
    bool (*unpack_records)(const void *records, uint32_t first, float *logits);

    /* Needs padding to LANES only, as do `filter`, `tally` and `count_greater`. */
    float (*maximum)(const float *values, size_t n);

    /* out[i] is the greatest of values[i], values[i + stride] and so on, for each i below `width`.
     * The n values need a whole group of padding. */
    void (*fold)(const float *values, size_t n, size_t stride, size_t width, float *out);

    /* Counts the values from low to high, or sets a bit for each. */
    size_t (*count)(const float *values, size_t n, float low, float high);
    void (*match)(const float *values, size_t n, float low, float high, uint32_t *bits);

    /* Packs what a search finds; out.ids may be NULL. May write a vector past the result, as may
     * `filter`. */
    size_t (*collect)(const struct search *search, struct tokens out);

    /* Packs the keys from low to high, with their 32-bit payloads if any. Works in place too. */
    size_t (*filter)(const float *keys, const void *payloads, size_t n, float low, float high,
                     float *out_keys, void *out_payloads);

    /* Counts and weighs (1 each if NULL) the keys that pass the pivot, and that reach it. */
    struct tally (*tally)(const float *keys, const float *weights, size_t n, float pivot);

    /* Of each 16 keys, the weight of those that reach `low`. */
    void (*sum_reaching)(const float *keys, const float *weights, size_t n_vectors, float low,
                         float *sums);

    /* For each value, how many of the n are greater. */
    void (*count_greater)(const float *values, size_t n, int32_t *counts);

    /* Each `add_` kernel sums a block in float32 and adds that to float64 totals, so a run of
     * blocks gives the same bits as its blocks one by one. The two agree on the mass, and
     * `other` is the sum of weight * (z - top). */
    void (*add_mass)(const struct run *run, const struct weighing *weighing,
                     struct weight_sums *totals);
    void (*add_mass_and_drop)(const struct run *run, const struct weighing *weighing, float top,
                              struct weight_sums *totals);

    /* Of z - center, over the values that reach `low`. */
    void (*add_moments)(const struct run *run, float low, float center, struct moments *totals);

    /* Writes the weights of at most a block and their 16 lane sums, and returns their mass. */
    float (*weigh)(const float *logits, size_t n, const struct weighing *weighing, float *weights,
                   float *lane_sums);

    /* For a block, writes the least that each lane weighs. `other` is the mass from `split` up,
     * which may be NaN for none. Rough sums take a third to half the time, and exact ones need
     * float32. */
    struct weight_sums (*sum_lanes)(const struct run *run, const struct weighing *weighing,
                                    float split, float *lane_sums);
    struct weight_sums (*sum_lanes_roughly)(const struct run *run, const struct weighing *weighing,
                                            float split, float *lane_sums);

    /* From the lane maxima of several blocks, the least that each lane weighs and the most that
     * each block does. */
    void (*bound_by_maxima)(const struct run *maxima, const struct weighing *weighing,
                            float *lane_masses, float *masses);

    /* For a row that has not been scanned, with a guess for an offset. It writes the weights, with
     * 2^-100 instead of 0, or else the logits. `other` is the greatest logit so far, and a NaN
     * shows in the mass. */
    void (*weigh_unscanned)(const struct run *run, const struct weighing *weighing,
                            bool writes_logits, float *out, struct weight_sums *totals);

    /* (z - top) * factor - offset in float32 and in place, for a top and a factor of ordinary size.
     */
    void (*to_logprobs)(float *logits, size_t n, const struct rescaling *rescaling);

    /* These take any n, and work in place too. */
    void (*fill)(float *values, size_t n, float value);
    void (*rescale)(const float *logits, size_t n, const struct rescaling *rescaling, float *out);
    void (*add_biases)(float *logits, const float *biases, size_t n);
    void (*penalise)(float *logits, const int32_t *in_prompt, const int32_t *in_output, size_t n,
                     const struct penalties *penalties);

    /* Minus the magnitude of the distance. */
    void (*nearness)(float *logits, size_t n, const struct centering *centering);

    /* Values below `least` become 0. It runs backwards, since the end was written last. */
    void (*multiply)(float *values, size_t n, float factor, float least);
};

extern const struct kernels sampling_kernels_scalar;
extern const struct kernels sampling_kernels_avx2;
extern const struct kernels sampling_kernels_avx512;
extern const struct kernels sampling_kernels_neon;

static inline void fill_floats(float *values, size_t n, float value)
{
    for (size_t i = 0; i < n; i++)
        values[i] = value;
}

/* Of a block, by its bitmap. */
enum coverage {
    COVERS_NONE,
    COVERS_SOME,
    COVERS_ALL
};

ALWAYS_INLINE enum coverage coverage_of(const uint32_t *bits)
{
    if (bits[0] && ~bits[0])
        return COVERS_SOME;
    uint64_t first = bits[0] ? UINT64_MAX : 0, differences = 0;
    _Pragma("GCC unroll 16") for (size_t i = 0; i < BLOCK_WORDS; i += 2)
    {
        uint64_t word;
        memcpy(&word, bits + i, sizeof word);
        differences |= word ^ first;
    }
    if (differences)
        return COVERS_SOME;
    return first ? COVERS_ALL : COVERS_NONE;
}

#endif
