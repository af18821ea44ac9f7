#include "table.h"

#include "program.h"

#include <stdio.h>
#include <string.h>

enum {
    GAP = 2
};

struct table table_create(size_t n_lines, size_t max_columns)
{
    return (struct table){n_lines, 0, allocate(max_columns, sizeof(struct column))};
}

struct column *table_add_column(struct table *table, enum alignment alignment)
{
    struct column *column = &table->columns[table->n_columns++];
    *column = (struct column){alignment, 0, allocate(table->n_lines, sizeof(struct shown))};
    return column;
}

void column_set(struct column *column, size_t line, const char *ascii)
{
    column_set_shown(column, line, (struct shown){ascii, strlen(ascii)});
}

void column_set_shown(struct column *column, size_t line, struct shown shown)
{
    column->cells[line] = shown;
    if (shown.width > column->width)
        column->width = shown.width;
}

void table_print(const struct table *table)
{
    for (size_t line = 0; line < table->n_lines; line++) {
        size_t column_start = 0, cursor = 0;
        for (size_t i = 0; i < table->n_columns; i++) {
            const struct column *column = &table->columns[i];
            struct shown cell = column->cells[line];
            if (cell.width > 0) {
                size_t start =
                    column_start + (column->alignment == RIGHT ? column->width - cell.width : 0);
                printf("%*s%s", (int)(start - cursor), "", cell.bytes);
                cursor = start + cell.width;
            }
            if (column->width > 0)
                column_start += column->width + GAP;
        }
        putchar('\n');
    }
}
