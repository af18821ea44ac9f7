/* Each cut by rank is a count of tokens. A positive `slack` moves its boundary that far toward a
 * larger count, which gives the range of counts that the promised accuracy allows. */
#include "reference/reference.h"

bool reference_is_on(const struct recipe *recipe, sampling_setting stage)
{
    double value = reference_number(recipe, stage);
    if (stage == SAMPLING_TEMPERATURE)
        return true;
    if (stage != SAMPLING_MIROSTAT && reference_mirostat_is_alone(recipe))
        return false;
    if (stage == SAMPLING_TOP_P || stage == SAMPLING_TYPICAL_P)
        return value < 1;
    if (stage == SAMPLING_XTC_PROBABILITY && NUMBER(XTC_THRESHOLD) > 0.5)
        return false;
    return stage == SAMPLING_ADAPTIVE_TARGET ? value >= 0 : value > 0;
}

double reference_temperature(const struct recipe *recipe, struct survivors survivors, double slack)
{
    double middle = NUMBER(TEMPERATURE), range = NUMBER(DYNATEMP_RANGE);
    if (range == 0 || survivors.n == 1 || reference_mirostat_is_alone(recipe))
        return middle;
    double low = fmax(0, middle - range), high = middle + range;
    double share = fmax(0, reference_entropy(survivors) / log((double)survivors.n) + slack);
    return low + (high - low) * pow(share, NUMBER(DYNATEMP_EXPONENT));
}

static size_t with_ties(struct survivors survivors, size_t n)
{
    while (n < survivors.n && survivors.tokens[n].logit == survivors.tokens[n - 1].logit)
        n++;
    return n;
}

static size_t count_from_logprob(struct survivors survivors, double least)
{
    size_t n = 0;
    while (n < survivors.n && survivors.tokens[n].logprob >= least)
        n++;
    return n;
}

static size_t count_top_k(const struct recipe *recipe, struct survivors survivors)
{
    size_t k = (size_t)fmin(NUMBER(TOP_K), (double)survivors.n);
    return NUMBER(KEEP_TIES) ? with_ties(survivors, k) : k;
}

static size_t count_top_p(struct survivors survivors, double p)
{
    size_t n = 0;
    for (double mass = 0; n < survivors.n && (mass < p || p >= 1);)
        mass += survivors.tokens[n++].prob;
    return n;
}

static size_t count_cutoff(struct survivors survivors, double cutoff, double slack)
{
    size_t n = count_from_logprob(survivors, log(cutoff) - slack);
    return n > 0 ? n : with_ties(survivors, 1);
}

static size_t count_top_n_sigma(struct survivors survivors, double n_sigma)
{
    double top = survivors.tokens[0].logit, mean = 0, variance = 0;
    if (top == INFINITY)
        return survivors.n;
    for (size_t i = 0; i < survivors.n; i++)
        mean += (top - survivors.tokens[i].logit) / (double)survivors.n;
    for (size_t i = 0; i < survivors.n; i++) {
        double deviation = top - survivors.tokens[i].logit - mean;
        variance += deviation * deviation / (double)survivors.n;
    }
    size_t n = 0;
    while (n < survivors.n && top - survivors.tokens[n].logit <= n_sigma * sqrt(variance))
        n++;
    return n;
}

static size_t count_top_h(struct survivors survivors, double share, double slack)
{
    survivors.n = MIN(survivors.n, 100);
    struct survivors top = reference_softmax(survivors, survivors.temperature);
    double limit = share * reference_entropy(top) + slack, entropy = 0;
    for (size_t n = 0; n < top.n; n++) {
        if (top.tokens[n].prob > 0)
            entropy -= top.tokens[n].prob * top.tokens[n].logprob;
        if (entropy > limit)
            return n;
    }
    return top.n;
}

/* Fits a Zipf exponent to the top 100, then finds the k whose expected surprise is mu. */
static size_t count_mirostat_1(const struct recipe *recipe, struct survivors survivors, double mu,
                               double slack)
{
    double products = 0, squares = 0;
    for (size_t i = 1; i < MIN(survivors.n, 100); i++) {
        double above = survivors.tokens[i - 1].logit, below = survivors.tokens[i].logit;
        double step = log((double)(i + 1) / (double)i);
        products += above == below ? 0 : step * (above - below) / survivors.temperature;
        squares += step * step;
    }
    double exponent = products / squares, excess = exponent - 1;
    double base = excess * exp2(mu) / (1 - pow((double)recipe->n_vocab, -excess));
    double k = pow(base * (1 + slack), 1 / exponent) * (1 + slack);
    return k >= 1 ? (size_t)fmin(k, (double)survivors.n) : 1;
}

static size_t count_before_min_keep(const struct recipe *recipe, const struct learned *learned,
                                    sampling_setting stage, struct survivors survivors,
                                    double slack)
{
    double value = reference_number(recipe, stage);
    switch (stage) {
    case SAMPLING_TOP_K:
        return count_top_k(recipe, survivors);
    case SAMPLING_TOP_P:
        return count_top_p(survivors, value + slack);
    case SAMPLING_MIN_P:
        return count_cutoff(survivors, value * survivors.tokens[0].prob, slack);
    case SAMPLING_EPSILON_CUTOFF:
        return count_cutoff(survivors, value, slack);
    case SAMPLING_ETA_CUTOFF:
        value = fmin(value, sqrt(value) * exp(-reference_entropy(survivors)));
        return count_cutoff(survivors, value, slack);
    case SAMPLING_TOP_N_SIGMA:
        return count_top_n_sigma(survivors, value * (1 + slack));
    case SAMPLING_TOP_H:
        return count_top_h(survivors, value, slack);
    default:
        return value == 1 ? count_mirostat_1(recipe, survivors, learned->mu, slack)
                          : count_from_logprob(survivors, -learned->mu * log(2) - slack);
    }
}

