/* Derives DRY's breakers, as token sequences, from strings and the vocabulary's text. */
#include "array.h"
#include "sampler.h"

#include <stdlib.h>
#include <string.h>

/* Each byte of a breaker costs a pass over the vocabulary. */
enum {
    MOST_BREAKER_BYTES = 4096,
    LONGEST_BREAKER = 256
};

struct strings {
    const char *const *texts;
    const size_t *sizes;
    size_t count;
};

struct found_breakers {
    int32_t *ids;
    uint32_t *lengths;
    size_t n_ids, n_sequences, id_capacity, length_capacity;
};

static bool contains(const char *text, size_t size, const char *part, size_t part_size)
{
    for (size_t at = 0; at + part_size <= size; at++)
        if (text[at] == part[0] && memcmp(text + at, part, part_size) == 0)
            return true;
    return false;
}

/* The longest token that the text begins with, or -1. */
static int32_t longest_token(const struct strings *pieces, const char *text, size_t size)
{
    int32_t best = -1;
    for (size_t id = 0, best_size = 0; id < pieces->count; id++) {
        size_t own = pieces->sizes[id];
        if (own > best_size && own <= size && memcmp(pieces->texts[id], text, own) == 0) {
            best = (int32_t)id;
            best_size = own;
        }
    }
    return best;
}

/* Adds a token followed by the breaker from byte `at` on, unless no tokens spell that. */
static bool add_breaker(struct found_breakers *found, const struct strings *pieces, size_t head,
                        const int32_t *token_at, size_t at, size_t size)
{
    size_t n_ids = found->n_ids;
    if (n_ids > SAMPLING_LIMIT_LIST)
        return true; /* setting the list will refuse it */
    if (!ARRAY_RESERVE(found->ids, found->id_capacity, n_ids + 1 + size - at) ||
        !ARRAY_RESERVE(found->lengths, found->length_capacity, found->n_sequences + 1))
        return false;
    found->ids[n_ids++] = (int32_t)head;
    for (; at < size; at += pieces->sizes[token_at[at]]) {
        if (token_at[at] < 0)
            return true;
        found->ids[n_ids++] = token_at[at];
    }
    found->lengths[found->n_sequences++] = (uint32_t)(n_ids - found->n_ids);
    found->n_ids = n_ids;
    return true;
}

static bool find_breakers(struct found_breakers *found, const struct strings *pieces,
                          const char *breaker, size_t size)
{
    int32_t token_at[LONGEST_BREAKER];
    for (size_t at = 1; at < size; at++)
        token_at[at] = longest_token(pieces, breaker + at, size - at);

    for (size_t id = 0; id < pieces->count; id++) {
        const char *piece = pieces->texts[id];
        size_t piece_size = pieces->sizes[id];
        if (contains(piece, piece_size, breaker, size)) {
            if (!add_breaker(found, pieces, id, token_at, size, size))
                return false;
            continue;
        }
        for (size_t overlap = 1; overlap < size && overlap <= piece_size; overlap++)
            if (memcmp(piece + piece_size - overlap, breaker, overlap) == 0 &&
                !add_breaker(found, pieces, id, token_at, overlap, size))
                return false;
    }
    return true;
}

static sampling_status check_strings(const struct strings *strings, const char *name,
                                     struct error *error)
{
    if (strings->count && (!strings->texts || !strings->sizes))
        return REFUSE(error, "dry_breakers: the %ss or their sizes are NULL", name);
    for (size_t i = 0; i < strings->count; i++)
        if (!strings->texts[i] && strings->sizes[i])
            return REFUSE(error, "dry_breakers: %s %zu is NULL", name, i);
    return SAMPLING_OK;
}

static sampling_status check_breaker_sizes(const struct strings *breakers, struct error *error)
{
    for (size_t i = 0, total = 0; i < breakers->count; i++) {
        if (breakers->sizes[i] < 1 || breakers->sizes[i] > LONGEST_BREAKER)
            return REFUSE(error, "dry_breakers: a breaker must have from 1 to %d bytes, not %zu",
                          LONGEST_BREAKER, breakers->sizes[i]);
        total += breakers->sizes[i];
        if (total > MOST_BREAKER_BYTES)
            return REFUSE(error, "dry_breakers: the breakers may have at most %d bytes in all",
                          MOST_BREAKER_BYTES);
    }
    return SAMPLING_OK;
}

sampling_status sampling_set_dry_breakers_from_text(sampling_sampler *sampler,
                                                    const char *const *pieces,
                                                    const size_t *piece_sizes, size_t n_pieces,
                                                    const char *const *breakers,
                                                    const size_t *breaker_sizes, size_t n_breakers)
{
    if (!sampler)
        return SAMPLING_INVALID_ARGUMENT;
    struct error *error = &sampler->error;
    if (n_pieces > sampler->n_vocab)
        return REFUSE(error, "dry_breakers: there are %zu pieces for a vocabulary of %zu", n_pieces,
                      sampler->n_vocab);
    struct strings vocabulary = {pieces, piece_sizes, n_pieces};
    struct strings wanted = {breakers, breaker_sizes, n_breakers};
    TRY(check_strings(&vocabulary, "piece", error));
    TRY(check_strings(&wanted, "breaker", error));
    TRY(check_breaker_sizes(&wanted, error));

    struct found_breakers found = {0};
    bool complete = true;
    for (size_t i = 0; complete && i < n_breakers; i++)
        complete = find_breakers(&found, &vocabulary, breakers[i], breaker_sizes[i]);
    sampling_status status =
        complete ? sampling_set_sequences(sampler, SAMPLING_DRY_BREAKERS, found.ids, found.n_ids,
                                          found.lengths, NULL, found.n_sequences)
                 : OUT_OF_MEMORY(error);
    free(found.ids);
    free(found.lengths);
    return status;
}
