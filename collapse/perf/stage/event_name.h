/* The parts of an event's name, in any of the ways in which perf spells it. */
#pragma once

#include "common/base/str.h"

/* "cycles:u", "cycles/period=1/u" and "cpu_core/cycles,period=1/u" all have the counter "cycles".
 */
struct event_name {
    struct str whole;
    struct str core;    /* the PMU, if it is that of a kind of core */
    struct str counter; /* "cycles", "sched:sched_switch", or any other PMU */
    struct str terms;
    struct str modifiers;
};

struct event_name event_name_split(struct str whole);

/* "sched:sched_switch" */
static inline bool event_is_tracepoint(const struct event_name *name)
{
    return str_find_byte(name->counter, ':') != STR_NOWHERE;
}
