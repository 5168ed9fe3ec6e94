/*
 * Threads leave the CPU, and wake each other, from few places. So unlike a clock's samples, the
 * scheduler's repeat down to the innermost address, and their chains are looked up whole.
 */
#pragma once

#include "collapse/perf/resolve/stacks.h"

struct wait_stack {
    stack_id stack;             /* EMPTY_STACK where the chain has to be read each time */
    struct chain_counts counts; /* what reading it adds */
};

/* Empty when zeroed. */
struct wait_stacks {
    struct names chains;
    ARRAY(struct wait_stack) list;
    struct buffer key;
};

void wait_stacks_deinit(struct wait_stacks *known);

/* The stack of a sample of this thread, with the thread's frame at its root. */
stack_id wait_stacks_find(struct wait_stacks *known, struct stacks *stacks,
                          const struct record *record, const struct machine_thread *thread);
