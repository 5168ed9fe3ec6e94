/*
 * Each event is opened once for each target thread and CPU, and is inherited by all that the thread
 * starts. One such descriptor is a "counter". It writes into the ring of its CPU.
 */
#pragma once

#include "collapse/perf/live/command.h"
#include "collapse/perf/live/events.h"
#include "collapse/perf/live/rings.h"

struct counter {
    int fd;
    uint32_t event;
    uint64_t id;
};

/* What read() gives for a counter and all that have inherited it. */
struct reading {
    uint64_t count;
    uint64_t lost; /* from Linux 6.0 */
};

/* Empty with only the settings, the events and the rings set. */
struct counters {
    const struct live_settings *settings;
    const event_list *events;
    const struct rings *rings;

    ARRAY(struct counter) list;
    size_t ended; /* the threads of so many, and all their offspring, have exited */
    size_t max_descriptors;
    struct names attached; /* tids */
    uint64_t forbidden_threads;
    bool may_count_twice; /* a thread may have both inherited counters and its own */
};

/* Raises our limit on descriptors. Call it first, since each ring takes one too. */
void counters_raise_limit(struct counters *counters);

/* Opens the counters for the command, for -p or for -a, and leaves them off. Exits on failure. */
void counters_attach(struct counters *counters, const struct command *command);
void counters_deinit(struct counters *counters);

/* `request` is PERF_EVENT_IOC_ENABLE or PERF_EVENT_IOC_DISABLE. */
void counters_control(const struct counters *counters, unsigned request);

/* The sum of all of them. */
struct reading counters_read(const struct counters *counters);

/* Whether any thread that they count is still alive. */
bool counters_are_live(struct counters *counters);
