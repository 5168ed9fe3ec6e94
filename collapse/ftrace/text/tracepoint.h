/* What follows the prefix in a tracepoint's line: "mm_page_alloc: pfn=0x7248 order=1". */
#pragma once

#include "common/base/str.h"

struct printed_event {
    struct str family; /* "sys_enter_" or "sys_exit_", where the printed name lacks it */
    struct str name;
    struct str function; /* the one that was called, for an event of the function tracer */
    struct str fields;
};

/* False if the text has none of the shapes of an event; it is then named after its first word. */
bool printed_event_parse(struct str text, struct printed_event *event);

/* The word after "NAME=", "NAME: " or "NAME ", or nothing. `record` is a printed_event. */
struct str printed_event_field(const void *record, struct str name);

/* The same as a number. False if the field is missing, or is no number from 0 to 2^64 - 1. */
bool printed_event_number(const void *record, struct str name, uint64_t *number);
