/*
 * Takes off the prefixes that dmesg, syslog, the journal, netconsole and mail put before a message:
 *
 *     Dec 25 10:37:05 web01 kernel: [   12.345678][ T123] Call Trace:
 *     date            host              uptime     caller message
 */
#pragma once

#include "common/profile/date.h"

/* In seconds. The longest wait within a report is the 10 for a CPU to answer an NMI. */
#define MAX_PAUSE 30

/* The kernel cuts a message at 1 KiB. This bounds the work that any pattern can cause. */
#define MAX_MATCHED 2048

/* When a line was printed. A field is NO_TIME if the line does not give it. */
struct log_time {
    int64_t uptime; /* in ns */
    int64_t of_day; /* in seconds */
};

/* The strings are slices of the text that was unwrapped. */
struct log_line {
    struct str message; /* with no indent */
    struct str host;    /* empty if not given */
    struct str date;    /* the part of the prefix that holds it; empty if not given */
    uint32_t caller;    /* stands for the task or CPU that printed it; 0 if not given */
    struct log_time time;
    bool host_may_be_noise; /* the host is a bare word, which may be a console's stray output */
    bool is_bare;           /* it has no prefix, like the later lines of a multi-line message */
};

/* What a quick look at a line shows. Most lines of a syslog need no closer one. */
struct line_glance {
    bool is_foreign;    /* it has another program's "name[pid]: "; some such lines are missed */
    int64_t seconds_up; /* the whole seconds of "[   12.345678]", or NO_TIME */
    struct str host;    /* a guess: the word before "kernel:", or else before the uptime */
    size_t prefix_len;  /* how many bytes at its start are certain to hold no message */
};

void glance_at_line(struct str text, struct line_glance *glance);

/* Whether the text ends in "func+0x1c/0x90", perhaps with " [module]". */
bool line_ends_in_frame(struct str text);

struct unwrapper *unwrapper_create(void);
void unwrapper_destroy(struct unwrapper *unwrapper);

/* Fills `line` from the text. Returns false if another program than the kernel wrote it. */
bool unwrapper_strip(struct unwrapper *unwrapper, struct str text, struct log_line *line);

/* The same for a later message on one line. It keeps the fields that its prefix lacks. */
bool unwrapper_strip_next(struct unwrapper *unwrapper, struct str text, struct log_line *line);

/*
 * Whether so long passed between two lines that they cannot be of one report. In mid-report a
 * longer pause is allowed, since a logger may stamp lines late.
 */
bool log_time_is_apart(struct log_time earlier, struct log_time later, bool is_mid_report);

/* Whether the uptime fell back further than the CPUs' clocks and late printing explain. */
bool log_time_is_new_boot(struct log_time earlier, struct log_time later);
