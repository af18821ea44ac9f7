/*
 * Weights need an offset near the top logit, and a scan to find that costs a seventh of a softmax.
 * But a whole offset only moves exponents, so the first block's maximum serves as well unless the
 * true one turns out to lie far above it.
 */
#include "survivors/softmax.h"

#include "survivors/weigher.h"

/* The greatest exponent of a weight that leaves room to sum them all. */
#define HIGHEST_EXPONENT 96.0F

bool softmax_unscanned(struct view *view, double temperature, float *probs)
{
    const struct kernels *kernels = view->kernels;
    float top = kernels->maximum(view_block(view, 0, -INFINITY), view_block_size(view, 0));
    if (!scale_is_ordinary(top, temperature))
        return false;
    struct weighing weighing = weighing_for(top, temperature);

    struct weight_sums sums = {.other = top};
    size_t last = view->n_vocab / BLOCK, n_whole = last * BLOCK;
    kernels->weigh_unscanned(&(struct run){view->logits, view->dtype, n_whole}, &weighing, probs,
                             &sums);
    if (n_whole < view->n_vocab) {
        float *weights = view->scratch->weights;
        struct run rest = {view_block(view, last, -INFINITY), SAMPLING_F32,
                           view_block_size(view, last)};
        kernels->weigh_unscanned(&rest, &weighing, weights, &sums);
        memcpy(probs + n_whole, weights, (view->n_vocab - n_whole) * sizeof *probs);
    }
    double mass = sums.mass;
    if (isnan(mass) || sums.other * weighing.scale - weighing.offset > HIGHEST_EXPONENT)
        return false;
    /* This takes out what was clamped to 2^-100, and what would turn denormal. */
    kernels->multiply(probs, view->n_vocab, (float)(1 / mass),
                      (float)fmax(0x1p-99, mass * 0x1p-125));
    return true;
}
