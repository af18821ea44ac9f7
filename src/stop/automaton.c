#include "stop/automaton.h"

#include "array.h"

#include <stdlib.h>

struct sorted_stop {
    const unsigned char *bytes;
    uint32_t size;
    int32_t index;
};

/* What only the construction needs to know of a state. */
struct state_draft {
    uint32_t first, end; /* the sorted strings that begin with it */
    uint32_t suffix;     /* the longest proper suffix that is a state */
};

static sampling_status measure_stops(const char *const *strings, const size_t *sizes,
                                     size_t n_strings, size_t *total, struct error *error)
{
    if (n_strings && (!strings || !sizes))
        return REFUSE(error, "the stop strings or their sizes are NULL");
    *total = 0;
    for (size_t i = 0; i < n_strings; i++) {
        if (sizes[i] == 0)
            return REFUSE(error, "stop string %zu is empty", i);
        if (!strings[i])
            return REFUSE(error, "stop string %zu is NULL", i);
        if (sizes[i] > SAMPLING_LIMIT_STOP_BYTES - *total)
            return REFUSE(error, "the stop strings have more than %d bytes in all",
                          SAMPLING_LIMIT_STOP_BYTES);
        *total += sizes[i];
    }
    return SAMPLING_OK;
}

/* A string sorts before those that extend it, and of equal ones the first given comes first. */
static int compare_stops(const void *left, const void *right)
{
    const struct sorted_stop *a = left, *b = right;
    int order = memcmp(a->bytes, b->bytes, min_size(a->size, b->size));
    if (order)
        return order;
    return a->size != b->size ? (int)a->size - (int)b->size : a->index - b->index;
}

static void store_stops(struct automaton *automaton, const char *const *strings,
                        const size_t *sizes, struct sorted_stop *sorted)
{
    uint32_t start = 0;
    for (size_t i = 0; i < automaton->n_strings; i++) {
        char *copy = memcpy(automaton->bytes + start, strings[i], sizes[i]);
        copy[sizes[i]] = '\0';
        sorted[i] = (struct sorted_stop){(unsigned char *)copy, (uint32_t)sizes[i], (int32_t)i};
        automaton->starts[i] = start;
        start += sorted[i].size + 1;
    }
    automaton->starts[automaton->n_strings] = start;
    qsort(sorted, automaton->n_strings, sizeof *sorted, compare_stops);
}

static void add_child_states(struct automaton *automaton, uint32_t parent,
                             const struct sorted_stop *sorted, struct state_draft *drafts)
{
    uint32_t depth = automaton->states[parent].depth;
    uint32_t next = drafts[parent].first, end = drafts[parent].end;
    while (next < end && sorted[next].size == depth)
        next++;
    while (next < end) {
        uint32_t first = next;
        unsigned char byte = sorted[first].bytes[depth];
        while (next < end && sorted[next].bytes[depth] == byte)
            next++;

        uint32_t child = (uint32_t)automaton->n_states++;
        uint32_t suffix = automaton_step(automaton, drafts[parent].suffix, byte);
        bool whole = sorted[first].size == depth + 1;
        drafts[child] = (struct state_draft){first, next, suffix};
        automaton->labels[child] = byte;
        automaton->states[child].depth = depth + 1;
        automaton->states[child].stop =
            whole ? sorted[first].index : automaton->states[suffix].stop;
        if (parent == AUTOMATON_ROOT)
            automaton->from_root[byte] = (uint16_t)child;
    }
    automaton->states[parent + 1].first_child = (uint32_t)automaton->n_states;
}

/* Skips a suffix that would fail on every byte that the state fails on. Otherwise one byte after
 * "aaa...a" would walk the whole string, and do so again after each rollback. */
static uint32_t choose_fallback(const struct automaton *automaton, uint32_t state, uint32_t suffix)
{
    const struct automaton_state *shorter = &automaton->states[suffix];
    for (uint32_t child = shorter->first_child; child < shorter[1].first_child; child++)
        if (automaton_child(automaton, state, automaton->labels[child]) == AUTOMATON_ROOT)
            return suffix;
    return shorter->fallback;
}

static void add_states(struct automaton *automaton, const struct sorted_stop *sorted,
                       struct state_draft *drafts)
{
    automaton->n_states = 1;
    automaton->states[AUTOMATON_ROOT] = (struct automaton_state){.first_child = 1, .stop = NO_STOP};
    automaton->labels[AUTOMATON_ROOT] = 0;
    drafts[AUTOMATON_ROOT] = (struct state_draft){.end = (uint32_t)automaton->n_strings};
    for (uint32_t state = 0; state < automaton->n_states; state++) {
        add_child_states(automaton, state, sorted, drafts);
        automaton->states[state].fallback = choose_fallback(automaton, state, drafts[state].suffix);
    }
}

sampling_status automaton_build(struct automaton *automaton, const char *const *strings,
                                const size_t *sizes, size_t n_strings, struct error *error)
{
    size_t total;
    TRY(measure_stops(strings, sizes, n_strings, &total, error));
    *automaton = (struct automaton){.n_strings = n_strings};
    if (n_strings == 0)
        return SAMPLING_OK;

    size_t most_states = total + 1;
    automaton->starts = malloc((n_strings + 1) * sizeof *automaton->starts);
    automaton->bytes = malloc(total + n_strings);
    automaton->states = malloc((most_states + 1) * sizeof *automaton->states);
    automaton->labels = malloc(most_states);
    struct sorted_stop *sorted = malloc(n_strings * sizeof *sorted);
    struct state_draft *drafts = malloc(most_states * sizeof *drafts);
    bool allocated = automaton->starts && automaton->bytes && automaton->states &&
                     automaton->labels && sorted && drafts;
    if (allocated) {
        store_stops(automaton, strings, sizes, sorted);
        add_states(automaton, sorted, drafts);
    } else {
        automaton_free(automaton);
    }
    free(sorted);
    free(drafts);
    return allocated ? SAMPLING_OK : OUT_OF_MEMORY(error);
}

bool automaton_copy(struct automaton *copy, const struct automaton *automaton)
{
    *copy = (struct automaton){.n_strings = automaton->n_strings, .n_states = automaton->n_states};
    if (automaton->n_strings == 0)
        return true;
    memcpy(copy->from_root, automaton->from_root, sizeof copy->from_root);
    if (ARRAY_COPY(copy->starts, automaton->starts, automaton->n_strings + 1) &&
        ARRAY_COPY(copy->bytes, automaton->bytes, automaton->starts[automaton->n_strings]) &&
        ARRAY_COPY(copy->states, automaton->states, automaton->n_states + 1) &&
        ARRAY_COPY(copy->labels, automaton->labels, automaton->n_states))
        return true;
    automaton_free(copy);
    return false;
}

void automaton_free(struct automaton *automaton)
{
    free(automaton->starts);
    free(automaton->bytes);
    free(automaton->states);
    free(automaton->labels);
    *automaton = (struct automaton){0};
}
