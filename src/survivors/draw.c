/*
 * Drawing from the survivors.
 *
 * A description is drawn from by rejection. The lane maxima bound each block's mass from above. A
 * block is proposed by its bound and opened, and the bound gives way to its true mass, with which
 * it is accepted. That is exact, and opens a few blocks instead of all.
 */
#include "survivors/weigher.h"

/* Covers the rounding of a bound and of the mass under it. */
#define BOUND_MARGIN 1.0001F

/* A token is judged without the exact top-p cut only if it is clear of it by this share of the
 * mass. */
#define JUDGING_MARGIN 2e-5

/* Tokens rejected before the exact cut becomes the cheaper way. */
enum {
    REJECTIONS = 3
};

/* Survivors in description form, with what is known of their blocks' masses. */
struct urn {
    const struct survivors *survivors;
    struct weigher weigher;
    struct block_masses *blocks;
    size_t n_blocks;
};

static void sum_run(struct urn *urn, size_t run)
{
    const float *masses = urn->blocks->masses + run * LANES;
    float quarters[4] = {0};
    for (size_t i = 0; i < LANES; i += 4)
        for (size_t j = 0; j < 4; j++)
            quarters[j] += masses[i + j];
    urn->blocks->run_masses[run] = (quarters[0] + quarters[2]) + (quarters[1] + quarters[3]);
}

static void record_mass(struct urn *urn, size_t index, float mass)
{
    urn->blocks->masses[index] = mass;
    urn->blocks->opened[index] = true;
}

static float open_mass(struct urn *urn, size_t index)
{
    struct block block;
    bool has_mass = open_block(urn->survivors, index, urn->weigher.lowest, &block);
    record_mass(urn, index, has_mass ? weigh_block(&urn->weigher, &block, NULL) : 0);
    return urn->blocks->masses[index];
}

static void bound_blocks(struct urn *urn, size_t first, size_t end, float floor)
{
    const float *lane_maxima = scratch_of(urn->survivors)->lane_maxima;
    for (; first < end && floor <= urn->survivors->top_logit; first += LANE_DEPTH) {
        size_t count = min_size(LANE_DEPTH, end - first);
        struct block maxima = {
            .logits = lane_maxima + first * LANES, .size = count * LANES, .floor = floor};
        struct weighable ready = weigher_prepare(&urn->weigher, &maxima);
        float *bounds = urn->blocks->masses + first;
        urn->weigher.kernels->vector_masses(ready.run.logits, count, &ready.weighing, bounds);
        urn->weigher.kernels->multiply(bounds, count, LANE_DEPTH * BOUND_MARGIN, 0);
    }
}

static struct urn fill_urn(const struct survivors *survivors, struct block_masses *blocks)
{
    struct urn urn = {survivors, weigher_for(survivors), blocks, count_blocks(survivors)};
    memset(blocks->masses, 0, round_up(urn.n_blocks, LANES) * sizeof *blocks->masses);
    memset(blocks->opened, 0, urn.n_blocks * sizeof *blocks->opened);
    size_t tie_block = min_size((size_t)survivors->cut.last_tie / BLOCK, urn.n_blocks);
    bound_blocks(&urn, 0, tie_block, survivors->cut.logit);
    bound_blocks(&urn, tie_block + 1, urn.n_blocks, float_above(survivors->cut.logit));
    if (tie_block < urn.n_blocks)
        open_mass(&urn, tie_block);
    return urn;
}

static size_t propose_block(const struct urn *urn, struct random *random)
{
    size_t n_runs = divide_up(urn->n_blocks, LANES);
    size_t first =
        LANES * pick_weighted(urn->blocks->run_masses, n_runs, 1, random_uniform(random));
    return first + pick_weighted(urn->blocks->masses + first, LANES, 1, random_uniform(random));
}

static int32_t draw_from_urn(struct urn *urn, struct random *random)
{
    for (size_t run = 0; run * LANES < urn->n_blocks; run++)
        sum_run(urn, run);
    size_t index = propose_block(urn, random);
    while (!urn->blocks->opened[index]) {
        double bound = urn->blocks->masses[index];
        if (open_mass(urn, index) > random_uniform(random) * bound)
            break;
        sum_run(urn, index / LANES);
        index = propose_block(urn, random);
    }

    struct block block = {0};
    open_block(urn->survivors, index, urn->weigher.lowest, &block);
    struct weighable ready = weigher_prepare(&urn->weigher, &block);
    float *weights = scratch_of(urn->survivors)->weights, lane_sums[LANES];
    urn->weigher.kernels->weigh(ready.run.logits, block.size, &ready.weighing, weights, lane_sums);
    size_t lane = pick_weighted(lane_sums, LANES, 1, random_uniform(random));
    size_t depth = pick_weighted(weights + lane, block.size / LANES, LANES, random_uniform(random));
    return (int32_t)(index * BLOCK + depth * LANES + lane);
}

