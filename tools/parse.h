/* Values on the command line. Each parser fails with a message that begins with `what`. */
#ifndef SAMPLING_TOOLS_PARSE_H
#define SAMPLING_TOOLS_PARSE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct words {
    char **items;
    size_t count;
};

/* An empty string has no words. */
struct words split(const char *string, char separator);

/* Separated by commas. A list of numbers may stand in brackets, as Python prints it. */
struct words split_list(const char *string);

/* Cuts NAME=NUMBER short at its last '=', and gives the number. */
float cut_number(char *pair, const char *what);

double parse_real(const char *string, const char *what);
bool is_whole(const char *string);
uint64_t parse_whole(const char *string, uint64_t minimum, uint64_t maximum, const char *what);

/* 1 for on, true, yes and 1; 0 for their opposites; otherwise -1. */
int truth_of(const char *string);

#endif
