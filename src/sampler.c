/* A sampler's life, and the calls that move its history. */
#include "sampler.h"

#include "array.h"
#include "float_mode.h"
#include "stages/stages.h"
#include "stop/stop.h"

#include <stdlib.h>
#include <string.h>

/* With no history, and the settings of `base`, or the defaults if it is NULL. */
static sampling_status create_sampler(size_t n_vocab, const struct settings *base,
                                      sampling_sampler **sampler)
{
    if (!sampler)
        return SAMPLING_INVALID_ARGUMENT;
    *sampler = NULL;
    if (n_vocab < 1 || n_vocab > SAMPLING_LIMIT_VOCAB)
        return SAMPLING_BAD_VOCAB_SIZE;
    sampling_sampler *created = malloc(sizeof *created);
    if (!created)
        return SAMPLING_OUT_OF_MEMORY;
    created->n_vocab = n_vocab;
    created->note = NO_NOTE;
    created->error.text[0] = '\0';
    if (!base)
        settings_init(&created->settings);
    bool complete = !base || settings_copy(&created->settings, base);
    history_init(&created->history, n_vocab, &created->settings);
    *sampler = created;
    return sampler_keep_if_made(sampler, complete ? SAMPLING_OK : SAMPLING_OUT_OF_MEMORY);
}

sampling_status sampler_create_unseeded(size_t n_vocab, sampling_sampler **sampler)
{
    return create_sampler(n_vocab, NULL, sampler);
}

sampling_status sampler_keep_if_made(sampling_sampler **sampler, sampling_status status)
{
    if (status != SAMPLING_OK) {
        sampling_sampler_destroy(*sampler);
        *sampler = NULL;
    }
    return status;
}

sampling_status sampler_unset_seed(sampling_sampler *sampler)
{
    struct settings *settings = &sampler->settings;
    if (settings->locked[SAMPLING_SEED])
        return FAIL(&sampler->error, SAMPLING_LOCKED, "seed is locked, so it cannot be random");
    TRY(random_fresh_seed(&settings->values[SAMPLING_SEED].whole));
    settings->given[SAMPLING_SEED] = false;
    return SAMPLING_OK;
}

sampling_status sampling_sampler_create(size_t n_vocab, sampling_sampler **sampler)
{
    TRY(sampler_create_unseeded(n_vocab, sampler));
    return sampler_keep_if_made(sampler, sampler_unset_seed(*sampler));
}

void sampling_sampler_destroy(sampling_sampler *sampler)
{
    if (!sampler)
        return;
    settings_free(&sampler->settings);
    history_free(&sampler->history);
    free(sampler);
}

static sampling_status create_with_settings_of(const sampling_sampler *base,
                                               sampling_sampler **copy)
{
    if (copy)
        *copy = NULL;
    return base ? create_sampler(base->n_vocab, &base->settings, copy) : SAMPLING_INVALID_ARGUMENT;
}

sampling_status sampler_spawn(const sampling_sampler *base, sampling_sampler **fresh)
{
    TRY(create_with_settings_of(base, fresh));
    if (base->settings.given[SAMPLING_SEED])
        return SAMPLING_OK;
    return sampler_keep_if_made(fresh, sampler_unset_seed(*fresh));
}

sampling_status sampling_sampler_clone(const sampling_sampler *sampler, sampling_sampler **clone)
{
    TRY(create_with_settings_of(sampler, clone));
    (*clone)->note = sampler->note;
    bool copied = history_copy(&(*clone)->history, &sampler->history, &sampler->settings);
    return sampler_keep_if_made(clone, copied ? SAMPLING_OK : SAMPLING_OUT_OF_MEMORY);
}

sampling_status sampling_sampler_fork(const sampling_sampler *sampler, uint64_t branch,
                                      sampling_sampler **fork)
{
    TRY(sampling_sampler_clone(sampler, fork));
    uint64_t stream = random_branch(sampling_get_stream(sampler), branch);
    return sampler_keep_if_made(fork, sampling_set_stream(*fork, stream));
}

const char *sampling_sampler_error(const sampling_sampler *sampler)
{
    return sampler ? sampler->error.text : "the sampler is NULL";
}

size_t sampling_sampler_n_vocab(const sampling_sampler *sampler)
{
    return sampler ? sampler->n_vocab : 0;
}

sampling_status sampling_prompt(sampling_sampler *sampler, const int32_t *tokens, size_t n_tokens)
{
    if (!sampler)
        return SAMPLING_INVALID_ARGUMENT;
    struct history *history = &sampler->history;
    if (history_n_output(history))
        return REFUSE(&sampler->error, "the prompt cannot grow once there is output; reset first");
    if (!n_tokens)
        return SAMPLING_OK;
    if (n_tokens <= SAMPLING_LIMIT_HISTORY)
        TRY(check_ids(tokens, n_tokens, sampler->n_vocab, "prompt", &sampler->error));
    TRY(history_reserve(history, &sampler->settings, n_tokens, &sampler->error));
    /* The tokens may be the history's own, from before a rollback. */
    memmove(history_end(history), tokens, n_tokens * sizeof *tokens);
    history_extend(history, &sampler->settings, n_tokens, false);
    sampler->note = NO_NOTE;
    return SAMPLING_OK;
}