static size_t count_kept(const struct recipe *recipe, const struct learned *learned,
                         sampling_setting stage, struct survivors survivors, double slack)
{
    bool has_floor = stage == SAMPLING_TOP_P || stage == SAMPLING_MIN_P ||
                     stage == SAMPLING_EPSILON_CUTOFF || stage == SAMPLING_ETA_CUTOFF;
    size_t least = has_floor ? (size_t)fmin(NUMBER(MIN_KEEP), (double)survivors.n) : 1;
    size_t n = count_before_min_keep(recipe, learned, stage, survivors, slack);
    return MAX(n, MAX(least, 1));
}

/* Whether `keep` is what XTC leaves if it finds n_likely likely tokens. */
static bool is_xtc_cut(const struct recipe *recipe, struct survivors survivors, size_t n_likely,
                       const bool *keep, size_t *n_left)
{
    const struct list *exempt = &recipe->lists[SAMPLING_XTC_EXEMPT_TOKENS];
    if ((double)(survivors.n + 1 - n_likely) < NUMBER(MIN_KEEP))
        n_likely = 0;
    bool is_same = true;
    *n_left = 0;
    for (size_t i = 0; i < survivors.n; i++) {
        bool stays = i + 1 >= n_likely;
        for (size_t j = 0; j < exempt->n_ids; j++)
            stays |= exempt->ids[j] == survivors.tokens[i].id;
        is_same &= stays == keep[i];
        *n_left += stays;
    }
    return is_same;
}

/* Either side of the coin is right; how often each comes up has a test of its own. */
static enum verdict judge_xtc(const struct recipe *recipe, struct survivors survivors,
                              const bool *keep, size_t *n_expected)
{
    double least = log(NUMBER(XTC_THRESHOLD));
    size_t n_left;
    if (is_xtc_cut(recipe, survivors, count_from_logprob(survivors, least), keep, n_expected) ||
        (NUMBER(XTC_PROBABILITY) < 1 && is_xtc_cut(recipe, survivors, 0, keep, &n_left)))
        return CUT_EXACT;
    size_t most = count_from_logprob(survivors, least - ACCURACY);
    for (size_t n = count_from_logprob(survivors, least + ACCURACY); n <= most; n++)
        if (is_xtc_cut(recipe, survivors, n, keep, &n_left))
            return CUT_NEAR_BOUNDARY;
    return CUT_WRONG;
}

enum verdict reference_judge(const struct recipe *recipe, const struct learned *learned,
                             sampling_setting stage, struct survivors survivors, const bool *keep,
                             size_t *n_expected)
{
    if (stage == SAMPLING_TYPICAL_P)
        return reference_judge_typical(recipe, survivors, keep, n_expected);
    if (stage == SAMPLING_XTC_PROBABILITY)
        return judge_xtc(recipe, survivors, keep, n_expected);

    *n_expected = count_kept(recipe, learned, stage, survivors, 0);
    size_t n = 0;
    for (size_t i = 0; i < survivors.n; i++)
        if (keep[i] && i != n++)
            return CUT_WRONG;
    if (n == *n_expected)
        return CUT_EXACT;
    bool is_near = n >= count_kept(recipe, learned, stage, survivors, -ACCURACY) &&
                   n <= count_kept(recipe, learned, stage, survivors, ACCURACY);
    return is_near ? CUT_NEAR_BOUNDARY : CUT_WRONG;
}

struct survivors reference_adapt(const struct recipe *recipe, const struct learned *learned,
                                 struct survivors survivors)
{
    double average = learned->weighted_sum / learned->total_weight;
    double aim = fmax(0, fmin(2 * NUMBER(ADAPTIVE_TARGET) - average, 1));
    float *row = constant_row(recipe->n_vocab, -INFINITY);
    for (size_t i = 0; i < survivors.n; i++) {
        double distance = fabs(survivors.tokens[i].prob - aim) / 0.3;
        row[survivors.tokens[i].id] = (float)(5 - 10 * distance * distance / (1 + distance));
    }
    return reference_softmax(reference_rank(row, recipe->n_vocab), 1);
}

struct learned reference_start(const struct recipe *recipe)
{
    double weight = 1 / (1 - NUMBER(ADAPTIVE_DECAY));
    return (struct learned){2 * NUMBER(MIROSTAT_TAU), NUMBER(ADAPTIVE_TARGET) * weight, weight};
}

void reference_learn(const struct recipe *recipe, struct learned *learned, double prob,
                     double original_prob)
{
    learned->mu -= NUMBER(MIROSTAT_ETA) * (-log2(prob) - NUMBER(MIROSTAT_TAU));
    learned->weighted_sum = original_prob + NUMBER(ADAPTIVE_DECAY) * learned->weighted_sum;
    learned->total_weight = 1 + NUMBER(ADAPTIVE_DECAY) * learned->total_weight;
}
