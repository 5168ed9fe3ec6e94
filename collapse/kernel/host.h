/* What the streams of one machine share, and the count of its boots. */
#pragma once

#include "collapse/kernel/owners.h"

struct log_host {
    name_id name;
    name_id release;      /* as last printed in this boot and file */
    struct log_time time; /* of the last line that a rule matched */
    int64_t seconds_up;   /* by its last line of any kind */
    int64_t quiet_since;  /* the latest of its streams' */

    uint64_t boot;        /* from 1 */
    bool has_run;         /* it has printed in this boot, so a further sign of a start is another */
    uint64_t oops_boot;   /* the last in which it had an Oops, or 0 */
    name_id boot_release; /* as `release`, but kept from file to file */

    bool is_after_journal_boot; /* its history has had no line since the journal's "-- Boot" */
    struct history history;

    bool is_in_order;      /* its lines have shown that the log is not reversed */
    bool was_closed_early; /* one of its streams was closed in mid-trace to save memory */
    bool is_in_panic;      /* so that the line that ends a panic is not taken for another */
    bool is_in_rcu_report; /* so that dumps of other CPUs belong to the stall */
    struct task_group blocked_tasks;
};

struct log_host *log_host_create(name_id name, uint64_t boot);

/* Takes the time, the release and any sign of a new boot from a line. */
void log_host_read(struct log_host *host, struct sink *sink, const struct log_line *line,
                   const struct log_match *match);

/* Takes the uptime, in seconds, of a line that no rule matched. */
void log_host_read_uptime(struct log_host *host, int64_t seconds);

void log_host_begin_boot(struct log_host *host);

/* Forgets all but what tells one boot from the next. */
void log_host_end_file(struct log_host *host);

/* Whether so long has passed since `earlier` that the line is of another report. */
static inline bool follows_pause(struct log_time earlier, const struct log_line *line,
                                 const struct log_match *match)
{
    return log_time_is_apart(earlier, line->time, match->rule->role != ROLE_HEADER);
}
