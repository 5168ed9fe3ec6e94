/*
 * The sampled address seldom repeats, so finding its symbol is the slowest step of a short stack.
 * Where only the symbol matters, samples are gathered with their callers pushed, and a thread sums
 * those that have the same callers and symbol. Each sum is then named and added once.
 */
#pragma once

#include "collapse/perf/resolve/stacks.h"
#include "collapse/perf/stage/events.h"
#include "common/base/async.h"

struct leaf {
    struct module *module; /* loaded */
    uint64_t place;
    uint64_t period;
    stack_id callers;
    event_id event;
};

struct leaf_sum {
    struct leaf first;
    uint32_t symbol;
    uint64_t count;
    weight_t period;
};

typedef ARRAY(struct leaf) leaf_list;

/* The thread's alone while it runs. */
struct leaf_sums {
    leaf_list due;
    ARRAY(struct leaf_sum) list;
    struct index index;
};

/* Set the first three and zero the rest. */
struct leaves {
    struct stacks *stacks;
    struct perf_events *events;
    bool may_use_thread;

    leaf_list gathered;
    struct async_call adder;
    struct leaf_sums sums;
};

/* Whether it has taken the sample at hand. */
bool leaves_offer(struct leaves *leaves, event_id event, uint64_t period);

/* Folds all that it has taken, and frees all. */
void leaves_finish(struct leaves *leaves);
