/* From a wait to its line: `task;frames;[blocked];--;waker's frames_[w];waker_[w]`. */
#pragma once

#include "collapse/waiting/event.h"
#include "collapse/waiting/pairs.h"
#include "collapse/waiting/windows.h"
#include "common/input/sink.h"

struct wait {
    int64_t start; /* 0 where it is not known */
    enum task_state state;
    stack_id stack; /* or EMPTY_STACK, as may be the next */
    stack_id waker;
};

struct waits {
    struct sink *sink;
    window_list windows;
    name_id blocked;
    name_id preempted;
    name_id unknown;

    struct pairs woken;     /* a blocked stack, and its waker's */
    ARRAY(stack_id) joined; /* for each of those */
    name_list frames;
};

void waits_init(struct waits *waits, struct sink *sink);
void waits_deinit(struct waits *waits);

bool waits_stack_has(struct waits *waits, stack_id stack, struct str function);

/* `root` names the thread, for a wait that has no stack. */
void waits_add(struct waits *waits, stack_id root, const struct wait *wait, uint64_t length);
