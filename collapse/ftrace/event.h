/*
 * The events of a kernel trace. A source reads them, and pushes them in order into a stage:
 *
 *     text/ or dat/  ->  struct trace_event  ->  stacks/ or latency/  ->  the sink
 *
 * formats.c pairs the two. Besides pushing events, a source counts losses with trace_note_loss(),
 * tells the sink the clock of its stamps, and ends each file with a TRACE_END.
 *
 * Every name in an event is an id among the sink's names, and a stack is an id among its stacks. So
 * a source that keeps a memo by address or by pid has to work each of them out only once.
 */
#pragma once

#include "collapse/waiting/event.h"
#include "common/input/sink.h"

/* Text may be printed without a pid, a CPU or a time. They are then NO_PID, NO_CPU and NO_TIME. */
#define NO_PID UINT32_MAX

/* Each CPU of each instance has its own ring buffer. A source numbers them densely from 1. */
typedef uint32_t ring_id;

/* The ring of all events that name no CPU. */
#define NO_RING 0

struct trace_task {
    uint32_t pid;
    name_id comm;
};

#define NO_TASK ((struct trace_task){NO_PID, NO_NAME})

/* Where an event was recorded, and which task was running there. */
struct trace_origin {
    ring_id ring;
    name_id instance; /* NO_NAME for the top buffer */
    uint32_t cpu;
    struct trace_task task;
};

#define NO_ORIGIN ((struct trace_origin){NO_RING, NO_NAME, NO_CPU, NO_TASK})

enum stamp_kind {
    STAMP_NONE,
    STAMP_SECONDS,  /* ns since boot, or since 1970 */
    STAMP_RELATIVE, /* ns since the trace began, in the latency layouts */
    STAMP_COUNTER,  /* the ticks of a trace_clock such as x86-tsc, which are no time */
};

struct trace_stamp {
    uint64_t value;
    enum stamp_kind kind;
    int decimals; /* how many digits of a second are known, at most 9 */
};

#define COUNTER_ADVICE "set trace_clock to local (trace-cmd record -C local)"

/* A call that function_graph traced. */
struct trace_call {
    name_id function; /* NO_NAME for an exit that does not name it */
    uint32_t depth;   /* 0 for an outermost call */
    uint64_t ns;      /* its duration; 0 in an entry */
};

/* What one of the scheduler's tracepoints says. */
struct sched_change {
    enum task_event_kind kind; /* TASK_SWITCH, TASK_WAKING, TASK_FORK, or else TASK_OTHER */
    bool is_readable;          /* if not, the members below are unknown */
    enum task_state state;     /* of a switch: why `prev` leaves the CPU */
    struct trace_task prev;
    struct trace_task other; /* the task that comes in, is woken or is created */
};

/* A hit of a tracepoint or of the function tracer. The source reads a field when it is asked. */
struct tracepoint {
    name_id name;     /* as in tracefs's events/: "sys_enter_write", "function" */
    name_id function; /* under the function tracer, the one that was called; or NO_NAME */
    struct sched_change sched;

    const void *record; /* the source's own form of the event, for the two functions below */

    /* False if the field is missing, or is not a whole number from 0 to 2^64 - 1. */
    bool (*read_number)(const void *record, struct str field, uint64_t *number);

    /* A field of flags by their names: "GFP_KERNEL|__GFP_ZERO". Empty if it is missing. */
    struct str (*read_flags)(const void *record, struct str field);
};

enum trace_event_kind {
    TRACE_ENTRY,
    TRACE_LEAF, /* an entry and its exit in one */
    TRACE_EXIT,
    TRACE_BANNER, /* function_graph's "a-1 => b-2": the CPU passes to the task `next` */
    TRACE_POINT,
    TRACE_KERNEL_STACK,
    TRACE_USER_STACK,
    TRACE_LOSS, /* the ring has lost events since its last one */
    TRACE_END,  /* of a trace: no call or wait goes on, and rings may be numbered anew */
};

/* What an event points to is valid only while the stage takes it. */
struct trace_event {
    enum trace_event_kind kind;
    struct trace_origin origin;
    struct trace_stamp stamp;
    uint64_t line; /* for notes; 0 in a binary file */
    union {
        struct trace_call call;
        struct trace_task next;
        const struct tracepoint *point;
        stack_id stack; /* its frames alone, with no root; EMPTY_STACK if it has none */
        bool ends_file; /* of a TRACE_END; false where `cat` has joined another trace on */
    };
};

#define MAX_NEEDED_NUMBERS 4

/* The parts of events that a stage reads. A source need not decode the others. */
struct trace_needs {
    bool stamps;
    bool scheduler;   /* a tracepoint's `sched` */
    bool user_stacks; /* their frames */
    bool offsets;     /* frames are named "f+0x1c" where the offset is known */

    /* The fields that it will ask tracepoints for. NULL for none, or after the last. */
    const char *numbers[MAX_NEEDED_NUMBERS];
    const char *flags;
};

/* The first member of each stage. A stage ignores the kinds of event that it does not need. */
struct trace_stage {
    struct sink *sink;
    struct trace_needs needs;
    void (*take)(struct trace_stage *stage, const struct trace_event *event);
    void (*finish)(struct trace_stage *stage); /* after the last file, for its notes */
    void (*destroy)(struct trace_stage *stage);
};

static inline bool trace_is_call(const struct trace_event *event)
{
    return event->kind <= TRACE_EXIT;
}

/* How many calls its task must have open before this entry, leaf or exit. */
static inline size_t trace_callers(const struct trace_event *event)
{
    return (size_t)event->call.depth + (event->kind == TRACE_EXIT);
}

/* In ns, or NO_TIME. */
static inline int64_t trace_time(const struct trace_event *event)
{
    bool is_time = event->stamp.kind == STAMP_SECONDS || event->stamp.kind == STAMP_RELATIVE;
    return is_time ? (int64_t)event->stamp.value : NO_TIME;
}

/* The location of an event's `line`, in the file that is being read. */
static inline struct location trace_locate(const struct sink *sink, uint64_t line)
{
    return (struct location){sink->at.file, sink->at.input, line};
}

/* As sink_note(), but at an event's `line`, since a stage may handle an event late. */
void trace_note(struct sink *sink, const struct note_kind *kind, uint64_t line);

/* For a source: counts the events that a ring has lost. `count` is 0 where it is not known. */
void trace_note_loss(struct sink *sink, uint64_t count);

/* For a source: tells the sink which clock the event is on. `last` remembers the one it told. */
void trace_set_clock(struct sink *sink, const struct trace_event *event, const char **last);

/* Fails the sink: for a stage that measures waits, and has met an event with no time. */
void trace_fail_untimed(struct sink *sink, const struct trace_event *event);

/* The frame that names a task: "COMM-PID", or only "COMM". */
name_id trace_name_task(struct sink *sink, struct trace_task task, bool no_pid);

/* A frame such as "order 3" or "CPU#1". */
name_id trace_name_number(struct sink *sink, const char *prefix, uint64_t number);

struct graft {
    stack_id callers;
    stack_id result;
};

/* trace_graft()'s cache: a stack mostly goes onto the same callers again. Empty when zeroed. */
struct grafts {
    ARRAY(struct graft) latest; /* by stack */
    name_list path;
};

/* Pushes the frames of `stack` onto `callers`. */
stack_id trace_graft(struct sink *sink, stack_id callers, stack_id stack, struct grafts *grafts);
void grafts_deinit(struct grafts *grafts);
