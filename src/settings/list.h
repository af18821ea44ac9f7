/* The value of a list setting: ids, or sequences of them, perhaps with a bias each. */
#ifndef SAMPLING_LIST_H
#define SAMPLING_LIST_H

#include "error.h"

/* How a list is prepared for the draw. */
enum list_form {
    LIST_AS_GIVEN,
    LIST_SET,            /* sorted, repeats merged */
    LIST_ALLOWING_MASK,  /* a set, with a mask that has its ids */
    LIST_BANNING_MASK,   /* a set, with a mask that has all other ids */
    LIST_BY_FIRST_TOKEN, /* sequences by first token then length, with a mask of the firsts */
};

/* A list as a caller gives it. An entry is a sequence if there are lengths, else an id. */
struct list_input {
    const int32_t *ids;
    size_t n_ids;
    const uint32_t *lengths;
    const float *biases;
    size_t n_entries;
};

/* One allocation, which free() releases. Arrays that the list does not have are NULL. */
struct list {
    size_t size;
    size_t n_ids, n_entries, n_mask_words;
    size_t longest; /* entry */
    int32_t *ids;
    uint32_t *lengths;
    uint32_t *starts;
    float *biases;
    uint32_t *mask;
};

/* `name` is what messages call the input. */
INTERNAL sampling_status check_ids(const int32_t *ids, size_t n_ids, size_t n_vocab,
                                   const char *name, struct error *error);
INTERNAL sampling_status list_check(const struct list_input *input, size_t n_vocab,
                                    const char *name, struct error *error);

/* The input has been checked and is not empty. Both give NULL if memory runs out. */
INTERNAL struct list *list_create(const struct list_input *input, enum list_form form,
                                  size_t n_vocab);
INTERNAL struct list *list_copy(const struct list *list);

INTERNAL bool list_equals(const struct list *list, const struct list *other);

/* For the forms that are sets. */
INTERNAL bool list_has(const struct list *list, int32_t id);

#endif
