/*
 * A token is in the nucleus if ahead < p * (ahead + behind), where `ahead` is the mass ranked
 * before it. So each block pushes it out by (1 - p) * ahead - p * behind, and the sign of the sum
 * decides. A push is known first from the lanes, then by a rough sum, then by an exact one, and the
 * least certain ones are refined until the sign is clear.
 */
#include "survivors/judge.h"

/* A token is judged only if it is clear of the cut by this share of the mass. */
#define JUDGING_MARGIN 2e-5

/* Each round refines the pushes whose doubt passes this share of the greatest. */
#define REFINED_SHARE 0.125F

struct trial {
    struct urn *urn;
    int32_t token;
    float logit;
    float p_low, p_high; /* p less and plus the margin */
    struct pushes blocks;
    double most, doubt; /* of all the blocks */
};

static float push_of(float ahead, float behind, float p)
{
    return (1 - p) * ahead - p * behind;
}

static enum verdict verdict_of(const struct trial *trial)
{
    if (trial->most < 0)
        return INSIDE;
    return trial->most - trial->doubt > 0 ? OUTSIDE : UNDECIDED;
}

/* Loose bounds are later taken out again, so float32 would leave too much behind. */
static double sum_pushes(const float *values, size_t n)
{
    double sums[4] = {0};
    size_t whole = n / 4 * 4;
    for (size_t i = 0; i < whole; i += 4)
        for (size_t j = 0; j < 4; j++)
            sums[j] += values[i + j];
    for (size_t i = whole; i < n; i++)
        sums[0] += values[i];
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

/* A lane whose maximum is below the token is wholly behind it, and any other may be ahead. */
static void bound_by_lanes(struct trial *trial)
{
    const struct urn *urn = trial->urn;
    const float *masses = urn->blocks->masses;
    const float *looseness = urn->blocks->looseness;
    float *most = trial->blocks.most, *doubts = trial->blocks.doubts;
    float p_low = trial->p_low, p_high = trial->p_high;
    size_t n = urn->n_blocks;
    urn->weigher.kernels->sum_reaching(scratch_of(urn->survivors)->lane_maxima,
                                       urn->blocks->lane_masses, n, trial->logit, most);
    for (size_t i = 0; i < n; i++) {
        float leading = most[i], factor = looseness[i];
        most[i] = push_of(leading * factor, masses[i] / factor - leading, p_low);
    }
    /* The token's lane has counted as ahead, but the token itself is not. */
    most[(size_t)trial->token / BLOCK] -= weigh_logit(&urn->weigher, trial->logit);
    for (size_t i = 0; i < n; i++)
        doubts[i] = most[i] - push_of(0, masses[i], p_high);
    trial->most = sum_pushes(most, n);
    trial->doubt = sum_pushes(doubts, n);
}

/* The mass of a block, and as `other` the part of it that is ahead of the token. */
static struct weight_sums split_block(const struct trial *trial, size_t index, bool roughly)
{
    struct urn *urn = trial->urn;
    bool leads = scratch_of(urn->survivors)->block_maxima[index] >= trial->logit;
    float split = leads ? lowest_ahead(index, trial->token, trial->logit) : NAN;
    struct weight_sums sums = urn_sum_block(urn, index, split, roughly);
    struct block own;
    if (index == (size_t)trial->token / BLOCK &&
        open_block(urn->survivors, index, trial->logit, &own))
        sums.other += (double)count_earlier_ties(&own, trial->token) *
                      weigh_logit(&urn->weigher, trial->logit);
    return sums;
}

static void refine_push(struct trial *trial, size_t index)
{
    bool roughly = !trial->blocks.is_rough[index] && index != (size_t)trial->token / BLOCK;
    struct weight_sums sums = split_block(trial, index, roughly);
    float ahead = (float)sums.other, behind = (float)(sums.mass - sums.other);
    float down = roughly ? LEAST_OF_ROUGH : 1, up = roughly ? MOST_OF_ROUGH : 1;
    float most = push_of(ahead * up, behind * down, trial->p_low);
    float doubt = most - push_of(ahead * down, behind * up, trial->p_high);
    trial->most += (double)most - trial->blocks.most[index];
    trial->doubt += (double)doubt - trial->blocks.doubts[index];
    trial->blocks.most[index] = most;
    trial->blocks.doubts[index] = roughly ? doubt : 0;
    trial->blocks.is_rough[index] = roughly;
}

static enum verdict refine_pushes(struct trial *trial)
{
    const struct kernels *kernels = trial->urn->weigher.kernels;
    size_t n = trial->urn->n_blocks;
    float *doubts = trial->blocks.doubts, greatest;
    memset(trial->blocks.is_rough, 0, n * sizeof *trial->blocks.is_rough);
    pad_to_group(doubts, n);
    while ((greatest = kernels->maximum(doubts, n)) > 0 && isfinite(greatest)) {
        for (size_t first = 0; first < n; first += 32) {
            uint32_t chosen;
            kernels->match(doubts + first, 32, float_above(greatest * REFINED_SHARE), INFINITY,
                           &chosen);
            for (; chosen; chosen &= chosen - 1) {
                refine_push(trial, first + lowest_bit(chosen));
                if (verdict_of(trial) != UNDECIDED)
                    return verdict_of(trial);
            }
        }
    }
    return UNDECIDED;
}

enum verdict judge_token(struct urn *urn, const struct nucleus *nucleus, int32_t token)
{
    struct trial trial = {
        .urn = urn,
        .token = token,
        .logit = view_get(urn->survivors->view, token),
        .p_low = (float)(nucleus->p - JUDGING_MARGIN),
        .p_high = (float)(nucleus->p + JUDGING_MARGIN),
        .blocks = scratch_of(urn->survivors)->pushes,
    };
    if (cut_keeps(nucleus->at_least, trial.logit, token))
        return INSIDE;
    if (urn->weigher.extreme || trial.logit < urn->weigher.lowest)
        return UNDECIDED;
    bound_by_lanes(&trial);
    return trial.most < 0 ? INSIDE : refine_pushes(&trial);
}
