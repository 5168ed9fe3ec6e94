/* collapse-live's flags. They need no libdw, so that perf-to-svg can always take them. */
#pragma once

#include "collapse/perf/file/settings.h"

typedef ARRAY(uint32_t) pid_list;

/* The value of --call-graph. */
struct stack_capture {
    bool is_by_frame_pointer; /* the kernel's chain is all: no stack is copied */
    uint32_t copy_size;       /* in bytes; 0 leaves it to the sampler */
};

/* Zeroed, it holds the defaults. */
struct live_settings {
    struct perfdata_settings fold;

    const char *event;
    uint64_t frequency;
    uint64_t period;
    struct stack_capture call_graph;
    uint64_t ring_size; /* in bytes */

    bool all_cpus;
    pid_list pids;
    bool no_children;
    bool ptrace;
    bool no_runtime;

    int64_t interval; /* in ns */
    const char *keep;
    uint64_t max_size; /* in bytes */
};

#define DEFAULT_EVENT "cpu-clock"
#define DEFAULT_FREQUENCY 997

extern const struct option live_options[];

/* An option's setter for a pid_list. It adds pids that commas or white space part. */
option_setter pid_list_set;

bool pid_list_has(const pid_list *pids, uint32_t wanted);

/* Exits if the flags do not go together. */
void live_settings_check(const struct live_settings *settings);

void live_settings_deinit(struct live_settings *settings);

/* Whether only COMMAND is recorded, and no process that was already running. */
static inline bool live_records_command(const struct live_settings *settings)
{
    return !settings->all_cpus && !settings->pids.count;
}

/* arm64 overwrites a call's first argument with its result, so a call cannot be made again. */
#ifdef __x86_64__
#define STOPS_ARE_HARMLESS true
#else
#define STOPS_ARE_HARMLESS false
#endif

/* Whether running threads may be stopped for their stacks, where nothing else gives those. */
static inline bool live_may_stop(const struct live_settings *settings)
{
    return settings->ptrace || (STOPS_ARE_HARMLESS && live_records_command(settings));
}

/* Whether the event is a clock, in user code and in the kernel alike. */
bool live_wants_cpu_time(const struct live_settings *settings);

/* The value of -e, taken apart: "page-faults:u", "sched:sched_switch". */
struct live_event {
    struct str name; /* without the modifiers */
    uint32_t type;   /* PERF_TYPE_HARDWARE and so on */
    uint64_t config; /* 0 for a tracepoint, whose number only tracefs knows */
    bool excludes_user;
    bool excludes_kernel;
};

/* False for an event that only perf can name, and for a list of events. */
bool live_event_parse(const char *text, struct live_event *event);

/* Whether it ticks all the while that a thread runs, as clocks and cycles do. */
bool live_event_measures_time(const struct live_event *event);
