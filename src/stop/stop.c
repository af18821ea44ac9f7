/* A stop matcher's life, settings and history. Text goes through feed.c. */
#include "stop/stop.h"

#include "array.h"

#include <inttypes.h>
#include <stdlib.h>

static const struct stop_match NO_STOP_MATCH = {-1, -1, -1};

sampling_status stop_spawn(const sampling_stop *base, sampling_stop **fresh)
{
    *fresh = NULL;
    sampling_stop *stop = calloc(1, sizeof *stop);
    if (!stop || (base && !automaton_copy(&stop->automaton, &base->automaton))) {
        free(stop);
        return SAMPLING_OUT_OF_MEMORY;
    }
    stop->match = NO_STOP_MATCH;
    if (base) {
        stop->min_tokens = base->min_tokens;
        stop->now.mode = base->now.mode & STOP_MODE_INCLUDE;
    }
    *fresh = stop;
    return SAMPLING_OK;
}

sampling_status sampling_stop_create(sampling_stop **stop)
{
    return stop ? stop_spawn(NULL, stop) : SAMPLING_INVALID_ARGUMENT;
}

sampling_status sampling_stop_clone(const sampling_stop *stop, sampling_stop **clone)
{
    if (clone)
        *clone = NULL;
    if (!stop || !clone)
        return SAMPLING_INVALID_ARGUMENT;
    sampling_stop *copy;
    TRY(stop_spawn(stop, &copy));
    if (!ARRAY_COPY(copy->text, stop->text, stop->now.n_bytes) ||
        !ARRAY_COPY(copy->before, stop->before, stop->n_tokens)) {
        sampling_stop_destroy(copy);
        return SAMPLING_OUT_OF_MEMORY;
    }
    copy->now = stop->now;
    copy->match = stop->match;
    copy->text_capacity = stop->now.n_bytes;
    copy->n_tokens = copy->token_capacity = stop->n_tokens;
    *clone = copy;
    return SAMPLING_OK;
}

void sampling_stop_destroy(sampling_stop *stop)
{
    if (!stop)
        return;
    automaton_free(&stop->automaton);
    free(stop->text);
    free(stop->before);
    free(stop);
}

const char *sampling_stop_error(const sampling_stop *stop)
{
    return stop ? stop->error.text : "the stop matcher is NULL";
}

sampling_status sampling_stop_set_strings(sampling_stop *stop, const char *const *strings,
                                          const size_t *sizes, size_t n_strings)
{
    if (!stop)
        return SAMPLING_INVALID_ARGUMENT;
    if (stop->n_tokens)
        return REFUSE(&stop->error, "stop strings cannot change once text has been fed");
    struct automaton built;
    TRY(automaton_build(&built, strings, sizes, n_strings, &stop->error));
    automaton_free(&stop->automaton);
    stop->automaton = built;
    return SAMPLING_OK;
}

sampling_status stop_take_strings(sampling_stop *stop, size_t n_strings,
                                  const char *(*take)(void *source, size_t *size), void *source)
{
    if (n_strings == 0)
        return sampling_stop_set_strings(stop, NULL, NULL, 0);
    const char **strings = malloc(n_strings * sizeof *strings);
    size_t *sizes = malloc(n_strings * sizeof *sizes);
    sampling_status status = SAMPLING_OUT_OF_MEMORY;
    if (strings && sizes) {
        for (size_t i = 0; i < n_strings; i++)
            strings[i] = take(source, &sizes[i]);
        status = sampling_stop_set_strings(stop, strings, sizes, n_strings);
    }
    free(strings);
    free(sizes);
    return status;
}

const char *sampling_stop_string(const sampling_stop *stop, size_t index, size_t *size)
{
    size_t found_size = 0;
    const char *found = NULL;
    if (stop && index < stop->automaton.n_strings)
        found = automaton_string(&stop->automaton, index, &found_size);
    if (size)
        *size = found_size;
    return found;
}

static void switch_stop_mode(sampling_stop *stop, unsigned mode, bool on)
{
    stop->now.mode = (uint8_t)(on ? stop->now.mode | mode : stop->now.mode & ~mode);
}

