#include "survivors/weigher.h"

#include "maths.h"

/* Within these scales no intermediate of the kernels overflows or turns denormal. */
#define SMALLEST_SCALE 1e-6
#define LARGEST_SCALE 1e6

bool scale_is_ordinary(float top, double temperature)
{
    double scale = LOG2_E / temperature;
    return scale >= SMALLEST_SCALE && scale <= LARGEST_SCALE && fabs(top * scale) <= LARGEST_OFFSET;
}

struct weighing weighing_for(float top, double temperature)
{
    float scale = (float)(LOG2_E / temperature);
    double top_exponent = (double)top * scale;
    double offset = (double)(int32_t)(top_exponent + (top_exponent < 0 ? -0.5 : 0.5));
    return (struct weighing){scale, (float)offset, (float)((offset + LOWEST_EXPONENT) / scale),
                             false};
}

struct weigher weigher_for(const struct survivors *survivors)
{
    float top = survivors->top_logit;
    struct weigher weigher = {
        .kernels = kernels_of(survivors),
        .rescaled = scratch_of(survivors)->rescaled,
        .extreme = !scale_is_ordinary(top, survivors->temperature),
    };
    if (weigher.extreme) {
        weigher.rescaling = log_ratio_rescaling(survivors, 0);
        weigher.weighing = weighing_for(0, 1);
        weigher.lowest =
            top == INFINITY ? top
                            : float_reaching(top + weigher.weighing.floor * survivors->temperature);
    } else {
        weigher.weighing = weighing_for(top, survivors->temperature);
        weigher.lowest = weigher.weighing.floor;
    }
    return weigher;
}

struct weighable weigher_prepare(const struct weigher *weigher, const struct block *block)
{
    struct weighable weighable = {run_of(block), weigher->weighing};
    float floor = block->floor > weigher->lowest ? block->floor : weigher->lowest;
    if (weigher->extreme) {
        struct rescaling rescaling = weigher->rescaling;
        rescaling.floor = floor;
        weigher->kernels->rescale(block->logits, block->size, &rescaling, weigher->rescaled);
        weighable.run.logits = weigher->rescaled;
        weighable.weighing.is_cut = true;
    } else {
        weighable.weighing.floor = floor;
        weighable.weighing.is_cut = floor > weigher->lowest;
    }
    return weighable;
}

float weigh_block(const struct weigher *weigher, const struct block *block, float *weights)
{
    struct weighable ready = weigher_prepare(weigher, block);
    float lane_sums[LANES];
    return weigher->kernels->weigh(ready.run.logits, block->size, &ready.weighing, weights,
                                   lane_sums);
}

double weigh_array(const struct weigher *weigher, const float *logits, size_t n, float *weights)
{
    double mass = 0;
    for (size_t start = 0; start < n; start += BLOCK) {
        size_t size = round_up(min_size(BLOCK, n - start), GROUP);
        struct block block = {.logits = logits + start, .size = size, .floor = LOWEST_LOGIT};
        mass += weigh_block(weigher, &block, weights + start);
    }
    return mass;
}

float weigh_logit(const struct weigher *weigher, float logit)
{
    float copies[GROUP];
    weigher->kernels->fill(copies, GROUP, logit);
    weigh_array(weigher, copies, 1, copies);
    return copies[0];
}

/* Leaves the mass in known_mass, and returns the sum of weight * (z - top) if wanted. */
static double sum_survivors(struct survivors *survivors, const struct weigher *weigher,
                            bool with_drop)
{
    float top = weigher->extreme ? 0 : survivors->top_logit;
    struct weight_sums sums = {0};
    struct block block = {0};
    struct run run = {0};
    while (weigher->extreme ? next_block(survivors, weigher->lowest, &block)
                            : next_run(survivors, weigher->lowest, &block, &run)) {
        struct weighable ready = weigher_prepare(weigher, &block);
        const struct run *summed = weigher->extreme ? &ready.run : &run;
        if (with_drop)
            weigher->kernels->add_mass_and_drop(summed, &ready.weighing, top, &sums);
        else
            weigher->kernels->add_mass(summed, &ready.weighing, &sums);
    }
    survivors->known_mass = sums.mass;
    return sums.other;
}

double total_mass(struct survivors *survivors, const struct weigher *weigher)
{
    if (survivors->known_mass == 0)
        sum_survivors(survivors, weigher, false);
    return survivors->known_mass;
}

double mean_log_ratio(struct survivors *survivors, const struct weigher *weigher)
{
    double drop = sum_survivors(survivors, weigher, true);
    if (weigher->extreme)
        return drop / survivors->known_mass;
    double mean = drop / survivors->known_mass / survivors->temperature;
    /* No more than this comes from tokens below the range, which a sum counts as 2^-100. */
    return mean < -1e-20 ? mean : 0;
}
