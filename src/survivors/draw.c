/* Drawing from the survivors, in either form and with or without a pending top-p. */
#include "survivors/judge.h"

/* Tokens rejected before the exact cut becomes the cheaper way. */
enum {
    REJECTIONS = 8
};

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

/* Draws as if the nucleus were not there. `judged` serves if it holds the same tokens and weights.
 */
static int32_t draw_regardless_of_nucleus(const struct survivors *survivors, struct urn *judged,
                                          struct random *random)
{
    if (survivors->n_listed)
        return draw_from_list(survivors, random);
    if (judged && survivors->temperature == judged->survivors->temperature &&
        cut_covers(survivors->cut, judged->survivors->cut))
        return urn_draw(judged, random);
    struct urn urn = urn_fill(survivors, &scratch_of(survivors)->drawn_masses);
    return urn_draw(&urn, random);
}

/* A token outside the nucleus takes all that rank after it along, so each attempt is likelier to
 * succeed than the last. Returns -1 having settled the nucleus if none does. */
static int32_t draw_and_judge(struct survivors *survivors, struct random *random)
{
    struct survivors source = nucleus_source(survivors);
    struct urn judged = urn_fill(&source, &scratch_of(survivors)->nucleus_masses);
    for (size_t attempt = 0; attempt < REJECTIONS; attempt++) {
        int32_t token = draw_regardless_of_nucleus(survivors, &judged, random);
        if ((uint32_t)token >= survivors->view->n_vocab)
            break; /* another thread has written to the row */
        enum verdict verdict = survivors_are_decided(survivors)
                                   ? INSIDE
                                   : judge_token(&judged, &survivors->nucleus, token);
        if (verdict == INSIDE)
            return token;
        if (verdict == UNDECIDED)
            return survivors_logit_of(survivors, token) > -INFINITY ? token : -1;
        float logit = view_get(survivors->view, token);
        keep_through(survivors, token ? (struct cut){logit, token - 1}
                                      : (struct cut){float_above(logit), EVERY_TIE});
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
    return draw_regardless_of_nucleus(survivors, NULL, random);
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
