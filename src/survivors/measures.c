/* Statistics of the survivors, and their probabilities. */
#include "maths.h"
#include "survivors/weigher.h"

double survivors_log_mass(struct survivors *survivors)
{
    survivors_settle(survivors);
    struct weigher weigher = weigher_for(survivors);
    double mass = total_mass(survivors, &weigher);
    return portable_log(mass / weigh_logit(&weigher, survivors->top_logit));
}

double survivors_entropy(struct survivors *survivors)
{
    survivors_settle(survivors);
    struct weigher weigher = weigher_for(survivors);
    double mean = mean_log_ratio(survivors, &weigher);
    return survivors_log_mass(survivors) - mean;
}

double survivors_logit_at_ratio(const struct survivors *survivors, double log_ratio)
{
    if (survivors->top_logit == INFINITY)
        return log_ratio > 0 ? NAN : INFINITY;
    double distance = survivors->temperature * (log_ratio - fabs(log_ratio) * BOUNDARY_SLACK);
    /* A tiny distance above the top must not round back onto it. */
    return distance > 0 ? fmax(survivors->top_logit + distance, float_above(survivors->top_logit))
                        : survivors->top_logit + distance;
}

double survivors_logit_at_probability(struct survivors *survivors, double probability)
{
    if (probability <= 0)
        return -INFINITY;
    double log_ratio = portable_log(probability) + survivors_log_mass(survivors);
    return survivors_logit_at_ratio(survivors, log_ratio - BOUNDARY_SLACK);
}

struct rescaling survivors_logprob_rescaling(struct survivors *survivors)
{
    double log_mass = survivors_log_mass(survivors);
    return log_ratio_rescaling(survivors, log_mass);
}

struct spread {
    double mean, variance;
};

/* Of (z - top) * unit, or of z itself if the unit is 1. */
static struct spread spread_about(const struct survivors *survivors, double unit, float center,
                                  bool first_block_only)
{
    const struct kernels *kernels = kernels_of(survivors);
    struct moments totals = {0};
    struct block block = {0};
    struct run run;
    bool in_runs = unit == 1 && !first_block_only;
    while (in_runs ? next_run(survivors, LOWEST_LOGIT, &block, &run)
                   : next_block(survivors, LOWEST_LOGIT, &block)) {
        if (unit != 1) {
            struct rescaling rescaling = {survivors->top_logit, unit, 0, block.floor};
            kernels->rescale(block.logits, block.size, &rescaling, scratch_of(survivors)->rescaled);
            block.logits = scratch_of(survivors)->rescaled;
            block.floor = LOWEST_LOGIT;
        }
        if (!in_runs)
            run = run_of(&block);
        kernels->add_moments(&run, block.floor, center, &totals);
        if (first_block_only && totals.count)
            break;
    }
    double offset = totals.sum / (double)totals.count;
    return (struct spread){center + offset,
                           totals.sum_of_squares / (double)totals.count - offset * offset};
}

/* Float32 sums are accurate only about a centre near the mean. The first block usually finds one.
 */
static double variance_in_units(const struct survivors *survivors, double unit)
{
    float center =
        (float)spread_about(survivors, unit, unit == 1 ? survivors->top_logit : 0, true).mean;
    struct spread spread = spread_about(survivors, unit, center, false);
    if ((spread.mean - center) * (spread.mean - center) > 9 * spread.variance)
        spread = spread_about(survivors, unit, (float)spread.mean, false);
    return spread.variance;
}

double survivors_deviation(struct survivors *survivors)
{
    survivors_settle(survivors);
    if (survivors->top_logit == INFINITY)
        return 0;
    double unit = 1, variance = variance_in_units(survivors, unit);
    /* Squares leave float32's range on rows masked with -3e38, and on rows of tiny numbers. */
    if (!isfinite(variance))
        unit = 0x1p-80;
    else if (variance < 1e-30 && fabsf(survivors->top_logit) < 1e-3F)
        unit = 0x1p80;
    if (unit != 1)
        variance = variance_in_units(survivors, unit);
    return variance > 0 ? sqrt(variance) / unit : 0;
}

void survivors_to_probabilities(struct survivors *survivors, float *values, size_t n)
{
    survivors_settle(survivors);
    struct weigher weigher = weigher_for(survivors);
    double inverse = 1 / total_mass(survivors, &weigher);
    float *padded = scratch_of(survivors)->weights;
    for (size_t start = 0; start < n; start += BLOCK) {
        size_t count = min_size(BLOCK, n - start);
        memcpy(padded, values + start, count * sizeof *values);
        pad_to_group(padded, count);
        weigh_array(&weigher, padded, count, padded);
        for (size_t i = 0; i < count; i++)
            values[start + i] = (float)(padded[i] * inverse);
    }
}

/* Writes `absent` for every token, and then the values of the listed ones. */
static void write_list(const struct survivors *survivors, const float *values, float absent,
                       float *out)
{
    kernels_of(survivors)->fill(out, survivors->view->n_vocab, absent);
    for (size_t i = 0; i < survivors->n_listed; i++)
        out[scratch_of(survivors)->list_ids[i]] = values[i];
}

void survivors_write_probabilities(struct survivors *survivors, float *probs)
{
    survivors_settle(survivors);
    struct weigher weigher = weigher_for(survivors);
    float *spare = scratch_of(survivors)->weights;
    size_t n_vocab = survivors->view->n_vocab;
    double mass = 0;
    if (survivors->n_listed) {
        mass =
            weigh_array(&weigher, scratch_of(survivors)->list_logits, survivors->n_listed, spare);
        write_list(survivors, spare, 0, probs);
    }
    for (size_t start = 0; !survivors->n_listed && start < n_vocab; start += BLOCK) {
        size_t count = min_size(BLOCK, n_vocab - start);
        struct block block;
        if (!open_block(survivors, start / BLOCK, weigher.lowest, &block)) {
            fill_floats(probs + start, count, 0);
        } else if (count == block.size) {
            mass += weigh_block(&weigher, &block, probs + start);
        } else {
            mass += weigh_block(&weigher, &block, spare);
            memcpy(probs + start, spare, count * sizeof *probs);
        }
    }
    weigher.kernels->multiply(probs, n_vocab, (float)(1 / mass), 0);
}

void survivors_write_logprobs(struct survivors *survivors, float *logprobs)
{
    struct rescaling rescaling = survivors_logprob_rescaling(survivors);
    const struct kernels *kernels = kernels_of(survivors);
    size_t n_vocab = survivors->view->n_vocab;
    if (survivors->n_listed) {
        float *spare = scratch_of(survivors)->weights;
        kernels->rescale(scratch_of(survivors)->list_logits, survivors->n_listed, &rescaling,
                         spare);
        write_list(survivors, spare, -INFINITY, logprobs);
        return;
    }
    for (size_t start = 0; start < n_vocab; start += BLOCK) {
        size_t count = min_size(BLOCK, n_vocab - start);
        struct block block;
        if (open_block(survivors, start / BLOCK, LOWEST_LOGIT, &block)) {
            rescaling.floor = block.floor;
            kernels->rescale(block.logits, count, &rescaling, logprobs + start);
        } else {
            fill_floats(logprobs + start, count, -INFINITY);
        }
    }
}
