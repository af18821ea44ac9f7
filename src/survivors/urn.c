#include "survivors/urn.h"

#define ROUGH_LOOSENESS (MOST_OF_ROUGH / LEAST_OF_ROUGH)
#define LANE_LOOSENESS (LANE_DEPTH * ROUGH_LOOSENESS)

static void sum_bundle(struct urn *urn, size_t bundle)
{
    const float *masses = urn->blocks->masses + bundle * LANES;
    float quarters[4] = {0};
    for (size_t i = 0; i < LANES; i += 4)
        for (size_t j = 0; j < 4; j++)
            quarters[j] += masses[i + j];
    urn->blocks->bundle_masses[bundle] = (quarters[0] + quarters[2]) + (quarters[1] + quarters[3]);
}

static float *lane_masses_of(const struct urn *urn, size_t index)
{
    return urn->blocks->lane_masses + index * LANES;
}

static float record_mass(struct urn *urn, size_t index, float mass, bool is_rough)
{
    urn->blocks->looseness[index] = is_rough ? ROUGH_LOOSENESS : 1;
    return urn->blocks->masses[index] = is_rough ? mass * MOST_OF_ROUGH : mass;
}

struct weight_sums urn_sum_block(struct urn *urn, size_t index, float split, bool roughly)
{
    const struct weigher *weigher = &urn->weigher;
    struct weight_sums sums = {0};
    struct block block = {0};
    struct run run;
    bool takes_any_type = roughly && !weigher->extreme;
    if (takes_any_type ? open_run(urn->survivors, index, weigher->lowest, &block, &run)
                       : open_block(urn->survivors, index, weigher->lowest, &block)) {
        struct weighable ready = weigher_prepare(weigher, &block);
        sums = (roughly ? weigher->kernels->sum_lanes_roughly : weigher->kernels->sum_lanes)(
            takes_any_type ? &run : &ready.run, &ready.weighing, split, lane_masses_of(urn, index));
    } else {
        fill_floats(lane_masses_of(urn, index), LANES, 0);
    }
    record_mass(urn, index, (float)sums.mass, roughly);
    return sums;
}

static void bound_blocks(struct urn *urn, size_t first, size_t end, float floor)
{
    const float *lane_maxima = scratch_of(urn->survivors)->lane_maxima;
    for (; first < end; first += LANE_DEPTH) {
        size_t count = min_size(LANE_DEPTH, end - first);
        struct block maxima = {
            .logits = lane_maxima + first * LANES, .size = count * LANES, .floor = floor};
        struct weighable ready = weigher_prepare(&urn->weigher, &maxima);
        urn->weigher.kernels->bound_by_maxima(
            &ready.run, &ready.weighing, lane_masses_of(urn, first), urn->blocks->masses + first);
    }
}

struct urn urn_fill(const struct survivors *survivors, struct block_masses *blocks)
{
    struct urn urn = {survivors, weigher_for(survivors), blocks, count_blocks(survivors)};
    memset(blocks->masses, 0, round_up(urn.n_blocks, LANES) * sizeof *blocks->masses);
    urn.weigher.kernels->fill(blocks->looseness, urn.n_blocks, LANE_LOOSENESS);
    size_t tie_block = min_size((size_t)survivors->cut.last_tie / BLOCK, urn.n_blocks);
    bound_blocks(&urn, 0, tie_block, survivors->cut.logit);
    bound_blocks(&urn, tie_block + 1, urn.n_blocks, float_above(survivors->cut.logit));
    if (tie_block < urn.n_blocks)
        urn_sum_block(&urn, tie_block, NAN, true);
    return urn;
}

static size_t propose_block(const struct urn *urn, struct random *random)
{
    size_t n_bundles = divide_up(urn->n_blocks, LANES);
    size_t first =
        LANES * pick_weighted(urn->blocks->bundle_masses, n_bundles, 1, random_uniform(random));
    size_t count = min_size(LANES, urn->n_blocks - first);
    return first + pick_weighted(urn->blocks->masses + first, count, 1, random_uniform(random));
}

/* Leaves an accepted block's weights in scratch->weights. Each rejection tightens a bound, and an
 * exact one is never rejected. */
static bool accept_block(struct urn *urn, size_t index, struct random *random)
{
    float looseness = urn->blocks->looseness[index];
    double needed = looseness > 1 ? random_uniform(random) * urn->blocks->masses[index] : -1;
    if (looseness > ROUGH_LOOSENESS) {
        urn_sum_block(urn, index, NAN, true);
        if (urn->blocks->masses[index] <= needed)
            return false;
    }
    struct block block;
    float mass = 0;
    if (open_block(urn->survivors, index, urn->weigher.lowest, &block)) {
        struct weighable ready = weigher_prepare(&urn->weigher, &block);
        mass = urn->weigher.kernels->weigh(ready.run.logits, block.size, &ready.weighing,
                                           scratch_of(urn->survivors)->weights,
                                           lane_masses_of(urn, index));
    }
    /* A NaN, if another thread has written one, must end the draw too. */
    return !(record_mass(urn, index, mass, false) <= needed);
}

int32_t urn_draw(struct urn *urn, struct random *random)
{
    for (size_t bundle = 0; bundle * LANES < urn->n_blocks; bundle++)
        sum_bundle(urn, bundle);
    size_t index;
    while (!accept_block(urn, index = propose_block(urn, random), random))
        sum_bundle(urn, index / LANES);
    const float *weights = scratch_of(urn->survivors)->weights;
    size_t depths = view_block_size(urn->survivors->view, index) / LANES;
    size_t lane = pick_weighted(lane_masses_of(urn, index), LANES, 1, random_uniform(random));
    size_t depth = pick_weighted(weights + lane, depths, LANES, random_uniform(random));
    return (int32_t)(index * BLOCK + depth * LANES + lane);
}
