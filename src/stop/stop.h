/* The stop matcher's state, and what the rest of the library asks of it. */
#ifndef SAMPLING_STOP_STOP_H
#define SAMPLING_STOP_STOP_H

#include "stop/automaton.h"

/* How a token is fed. The values are part of the saved format. */
enum stop_mode {
    STOP_MODE_PAUSED = 1,
    STOP_MODE_INCLUDE = 2,
    STOP_MODE_FLUSHED = 4, /* there has been a flush since the token before */
    STOP_MODE_EARLY = 8,   /* within min_tokens */
};

/* Where the matcher stands between two tokens. */
struct stop_position {
    uint32_t n_bytes;    /* of text kept */
    uint32_t n_released; /* of those, given back */
    unsigned state : 24; /* of the automaton */
    unsigned mode : 8;
};

_Static_assert(SAMPLING_LIMIT_STOP_BYTES < 1 << 24, "a state must fit its field");

struct stop_match {
    int64_t index, token, byte;
};

struct sampling_stop {
    struct stop_position now;
    struct stop_match match;
    int64_t min_tokens;

    /* All is kept, since a rollback may reach any token. The text ends with the match's token. */
    char *text;
    size_t text_capacity;
    struct stop_position *before; /* each token */
    size_t n_tokens, token_capacity;

    struct automaton automaton;
    struct error error;
};

/* The token that completed a stop string, counted from 0; -1 if none has. */
INTERNAL int64_t stop_match_token(const sampling_stop *stop);

/* A matcher with the strings, min_tokens and include of `base`, which may be NULL, and no text. */
INTERNAL sampling_status stop_spawn(const sampling_stop *base, sampling_stop **fresh);

/* sampling_stop_set_strings, with strings that `take` gives one after the other. */
INTERNAL sampling_status stop_take_strings(sampling_stop *stop, size_t n_strings,
                                           const char *(*take)(void *source, size_t *size),
                                           void *source);

/* Where a token's text ends. */
static inline size_t stop_token_end(const sampling_stop *stop, size_t token)
{
    return token + 1 < stop->n_tokens ? stop->before[token + 1].n_bytes : stop->now.n_bytes;
}

#endif