static int32_t draw_from_list(const struct survivors *survivors, struct random *random)
{
    const struct scratch *scratch = scratch_of(survivors);
    if (survivors_are_decided(survivors))
        return scratch->list_ids[0];
    struct weigher weigher = weigher_for(survivors);
    weigh_array(&weigher, scratch->list_logits, survivors->n_listed, scratch->weights);
    double uniform = random_uniform(random);
    return scratch->list_ids[pick_weighted(scratch->weights, survivors->n_listed, 1, uniform)];
}

enum verdict {
    INSIDE,
    OUTSIDE,
    UNDECIDED
};

/* Bounds on the mass ranked ahead of a token, and on the rest. */
struct standing {
    double least_ahead, most_ahead;
    double least_behind, most_behind;
};

/* A token is in the nucleus if the share of the mass that is ahead of it is below p. */
static enum verdict verdict_on(const struct standing *known, double p)
{
    if (known->most_ahead < (p - JUDGING_MARGIN) * (known->most_ahead + known->least_behind))
        return INSIDE;
    if (known->least_ahead > (p + JUDGING_MARGIN) * (known->least_ahead + known->most_behind))
        return OUTSIDE;
    return UNDECIDED;
}

static double least_mass(const struct urn *urn, size_t index)
{
    static const float shares[] = {1 / (LANE_DEPTH * BOUND_MARGIN * BOUND_MARGIN), 1};
    return urn->blocks->masses[index] * shares[urn->blocks->opened[index]];
}

static struct standing standing_by_bounds(const struct urn *urn, float logit)
{
    const float *maxima = scratch_of(urn->survivors)->block_maxima;
    struct standing known = {0};
    for (size_t i = 0; i < urn->n_blocks; i++) {
        double may_lead = maxima[i] >= logit;
        known.most_ahead += urn->blocks->masses[i] * may_lead;
        known.least_behind += least_mass(urn, i) * (1 - may_lead);
        known.most_behind += urn->blocks->masses[i];
    }
    return known;
}

/* Opens a block that reaches the token's logit, and parts its mass into ahead and behind. */
static void split_block(struct urn *urn, size_t index, int32_t token, float logit,
                        struct standing *known)
{
    struct block block;
    if (!open_block(urn->survivors, index, urn->weigher.lowest, &block))
        return;
    size_t own_block = (size_t)token / BLOCK;
    struct weighable ready = weigher_prepare(&urn->weigher, &block);
    struct weight_sums sums = {0};
    urn->weigher.kernels->add_split_mass(&ready.run, &ready.weighing,
                                         index < own_block ? logit : float_above(logit), &sums);
    double ahead = sums.other, bound = urn->blocks->masses[index];
    size_t n_ties = index == own_block ? count_earlier_ties(&block, token) : 0;
    if (n_ties)
        ahead += (double)n_ties * weigh_logit(&urn->weigher, logit);
    record_mass(urn, index, (float)sums.mass);
    known->least_ahead += ahead;
    known->most_ahead += ahead - bound;
    known->least_behind += sums.mass - ahead;
    known->most_behind += sums.mass - ahead - bound;
}

/* Opens blocks until the bounds decide: the token's own, those that may lead it, then the rest. */
static enum verdict judge_token(struct urn *urn, const struct nucleus *nucleus, int32_t token)
{
    float logit = view_get(urn->survivors->view, token);
    if (cut_keeps(nucleus->at_least, logit, token))
        return INSIDE;
    if (urn->weigher.extreme || logit < urn->weigher.lowest)
        return UNDECIDED;
    const float *maxima = scratch_of(urn->survivors)->block_maxima;
    size_t own_block = (size_t)token / BLOCK;
    struct standing known = standing_by_bounds(urn, logit);
    split_block(urn, own_block, token, logit, &known);
    for (size_t i = 0; i < urn->n_blocks && verdict_on(&known, nucleus->p) == UNDECIDED; i++)
        if (maxima[i] >= logit && i != own_block)
            split_block(urn, i, token, logit, &known);
    for (size_t i = 0; i < urn->n_blocks && verdict_on(&known, nucleus->p) == UNDECIDED; i++) {
        if (urn->blocks->opened[i])
            continue;
        known.least_behind -= least_mass(urn, i);
        known.most_behind -= urn->blocks->masses[i];
        double mass = open_mass(urn, i);
        known.least_behind += mass;
        known.most_behind += mass;
    }
    return verdict_on(&known, nucleus->p);
}

