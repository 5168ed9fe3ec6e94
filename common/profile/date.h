/*
 * Dates as logs and people write them, which may lack the year, the zone or the day:
 *
 *     2026-12-25T10:37:05+01:00    Fri Dec 25 10:37:05 2026    Dec 25 10:37    10:37
 *
 * A date with no zone is in UTC, in every program and whether a log or an option gives it.
 */
#pragma once

#include "common/base/pattern.h"
#include "common/profile/clock.h"

#define NS_PER_DAY (NS_PER_SECOND * 24 * 60 * 60)
#define HALF_A_YEAR (183 * NS_PER_DAY)
#define A_LEAP_YEAR 2000

/* Unknown when zeroed. */
struct date {
    int year; /* the year, the month and the day are 0 if not given */
    int month;
    int day;
    bool has_clock;
    bool has_zone;
    int zone;       /* in minutes east of UTC */
    int64_t of_day; /* in ns */
};

struct date_reader {
    struct pattern_table days;
    struct pattern *clock;
};

void date_reader_init(struct date_reader *reader);
void date_reader_deinit(struct date_reader *reader);

/* As much of a date as the text holds, among whatever else. */
struct date date_reader_read(struct date_reader *reader, struct str text);

/* False unless the whole text is a day that exists, a time of day, or both. */
bool date_parse(struct str text, struct date *date);

/* Adds it as ISO 8601: "2026-12-25T10:37:05+01:00", "--12-25T10:37:05", "T10:37:05" or nothing. */
void date_print(struct buffer *out, struct date date);

/* Whether the date's month has its day in this year. */
bool date_exists_in(struct date date, int year);

/* The year that puts a date nearest to a time; or, for NO_TIME, in the last twelve months. */
int date_nearest_year(struct date date, int64_t near);

/* The calendar time that the date would have in `year`. The date must have a day. */
int64_t date_in_year(struct date date, int year);

/* The same in the date's own year, or else in date_nearest_year(). */
int64_t date_to_time(struct date date, int64_t near);
