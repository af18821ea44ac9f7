/* The workspace handle. */
#ifndef SAMPLING_WORKSPACE_H
#define SAMPLING_WORKSPACE_H

#include "survivors/survivors.h"

struct sampling_workspace {
    size_t capacity;
    struct scratch scratch;
    struct view view; /* holds the kernels too */
    struct error error;
};

/* Checks what every call that takes a row must. */
INTERNAL sampling_status workspace_check_row(const sampling_workspace *work, const struct row *row,
                                             size_t n_vocab, struct error *error);

#endif
