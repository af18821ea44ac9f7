/* The libraries are compared after the edits, after each stage and at the end. After an excused
 * difference llama.cpp goes on from our survivors, so no excuse hides a later stage. */
#include "llama/excuses.h"

#include <stdio.h>

/* A logprob may differ by this much, times 1 plus its size: an error in the temperature grows with
 * the distance from the top. */
#define LOGPROB_TOLERANCE 2e-4
#define SMALLEST_PROBABILITY 1e-12

/* Adaptive-p turns an error in a probability into one up to this many times as large in a logit. */
#define BELL_SLOPE (10 / 0.3)

#define DIFFER(trial, ...)                                                                         \
    (snprintf((trial)->verdict.difference, sizeof(trial)->verdict.difference, __VA_ARGS__), false)

static bool is_our_set(const struct trial *trial, const struct candidates *candidates)
{
    for (EACH_RECORD(record, candidates))
        if (record->logit > -INFINITY && !trial->we_keep[record->id])
            return false;
    return count_above(candidates, -INFINITY) == trial->n_we_keep;
}

/* Repeated biases add up in another order, and DRY's power rounds differently. */
static bool is_rounded_edit(const struct trial *trial, size_t id, float theirs)
{
    float ours = trial->edited[id], size = fabsf(trial->row[id]) + fabsf(ours);
    for (size_t i = 0; i < trial->setup.n_biases; i++)
        if ((size_t)trial->setup.biases[i].token == id)
            size += fabsf(trial->setup.biases[i].bias);
    return isfinite(size) && fabsf(ours - theirs) <= 4 * FLT_EPSILON * size;
}

static bool compare_edits(struct trial *trial)
{
    size_t n_vocab = trial->setup.n_vocab;
    llama_token_data *records = trial->peer.records;
    for (size_t id = 0; id < n_vocab; id++)
        records[id] = (llama_token_data){(llama_token)id, trial->row[id], 0};
    trial->peer.array = (llama_token_data_array){records, n_vocab, -1, false};
    llama_sampler_apply(trial->edits, &trial->peer.array);

    trial->n_we_keep = 0;
    for (size_t id = 0; id < n_vocab; id++) {
        float ours = trial->edited[id], theirs = records[id].logit;
        if (ours == -FLT_MAX && theirs == -INFINITY &&
            setup_value(&trial->setup, SAMPLING_DRY_MULTIPLIER) > 1) {
            excuse(trial, BUG_DRY_OVERFLOW);
            return false; /* its stages would only overflow again */
        }
        if (ours != theirs && !is_rounded_edit(trial, id, theirs))
            return DIFFER(trial, "edits: token %zu has %.9g, and in llama.cpp %.9g", id, ours,
                          theirs);
        trial->we_keep[id] = trial->cut_by[id] != SAMPLING_EXCLUDED;
        trial->n_we_keep += trial->we_keep[id];
    }
    return is_our_set(trial, &trial->peer) || DIFFER(trial, "edits: other tokens are excluded");
}

static void go_on_from_our_survivors(struct trial *trial)
{
    copy(&trial->peer, &trial->before);
    for (EACH_RECORD(record, &trial->peer))
        record->logit = trial->we_keep[record->id] ? record->logit : -INFINITY;
    keep_above(&trial->peer, -INFINITY);
    trial->drawn.id = LLAMA_TOKEN_NULL;
}

static bool compare_stage(struct trial *trial, size_t index)
{
    sampling_setting stage = (sampling_setting)trial->setup.stages[index];
    for (size_t id = 0; id < trial->setup.n_vocab; id++) {
        if (trial->cut_by[id] == (int32_t)stage) {
            trial->we_keep[id] = false;
            trial->n_we_keep--;
            trial->verdict.stage_cut[stage] = true;
        }
    }

    struct candidates *peer = &trial->peer;
    copy(&trial->before, peer);
    apply_link(trial, stage, trial->links[index]);
    if (stage == SAMPLING_ADAPTIVE_TARGET)
        measure_drift(trial);
    if (peer->array.selected >= 0)
        trial->drawn = peer->array.data[peer->array.selected];
    if (is_our_set(trial, peer))
        return true;

    struct dispute dispute = find_dispute(trial, peer);
    if (!excuse_other_set(trial, stage, dispute))
        return DIFFER(trial, "%s %g: we keep %zu of %zu and llama.cpp %zu; mass in dispute %.3g",
                      describe_setting(stage).name, setup_value(&trial->setup, stage),
                      trial->n_we_keep, trial->before.array.size, count_above(peer, -INFINITY),
                      dispute.mass);
    go_on_from_our_survivors(trial);
    return true;
}

