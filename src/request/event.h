/* One step of the host's walk over a body, and the plain values that it may stand for. */
#ifndef SAMPLING_REQUEST_EVENT_H
#define SAMPLING_REQUEST_EVENT_H

#include "internal.h"
#include "settings/settings.h"

enum event_type {
    EVENT_NULL,
    EVENT_FLAG,
    EVENT_NUMBER,
    EVENT_TEXT,
    EVENT_LIST,
    EVENT_OBJECT,
    EVENT_CLOSE
};

struct json_number {
    double real;
    bool whole; /* and within 64 bits, so that `magnitude` is exact */
    uint64_t magnitude;
};

struct event {
    enum event_type type;
    const char *name;
    bool flag;
    struct json_number number;
    const char *text;
    size_t size;
};

INTERNAL struct json_number json_number_from_real(double real);
INTERNAL struct json_number json_number_from_integer(bool negative, uint64_t magnitude);

/* Each is false if the event is no such value. Text may spell one: "0.7", "true". */
INTERNAL bool event_as_number(const struct event *event, struct json_number *number);
INTERNAL bool event_as_flag(const struct event *event, bool *flag);

/* A value for a message. Text is cut short, and bytes that are not printable ASCII are escaped. */
struct shown_value {
    char text[64];
};

INTERNAL struct shown_value event_show(const struct event *event);

#endif
