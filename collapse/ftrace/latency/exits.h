/*
 * One task's calls in a trace of exits alone, as tracing_thresh makes it. Callees come before their
 * caller there, so no path is known until the outermost call has ended.
 */
#pragma once

#include "collapse/ftrace/latency/collector.h"

/* The latest calls of one depth, which wait for their caller's exit. */
struct exit_level {
    size_t depth;
    size_t count;  /* of calls, with their descendants */
    size_t merged; /* how many of these calls have been through a merge */
    uint64_t ns;
    uint64_t in_interrupts;  /* the time of the interrupts among and within them, under --no_irq */
    struct call_start start; /* of the first call */
};

/* Empty when zeroed. */
struct exit_stack {
    ARRAY(struct ended_call) calls;
    ARRAY(struct exit_level) levels; /* outermost first; their calls lie in `calls` in this order */
};

void exits_deinit(struct exit_stack *exits);

void exits_add(struct exit_stack *exits, struct call_collector *collector,
               const struct trace_event *exit);

/*
 * Puts the calls that still wait for a caller under [unknown]. The next exit at a lesser depth may
 * still be their caller, so their time is taken off its self time, lest it count twice.
 */
void exits_abandon(struct exit_stack *exits, struct call_collector *collector);
