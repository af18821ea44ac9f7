/* Names as users spell them: case, '_', '-' and '.' do not count. Known names are in lower case. */
#ifndef SAMPLING_SETTINGS_NAMES_H
#define SAMPLING_SETTINGS_NAMES_H

#include "internal.h"

INTERNAL bool text_is_name(const char *text, size_t size, const char *known, size_t known_size);

/* Both give -1 if there is none. `names` are separated by spaces. */
INTERNAL int index_of_name(const char *text, size_t size, const char *names);
INTERNAL int setting_from_name(const char *text, size_t size);

#endif
