/*
 * What must be known of a recording before its records can be read: the events that were opened,
 * the threads that they were opened on, and the machine. A source fills it, from a file's header or
 * from its own calls of perf_event_open(), and may add to it between two records.
 */
#pragma once

#include "collapse/native/recorded.h"
#include "collapse/perf/records/abi.h"
#include "common/base/buffer.h"
#include "common/base/memo.h"

struct recorded_event {
    struct perf_event_attr attributes;
    struct str name;      /* may be empty */
    bool is_off_cpu_time; /* its samples are the waits of perf record --off-cpu */
};

/* Empty when zeroed. */
struct metadata {
    ARRAY(struct recorded_event) events;
    MEMO(uint32_t) counters; /* the event of each id. A counter is an event on one CPU or task */
    struct names targets;    /* the ids of the threads that were named; -1 stands for all */
    struct str tracing_data; /* has the format of each tracepoint */
    bool samples_waits;      /* it has WAIT_STACKS_EVENT */
    struct recorded_system system;
    struct arena arena; /* for the texts above */
};

#define NO_EVENT UINT32_MAX

void metadata_deinit(struct metadata *metadata);

/* `attributes` is any kernel's perf_event_attr, and `ids` are words. False if it is too short. */
bool metadata_add_event(struct metadata *metadata, struct str attributes, struct str ids);

/* Does nothing if there is no such event. */
void metadata_name_event(struct metadata *metadata, uint32_t event, struct str name);

/* The index of the event that a counter's id belongs to, or NO_EVENT. */
uint32_t metadata_event_of(const struct metadata *metadata, uint64_t id);

/* As perf script prints it. A file that is cut has lost its names, and gets generic ones. */
void metadata_print_event(const struct metadata *metadata, uint32_t event, struct buffer *name);

/* Whether a thread that was there at the start is recorded. */
bool metadata_is_target(const struct metadata *metadata, uint32_t tid);

/* Where a field lies in a tracepoint's raw bytes, which differs from kernel to kernel. */
struct tracepoint_field {
    uint64_t offset;
    uint64_t size; /* 0 where the recording does not describe such a field */
};

struct tracepoint_field metadata_find_field(const struct metadata *metadata, uint32_t event,
                                            const char *name);

/* Reads a number. False if it is not there. */
bool tracepoint_read(struct tracepoint_field field, struct str raw, uint64_t *value);
