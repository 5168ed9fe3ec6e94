/*
 * Matches an event that begins something with the one that ends it, for --latency: a system call,
 * a wait for a lock, or a block request. An event with no partner is counted, and has no time.
 */
#pragma once

#include "collapse/ftrace/event.h"

enum pair_role {
    PAIR_NONE,
    PAIR_BEGINS,
    PAIR_ENDS,
    PAIR_UNREADABLE, /* it has been counted */
};

/* What the two events have in common. It has no padding, and so can be a key. */
struct pair_key {
    uint64_t numbers[2]; /* from their fields */
    name_id begin;       /* the first one's name */
    name_id instance;
    uint32_t pid; /* NO_PID if any task may end the pair */
    ring_id ring; /* only for an idle task, since each CPU has its own */
};

/* The event that began a pair. */
struct event_pair {
    name_id event;
    name_id leaf; /* the frame that says what took the time */
    name_id instance;
    int64_t time;
    uint64_t line;
    struct trace_task task;
    stack_id stacks[2]; /* the caller's to fill: the kernel's and the user's */
    bool is_open;
};

/* Adds the fields that pairs are matched by to the needs, which must have no others. */
struct event_pairs *pairs_create(struct sink *sink, struct trace_needs *needs);
void pairs_destroy(struct event_pairs *pairs);

/* Tells what a tracepoint is to a pair. If it begins or ends one, sets the key. */
enum pair_role pairs_identify(struct event_pairs *pairs, const struct trace_event *event,
                              struct pair_key *key);

/* Returns false if the event only continues a pair that is open. */
bool pairs_begin(struct event_pairs *pairs, const struct pair_key *key,
                 const struct trace_event *event);

/* These return NULL if no such pair is open. The result is valid until the next one begins. */
struct event_pair *pairs_find(struct event_pairs *pairs, const struct pair_key *key);
const struct event_pair *pairs_end(struct event_pairs *pairs, const struct pair_key *key,
                                   const struct trace_event *event);

/* Weighs the stack by the time from the pair's beginning to `end`, now or when the trace ends. */
void pairs_add_latency(struct event_pairs *pairs, const struct event_pair *pair, stack_id stack,
                       int64_t end);

/* The loss's ring has had no event after the time `since`. */
void pairs_take_loss(struct event_pairs *pairs, const struct trace_event *loss, int64_t since);

void pairs_end_trace(struct event_pairs *pairs);
