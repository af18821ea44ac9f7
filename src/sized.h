/* Public structs begin with their own size, so that they can grow. */
#ifndef SAMPLING_SIZED_H
#define SAMPLING_SIZED_H

#include "error.h"

/* Checks a caller's struct against the `known` size of this release. Refuses NULL. */
INTERNAL sampling_status check_sized(const void *given, size_t known, const char *name,
                                     struct error *error);

#endif
