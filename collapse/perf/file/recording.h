/* A perf.data file or stream, as its metadata and its records in the order of time. */
#pragma once

#include "collapse/perf/file/batches.h"
#include "collapse/perf/file/deferred.h"
#include "common/input/sink.h"

struct recording {
    struct source *source;
    struct sink *sink;
    struct metadata metadata;

    struct batches batches;
    size_t taken; /* of the current batch's records */
    bool is_declined;
    struct deferrals deferrals;
};

/* Reports on the source what it cannot read, now or later. */
void recording_open(struct recording *recording, struct source *source, struct sink *sink);
void recording_close(struct recording *recording);

/* For what only perf reads. Until the last record, the source itself may be in a thread's use. */
void recording_decline(struct recording *recording, const char *what);

/* The times of the first and the last sample. Leaves the source at its start, where it must be. */
void recording_find_span(struct source *source, uint64_t *first, uint64_t *last);

/* Gives only records that matter, each valid until the next call. */
bool recording_next(struct recording *recording, struct record *record);
