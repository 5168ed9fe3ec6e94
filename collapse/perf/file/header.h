/*
 * What perf.data says about itself. A file has that in its header, and in the sections that follow
 * its records. In pipe mode (perf record -o -) the same facts come as records of perf's own.
 */
#pragma once

#include "collapse/perf/file/layout.h"
#include "collapse/perf/records/record.h"
#include "common/io/source.h"
#include "common/profile/clock.h"

/* A `data_end` for records that go on to the end of the input, as in pipe mode. */
#define UNTIL_THE_END UINT64_MAX

struct perfdata_header {
    struct metadata metadata; /* the caller frees it, and with it all that the header holds */
    uint64_t data_end;        /* the offset at which the records end; 0 where none can be read */
    bool is_directory;        /* `perf record --threads` has put the samples into other files */

    /* These are 0 where the file does not tell. */
    struct interval sample_times; /* the first and the last */
    int64_t started_at;           /* when perf began, on the records' clock */

    struct str sleepers; /* the text that perf-to-svg --keep has appended, or nothing */
};

/* Leaves the source at the first record, and reports on the source what is wrong with it. */
void perfdata_header_read(struct perfdata_header *header, struct source *source);

/* Takes a record of perf's own. False if it is corrupt. */
bool perfdata_header_take(struct perfdata_header *header, struct source *source,
                          const struct raw_record *record);

/* These report what is wrong with a recording. A declined one is sound, but needs perf itself. */
void source_cut(struct source *source, uint64_t offset, const char *where);
void source_corrupt(struct source *source, uint64_t offset, const char *what);
void source_decline(struct source *source, const char *what);
