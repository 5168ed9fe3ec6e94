/* Under --off-cpu and --wall: the part that each of perf's events plays in the waiting stage. */
#pragma once

#include "collapse/perf/stage/events.h"
#include "collapse/waiting/reorder.h"

struct event_role {
    enum task_event_kind kind;
    bool is_clock; /* its periods are ns */
    bool is_user_only;
    bool has_stack;   /* the flags have a use for its stacks */
    bool is_left_out; /* it is neither the scheduler's nor the one that shares the running time */
};

struct perf_scheduler {
    struct perf_events *events;
    struct waiting *stage; /* NULL where neither flag is given */
    struct reorder reorder;
    ARRAY(struct event_role) roles;
    struct str running; /* the counter that shares the running time */
};

/* The advice outlives it. */
void perf_scheduler_init(struct perf_scheduler *scheduler, struct perf_events *events,
                         const struct waiting_advice *advice);
void perf_scheduler_deinit(struct perf_scheduler *scheduler);

/* Valid until the next call for another event. */
const struct event_role *perf_scheduler_role(struct perf_scheduler *scheduler, event_id event);

/* Counts a sample at the event's location, and gives the event its period and length. */
const struct event_role *perf_scheduler_count(struct perf_scheduler *scheduler,
                                              const struct perf_sample *sample,
                                              struct task_event *event);

/* The frame that names a task, as a stack. */
struct task_ref perf_scheduler_task(struct perf_scheduler *scheduler, uint32_t tid,
                                    const struct perf_task *task);

/* Whether a thread that perf listed at the start is its own child, which is not yet recorded. */
static inline bool is_unstarted_command(struct str comm)
{
    return str_equal(comm, STR("perf-exec"));
}

#define PERF_RECORD_FOR_WAITS                                                                      \
    "perf record -e cpu-clock/freq=997/ -e context-switches/period=1/ --switch-events -g"
#define PERF_ADVICE_ON_STACKS                                                                      \
    "that takes -e context-switches/period=1/ and -g, and root or kernel.perf_event_paranoid=1"
#define PERF_ADVICE_ON_WAKINGS "add -e sched:sched_waking to perf record"
#define PERF_ADVICE_ON_LOSSES "record with a larger --mmap-pages"
