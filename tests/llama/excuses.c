#include "llama/excuses.h"

/* llama.cpp adds up a row in float32, one token after another. */
#define CUT_TOLERANCE 5e-4

/* The tokens from which mirostat 1 estimates its exponent. */
#define ZIPF_SAMPLE 100

/* ---- Sets that differ ----------------------------------------------------------------------- */

static int by_logit(const void *a, const void *b)
{
    float left = *(const float *)a, right = *(const float *)b;
    return (left > right) - (left < right);
}

struct dispute find_dispute(const struct trial *trial, const struct candidates *theirs)
{
    static bool they_keep[LARGEST_VOCAB];
    static float only_ours[LARGEST_VOCAB], only_theirs[LARGEST_VOCAB];
    memset(they_keep, 0, trial->setup.n_vocab);
    for (EACH_RECORD(record, theirs))
        they_keep[record->id] = record->logit > -INFINITY;

    size_t n_ours = 0, n_theirs = 0;
    double top = top_logit(&trial->before), total = 0;
    for (EACH_RECORD(record, &trial->before)) {
        total += exp(record->logit - top);
        if (trial->we_keep[record->id] && !they_keep[record->id])
            only_ours[n_ours++] = record->logit;
        if (they_keep[record->id] && !trial->we_keep[record->id])
            only_theirs[n_theirs++] = record->logit;
    }
    qsort(only_ours, n_ours, sizeof *only_ours, by_logit);
    qsort(only_theirs, n_theirs, sizeof *only_theirs, by_logit);

    struct dispute dispute = {0};
    for (size_t i = 0, j = 0; i < n_ours || j < n_theirs;) {
        float our_logit = i < n_ours ? only_ours[i] : INFINITY;
        float their_logit = j < n_theirs ? only_theirs[j] : INFINITY;
        i += our_logit <= their_logit;
        j += their_logit <= our_logit;
        dispute.n_only_ours += our_logit < their_logit;
        dispute.n_only_theirs += their_logit < our_logit;
        if (our_logit != their_logit)
            dispute.mass += exp(fminf(our_logit, their_logit) - top) / total;
    }
    return dispute;
}

/* Runs a fresh link on what came before the stage, leaves the result in `other`, and frees it. */
static void try_link(struct trial *trial, struct llama_sampler *link)
{
    copy(&trial->other, &trial->before);
    llama_sampler_apply(link, &trial->other.array);
    llama_sampler_free(link);
}

/* A bound on mass moves by `shift`, and any other by that share of itself. */
static struct dispute dispute_with_bound(struct trial *trial, sampling_setting stage, double shift)
{
    struct setup moved = trial->setup;
    sampling_setting bound = stage == SAMPLING_XTC_PROBABILITY ? SAMPLING_XTC_THRESHOLD : stage;
    double value = setup_value(&moved, bound);
    if (stage == SAMPLING_MIROSTAT) /* its bound is 2^-mu, and a fresh link has mu = 2 tau */
        moved.given[SAMPLING_MIROSTAT_TAU] = (float)(trial->mu + log2(1 + shift)) / 2;
    else if (stage == SAMPLING_TOP_P || stage == SAMPLING_TYPICAL_P)
        moved.given[bound] = (float)(value + shift);
    else
        moved.given[bound] = (float)(value * (1 + shift));
    try_link(trial, setup_peer_stage(&moved, stage));
    return find_dispute(trial, &trial->other);
}

/* Whether our set lies between the two that llama.cpp gives with the bound moved either way. */
static bool is_rounding(struct trial *trial, sampling_setting stage)
{
    if (stage == SAMPLING_TOP_K || stage == SAMPLING_TEMPERATURE ||
        stage == SAMPLING_ADAPTIVE_TARGET)
        return false;
    struct dispute lower = dispute_with_bound(trial, stage, -CUT_TOLERANCE);
    struct dispute higher = dispute_with_bound(trial, stage, CUT_TOLERANCE);
    return (!lower.n_only_theirs && !higher.n_only_ours) ||
           (!lower.n_only_ours && !higher.n_only_theirs);
}

/* Whether llama.cpp keeps every token nearer the centre than `inner`, and none beyond `outer`. */
static bool is_within(const struct trial *trial, double centre, double inner, double outer)
{
    size_t n_missing = 0;
    for (EACH_RECORD(record, &trial->before))
        n_missing += fabs(record->logit - centre) < inner;
    for (EACH_RECORD(record, &trial->peer)) {
        if (fabs(record->logit - centre) > outer)
            return false;
        n_missing -= fabs(record->logit - centre) < inner;
    }
    return n_missing == 0;
}

/* Typical-p's band has two edges, and an error in the entropy trades tokens between them. */
static bool is_trade_of_edges(const struct trial *trial, struct dispute dispute)
{
    double top = top_logit(&trial->before), total = 0, mean = 0, width = 0;
    for (EACH_RECORD(record, &trial->before)) {
        double weight = exp(record->logit - top);
        total += weight;
        mean += weight ? weight * record->logit : 0;
    }
    mean /= total;
    for (EACH_RECORD(record, &trial->before))
        width = trial->we_keep[record->id] ? fmax(width, fabs(record->logit - mean)) : width;
    double entropy = top + log(total) - mean, slack = CUT_TOLERANCE * entropy;
    return dispute.mass <= CUT_TOLERANCE && is_within(trial, mean, width - slack, width + slack);
}

/* ---- llama.cpp's bugs ----------------------------------------------------------------------- */

