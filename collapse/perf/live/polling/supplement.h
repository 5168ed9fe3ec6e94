/*
 * Adds what the kernel's events cannot see. Their records pass through here on their way to the
 * recording, and those of the poller are merged in.
 *
 * At perf_event_paranoid 2, a clock takes no samples in the kernel, and a switch has no stack. But
 * switches tell how long a thread has run, so whatever its samples lack was in the kernel. The
 * poller's samples claim that time for the stacks that made the calls, and the rest goes to the
 * task's own [kernel].
 */
#pragma once

#include "collapse/perf/live/command.h"
#include "collapse/perf/live/polling/poller.h"
#include "collapse/perf/live/targets.h"

struct thread_time {
    uint32_t pid;
    uint32_t tid;
    bool is_running;
    bool has_samples;
    bool is_about_to_stop;
    uint64_t last_ran; /* the time up to which `unsampled` is counted */
    int64_t unsampled;
};

struct supplement {
    struct recording *recording;
    struct poll_plan plan;
    bool needs_poller;
    struct poller *poller; /* NULL until it has started */

    bool counts_kernel_time;
    int64_t clock_period;
    uint64_t start;
    MEMO(struct thread_time) threads; /* by tid */
    uint64_t sampled;                 /* all ns on the CPU */
    uint64_t stackless;               /* those in the kernel that no stack has claimed */
    uint64_t too_brief;               /* those of threads that ended with no sample */
};

/* Call it once the recording has the kernel's events, the first of which is the sampled one. */
void supplement_init(struct supplement *supplement, struct recording *recording,
                     const struct command *command);

/* For targets that were running already, once they have been described. */
void supplement_begin(struct supplement *supplement, const target_list *threads, int64_t start);

void supplement_push(struct supplement *supplement, const struct record *record);

/* Pushes the poller's records up to a time before which the kernel has no more. */
void supplement_catch_up(struct supplement *supplement, int64_t time);

/* After the kernel's last record: pushes what remains, adds the notes, and frees all. */
void supplement_finish(struct supplement *supplement, int64_t end);
