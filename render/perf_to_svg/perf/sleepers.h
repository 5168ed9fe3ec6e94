/*
 * A thread that sleeps throughout a recording leaves no record in it. So we write down, for the
 * collapser's --sleepers, when the recording began and ended and where each thread slept:
 *
 *     start 5012.31 recording 5012.28
 *     thread 5012.32 2201/2209 db flush
 *     [<0>] hrtimer_nanosleep+0x7e/0x120
 *     end 5022.4
 *
 * Times are on CLOCK_MONOTONIC. The one after "recording" is from the header of the perf.data file,
 * and ties the two files together.
 */
#pragma once

#include "common/base/buffer.h"

/* From the header of a perf.data file. Times are in ns. What the file does not state is zero. */
struct data_header {
    bool is_cut;            /* perf was killed, or could write no further */
    int64_t began;          /* when perf began to set up its events, on the recording's clock */
    int64_t began_calendar; /* the same moment, since 1970 */
    int64_t last_sample;
    struct buffer pids; /* what followed -p on perf's command line; the caller frees it */
};

struct data_header data_header_read(const char *path);

/* Adds the start, and the sleeping threads of "PID,PID", or of all processes for NULL. */
void sleepers_add_start(struct buffer *out, const char *pids);
void sleepers_add_end(struct buffer *out, int64_t time);

/* Copies the text, and adds "recording TIME" to its first line. */
void sleepers_add_tied(struct buffer *out, struct str text, int64_t recording_began);

/* Whether the file at `path` is a regular one that was written with the recording at `data`. */
bool sleepers_belong_to(const char *path, const char *data);