/* Below this llama.cpp's float32 probability is no normal number, and may be 0. */
static float underflow_floor(const struct candidates *candidates)
{
    return nextafterf(top_logit(candidates) + logf(FLT_MIN), -INFINITY);
}

static bool are_equal(const struct candidates *a, const struct candidates *b)
{
    static float logits[LARGEST_VOCAB];
    for (size_t id = 0; id < LARGEST_VOCAB; id++)
        logits[id] = -INFINITY;
    for (EACH_RECORD(record, a))
        logits[record->id] = record->logit;
    for (EACH_RECORD(record, b))
        if (logits[record->id] != record->logit)
            return false;
    return count_above(a, -INFINITY) == count_above(b, -INFINITY);
}

/* Some links go wrong on tokens of probability 0. Such a link runs again without them, and must
 * then agree with us like any other. The excuse counts only if that changed its answer. */
static void apply_around_zeros(struct trial *trial, struct llama_sampler *link, float floor,
                               enum excuse bug)
{
    llama_sampler_apply(link, &trial->peer.array);
    if (count_above(&trial->before, floor) == trial->before.array.size)
        return;
    copy(&trial->other, &trial->peer);
    keep_above(&trial->before, floor);
    copy(&trial->peer, &trial->before);
    llama_sampler_apply(link, &trial->peer.array);
    if (are_equal(&trial->peer, &trial->other))
        copy(&trial->peer, &trial->other);
    else
        excuse(trial, bug);
}

void apply_link(struct trial *trial, sampling_setting stage, struct llama_sampler *link)
{
    const struct setup *setup = &trial->setup;
    struct candidates *peer = &trial->peer;
    size_t min_keep = (size_t)setup_value(setup, SAMPLING_MIN_KEEP);
    if (stage == SAMPLING_TYPICAL_P && setup_value(setup, stage) < 1) {
        size_t n_normal = count_above(peer, underflow_floor(peer));
        if (n_normal < min_keep && n_normal < count_above(peer, -INFINITY)) {
            /* min_keep reaches the tokens that underflow, and the highest of them are nearest. */
            try_link(trial, llama_sampler_init_top_k((int32_t)min_keep));
            copy(peer, &trial->other);
            excuse(trial, BUG_TYPICAL_NAN);
            return;
        }
        apply_around_zeros(trial, link, underflow_floor(peer), BUG_TYPICAL_NAN);
    } else if (stage == SAMPLING_XTC_PROBABILITY || stage == SAMPLING_TEMPERATURE) {
        apply_around_zeros(trial, link, -INFINITY, BUG_COUNTS_MASKED);
    } else {
        /* Mirostat cannot run twice. Version 1 divides each top probability by the next. */
        size_t n_finite = count_above(peer, -INFINITY);
        if (stage == SAMPLING_MIROSTAT && setup_value(setup, stage) == 1 && n_finite > 1 &&
            n_finite < ZIPF_SAMPLE && n_finite < peer->array.size) {
            keep_above(peer, -INFINITY);
            excuse(trial, BUG_MIROSTAT_NAN);
        }
        llama_sampler_apply(link, &peer->array);
    }
}

/* On a flat row mirostat 1 wants more tokens than an int holds, and gets one. */
static bool is_mirostat_overflow(struct trial *trial, sampling_setting stage)
{
    if (stage != SAMPLING_MIROSTAT || setup_value(&trial->setup, stage) != 1 ||
        trial->peer.array.size != 1 || trial->n_we_keep != count_above(&trial->before, -INFINITY))
        return false;
    try_link(trial, llama_sampler_init_top_k(ZIPF_SAMPLE));
    const llama_token_data *top = trial->other.array.data;
    double products = 0, squares = 0;
    for (size_t rank = 1; rank < count_above(&trial->other, -INFINITY); rank++) {
        double step = log1p(1 / (double)rank);
        products += step * (top[rank - 1].logit - top[rank].logit);
        squares += step * step;
    }
    double exponent = products / squares;
    double spread = (exponent - 1) / (1 - pow((double)trial->setup.n_vocab, 1 - exponent));
    return pow(spread * exp2(trial->mu), 1 / exponent) > INT32_MAX;
}

bool excuse_other_set(struct trial *trial, sampling_setting stage, struct dispute dispute)
{
    if (count_above(&trial->peer, -INFINITY) == trial->n_we_keep && !dispute.n_only_ours &&
        !dispute.n_only_theirs)
        return excuse(trial, EQUAL_LOGITS);
    /* An entropy that rounds to 0 makes a dynamic temperature greedy, which drops tokens of no
     * mass. */
    if (stage == SAMPLING_TEMPERATURE && setup_value(&trial->setup, SAMPLING_DYNATEMP_RANGE) > 0 &&
        dispute.mass < FLT_MIN)
        return excuse(trial, ROUNDING_AT_A_CUT);
    if (is_mirostat_overflow(trial, stage))
        return excuse(trial, BUG_MIROSTAT_OVERFLOW);
    if (is_rounding(trial, stage) ||
        (stage == SAMPLING_TYPICAL_P && is_trade_of_edges(trial, dispute)))
        return excuse(trial, ROUNDING_AT_A_CUT);
    return false;
}

/* With a negative target the link is llama.cpp's float32 softmax and no more. */
void measure_drift(struct trial *trial)
{
    try_link(trial, llama_sampler_init_adaptive_p(-1, 0, 0));
    double sum = 0;
    for (EACH_RECORD(record, &trial->other))
        sum += record->p;
    trial->drift = fmax(trial->drift, fabs(sum - 1));
}
