/*
 * Where every sampler's records go: through the resolver and the stage into the sink, and into the
 * file of --keep. Records come in the order of their times, which are CLOCK_MONOTONIC's.
 */
#pragma once

#include <sys/utsname.h>

#include "collapse/perf/live/keep.h"
#include "collapse/perf/live/runtimes.h"
#include "collapse/perf/records/resolver.h"

struct recording {
    const struct live_settings *settings;
    struct sink *sink;
    struct utsname system;
    struct metadata metadata;
    struct perf_stage stage;
    struct resolver resolver;
    struct runtimes runtimes;
    struct keep keep;

    int64_t latest;     /* the time of the last record */
    int64_t part_start; /* of the time that the sink holds */
};

/* The ns between two samples of a clock. */
static inline uint64_t clock_period(const struct perf_event_attr *clock)
{
    return clock->freq ? NS_PER_SECOND / clock->sample_freq : clock->sample_period;
}

/* The settings and the sink must outlive the recording, which must not move. */
void recording_init(struct recording *recording, const struct live_settings *settings,
                    struct sink *sink);
void recording_deinit(struct recording *recording);

/*
 * Returns the index by which samples name the event. `name` is as perf prints it, and `ids` are the
 * words by which record_decode() knows the event, if its records are ever bytes.
 */
uint32_t recording_add_event(struct recording *recording, const struct perf_event_attr *attributes,
                             struct str name, struct str ids);

void recording_push(struct recording *recording, const struct record *record);

/* Shows that the recording is on at this time. Waits count from the first time to the last. */
void recording_mark_time(struct recording *recording, int64_t time);

/* Whether it has reached --max-size, or cannot go on. */
bool recording_must_end(const struct recording *recording);

/* For --interval: makes the sink a whole profile of the time since the previous call. */
void recording_settle(struct recording *recording);

/* Does the same after the last record, and adds the notes. False if --keep has failed. */
bool recording_finish(struct recording *recording);
