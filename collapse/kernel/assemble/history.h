/*
 * What can be known only once the whole log is read: the year of a date that has none, and the
 * number of each boot. `kern.log*` names the newest file first, and a boot may span several files,
 * so each host's log is cut into periods, which are sorted by their dates at the end.
 */
#pragma once

#include "common/input/sink.h"
#include "common/profile/date.h"

/* A date as printed, and a first guess at its year. year_guess_time() corrects the guess. */
struct log_date {
    struct date printed;
    int draft_year;
};

/*
 * Finds the years that syslog leaves out. A date is first put in the last twelve months. That fails
 * in two cases, and the whole log then moves back by as few years as it takes:
 *
 * - The log runs past today's date. Read on June 10, "Jun 11" would lie a year before "Jun 9".
 * - It has a February 29, and that year had none.
 */
struct year_guess {
    int64_t last_time; /* of the last date, were it in the last twelve months; 0 before the first */
    uint64_t last_origin;
    int crossings; /* how often the log has passed today's day, forwards less backwards */
    int max_crossings;
    struct log_date leap_day;
};

/* Takes the log's next date. Dates that one host wrote to one file share an `origin`. */
struct log_date year_guess_add(struct year_guess *guess, struct date date, uint64_t origin);

/* After the last date: the time on the calendar clock. */
int64_t year_guess_time(const struct year_guess *guess, struct log_date date);

/* Lines of one host that follow each other in one file and one boot. 0 is an unknown uptime. */
struct log_period {
    uint32_t input;
    uint64_t boot;        /* counted in the order of the input, until history_number_boots() */
    bool begins_boot;     /* it has the kernel's banner or the journal's "-- Boot" */
    bool is_in_order;     /* the journal shows that it follows the period before it */
    name_id release;      /* or NO_NAME */
    int64_t first_uptime; /* in seconds */
    int64_t last_uptime;
    struct log_date date; /* the last date that was read, since a clock may be set late */
    int64_t dated_uptime; /* the uptime at that date */
};

/* One host's periods, in the order of the input. Empty when zeroed. */
struct history {
    ARRAY(struct log_period) periods;
    uint64_t last_boot; /* set by history_number_boots() */
};

/* `line` describes a single line. It extends the last period, or else starts a new one. */
void history_add(struct history *history, struct log_period line);

/*
 * Takes a line of which only the uptime is known. False, with nothing done, if its date is needed
 * and it should go to history_add().
 */
bool history_add_uptime(struct history *history, uint32_t input, uint64_t boot, int64_t uptime);

/*
 * Renumbers the boots in the order of their dates. `boot` is the host's count at the end of the
 * input. Returns whether any number has changed.
 */
bool history_number_boots(struct history *history, const struct year_guess *years,
                          const struct sink *sink, uint64_t boot);

/* False if either is NO_NAME, or is the start of the other, as from a line that was cut. */
bool releases_differ(const struct sink *sink, name_id a, name_id b);
