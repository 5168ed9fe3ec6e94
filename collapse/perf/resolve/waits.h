/* Under --off-cpu and --wall: a recording's samples and records as events of the waiting stage. */
#pragma once

#include "collapse/perf/file/tracepoint.h"
#include "collapse/perf/resolve/wait_stacks.h"
#include "collapse/perf/stage/scheduler.h"

struct sched_layout {
    bool is_known;
    struct tracepoint_field prev_pid;
    struct tracepoint_field prev_state;
    struct tracepoint_field other_pid;
};

/* For one file. */
struct recorded_waits {
    struct perf_scheduler *scheduler;
    struct stacks *stacks;
    struct wait_stacks wait_stacks;
    ARRAY(struct sched_layout) layouts; /* for each recorded event */
    ARRAY(stack_id) roots;              /* for each name that is a thread's label */
};

extern const struct waiting_advice perfdata_waiting_advice;

void recorded_waits_start_file(struct recorded_waits *waits, struct perf_scheduler *scheduler,
                               struct stacks *stacks, const struct time_ranges *times);
void recorded_waits_end_file(struct recorded_waits *waits);

/* A sample of one event, which is `recorded` in the file. */
void recorded_waits_take_sample(struct recorded_waits *waits, const struct record *record,
                                uint32_t recorded, struct perf_sample *sample);

/* Any other record, once the machine has followed it. */
void recorded_waits_take_side_band(struct recorded_waits *waits, const struct record *record);
