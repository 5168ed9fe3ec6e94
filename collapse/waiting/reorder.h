/*
 * Puts events back into the order of time on their way to the waiting stage. A sample with a
 * deferred call chain is complete only when its thread returns to user space, and so it arrives
 * after the switches that followed it.
 *
 * The latest events are held, and the older half is sorted and passed on whenever the window is
 * full. The window is small until an event has come out of order. perf.data has each sample in its
 * place, with a cookie, so there no window is needed before the first cookie.
 */
#pragma once

#include "collapse/waiting/waiting.h"

struct held_event {
    int64_t key;      /* where it belongs in time */
    uint64_t arrival; /* orders the events with one key */
    struct task_event event;
};

/* Empty when zeroed. */
struct reorder {
    ARRAY(struct held_event) held;
    uint64_t arrivals;
    struct interval extent; /* the first time and the latest; 0 until an event has one */
    int64_t passed;         /* the key of the last event that was passed on */
    bool has_disorder;

    /* While this is set, events that come in order are passed on at once. */
    bool is_bypassed;

    /* The source keeps each thread's events in order, so an early time is no sign of disorder. */
    bool trusts_order;
};

void reorder_deinit(struct reorder *reorder);

void reorder_take(struct reorder *reorder, const struct task_event *event, struct waiting *waiting);

/* Passes on all that is held, at the end of a file, and leaves the window empty. */
void reorder_flush(struct reorder *reorder, struct waiting *waiting);
