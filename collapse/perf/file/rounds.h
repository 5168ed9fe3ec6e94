/*
 * Reads the records of perf.data, and puts them in the order of time.
 *
 * perf empties one CPU's buffer after another, and ends each such round with a marker. A record may
 * be older than some in the round before its own, but not than any in the round before that. So
 * only two rounds have to be held. Records are sorted where they were read, in batches. A second
 * thread may make the next batch while one is handed out; the order is the same without it.
 */
#pragma once

#include "collapse/perf/file/header.h"

struct record_taker {
    bool (*take)(void *context, const struct record *record); /* false stops the reading */
    void *context;
    bool wants_switches;
    bool may_use_thread;
};

/*
 * Decodes each record that follows the header, and hands it to the taker. Records of perf's own go
 * to the header. Reports any damage on the source, and returns how many records were corrupt.
 */
uint64_t rounds_read(struct source *source, struct perfdata_header *header,
                     const struct record_taker *taker);