static int32_t draw_regardless_of_nucleus(const struct survivors *survivors, struct urn *urn,
                                          struct random *random)
{
    return survivors->n_listed ? draw_from_list(survivors, random) : draw_from_urn(urn, random);
}

/* Draws as if the nucleus were not there, and tests the token. Returns -1 having settled the
 * nucleus if that gives none. */
static int32_t draw_and_judge(struct survivors *survivors, struct random *random)
{
    const struct nucleus *nucleus = &survivors->nucleus;
    struct survivors source = nucleus_source(survivors);
    struct urn judged = fill_urn(&source, &scratch_of(survivors)->nucleus_masses);
    struct urn drawn = judged;
    if (!survivors->n_listed &&
        (survivors->temperature != source.temperature || !cut_covers(survivors->cut, source.cut)))
        drawn = fill_urn(survivors, &scratch_of(survivors)->drawn_masses);

    for (size_t attempt = 0; attempt < REJECTIONS; attempt++) {
        int32_t token = draw_regardless_of_nucleus(survivors, &drawn, random);
        if ((uint32_t)token >= survivors->view->n_vocab)
            break; /* another thread has written to the row */
        enum verdict verdict = judge_token(&judged, nucleus, token);
        if (verdict == INSIDE)
            return token;
        if (verdict == UNDECIDED)
            return survivors_logit_of(survivors, token) > -INFINITY ? token : -1;
    }
    survivors_settle(survivors);
    return -1;
}

int32_t survivors_draw(struct survivors *survivors, struct random *random)
{
    if (survivors->nucleus.pending && !survivors_are_decided(survivors)) {
        int32_t token = draw_and_judge(survivors, random);
        if (token >= 0)
            return token;
    }
    if (survivors->n_listed)
        return draw_from_list(survivors, random);
    struct urn urn = fill_urn(survivors, &scratch_of(survivors)->drawn_masses);
    return draw_from_urn(&urn, random);
}

/* Leaves max(0, weight - other * scale) in scratch->weights, and returns the sum. */
static float weigh_excess(const struct survivors *survivors, const struct weigher *weigher,
                          const struct block *block, const float *other, float scale)
{
    float *excess = scratch_of(survivors)->weights, *gathered = excess + BLOCK;
    size_t first = block->index * BLOCK;
    size_t n = min_size(
        BLOCK, (survivors->n_listed ? survivors->n_listed : survivors->view->n_vocab) - first);
    for (size_t i = 0; survivors->n_listed && i < n; i++)
        gathered[i] = other[scratch_of(survivors)->list_ids[first + i]];
    const float *subtracted = survivors->n_listed ? gathered : other + first;

    weigh_block(weigher, block, excess);
    for (size_t i = 0; i < n; i++) {
        float difference = excess[i] - subtracted[i] * scale;
        excess[i] = difference > 0 ? difference : 0;
    }
    return (float)weigher->kernels->tally(excess, excess, block->size, 0).above;
}

int32_t survivors_draw_excess(struct survivors *survivors, const float *other, double other_scale,
                              struct random *random)
{
    survivors_settle(survivors);
    struct weigher weigher = weigher_for(survivors);
    float scale = (float)(other_scale * total_mass(survivors, &weigher));
    float *masses = scratch_of(survivors)->drawn_masses.masses;
    memset(masses, 0, count_blocks(survivors) * sizeof *masses);
    bool has_excess = false;
    FOR_EACH_BLOCK (block, survivors, weigher.lowest) {
        masses[block.index] = weigh_excess(survivors, &weigher, &block, other, scale);
        has_excess |= masses[block.index] > 0;
    }
    if (!has_excess)
        return survivors_draw(survivors, random);

    struct block block = {0};
    size_t index = pick_weighted(masses, count_blocks(survivors), 1, random_uniform(random));
    open_block(survivors, index, weigher.lowest, &block);
    weigh_excess(survivors, &weigher, &block, other, scale);
    size_t position = index * BLOCK + pick_weighted(scratch_of(survivors)->weights, block.size, 1,
                                                    random_uniform(random));
    return survivors->n_listed ? scratch_of(survivors)->list_ids[position] : (int32_t)position;
}
