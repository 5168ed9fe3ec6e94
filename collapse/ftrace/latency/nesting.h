/* One task's open calls, in a trace that has entries and exits. */
#pragma once

#include "collapse/ftrace/latency/collector.h"

struct open_call {
    size_t depth; /* as traced: where events were lost, depths are missing from the stack */
    name_id function;
    stack_id path;
    uint64_t inner;         /* the time of its finished callees */
    uint64_t recursive;     /* the time of finished calls of the same function within it */
    uint64_t in_interrupts; /* the time of the interrupts within it, under --no_irq */
    bool is_in_interrupt;
    struct call_start start;
};

/* Finished calls that are held back. Empty when zeroed. */
struct held_calls {
    ARRAY(struct ended_call) calls;
    size_t merged; /* how many there were after the last merge */
};

/*
 * A call was traced one level deeper than expected. Either its caller's entry was lost, or it is
 * an interrupt that came between the kernel's changing the depth and recording the call. If a later
 * event continues at `depth`, it was an interrupt. Until then, the deeper calls are held.
 */
struct depth_gap {
    size_t depth;            /* the one that was skipped */
    struct call_start start; /* of the outermost call */
    struct tally calls;
    struct held_calls held; /* their paths start at the collector's `unplaced` */
};

/* Whether the trace has shown a task's outermost call, since its start or the last loss. */
enum outer_calls {
    OUTER_UNKNOWN,
    OUTER_LOST, /* its first call was deeper than an interrupt explains */
    OUTER_SEEN, /* it has been at depth 0 */
};

/* Empty when zeroed. */
struct call_nesting {
    ARRAY(struct open_call) calls;
    ARRAY(struct depth_gap) gaps;
    struct held_calls held; /* until the outermost call ends, for --min_latency and --timeline */
    enum outer_calls outer_calls;
};

void nesting_deinit(struct call_nesting *nesting);

/* Takes an entry, a leaf or an exit. */
void nesting_add(struct call_nesting *nesting, struct call_collector *collector,
                 const struct trace_event *event);

/* Gives up all open calls. They stay as frames, with no time of their own. */
void nesting_abandon(struct call_nesting *nesting, struct call_collector *collector);

static inline bool nesting_is_empty(const struct call_nesting *nesting)
{
    return !nesting->calls.count && !nesting->gaps.count;
}

/* Whether this entry, leaf or exit is what comes next if no event was lost. */
bool nesting_expects(const struct call_nesting *nesting, const struct call_collector *collector,
                     const struct trace_event *event);

/* Whether the exit may be that of this call. */
bool open_call_ends_with(const struct open_call *call, const struct call_collector *collector,
                         const struct trace_call *exit);
