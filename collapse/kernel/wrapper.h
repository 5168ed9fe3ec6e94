/* What dmesg, syslog, the journal, netconsole and mail put around a kernel message. */
#pragma once

#include "common/profile/date.h"

/* In seconds. The longest wait within a report is the 10 for a CPU to answer an NMI. */
#define MAX_PAUSE 30

/* The kernel cuts a message at 1 KiB. This bounds the work that any pattern can cause. */
#define MAX_MATCHED 2048

/* Each is NO_TIME if not given. */
struct log_time {
    int64_t uptime; /* in ns */
    int64_t of_day; /* in seconds */
};

struct log_line {
    struct str message; /* with no indent */
    struct str host;    /* empty if not given */
    struct str date;    /* the part of the prefix that holds it; empty if not given */
    uint32_t caller;    /* stands for the task or CPU that printed it; 0 if not given */
    struct log_time time;
    bool completes_header;  /* is the last line, a header, with the end that mail had wrapped */
    bool host_may_be_noise; /* is only a word before the time, as a console leaves them too */
    bool is_bare;           /* has no wrapper, as the later lines of a multi-line message */
};

struct unwrapper;

struct unwrapper *unwrapper_create(void);
void unwrapper_destroy(struct unwrapper *unwrapper);

/* False for another program's line. The result is valid until the next call. */
bool unwrapper_strip(struct unwrapper *unwrapper, struct str text, struct log_line *line);

/* The same for a later message of that line, which keeps what its own prefix does not give. */
bool unwrapper_strip_next(struct unwrapper *unwrapper, struct str text, struct log_line *line);

/*
 * Whether so long passed between two lines that they cannot be of one report. In mid-report a
 * longer pause is allowed, since a logger may stamp lines late.
 */
bool log_time_is_apart(struct log_time earlier, struct log_time later, bool is_mid_report);

/* Whether the uptime fell back further than the CPUs' clocks and late printing explain. */
bool log_time_is_new_boot(struct log_time earlier, struct log_time later);
