/* Aligned columns. */
#ifndef SAMPLING_TOOLS_TABLE_H
#define SAMPLING_TOOLS_TABLE_H

#include "text.h"

enum alignment {
    LEFT,
    RIGHT
};

struct column {
    enum alignment alignment;
    size_t width;
    struct shown *cells;
};

struct table {
    size_t n_lines;
    size_t n_columns;
    struct column *columns;
};

struct table table_create(size_t n_lines, size_t max_columns);
struct column *table_add_column(struct table *table, enum alignment alignment);

/* Both borrow the text. */
void column_set(struct column *column, size_t line, const char *ascii);
void column_set_shown(struct column *column, size_t line, struct shown shown);

/* A column that is empty takes no room. */
void table_print(const struct table *table);

#endif
