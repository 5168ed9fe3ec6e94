/*
 * The wording of the kernel's reports, as one table. A report is what the kernel prints about one
 * event: headers such as "INFO: task job:7 blocked", then a title ("Call Trace:"), then frames.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* If the headers of one report have different kinds, it takes the earliest in this list. */
enum report_kind {
    REPORT_OOM,
    REPORT_ALLOC_FAILURE,
    REPORT_HUNG_TASK,
    REPORT_SOFT_LOCKUP,
    REPORT_HARD_LOCKUP,
    REPORT_RCU_STALL,
    REPORT_WARNING,
    REPORT_BUG,
    REPORT_OOPS,
    REPORT_PANIC,
    REPORT_NMI_BACKTRACE,
    REPORT_TASK_DUMP,
    REPORT_OTHER,
    REPORT_KINDS,
};

typedef uint32_t kind_set;

#define KIND_BIT(kind) ((kind_set)1 << (kind))

/* What stands between a trace's heading and its frames. */
enum report_details {
    DETAILS_CPU_AND_TASK, /* CPU#1;COMM(PID) */
    DETAILS_TASK,         /* COMM(PID) */
    DETAILS_ALLOCATION,   /* order 2;0xcc0(GFP_KERNEL);COMM */
};

struct report_style {
    const char *name; /* for --kind and --list */
    const char *heading;
    enum report_details details;
    bool is_on_request; /* left out unless --all_calltrace or --kind asks for it */

    /* For --block_seconds: the words on either side of the number. */
    const char *before_seconds;
    const char *after_seconds;
};

extern const struct report_style report_styles[REPORT_KINDS];

/* What a line does. In parentheses are the named groups that a role reads from its pattern. */
enum line_role {
    ROLE_NONE,
    ROLE_HEADER,        /* starts a report or adds to one (see call_trace_read_header) */
    ROLE_LONE_FAULT,    /* a fault that has no trace (as for a header) */
    ROLE_RELEASE,       /* gives only the kernel's release (release) */
    ROLE_TITLE,         /* "Call Trace:" */
    ROLE_FRAME,         /* (function offset module address guess doubt callee callee_module) */
    ROLE_PC,            /* a register line that says where execution was; read as a frame */
    ROLE_USER_PC,       /* the same in user mode, beyond which there are no kernel frames */
    ROLE_PC_FOLLOWS,    /* the next frame is the rest of a ROLE_PC line */
    ROLE_SKIP_NEXT,     /* the next frame is no part of a trace */
    ROLE_STACK_OPENS,   /* (stack) */
    ROLE_STACK_CLOSES,  /* (stack) */
    ROLE_CODE,          /* the bytes around the failing instruction */
    ROLE_END,           /* of a report */
    ROLE_BOOT,          /* this host has started again (release) */
    ROLE_JOURNAL_BOOT,  /* whatever follows is of another boot */
    ROLE_PSTORE_PART,   /* (dump part) */
    ROLE_LOCK_OWNER,    /* whom a task waits for (waiter comm pid) */
    ROLE_LOCK_HOLDER,   /* whose locks follow (comm pid) */
    ROLE_HELD_LOCK,     /* (lock) */
    ROLE_NO_FRAME,      /* names a function, and is known to be no frame */
    ROLE_ENCODED,       /* bears the marks of quoted-printable mail */
    ROLE_DAMAGED_FRAME, /* is a frame by its looks, but no rule can read it */
    ROLE_ODD_FRAME,     /* names a function, so it may be a frame of an unknown shape */
    ROLE_ODD_TITLE,     /* a title behind a prefix that no wrapper explains */
    LINE_ROLES,
};

struct log_rule {
    enum line_role role;

    /*
     * The pattern is tried on lines that hold one of these: 4 bytes or more each, parted by '|'.
     * The rarer its first four bytes are in other messages, the less a keyword costs.
     */
    const char *keywords;
    const char *pattern;

    /* These apply to headers only. */
    enum report_kind kind;
    kind_set joins;      /* adds to a report of these kinds that still lacks its task line */
    bool is_task_line;   /* the last header before a trace, which says whose it is */
    bool task_follows;   /* the task line comes after the trace */
    bool may_lack_trace; /* a report with no trace is then not noted as a loss */

    /* Frames follow this header with no title, or a frame of this shape may start a trace. */
    bool needs_no_title;

    /* The frames that follow this ROLE_PC line may name its function again. */
    bool is_listed_again;
};

/* The first rule that matches a message gives its role. */
extern const struct log_rule log_rules[];
extern const size_t log_rule_count;
