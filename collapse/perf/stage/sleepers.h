/*
 * The file of --sleepers, which tells what perf leaves out where threads sleep: how long the
 * recording took, and each thread's /proc/PID/task/TID/stack near its start.
 *
 *     start 306.81 recording 306.750000123
 *     thread 306.8102 2201/2209 db flush
 *     [<0>] futex_wait+0xcf/0x170
 *     end 316.82
 *
 * perf-to-svg --keep writes this text beside the recording, and also at the recording's own end.
 */
#pragma once

#include "collapse/perf/stage/naming.h"
#include "collapse/waiting/waiting.h"

/* What ties the file to its recording. Times are on the monotonic clock, and 0 if not given. */
struct sleepers {
    int64_t recording; /* when perf began, as the recording's header has it */
    struct interval extent;
    uint64_t pid; /* of the last thread, or 0 */
};

/* Hands the file's threads to the waiting stage. Fails the sink on text of another kind. */
struct sleepers sleepers_read(struct str text, struct naming *naming, struct waiting *waiting);

/*
 * These fail the sink if the file belongs to another recording. That shows in when the recording
 * began, in whether it has the process `sleepers->pid`, or in the times of its records.
 */
void sleepers_check_header(const struct sleepers *sleepers, int64_t recording, bool has_pid,
                           struct sink *sink);
void sleepers_check_times(const struct sleepers *sleepers, struct interval records,
                          struct sink *sink);
