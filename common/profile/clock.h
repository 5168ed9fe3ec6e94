/* Times, as nanoseconds on an input's clock, and how people write them. */
#pragma once

#include "common/base/buffer.h"

#define NS_PER_SECOND INT64_C(1000000000)
#define NO_TIME INT64_C(-1)

/* The clocks that a profile may name. */
#define UPTIME_CLOCK "uptime"     /* since boot: perf, ftrace, dmesg */
#define CALENDAR_CLOCK "calendar" /* since 1970 in UTC; a date with no zone is taken as UTC */
#define TRACE_CLOCK "trace"       /* since the trace began, in ftrace's latency format */

/* Tells a date from an uptime, where a tool prints either as seconds. */
static inline bool time_is_date(int64_t time)
{
    return time > NS_PER_SECOND * 86400 * 365 * 30; /* no machine has been up for so long */
}

/* From `start` up to, but not including, `end`. */
struct interval {
    int64_t start;
    int64_t end;
};

/* "4100.070707" or "12". Digits past the ninth decimal are dropped. */
bool time_parse_seconds(struct str text, int64_t *time);

/* The same for the number that starts the text, which is taken off. */
bool time_take_seconds(struct str *text, int64_t *time);

/* Adds "12.5", with as few decimals as are exact. The time is not negative. */
void time_print_seconds(struct buffer *out, int64_t time);