static sampling_status set_stop_flag(sampling_stop *stop, const char *name, unsigned mode,
                                     int64_t value)
{
    if (value != 0 && value != 1)
        return REFUSE(&stop->error, "%s must be 0 or 1, not %" PRId64, name, value);
    switch_stop_mode(stop, mode, value);
    return SAMPLING_OK;
}

sampling_status sampling_stop_set(sampling_stop *stop, sampling_stop_field field, int64_t value)
{
    if (!stop)
        return SAMPLING_INVALID_ARGUMENT;
    switch (field) {
    case SAMPLING_STOP_FIELD_MIN_TOKENS:
        if (value < 0)
            return REFUSE(&stop->error, "min_tokens must be 0 or more, not %" PRId64, value);
        stop->min_tokens = value;
        return SAMPLING_OK;
    case SAMPLING_STOP_FIELD_INCLUDE:
        return set_stop_flag(stop, "include", STOP_MODE_INCLUDE, value);
    case SAMPLING_STOP_FIELD_PAUSED:
        return set_stop_flag(stop, "paused", STOP_MODE_PAUSED, value);
    default:
        return REFUSE(&stop->error, "stop field %d cannot be set", (int)field);
    }
}

static size_t count_released_tokens(const sampling_stop *stop)
{
    size_t low = 0;
    size_t high = stop->match.token < 0 ? stop->n_tokens : (size_t)stop->match.token + 1;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (stop_token_end(stop, middle) <= stop->now.n_released)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

sampling_status sampling_stop_get(const sampling_stop *stop, sampling_stop_field field,
                                  int64_t *value)
{
    if (!stop || !value)
        return SAMPLING_INVALID_ARGUMENT;
    switch (field) {
    case SAMPLING_STOP_FIELD_MIN_TOKENS:
        *value = stop->min_tokens;
        return SAMPLING_OK;
    case SAMPLING_STOP_FIELD_INCLUDE:
        *value = (stop->now.mode & STOP_MODE_INCLUDE) != 0;
        return SAMPLING_OK;
    case SAMPLING_STOP_FIELD_PAUSED:
        *value = (stop->now.mode & STOP_MODE_PAUSED) != 0;
        return SAMPLING_OK;
    case SAMPLING_STOP_FIELD_MATCHED:
        *value = stop->match.index;
        return SAMPLING_OK;
    case SAMPLING_STOP_FIELD_MATCH_TOKEN:
        *value = stop_match_token(stop);
        return SAMPLING_OK;
    case SAMPLING_STOP_FIELD_MATCH_BYTE:
        *value = stop->match.byte;
        return SAMPLING_OK;
    case SAMPLING_STOP_FIELD_FED_TOKENS:
        *value = (int64_t)stop->n_tokens;
        return SAMPLING_OK;
    case SAMPLING_STOP_FIELD_RELEASED_TOKENS:
        *value = (int64_t)count_released_tokens(stop);
        return SAMPLING_OK;
    }
    return SAMPLING_UNKNOWN_NAME;
}

int64_t stop_match_token(const sampling_stop *stop)
{
    return stop ? stop->match.token : -1;
}

sampling_status sampling_stop_rollback(sampling_stop *stop, size_t n_tokens)
{
    if (!stop)
        return SAMPLING_INVALID_ARGUMENT;
    if (n_tokens > stop->n_tokens)
        return REFUSE(&stop->error, "cannot roll back %zu tokens: only %zu have been fed", n_tokens,
                      stop->n_tokens);
    if (n_tokens == 0)
        return SAMPLING_OK;

    /* A pause belongs to the text and returns with it; include is a setting and stays. */
    bool include = stop->now.mode & STOP_MODE_INCLUDE;
    stop->n_tokens -= n_tokens;
    stop->now = stop->before[stop->n_tokens];
    switch_stop_mode(stop, STOP_MODE_INCLUDE, include);
    switch_stop_mode(stop, STOP_MODE_EARLY, false);
    if (stop->match.token >= (int64_t)stop->n_tokens)
        stop->match = NO_STOP_MATCH;
    return SAMPLING_OK;
}

sampling_status sampling_stop_reset(sampling_stop *stop)
{
    return stop ? sampling_stop_rollback(stop, stop->n_tokens) : SAMPLING_INVALID_ARGUMENT;
}
