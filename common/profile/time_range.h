/*
 * The ranges of time that options give: --since and --until, for a profile or for a log, and perf's
 * --time. A range holds its start and not its end. A date with no zone is in UTC.
 */
#pragma once

#include "common/base/memory.h"
#include "common/profile/date.h"

/* "2.5s", "200ms" or "3h", in ns. A bare number is seconds. */
bool duration_parse(struct str text, int64_t *duration);

/* The value of --since or --until. Zeroed, it is not given. */
struct time_bound {
    enum {
        BOUND_NONE,
        BOUND_SECONDS,     /* "4100.5", on the input's clock */
        BOUND_DATE,        /* "2026-03-01 14:05" or "Mar 1" */
        BOUND_TIME_OF_DAY, /* "14:05", on every day; only for a log */
        BOUND_FROM_START,  /* "+2.5s"; this and the next two are only for a profile */
        BOUND_FROM_END,    /* "-10s" */
        BOUND_PERCENT,     /* "40%", whose value is 40 billion */
    } kind;
    int64_t value; /* in ns */
    struct date date;
};

/* Parses a bound for a profile, or adds to `error` what the forms are. */
bool time_bound_parse(struct str text, struct time_bound *bound, struct buffer *error);

/* The time that the bound means in a profile whose first and last times are `extent`. */
int64_t time_bound_resolve(struct time_bound bound, struct interval extent);

/*
 * A log is read line by line, so its extent is not known, and a line may have an uptime, a date or
 * both.
 */

struct time_range {
    struct time_bound since;
    struct time_bound until;
};

enum range_verdict {
    RANGE_INSIDE,
    RANGE_OUTSIDE,
    RANGE_NEEDS_DATE,
    RANGE_NEEDS_UPTIME,
};

/* An option's setter for a struct time_bound. */
bool time_bound_set_for_log(void *field, const char *value, struct buffer *error);

static inline bool time_bound_is_date(const struct time_bound *bound)
{
    return bound->kind == BOUND_DATE || bound->kind == BOUND_TIME_OF_DAY ||
           (bound->kind == BOUND_SECONDS && time_is_date(bound->value));
}

/* Where a line of a log lies. A range between two times of day may cross midnight. */
enum range_verdict time_range_check(const struct time_range *range, int64_t uptime,
                                    struct date date);

/* perf's --time: "1894.25,1895 1900,", or "10%/2,30%-40%". Zeroed, it holds all times. */
struct time_list {
    ARRAY(struct interval) intervals; /* in ns, or in billionths of a percent */
    bool is_in_percent;
};

/* An option's setter for a struct time_list. */
bool time_list_set(void *field, const char *value, struct buffer *error);

/* The list in ns, for a recording whose first and last times are `extent`. The caller frees it. */
struct time_list time_list_resolve(const struct time_list *list, struct interval extent);

/* For a resolved list. A sample with no time, which is 0, is in every list. */
bool time_list_has(const struct time_list *list, int64_t time);
