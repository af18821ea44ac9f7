/*
 * Weights need an offset near the top logit, and a scan to find that costs a seventh of a softmax.
 * But a whole offset only moves exponents, so the first block's maximum serves as well unless the
 * true one turns out to lie far above it.
 */
#include "survivors/softmax.h"

#include "maths.h"
#include "survivors/weigher.h"

/* The greatest exponent of a weight that leaves room to sum them all. */
#define HIGHEST_EXPONENT 96.0F

static struct run whole_blocks(const struct view *view)
{
    return view_run(view, 0, view->n_vocab / BLOCK);
}

/* Padded, so its results go through scratch->weights. It is empty if the row ends with a block. */
static struct run rest_of_row(struct view *view)
{
    size_t last = view->n_vocab / BLOCK, size = view_block_size(view, last);
    return (struct run){size ? view_block(view, last, -INFINITY) : NULL, SAMPLING_F32, size};
}

static void copy_rest(const struct view *view, float *out)
{
    memcpy(out + whole_blocks(view).size, view->scratch->weights,
           view->n_vocab % BLOCK * sizeof *out);
}

struct row_sum {
    struct weighing weighing;
    double mass;
    float top;
};

static bool sum_unscanned(struct view *view, double temperature, bool writes_logits, float *out,
                          struct row_sum *sum)
{
    const struct kernels *kernels = view->kernels;
    float guess = kernels->maximum(view_block(view, 0, -INFINITY), view_block_size(view, 0));
    if (!scale_is_ordinary(guess, temperature))
        return false;
    struct weighing weighing = weighing_for(guess, temperature);
    struct weight_sums sums = {.other = guess};
    struct run whole = whole_blocks(view), rest = rest_of_row(view);
    kernels->weigh_unscanned(&whole, &weighing, writes_logits, out, &sums);
    kernels->weigh_unscanned(&rest, &weighing, writes_logits, view->scratch->weights, &sums);
    *sum = (struct row_sum){weighing, sums.mass, (float)sums.other + 0.0F};
    return !isnan(sums.mass) && sums.other * weighing.scale - weighing.offset <= HIGHEST_EXPONENT;
}

bool softmax_unscanned(struct view *view, double temperature, float *probs)
{
    struct row_sum sum;
    if (!sum_unscanned(view, temperature, false, probs, &sum))
        return false;
    copy_rest(view, probs);
    /* This takes out what was clamped to 2^-100, and what would turn denormal. */
    float least = (float)fmax(0x1p-99, sum.mass * 0x1p-125);
    view->kernels->multiply(probs, view->n_vocab, (float)(1 / sum.mass), least);
    return true;
}

bool log_softmax_unscanned(struct view *view, double temperature, float *logprobs)
{
    struct row_sum sum;
    if (!sum_unscanned(view, temperature, true, logprobs, &sum))
        return false;
    struct weigher weigher = {
        .kernels = view->kernels, .lowest = sum.weighing.floor, .weighing = sum.weighing};
    double log_mass = portable_log(sum.mass / weigh_logit(&weigher, sum.top));
    struct rescaling rescaling = {sum.top, 1 / temperature, log_mass, LOWEST_LOGIT};
    view->kernels->to_logprobs(view->scratch->weights, rest_of_row(view).size, &rescaling);
    copy_rest(view, logprobs);
    view->kernels->to_logprobs(logprobs, whole_blocks(view).size, &rescaling);
    return true;
}
