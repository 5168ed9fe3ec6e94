/*
 * One report: what its headers said, and the frames of its call trace. A stream creates it and
 * fills it, then its host hands it to the assembly, and the parser writes and destroys it.
 */
#pragma once

#include "collapse/kernel/classify/classifier.h"
#include "collapse/kernel/unwrap/recent.h"

/* The kernel's limit is 15, or 63 for its own threads. */
#define MAX_COMM 63

#define END_OF_INPUT ((struct location){.input = UINT32_MAX})

/* A date as printed, and a first guess at its year. year_guess_time() corrects the guess. */
struct log_date {
    struct date printed;
    int draft_year;
};

/* Best first. Of a trace's frames, only those of the best grade that it has are drawn. */
enum frame_grade {
    GRADE_RELIABLE,
    GRADE_GUESS,   /* "? func+0x1c/0x90" */
    GRADE_ADDRESS, /* it has no symbol */
    GRADE_MARKER,  /* where an interrupt's stack ends; drawn among reliable frames */
};

/* Names here and in a call_trace are the sink's, and NO_NAME where not given. */
struct log_frame {
    enum frame_grade grade;
    name_id function;
    name_id module;
    bool is_pc;           /* it is from a register line */
    bool is_listed_again; /* it is a PC that the next frame may repeat */
    uint64_t offset;      /* or the address; NO_NUMBER where not given */
};

struct call_trace {
    struct location at; /* of the title or the first frame; until then, of the first header */
    enum report_kind kind;
    struct log_host *host;
    uint64_t boot;
    size_t period; /* its index + 1 in the host's periods, if those are kept */
    name_id release;
    name_id order;
    name_id gfp;
    uint64_t cpu;
    uint64_t pid;
    uint64_t seconds;
    char comm[MAX_COMM + 1];

    /* The report's first line. */
    struct log_time time;
    struct log_date date;     /* read only if an option needs it */
    struct buffer header;     /* its message */
    struct buffer line_above; /* the message before it, unless header_tells_why */
    bool header_tells_why; /* it names the cause of the dump: a fault, a saved stack or a sysrq */

    /* From the records of kmemleak and page_owner. */
    uint64_t size;
    uint64_t page_order;
    uint64_t pages;
    uint64_t times;

    struct call_trace *owner; /* of the lock that it waits for; a copy, or NULL */
    bool is_drawn_as_owner;

    bool is_traceless; /* a fault that never got its trace */
    bool follows_oops; /* its host had an Oops earlier in this boot */

    /* From the rules of its headers: see struct log_rule. */
    bool task_follows;
    bool has_task_line;
    bool may_lack_trace;
    bool needs_no_title;

    bool has_title;
    bool has_addresses; /* its last frame reads "[<addr>] func", or "callee from func" */

    ARRAY(struct log_frame) frames; /* innermost first */
    uint64_t last_line;             /* the line number of the last frame */
    int64_t last_uptime;            /* the uptime on that line */
    uint64_t line_step;             /* how many lines apart the first two frames were */
    size_t bytes;                   /* of the frames' names */
    size_t last_reliable;           /* the index + 1 of the last reliable frame, or 0 */
    bool is_complete;               /* has reached user mode, or where the kernel is entered */
    bool is_in_task_stack;          /* has had a <TASK>, so that a </TASK> will end it */
    bool is_in_other_exception;     /* the stack that an <EOE> would close is not the NMI's */
    bool stack_has_frames;          /* a reliable frame has come since the last change of stack */
};

/* As sink_text(), but empty for NO_NAME. */
static inline struct str text_or_empty(const struct sink *sink, name_id name)
{
    return name == NO_NAME ? STR("") : sink_text(sink, name);
}

struct call_trace *call_trace_create(enum report_kind kind);

void call_trace_destroy(struct call_trace *trace);

/* Whether a header could be the next of this report. */
bool call_trace_takes_header(const struct call_trace *trace, const struct log_match *header);

void call_trace_set_comm(struct call_trace *trace, struct str comm);

/* Reads the groups comm, pid, cpu, seconds, order, gfp, size, page_order, pages and times. */
void call_trace_read_header(struct call_trace *trace, struct sink *sink,
                            const struct log_match *header);

/* Whether a frame could be the next of this trace. */
bool call_trace_takes(const struct call_trace *trace, const struct log_match *frame);

/* Whether the lines since the trace's last frame show that a paste has gone on to another dump. */
bool call_trace_ends_before(const struct call_trace *trace, struct sink *sink,
                            struct recent_lines *recent, const struct log_match *frame);

void call_trace_add_frame(struct call_trace *trace, struct sink *sink,
                          const struct log_match *frame);
void call_trace_add_pc(struct call_trace *trace, struct sink *sink, const struct log_match *pc);

/* The names are the log's: "IRQ", "TASK", "#DF", "EOI". */
void call_trace_open_stack(struct call_trace *trace, struct str name);
void call_trace_close_stack(struct call_trace *trace, struct sink *sink, struct str name);

/* To be called after the last frame. */
void call_trace_complete(struct call_trace *trace, const struct sink *sink);
