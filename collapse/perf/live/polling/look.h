/* One look at one thread, and the records that follow. poller.c decides when, and at whom. */
#pragma once

#include "collapse/perf/live/polling/plan.h"
#include "collapse/perf/live/polling/stop.h"

typedef ARRAY(struct polled_thread *) thread_list;

struct code_range {
    uint64_t start;
    uint64_t size;
};

struct polled_process {
    uint32_t pid;
    thread_list threads;

    /* To tell when its mappings have to be read again, and whether they have changed. */
    uint64_t layout;
    uint64_t code_hash;
    int64_t maps_expiry;
    ARRAY(struct code_range) code;
};

struct polled_thread {
    struct polled_process *process;
    uint32_t tid;
    struct task_counters counters; /* these two are from the last look */
    struct task_stat stat;
    uint64_t sleeps; /* these two from the last stop */
    uint64_t preemptions;

    int64_t ran_at;        /* when it was last found to have run */
    int64_t was_in_kernel; /* when its time in the kernel last grew */
    bool may_have_forked;
    bool was_running;
    bool is_known_asleep; /* until its counters change, there is nothing more to learn */

    bool is_out;            /* by the last of our switch records */
    int64_t reported_until; /* the time of its last sample or switch */
    int64_t preempted;      /* its time in queues that is still to be reported */

    /* Its time on the CPU less the periods of its samples, in all and in the kernel alone. */
    int64_t owed;
    int64_t kernel_owed;
    int64_t passed_over; /* the periods of samples in calls that were really user code's */

    /* Its last look or stop, and its time in queues until then. */
    int64_t mark;
    uint64_t queued_at_mark;

    struct stop stop;
};

/* The records up to `end`, with the bytes to which they point. */
struct poll_batch {
    ARRAY(struct record) records;
    struct arena arena;
    int64_t end;
    bool has_targets;
};

struct looker {
    struct poll_plan plan;
    size_t copy_limit;
    int64_t tick; /* the plan's period, or more if there are too many threads for that */
    struct poll_batch *batch;
    thread_list stopped;
    int64_t last_stop;
    struct buffer denial; /* why the first thread that we may not see is hidden */
    uint64_t ran;         /* all threads' ns on a CPU */
    uint64_t missed;      /* those that no sample has claimed */

    struct thread_snapshot snapshot;
    struct buffer text;
};

/* Introduces a thread. `time` is 0 if it was there at the start. False if gone, or not ours. */
bool look_first(struct looker *looker, struct polled_thread *thread, int64_t time);

/* False once the thread is gone. */
bool look_at(struct looker *looker, struct polled_thread *thread);

/* Takes the samples of the threads that have stopped by now, and lets those go. */
void look_at_stopped(struct looker *looker);

/* Reports the time for which the thread has no samples, and its exit if it `has_exited`. */
void look_last(struct looker *looker, struct polled_thread *thread, bool has_exited);
