/*
 * What perf.data says about itself. A file has that in its header, and in the sections that follow
 * its records. In pipe mode (perf record -o -) the same facts come as records of perf's own.
 */
#pragma once

#include "collapse/perf/file/damage.h"
#include "collapse/perf/file/layout.h"
#include "collapse/perf/records/record.h"
#include "common/profile/clock.h"

/* Where the records go on to the end of the input. */
#define UNTIL_THE_END UINT64_MAX

struct perfdata_header {
    struct metadata metadata;
    uint64_t data_end; /* the offset at which the records end; 0 where none can be read */
    bool is_directory; /* `perf record --threads` has put the samples into other files */

    /* These are 0 where the file does not tell. */
    struct interval sample_times; /* the first and the last */
    int64_t started_at;           /* when perf began, on the records' clock */
};

/* Leaves the source at the first record, and reports on the source what is wrong with it. */
void perfdata_header_read(struct perfdata_header *header, struct source *source);
void perfdata_header_deinit(struct perfdata_header *header);

/* Takes a record of perf's own. False if it is corrupt. */
bool perfdata_header_take(struct perfdata_header *header, struct source *source,
                          const struct raw_record *record);
