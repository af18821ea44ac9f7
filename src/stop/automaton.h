/* Stop strings as an Aho-Corasick automaton over bytes. A state is a prefix of a string. */
#ifndef SAMPLING_STOP_AUTOMATON_H
#define SAMPLING_STOP_AUTOMATON_H

#include "error.h"

#include <string.h>

enum {
    AUTOMATON_ROOT = 0,
    NO_STOP = -1
};

/* States are numbered breadth first, so one's children end where the next one's begin. */
struct automaton_state {
    uint32_t first_child;
    uint32_t fallback; /* the longest suffix that may go on with a byte that this state cannot */
    uint32_t depth;
    int32_t stop; /* the longest string that ends here, or NO_STOP */
};

/* Zeroed, it has no strings and no states. */
struct automaton {
    size_t n_strings;
    uint32_t *starts; /* of each string in `bytes`, and of the end */
    char *bytes;      /* each string and a NUL */

    size_t n_states;
    struct automaton_state *states; /* and one more, for its first_child */
    unsigned char *labels;          /* the byte that leads to each state */
    uint16_t from_root[256];        /* most text never leaves the root */
};

/* On failure these two leave nothing to free. */
INTERNAL sampling_status automaton_build(struct automaton *automaton, const char *const *strings,
                                         const size_t *sizes, size_t n_strings,
                                         struct error *error);
INTERNAL bool automaton_copy(struct automaton *copy, const struct automaton *automaton);
INTERNAL void automaton_free(struct automaton *automaton);

static inline const char *automaton_string(const struct automaton *automaton, size_t index,
                                           size_t *size)
{
    *size = automaton->starts[index + 1] - automaton->starts[index] - 1;
    return automaton->bytes + automaton->starts[index];
}

static inline uint32_t automaton_n_children(const struct automaton *automaton, uint32_t state)
{
    return automaton->states[state + 1].first_child - automaton->states[state].first_child;
}

/* The root if there is none. */
static inline uint32_t automaton_child(const struct automaton *automaton, uint32_t state,
                                       unsigned char byte)
{
    uint32_t first = automaton->states[state].first_child;
    uint32_t n_children = automaton_n_children(automaton, state);
    if (n_children == 1)
        return automaton->labels[first] == byte ? first : AUTOMATON_ROOT;
    const unsigned char *label = memchr(automaton->labels + first, byte, n_children);
    return label ? (uint32_t)(label - automaton->labels) : AUTOMATON_ROOT;
}

static inline uint32_t automaton_step(const struct automaton *automaton, uint32_t state,
                                      unsigned char byte)
{
    for (; state != AUTOMATON_ROOT; state = automaton->states[state].fallback) {
        uint32_t child = automaton_child(automaton, state, byte);
        if (child != AUTOMATON_ROOT)
            return child;
    }
    return automaton->from_root[byte];
}

/* How many of the last bytes more text could turn into a stop. */
static inline size_t automaton_pending(const struct automaton *automaton, uint32_t state)
{
    if (state == AUTOMATON_ROOT)
        return 0;
    if (automaton_n_children(automaton, state) == 0)
        state = automaton->states[state].fallback;
    return automaton->states[state].depth;
}

#endif
