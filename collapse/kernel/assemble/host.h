/*
 * What is known of one machine in a log: its release, its boots and its blocked tasks. Its streams
 * hand it their finished traces, which it passes on to the assembly that all hosts share.
 */
#pragma once

#include "collapse/kernel/assemble/trace.h"
#include "collapse/kernel/settings.h"

/*
 * Finds the years that syslog leaves out. A date is first put in the last twelve months. That fails
 * in two cases, and the whole log then moves back by as few years as it takes:
 *
 * - The log runs past today's date. Read on June 10, "Jun 11" would lie a year before "Jun 9".
 * - It has a February 29, and that year had none.
 */
struct year_guess {
    int64_t last_time; /* of the last date, were it in the last twelve months; 0 before the first */
    uint64_t last_origin; /* stands for the host and the file of that date */
    int crossings;        /* how often the log has passed today's day, forwards less backwards */
    int max_crossings;
    struct log_date leap_day;
};

/* After the last date: the time on the calendar clock. */
int64_t year_guess_time(const struct year_guess *guess, struct log_date date);

/* What all hosts and streams of a run share, and where their finished traces gather. */
struct assembly {
    const struct kernel_settings *settings;
    struct sink *sink;
    bool counts_boots; /* the options need each host's periods */
    bool needs_dates;
    struct unwrapper *unwrapper;
    struct recent_lines recent;
    struct date_reader dates;
    struct year_guess years;
    ARRAY(struct call_trace *) finished; /* owned, until the parser takes them */
};

void assembly_init(struct assembly *assembly, const struct kernel_settings *settings,
                   struct sink *sink);
void assembly_deinit(struct assembly *assembly);

/* A lock that lockdep lists for a task. The task's last may be one that it only waits for. */
struct held_lock {
    uint64_t pid;
    name_id comm;
    name_id lock; /* its address, or its name; NO_NAME if neither tells it from others */
    bool is_last;
};

/* The blocked tasks of one dump, and their locks. Empty when zeroed. Owns the traces. */
struct task_group {
    ARRAY(struct call_trace *) traces;
    ARRAY(struct held_lock) locks;
    struct held_lock holder; /* the task being listed; is_last is set once it has a lock */
};

static inline bool is_of_blocked_task(const struct call_trace *trace)
{
    return trace->kind == REPORT_HUNG_TASK || trace->kind == REPORT_TASK_DUMP;
}

/*
 * Lines of one host that follow each other in one file and one boot. `kern.log*` names the newest
 * file first, and a boot may span several files, so periods are sorted by their dates at the end.
 */
struct log_period {
    uint32_t input;
    uint64_t boot;        /* counted in the order of the input, until the boots are numbered */
    bool begins_boot;     /* it has the kernel's banner or the journal's "-- Boot" */
    bool is_in_order;     /* the journal shows that it follows the period before it */
    name_id release;      /* or NO_NAME */
    int64_t first_uptime; /* in seconds; 0 if unknown */
    int64_t last_uptime;
    struct log_date date; /* the last date that was read, since a clock may be set late */
    int64_t dated_uptime; /* the uptime at that date */
};

struct log_host {
    struct assembly *assembly;
    name_id name;
    name_id release;      /* as last printed in this boot and file */
    struct log_time time; /* of the last line that a rule matched */
    int64_t seconds_up;   /* the uptime on its last line of any kind */
    int64_t quiet_since;  /* when its last line came, by the clock of log_demux_settle() */

    uint64_t boot;        /* from 1 */
    bool has_run;         /* it has printed in this boot, so a banner now means a reboot */
    uint64_t oops_boot;   /* the last boot in which it had an Oops, or 0 */
    name_id boot_release; /* as `release`, but kept from file to file */

    bool is_after_journal_boot;       /* its next line is the first after the journal's "-- Boot" */
    ARRAY(struct log_period) periods; /* in the order of the input */
    uint64_t last_boot;               /* set by log_host_number_boots() */

    bool is_in_order;      /* its lines have shown that the log is not reversed */
    bool was_closed_early; /* one of its streams was closed in mid-trace to save memory */
    bool is_in_panic;      /* so that the line that ends a panic is not taken for another */
    bool is_in_rcu_report; /* so that dumps of other CPUs belong to the stall */
    struct task_group blocked_tasks;
};

/* Takes the time, the release and any sign of a new boot from a line. */
void log_host_read(struct log_host *host, const struct log_match *match);

/* Takes the uptime, in seconds, of a line that no rule matched. */
void log_host_read_uptime(struct log_host *host, struct str text, int64_t seconds);

void log_host_begin_boot(struct log_host *host);

struct log_date log_host_read_date(struct log_host *host, const struct log_line *line);

/* At the input's end: renumbers the boots by their dates. Returns whether any has changed. */
bool log_host_number_boots(struct log_host *host);

/* The next three are in locks.c. */

/* Takes over a finished trace. That of a blocked task waits for the lines about its locks. */
void log_host_add_trace(struct log_host *host, struct call_trace *trace);

/* Reads a line of the roles ROLE_LOCK_OWNER, ROLE_LOCK_HOLDER or ROLE_HELD_LOCK. */
void log_host_read_lock(struct log_host *host, const struct log_match *match);

/* Gives the waiting traces of blocked tasks their owners, and passes them on. */
void log_host_flush(struct log_host *host);

/* Whether so long has passed since `earlier` that the message is of another report. */
static inline bool follows_pause(struct log_time earlier, const struct log_match *match)
{
    return log_time_is_apart(earlier, match->line.time, match->rule->role != ROLE_HEADER);
}
