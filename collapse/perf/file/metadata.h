/* What a recording says about itself: its events, the recorded machine, and build ids. */
#pragma once

#include "collapse/native/recorded.h"
#include "collapse/perf/file/layout.h"
#include "common/base/buffer.h"
#include "common/base/names.h"

struct recorded_event {
    struct perf_event_attr attributes;
    struct str name; /* may be empty */
};

/* Empty when zeroed. */
struct metadata {
    ARRAY(struct recorded_event) events;
    struct names counter_ids; /* a counter is an event as it was opened on one CPU or task */
    ARRAY(uint32_t) counter_events;

    bool is_directory;     /* `perf record --threads` has put the samples into other files */
    uint64_t first_sample; /* times; 0 where perf did not look */
    uint64_t last_sample;

    struct recorded_system system;

    struct str tracing_data; /* has the formats of the tracepoints */
    struct names targets;    /* the ids of the threads that perf was given; -1 stands for all */

    struct arena arena;
};

#define NO_EVENT UINT32_MAX

void metadata_deinit(struct metadata *metadata);

/* These five take a part of the header, or its record in pipe mode. False if it is corrupt. */
bool metadata_add_event(struct metadata *metadata, struct str attributes, struct str ids);
bool metadata_add_feature(struct metadata *metadata, uint64_t feature, struct str bytes);
bool metadata_add_build_id(struct metadata *metadata, uint16_t misc, struct str body);
bool metadata_update_event(struct metadata *metadata, struct str body);
bool metadata_add_targets(struct metadata *metadata, struct str body);

/* Whether a thread that was there at the start is recorded. */
bool metadata_is_target(const struct metadata *metadata, uint32_t tid);

/* Whether metadata_add_feature() has a use for it. */
bool metadata_wants_feature(uint64_t feature);

/* The index of the event that a counter's id belongs to, or NO_EVENT. */
uint32_t metadata_event_of(const struct metadata *metadata, uint64_t id);

/* As perf script prints it. A file that is cut has lost its names, and gets generic ones. */
void metadata_event_name(const struct metadata *metadata, uint32_t event, struct buffer *name);
