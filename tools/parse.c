#include "parse.h"

#include "program.h"

#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"
#define SPACES " \t\r\n"

static bool is_blank(const char *string)
{
    return string[strspn(string, SPACES)] == '\0';
}

struct words split(const char *string, char separator)
{
    struct words words = {allocate(strlen(string) + 1, sizeof(char *)), 0};
    for (char *word = *string ? format("%s", string) : NULL; word;) {
        words.items[words.count++] = word;
        word = strchr(word, separator);
        if (word)
            *word++ = '\0';
    }
    return words;
}

struct words split_list(const char *string)
{
    if (string[0] == '[') {
        size_t inner = strspn(string + 1, DIGITS SPACES ",.");
        if (strcmp(string + 1 + inner, "]") == 0)
            string = format("%.*s", (int)inner, string + 1);
    }
    return split(string, ',');
}

float cut_number(char *pair, const char *what)
{
    char *equals = strrchr(pair, '=');
    if (!equals)
        fail(BAD_USAGE, "%s: '%s' is not of the form TOKEN=NUMBER", what, pair);
    double number = parse_real(equals + 1, what);
    if (isfinite(number) && fabs(number) > FLT_MAX)
        fail(BAD_USAGE, "%s: '%s' is out of float32's range", what, equals + 1);
    *equals = '\0';
    return (float)number;
}

double parse_real(const char *string, const char *what)
{
    char *end;
    errno = 0;
    double number = strtod(string, &end);
    if (end == string || !is_blank(end))
        fail(BAD_USAGE, "%s: '%s' is not a number", what, string);
    if (errno == ERANGE && (number == 0 || isinf(number)))
        fail(BAD_USAGE, "%s: '%s' is out of range", what, string);
    return number;
}

bool is_whole(const char *string)
{
    string += strspn(string, SPACES);
    size_t n_digits = strspn(string, DIGITS);
    return n_digits > 0 && is_blank(string + n_digits);
}

uint64_t parse_whole(const char *string, uint64_t minimum, uint64_t maximum, const char *what)
{
    errno = 0;
    uintmax_t number = strtoumax(string, NULL, 10);
    if (!is_whole(string) || errno == ERANGE || number < minimum || number > maximum)
        fail(BAD_USAGE, "%s: '%s' is not a whole number from %" PRIu64 " to %" PRIu64, what, string,
             minimum, maximum);
    return number;
}

int truth_of(const char *string)
{
    static const char *const words[] = {"off", "on", "false", "true", "no", "yes", "0", "1"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (strcasecmp(string, words[i]) == 0)
            return (int)(i % 2);
    return -1;
}
