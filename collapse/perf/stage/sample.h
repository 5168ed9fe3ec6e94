/* A sample as every source hands it to the stage, with its frames named. */
#pragma once

#include "collapse/perf/stage/events.h"
#include "collapse/perf/stage/naming.h"

/* The fields of sched_switch, sched_waking and sched_wakeup_new. */
struct sched_facts {
    bool are_known;
    enum task_state state; /* in which the task leaves the CPU */
    uint32_t kernel_tid;   /* the task's id outside any pid namespace */
    struct task_ref other; /* the task that comes in, is woken or is created */
};

struct perf_sample {
    event_id event;
    uint32_t cpu;
    struct task_ref task;
    struct location at;
    int64_t time; /* in ns */
    bool has_time;
    uint64_t period;
    uint64_t length; /* the ns that it stands for by its event's frequency, or 0 */

    /*
     * The stack begins with the frame that names the task, unless --skip-after has cut that off.
     * With a cookie (see below), it has only the kernel's frames, and the rest is still to come.
     */
    stack_id stack;
    uint64_t cookie;
    struct frame_traits leaf;

    struct sched_facts sched;
};

/*
 * From Linux 6.19, the kernel may leave out a sample's user frames and put a cookie in their place.
 * When the thread returns to user space, the frames follow in a chain of their own, once for all
 * the samples that have that cookie.
 */
struct deferred_chain {
    uint32_t tid;
    uint64_t cookie;
    stack_id stack; /* on the task's root, unless --skip-after has cut it */
    struct frame_traits leaf;
};
