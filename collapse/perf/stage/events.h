/*
 * The events of a recording, such as "cycles:u" or "sched:sched_switch", and what their samples are
 * used for.
 *
 * Adding cycles to page faults would mean nothing, so one event is chosen: the first, or the one
 * that fits --event-filter best. Under --off-cpu and --wall there is no choice, and each event has
 * a role in the waiting stage instead.
 */
#pragma once

#include "collapse/perf/stage/settings.h"
#include "collapse/waiting/event.h"
#include "common/base/memo.h"

/* The counter of "cycles:u", "cycles/period=1/u" and "cpu_core/cycles,period=1/u" is "cycles". */
struct event_name {
    struct str whole;
    struct str core;    /* the PMU, if it is that of a kind of core */
    struct str counter; /* "cycles", "sched:sched_switch", or any other PMU */
    struct str terms;
    struct str modifiers;
};

struct event_name event_name_split(struct str whole);

/* "sched:sched_switch" */
static inline bool event_is_tracepoint(const struct event_name *name)
{
    return str_find_byte(name->counter, ':') != STR_NOWHERE;
}

/* "cycles", "cpu-cycles", "ref-cycles" */
static inline bool event_is_cycles(const struct event_name *name)
{
    return str_contains(name->counter, STR("cycles"));
}

/* Whether its samples are waits that `perf record --off-cpu` has measured. */
static inline bool event_is_off_cpu_time(struct str name)
{
    return str_starts_with(name, STR("offcpu-time"));
}

/* collapse-live's own event: it polls every `period` ns, and samples the threads that wait. */
#define WAIT_STACKS_EVENT "wait-stacks"

typedef uint32_t event_id;

struct perf_event {
    struct event_name name;
    bool is_clock;    /* its periods are ns */
    bool needs_stack; /* it is a chosen event or, under --off-cpu and --wall, its stacks are used */
    bool is_user_only; /* it does not sample the kernel */
    struct tally samples;
    weight_t weight;       /* that they have added to the sink */
    uint64_t bare_samples; /* with a task and no frame */

    /* Under --off-cpu and --wall. */
    enum task_event_kind role;
    bool is_left_out; /* it is neither an event of the scheduler nor the one of `running` */
};

/* Empty with only the settings set. */
struct perf_events {
    const struct sample_settings *settings;
    MEMO(struct perf_event) by_name;
    unsigned best_fit;  /* how well the chosen events fit; 0 while none is chosen */
    event_id leader;    /* the first of the chosen events */
    struct str running; /* under --wall, the counter among whose samples running time is divided */
};

void perf_events_deinit(struct perf_events *events);

/*
 * Finds or adds the event of a sample. `name` is as perf prints it, or empty. Sets `has_displaced`
 * if the event is new and takes the place of those that were chosen until now.
 */
event_id perf_events_find(struct perf_events *events, struct str name, bool *has_displaced);

static inline struct perf_event *perf_event_at(const struct perf_events *events, event_id id)
{
    return &events->by_name.values.items[id];
}

/* Says which event was folded, and how many samples of the others were left out. */
void perf_events_note_choice(const struct perf_events *events, struct notes *notes);
