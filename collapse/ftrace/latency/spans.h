/* Under --timestamps: finds when each call of one task ran its own code, between its callees. */
#pragma once

#include "collapse/ftrace/event.h"

typedef ARRAY(struct interval) interval_list;

struct call_span {
    size_t depth;
    bool is_open;
    struct interval time; /* empty while it is open */
};

/* The open calls, each followed by its finished callees. */
typedef ARRAY(struct call_span) span_list;

/*
 * Takes an entry, a leaf or an exit. For a leaf or an exit, fills `own` with the parts of the call
 * that no callee covers. The last is the one that ends with the call, and may be empty.
 */
void spans_add(span_list *spans, const struct trace_event *event, interval_list *own);

/*
 * Appends the parts of `own`, cut or stretched to add up to exactly `self` ns. They may not as they
 * are: stamps are coarser than durations, and with sleep-time off a duration leaves sleep out.
 */
void spans_fit(const interval_list *own, uint64_t self, interval_list *fitted);