sampling_status sampler_reserve(sampling_sampler *sampler, size_t n_tokens)
{
    struct history *history = &sampler->history;
    const struct settings *settings = &sampler->settings;
    TRY(history_reserve(history, settings, n_tokens, &sampler->error));
    bool learns = setting_is_on(settings, SAMPLING_MIROSTAT) || adaptive_p_is_on(settings);
    if (learns &&
        !ARRAY_RESERVE(history->records, history->records_capacity, history->n_records + n_tokens))
        return OUT_OF_MEMORY(&sampler->error);
    return SAMPLING_OK;
}

/* Mirostat and adaptive-p learn from the last token, which the note is about. */
NOT_INLINED void learn_from_note(sampling_sampler *sampler)
{
    const struct settings *settings = &sampler->settings;
    struct note note = sampler->note;
    struct feedback feedback = history_feedback(&sampler->history);
    bool steers = note.surprise >= 0 && setting_is_on(settings, SAMPLING_MIROSTAT);
    bool adapts = note.original_probability >= 0 && adaptive_p_is_on(settings);
    if (steers)
        feedback.mirostat = mirostat_learn(settings, feedback.mirostat, note.surprise);
    if (adapts)
        feedback.adaptive =
            adaptive_p_learn(settings, feedback.adaptive, note.original_probability);
    if (steers || adapts)
        history_record(&sampler->history, feedback);
}

void sampler_commit(sampling_sampler *sampler, int32_t token)
{
    *history_end(&sampler->history) = token;
    history_extend(&sampler->history, &sampler->settings, 1, true);
    if (sampler->note.token == token)
        learn_from_note(sampler);
    sampler->note = NO_NOTE;
}

NOT_INLINED sampling_status accept_with_note(sampling_sampler *sampler, int32_t token)
{
    TRY(sampler_reserve(sampler, 1));
    sampler_commit(sampler, token);
    return SAMPLING_OK;
}

sampling_status sampling_accept(sampling_sampler *sampler, int32_t token)
{
    if (!sampler)
        return SAMPLING_INVALID_ARGUMENT;
    TRY(check_ids(&token, 1, sampler->n_vocab, "accept", &sampler->error));
    /* Only a note leads to arithmetic, and to look at the float mode costs as much as the rest. */
    if (sampler->note.token == token)
        RETURN_IN_DEFAULT_FLOAT_MODE(accept_with_note(sampler, token));
    TRY(history_reserve(&sampler->history, &sampler->settings, 1, &sampler->error));
    sampler_commit(sampler, token);
    return SAMPLING_OK;
}

sampling_status sampling_rollback(sampling_sampler *sampler, size_t n_tokens)
{
    if (!sampler)
        return SAMPLING_INVALID_ARGUMENT;
    size_t length = sampler->history.length;
    if (n_tokens > length)
        return REFUSE(&sampler->error, "cannot roll back by %zu: the history's length is %zu",
                      n_tokens, length);
    history_truncate(&sampler->history, &sampler->settings, length - n_tokens);
    sampler->note = n_tokens ? NO_NOTE : sampler->note;
    return SAMPLING_OK;
}

sampling_status sampling_reset(sampling_sampler *sampler)
{
    if (!sampler)
        return SAMPLING_INVALID_ARGUMENT;
    sampler->note = NO_NOTE;
    return sampling_rollback(sampler, sampler->history.length);
}

const int32_t *sampling_history(const sampling_sampler *sampler, size_t *n_prompt, size_t *n_output)
{
    if (n_prompt)
        *n_prompt = sampler ? sampler->history.n_prompt : 0;
    if (n_output)
        *n_output = sampler ? history_n_output(&sampler->history) : 0;
    return sampler ? sampler->history.tokens : NULL;
}

int sampling_is_thinking(const sampling_sampler *sampler)
{
    return sampler && sampler->history.milestones.thinking_since != NOT_THINKING;
}

sampling_finish sampling_finish_reason(const sampling_sampler *sampler, const sampling_stop *stop)
{
    /* Each reason is weighed by the length of the output when it arose. */
    int64_t match_token = stop ? stop_match_token(stop) : -1;
    sampling_finish reason = match_token >= 0 ? SAMPLING_FINISH_STOP_STRING : SAMPLING_FINISH_NONE;
    size_t length = match_token >= 0 ? (size_t)match_token + 1 : SIZE_MAX;
    if (!sampler)
        return reason;
    const struct milestones *milestones = &sampler->history.milestones;
    if (milestones->finish && milestones->finish_position < length) {
        reason = milestones->finish;
        length = milestones->finish_position + 1;
    }
    size_t limit = setting_size(&sampler->settings, SAMPLING_MAX_TOKENS);
    bool is_full = history_n_output(&sampler->history) >= limit;
    return is_full && limit < length ? SAMPLING_FINISH_LENGTH : reason;
}

const char *sampling_finish_name(sampling_finish finish)
{
    static const char *const names[] = {"none", "end_token", "stop_token", "stop_string", "length"};
    return (size_t)finish < COUNT_OF(names) ? names[finish] : NULL;
}
