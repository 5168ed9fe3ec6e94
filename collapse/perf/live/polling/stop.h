/*
 * Stops a running thread for one snapshot. We are its tracer for those microseconds alone, so
 * between samples its signals, its job control and its exit are no concern of ours:
 *
 *     stop_request(&stop, tid);
 *     ...at each SIGCHLD, until the stop is over:
 *     if (stop_has_happened(&stop, child)) {
 *         if (stop.phase == STOP_REQUESTED)
 *             stop_take_snapshot(&stop);
 *         stop_resume(&stop);
 *     }
 *
 * To a system call, the request looks like a signal. The kernel restarts most calls by itself. The
 * others fail with EINTR, and are restarted here, or return a short count, and then we stay until
 * the thread has transferred the rest (transfer.h).
 *
 * All calls must come from one thread.
 */
#pragma once

#include <signal.h>
#include <sys/user.h>

#include "collapse/perf/live/polling/task.h"

enum stop_phase {
    STOP_OVER,
    STOP_REQUESTED,
    STOP_BEFORE_REST, /* the thread is on its way into a call for the rest of a transfer */
    STOP_IN_REST,
};

/* Zeroed, it is over. */
struct stop {
    enum stop_phase phase;
    uint32_t pid;
    uint32_t tid;
    size_t copy_limit;
    bool is_abandoned;

    /* What was found. */
    siginfo_t cause;
    struct thread_snapshot snapshot;
    struct task_counters counters;
    bool is_in_call;
#if defined __x86_64__ || defined __aarch64__
    struct user_regs_struct registers; /* with the bytes transferred so far as the result */
#endif
};

/* Returns errno, or 0. */
int stop_request(struct stop *stop, uint32_t pid, uint32_t tid, size_t copy_limit);

/* Does not wait. If the thread has died, the stop is over. We never reap the process `own`. */
bool stop_has_happened(struct stop *stop, uint32_t own);

bool stop_take_snapshot(struct stop *stop);

/* Lets the thread go on: with the rest of its transfer, or on its own. */
void stop_resume(struct stop *stop);

/* Makes the stop end soon, even if that leaves a transfer short. */
void stop_abandon(struct stop *stop);
