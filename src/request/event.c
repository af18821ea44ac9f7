#include "request/event.h"

#include "settings/names.h"

#include <fenv.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct json_number json_number_from_real(double real)
{
    double size = fabs(real);
    bool whole = size < 0x1p64 && size == floor(size);
    return (struct json_number){real, whole, whole ? (uint64_t)size : 0};
}

static struct json_number json_number_from_integer(bool negative, uint64_t magnitude)
{
    double size = (double)magnitude;
    return (struct json_number){negative && magnitude ? -size : size, true, magnitude};
}

/* What is left to read of a text. */
struct numeral {
    const char *next, *end;
};

static bool numeral_take(struct numeral *numeral, char wanted)
{
    bool found = numeral->next < numeral->end && *numeral->next == wanted;
    numeral->next += found;
    return found;
}

/* True for a minus. */
static bool numeral_take_sign(struct numeral *numeral)
{
    return !numeral_take(numeral, '+') && numeral_take(numeral, '-');
}

/* Returns how many there were. A value past 64 bits clears *exact. */
static size_t numeral_take_digits(struct numeral *numeral, uint64_t *value, bool *exact)
{
    const char *start = numeral->next;
    *value = 0;
    for (; numeral->next < numeral->end; numeral->next++) {
        unsigned digit = (unsigned)(*numeral->next - '0');
        if (digit > 9)
            break;
        *exact &= *value <= (UINT64_MAX - digit) / 10;
        *value = *value * 10 + digit;
    }
    return (size_t)(numeral->next - start);
}

static bool numeral_is_word(struct numeral numeral, const char *word)
{
    size_t size = (size_t)(numeral.end - numeral.next);
    return size == strlen(word) && text_is_name(numeral.next, size, word, size);
}

static struct numeral numeral_without_spaces(const struct event *event)
{
    struct numeral numeral = {event->text, event->text + event->size};
    while (numeral_take(&numeral, ' '))
        continue;
    while (numeral.next < numeral.end && numeral.end[-1] == ' ')
        numeral.end--;
    return numeral;
}

/* On x86 strtod rounds as the x87 unit is set, which float_mode.h has no other need to touch. */
static double nearest_double(const char *text)
{
    fenv_t before;
    fegetenv(&before);
    fesetround(FE_TONEAREST);
    double real = strtod(text, NULL);
    fesetenv(&before);
    return real;
}

static bool parse_numeral(struct numeral numeral, struct json_number *number)
{
    enum {
        MOST_DIGITS = 100,
        LARGEST_EXPONENT = 9999
    };
    bool negative = numeral_take_sign(&numeral);
    if (numeral_is_word(numeral, "inf") || numeral_is_word(numeral, "infinity")) {
        *number = json_number_from_real(negative ? -INFINITY : INFINITY);
        return true;
    }

    bool exact = true;
    uint64_t integer, fraction = 0, exponent = 0;
    const char *integer_digits = numeral.next;
    size_t n_integer = numeral_take_digits(&numeral, &integer, &exact);
    bool has_point = numeral_take(&numeral, '.');
    const char *fraction_digits = numeral.next;
    size_t n_fraction = has_point ? numeral_take_digits(&numeral, &fraction, &exact) : 0;
    bool exponent_negative = false, exponent_exact = true;
    if (numeral_take(&numeral, 'e') || numeral_take(&numeral, 'E')) {
        exponent_negative = numeral_take_sign(&numeral);
        if (!numeral_take_digits(&numeral, &exponent, &exponent_exact))
            return false;
    }
    if (numeral.next != numeral.end || n_integer + n_fraction == 0 ||
        n_integer + n_fraction > MOST_DIGITS || !exponent_exact || exponent > LARGEST_EXPONENT)
        return false;
    if (exact && fraction == 0 && exponent == 0) {
        *number = json_number_from_integer(negative, integer);
        return true;
    }

    /* strtod expects the decimal point of the host's locale, so it gets a spelling without one. */
    char plain[MOST_DIGITS + 16];
    (void)snprintf(plain, sizeof plain, "%s%.*s%.*se%d", negative ? "-" : "", (int)n_integer,
                   integer_digits, (int)n_fraction, fraction_digits,
                   (exponent_negative ? -(int)exponent : (int)exponent) - (int)n_fraction);
    *number = json_number_from_real(nearest_double(plain));
    return true;
}

bool event_as_number(const struct event *event, struct json_number *number)
{
    if (event->type == EVENT_TEXT)
        return parse_numeral(numeral_without_spaces(event), number);
    *number = event->type == EVENT_INTEGER
                  ? json_number_from_integer(event->negative, event->magnitude)
                  : json_number_from_real(event->real);
    return event->type == EVENT_INTEGER || event->type == EVENT_REAL;
}

bool event_as_flag(const struct event *event, bool *flag)
{
    if (event->type == EVENT_TEXT) {
        struct numeral word = numeral_without_spaces(event);
        *flag = numeral_is_word(word, "true");
        return *flag || numeral_is_word(word, "false");
    }
    *flag = event->flag;
    return event->type == EVENT_FLAG;
}

static struct shown_value show_text(const char *text, size_t size)
{
    struct shown_value shown = {"\""};
    size_t used = 1, i = 0;
    for (; i < size && used < sizeof shown.text - sizeof "\\xff...\""; i++) {
        unsigned char byte = (unsigned char)text[i];
        if (byte >= ' ' && byte <= '~')
            shown.text[used++] = (char)byte;
        else
            used += (size_t)snprintf(shown.text + used, sizeof "\\xff", "\\x%02x", byte);
    }
    (void)snprintf(shown.text + used, sizeof shown.text - used, "%s", i < size ? "...\"" : "\"");
    return shown;
}

struct shown_value event_show(const struct event *event)
{
    struct shown_value shown = {""};
    switch (event->type) {
    case EVENT_NULL:
        return (struct shown_value){"null"};
    case EVENT_FLAG:
        return event->flag ? (struct shown_value){"true"} : (struct shown_value){"false"};
    case EVENT_TEXT:
        return show_text(event->text, event->size);
    case EVENT_LIST:
        return (struct shown_value){"a list"};
    case EVENT_OBJECT:
        return (struct shown_value){"an object"};
    case EVENT_CLOSE:
        return (struct shown_value){"a list that ends early"};
    case EVENT_REAL:
        (void)snprintf(shown.text, sizeof shown.text, "%.15g", event->real);
        break;
    case EVENT_INTEGER:
        (void)snprintf(shown.text, sizeof shown.text, "%s%" PRIu64, event->negative ? "-" : "",
                       event->magnitude);
        break;
    }
    return shown;
}
