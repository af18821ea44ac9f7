/* One step of the host's walk over a body, and the plain values that it may stand for. */
#ifndef SAMPLING_REQUEST_EVENT_H
#define SAMPLING_REQUEST_EVENT_H

#include "internal.h"

enum event_type {
    EVENT_NULL,
    EVENT_FLAG,
    EVENT_REAL,
    EVENT_INTEGER,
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

/* As the host gave it: any arithmetic must wait for the default floating-point mode. */
struct event {
    enum event_type type;
    const char *name;
    bool flag;
    double real;
    bool negative;
    uint64_t magnitude;
    const char *text;
    size_t size;
};

/* Each is false if the event is no such value. Text may spell one: "0.7", "true". */
INTERNAL bool event_as_number(const struct event *event, struct json_number *number);
INTERNAL bool event_as_flag(const struct event *event, bool *flag);

/* A value for a message. Text is cut short, and bytes that are not printable ASCII are escaped. */
struct shown_value {
    char text[64];
};

INTERNAL struct shown_value event_show(const struct event *event);

#endif
