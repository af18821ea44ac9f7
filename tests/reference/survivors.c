#include "reference/reference.h"

#include <stdlib.h>

static int compare_rank(const void *left, const void *right)
{
    const struct token *a = left, *b = right;
    return a->logit != b->logit ? (a->logit > b->logit ? -1 : 1) : a->id - b->id;
}

struct survivors reference_rank(const float *logits, size_t n)
{
    struct survivors ranked = {NEW(struct token, n), 0, 1};
    for (size_t id = 0; id < n; id++)
        if (logits[id] > -INFINITY)
            ranked.tokens[ranked.n++] = (struct token){.id = (int32_t)id, .logit = logits[id]};
    qsort(ranked.tokens, ranked.n, sizeof *ranked.tokens, compare_rank);
    return ranked;
}

struct survivors reference_softmax(struct survivors ranked, double temperature)
{
    struct survivors result = ranked;
    if (temperature == 0)
        result.n = 1;
    result.temperature = temperature == 0 ? 1 : temperature;

    double top = ranked.tokens[0].logit, total = 0;
    while (top == INFINITY && ranked.tokens[result.n - 1].logit < top)
        result.n--;
    result.tokens = duplicate(ranked.tokens, result.n * sizeof *ranked.tokens);
    for (struct token *token = result.tokens; token < result.tokens + result.n; token++) {
        token->logprob = token->logit == top ? 0 : (token->logit - top) / result.temperature;
        total += token->prob = exp(token->logprob);
    }
    double log_total = log(total);
    for (struct token *token = result.tokens; token < result.tokens + result.n; token++) {
        token->logprob -= log_total;
        token->prob /= total;
    }
    return result;
}

struct survivors reference_keep(struct survivors survivors, const bool *keep)
{
    struct survivors kept = {NEW(struct token, survivors.n), 0, survivors.temperature};
    for (size_t i = 0; i < survivors.n; i++)
        if (keep[i])
            kept.tokens[kept.n++] = survivors.tokens[i];
    return reference_softmax(kept, kept.temperature);
}

double reference_entropy(struct survivors survivors)
{
    double entropy = 0;
    for (size_t i = 0; i < survivors.n; i++)
        if (survivors.tokens[i].prob > 0)
            entropy -= survivors.tokens[i].prob * survivors.tokens[i].logprob;
    return entropy;
}
