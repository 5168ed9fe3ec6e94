/*
 * Holds spans of time back from the sink, so that a loss of events can still cancel them.
 *
 * A task may begin a wait, run on a CPU that is losing events, and come back from another wait.
 * That looks like one long wait, and the loss shows only later, at that CPU's next event. Only the
 * longest spans are held, so that memory does not follow the size of the input.
 */
#pragma once

#include "common/input/sink.h"

struct held_span {
    struct interval time;
    stack_id stack;
    uint32_t group; /* a loss cancels only the spans of its own group */
};

/* Empty with only the sink set. */
struct held_spans {
    struct sink *sink;
    ARRAY(struct held_span) held; /* in the order in which they ended */
    int64_t max_unheld_ns;        /* spans up to this length go to the sink at once */
};

void spans_deinit(struct held_spans *spans);

/* Weighs the span's stack by its length, now or at spans_release(). */
void spans_add(struct held_spans *spans, struct held_span span);

/* Drops the group's held spans that ended after `since`, and returns their number. */
uint64_t spans_cancel(struct held_spans *spans, uint32_t group, int64_t since);

/* Adds all that are held to the sink. */
void spans_release(struct held_spans *spans);
