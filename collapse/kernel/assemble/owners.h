/* Finds who holds the lock that a blocked task waits for, among the tasks dumped at one time. */
#pragma once

#include "collapse/kernel/assemble/trace.h"

/* A lock that lockdep lists for a task. The task's last may be one that it only waits for. */
struct held_lock {
    uint64_t pid;
    name_id comm;
    name_id lock; /* its address, or its name; NO_NAME if neither tells it from others */
    bool is_last;
};

/* The blocked tasks of one dump, and their locks. Empty when zeroed. Owns the traces. */
struct task_group {
    ARRAY(struct call_trace *) traces;
    ARRAY(struct held_lock) locks;
    struct held_lock holder; /* the task being listed; is_last is set once it has a lock */
};

static inline bool is_of_blocked_task(const struct call_trace *trace)
{
    return trace->kind == REPORT_HUNG_TASK || trace->kind == REPORT_TASK_DUMP;
}

/* Whether the trace was dumped at the same time as those of the group. */
bool task_group_takes(const struct task_group *group, const struct call_trace *trace);

/* Reads a line of the roles ROLE_LOCK_OWNER, ROLE_LOCK_HOLDER or ROLE_HELD_LOCK. */
void task_group_read(struct task_group *group, struct sink *sink, const struct log_match *match);

/* Gives each waiter its owner, with the owner's frames if the group has them. */
void task_group_find_owners(struct task_group *group, const struct sink *sink);