static bool compare_probabilities(struct trial *trial)
{
    size_t n;
    if (sampling_distribution(trial->work, trial->ours, trial->row, SAMPLING_F32,
                              trial->setup.n_vocab, NULL, trial->ids, trial->probs, LARGEST_VOCAB,
                              &n))
        return DIFFER(trial, "%s", sampling_sampler_error(trial->ours));
    if (n != trial->n_we_keep)
        return DIFFER(trial, "%zu tokens survive, not %zu", n, trial->n_we_keep);

    static float their_probs[LARGEST_VOCAB];
    struct llama_sampler *dist = llama_sampler_init_dist(0);
    llama_sampler_apply(dist, &trial->peer.array);
    llama_sampler_free(dist);
    for (EACH_RECORD(record, &trial->peer))
        their_probs[record->id] = record->p;

    for (size_t i = 0; i < n; i++) {
        int32_t id = trial->ids[i];
        double ours = trial->probs[i], theirs = trial->we_keep[id] ? their_probs[id] : NAN;
        if (ours < SMALLEST_PROBABILITY && theirs < SMALLEST_PROBABILITY)
            continue;
        double error = fabs(log(ours / theirs)), tolerance = LOGPROB_TOLERANCE * (1 - log(theirs));
        if (error <= tolerance)
            trial->verdict.largest_error = fmax(trial->verdict.largest_error, error / tolerance);
        else if (error <= tolerance + BELL_SLOPE * trial->drift)
            excuse(trial, BUG_ADAPTIVE_DRIFT);
        else
            return DIFFER(trial, "token %d has probability %.7g, and in llama.cpp %.7g", (int)id,
                          ours, theirs);
    }
    return true;
}

static bool compare_row(struct trial *trial)
{
    double temperature;
    if (sampling_explain(trial->work, trial->ours, trial->row, SAMPLING_F32, trial->setup.n_vocab,
                         NULL, trial->edited, trial->cut_by, LARGEST_VOCAB, &temperature))
        return DIFFER(trial, "%s", sampling_sampler_error(trial->ours));
    trial->drawn.id = LLAMA_TOKEN_NULL;
    bool agree = compare_edits(trial);
    for (size_t index = 0; agree && index < trial->setup.n_stages; index++)
        agree = compare_stage(trial, index);
    return agree && compare_probabilities(trial);
}

/* Mirostat and adaptive-p learn only from their own draw, so we draw until it is llama.cpp's token.
 * False if that would take too long. */
static bool accept_same_token(struct trial *trial)
{
    size_t n_vocab = trial->setup.n_vocab, rank = 0;
    if (trial->drawn.id == LLAMA_TOKEN_NULL)
        return false;
    while (trial->ids[rank] != trial->drawn.id)
        rank++;
    double expected_draws = 1 / trial->probs[rank];
    if (expected_draws * (double)(n_vocab + 1000) > 1e6)
        return false;

    int32_t token = -1;
    for (sampling_step step = {.size = sizeof step}; token != trial->drawn.id; step.retry++)
        if (sampling_draw(trial->work, trial->ours, trial->row, SAMPLING_F32, n_vocab, &step, NULL,
                          &token) ||
            (double)step.retry > 50 * expected_draws)
            return DIFFER(trial, "we never draw token %d", (int)trial->drawn.id);
    float surprise = -log2f(trial->drawn.p);
    trial->mu -= setup_value(&trial->setup, SAMPLING_MIROSTAT_ETA) *
                 (surprise - setup_value(&trial->setup, SAMPLING_MIROSTAT_TAU));
    llama_sampler_accept(trial->edits, token);
    llama_sampler_accept(trial->links[trial->setup.n_stages - 1], token);
    return sampling_accept(trial->ours, token) == SAMPLING_OK ||
           DIFFER(trial, "%s", sampling_sampler_error(trial->ours));
}

struct verdict judge(struct setup setup, sampling_sampler *ours, sampling_workspace *work)
{
    static struct trial storage;
    struct trial *trial = &storage;
    trial->setup = setup;
    trial->verdict = (struct verdict){0};
    trial->ours = ours;
    trial->work = work;
    trial->mu = 2 * setup_value(&setup, SAMPLING_MIROSTAT_TAU);
    trial->drift = 0;
    trial->edits = setup_peer_edits(&setup);
    for (size_t i = 0; i < setup.n_stages; i++)
        trial->links[i] = setup_peer_stage(&setup, (sampling_setting)setup.stages[i]);

    do {
        setup_next_row(&trial->setup, trial->row);
        trial->verdict.n_steps++;
    } while (compare_row(trial) && trial->verdict.n_steps < setup.n_steps &&
             accept_same_token(trial));

    llama_sampler_free(trial->edits);
    for (size_t i = 0; i < setup.n_stages; i++)
        llama_sampler_free(trial->links[i]);
    return trial->verdict;
}
