/*
 * Where every sampler's records go: through the resolver and the stage into the sink, and into the
 * file of --keep. Records come in the order of their times, which are CLOCK_MONOTONIC's.
 */
#pragma once

#include <sys/utsname.h>

#include "collapse/perf/live/settings.h"
#include "collapse/perf/records/resolver.h"

struct recording {
    const struct live_settings *settings;
    struct sink *sink;
    struct utsname system;
    struct metadata metadata;
    struct perf_stage stage;
    struct resolver resolver;
};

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

/* After the last record: weighs what is still open, and adds the notes. */
void recording_finish(struct recording *recording);
