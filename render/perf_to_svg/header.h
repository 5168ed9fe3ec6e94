/* What perf-to-svg itself must know of a perf.data file. All of it is in the file's header. */
#pragma once

#include "common/base/buffer.h"

/* Times are in ns. What the file does not state is zero. */
struct data_header {
    bool is_cut;            /* perf was killed, or could write no further */
    int64_t began;          /* when perf began to set up its events, on the recording's clock */
    int64_t began_calendar; /* the same moment, since 1970 */
    int64_t last_sample;
    struct buffer pids; /* what followed -p on perf's command line; the caller frees it */
};

struct data_header data_header_read(const char *path);
