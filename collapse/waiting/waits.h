/*
 * Adds waits to the sink. A wait's line ends in its state and, if it is known, in the stack that
 * woke it, innermost first:
 *
 *     app;main;lock;[blocked];--;unlock_[w];main_[w];holder_[w] 5000000
 */
#pragma once

#include "collapse/waiting/event.h"
#include "collapse/waiting/spans.h"
#include "common/base/memo.h"
#include "common/input/sink.h"
#include "common/profile/time_range.h"

struct wait {
    int64_t start; /* 0 where it is not known */
    enum task_state state;
    stack_id stack;       /* EMPTY_STACK where it is not known */
    stack_id waker;       /* likewise */
    uint32_t found_every; /* if polling found its stack, the period of the polls in ns */
};

/*
 * Estimates the stacks of waits that are too short for polling. A poll every 3 ms sees one in three
 * waits of 1 ms. So a short wait that was seen is a sample: it stands for a whole period, and earns
 * its stack a share of the thread's waits that were missed.
 */
struct short_waits {
    struct short_wait {
        stack_id stack;
        float earned; /* lately, in ns */
        float received;
    } stacks[4];
    uint32_t period;
};

/*
 * Takes each of a thread's waits as it ends, and returns the stack on which it counts. A poll may
 * find a stack only in the stop that it makes just after a wait, so a preemption earns a share too.
 */
stack_id short_waits_take(struct short_waits *shorts, const struct wait *wait, uint64_t length);

struct waits {
    struct sink *sink;
    struct time_list times; /* those that count; not owned */
    struct held_spans spans;
    name_id blocked;
    name_id preempted;
    name_id unknown;

    MEMO(stack_id) with_waker; /* by a blocked stack and its waker's */
    name_list frames;
};

void waits_init(struct waits *waits, struct sink *sink);
void waits_deinit(struct waits *waits);

/*
 * Sets `part` to the first piece of `rest` that lies within --time, and moves `rest` past it. False
 * if there is none. perf's ranges include their end, whose last ns is left out here, so that
 * --time=1,2 holds one second of waiting.
 */
static inline bool waits_take_counted(const struct waits *waits, struct interval *rest,
                                      struct interval *part)
{
    *part = waits->times.intervals.count ? (struct interval){rest->end, rest->end} : *rest;
    array_for_each(range, &waits->times.intervals) {
        int64_t start = rest->start > range->start ? rest->start : range->start;
        int64_t end = rest->end < range->end ? rest->end : range->end - 1;
        if (start < end && start < part->start)
            *part = (struct interval){start, end};
    }
    rest->start = part->end;
    return part->start < part->end;
}

bool waits_stack_has(struct waits *waits, stack_id stack, struct str function);

/* `root` names the thread, for a wait that has no stack. */
void waits_add(struct waits *waits, stack_id root, const struct wait *wait, uint64_t length);
