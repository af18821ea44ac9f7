/* Text from users and files, and how to show it without letting it act on a terminal. */
#ifndef SAMPLING_TOOLS_TEXT_H
#define SAMPLING_TOOLS_TEXT_H

#include <stddef.h>

/* Any bytes, NUL included. */
struct text {
    const char *bytes;
    size_t size;
};

struct shown {
    const char *bytes; /* ends in a NUL */
    size_t width;      /* in terminal columns */
};

enum text_style {
    TEXT_PLAIN,
    TEXT_QUOTED /* makes spaces at the ends visible, and every escape unambiguous */
};

/* Call first. Characters beyond ASCII are shown as themselves only in a UTF-8 locale. */
void text_set_locale(void);

struct text text_of(const char *string);

/* Escapes all that is not a visible character. Text past max_width becomes "...". */
struct shown text_show(struct text text, enum text_style style, size_t max_width);

#endif
