/*
 * The last step for a call: its path and its self time go to the sink and to the tables. Under
 * --timestamps, the self time is also placed on the time axis, in the gaps between the callees.
 */
#pragma once

#include "collapse/ftrace/latency/settings.h"
#include "collapse/ftrace/latency/tables.h"

/* The task, place and time of a call's entry, or of its exit if the trace has no entries. */
struct call_start {
    struct trace_task task;
    uint32_t cpu;
    uint64_t line;
    struct trace_stamp stamp;
};

static inline struct call_start call_start_of(const struct trace_event *event)
{
    return (struct call_start){event->origin.task, event->origin.cpu, event->line, event->stamp};
}

/* A call that has ended, or all such calls of one path once they are merged. */
struct ended_call {
    stack_id path; /* NO_PATH while its callers have not been read */
    name_id function;
    size_t descendants; /* with NO_PATH: how many of the calls right before it ran within it */
    struct call_times times;

    /* When its self time fell, as a range of the collector's `fitted`. Empty if that is unknown. */
    size_t first_part;
    size_t part_count;
};

#define NO_PATH UINT32_MAX

typedef ARRAY(struct interval) interval_list;

struct call_span {
    size_t depth;
    bool is_open;
    struct interval time; /* empty while it is open */
};

/* One task's open calls, each followed by its finished callees. */
typedef ARRAY(struct call_span) span_list;

struct call_collector {
    const struct ftracelat_settings *settings;
    struct sink *sink;
    name_id unknown;   /* the frame that stands for lost callers */
    stack_id unplaced; /* the root of paths whose callers are not known yet; it gets no weight */
    bool has_stats;
    bool has_slowest;
    bool merges_calls;          /* calls that are held back may be merged by their paths */
    bool adds_at_once;          /* no option needs more of a call than its self time */
    ARRAY(uint32_t) open_calls; /* by function, in all tasks; for finding recursion */
    name_list path;

    struct pattern *interrupts;
    ARRAY(bool) is_interrupt; /* for each of the sink's names so far */

    interval_list own;    /* the parts of the ending call that no callee covers */
    interval_list fitted; /* such parts, cut to the self time, of the calls not yet added */
};

void collector_init(struct call_collector *collector, const struct ftracelat_settings *settings,
                    struct sink *sink);
void collector_deinit(struct call_collector *collector);

/* How many calls of the function are open. */
static inline uint32_t *collector_open_calls(struct call_collector *collector, name_id function)
{
    array_extend(&collector->open_calls, (size_t)function + 1);
    return &collector->open_calls.items[function];
}

/* The frames for the file, CPU and task that the flags put under an outermost call. */
stack_id collector_root(struct call_collector *collector, const struct call_start *start);

/* If the path starts with `unplaced`, puts `caller` in its place. */
stack_id collector_place(struct call_collector *collector, stack_id path, stack_id caller);

/* Under --no_irq: whether the kernel begins, handles or ends interrupts with this function. */
bool collector_is_interrupt(struct call_collector *collector, name_id function);

/* The note for the outermost call of each interrupt that --no_irq leaves out. */
extern const struct note_kind interrupt_left_out;

/* Under --timestamps, takes each entry, leaf and exit of a task, before collector_measure(). */
void collector_add_span(struct call_collector *collector, span_list *spans,
                        const struct trace_event *event);

/*
 * Sets the times of the call that the current event ends. It took `ns`, and its callees `inner`.
 * A call whose callees took longer is noted.
 */
void collector_measure(struct call_collector *collector, uint64_t ns, uint64_t inner,
                       const struct call_start *start, struct ended_call *ended);

/* Whether an outermost call passes --min_latency. Notes it if not. */
bool collector_keeps(struct call_collector *collector, uint64_t ns, const struct call_start *start);

/* Offers an outermost call for --slowest. */
void collector_rank(struct call_collector *collector, name_id function, uint64_t ns,
                    const struct call_start *start);

void collector_add(struct call_collector *collector, const struct ended_call *ended);

/* Whether a list has doubled since its last merge. That keeps the time for merging linear. */
static inline bool collector_should_merge(const struct call_collector *collector, size_t count,
                                          size_t after_last_merge)
{
    return collector->merges_calls && count > 2 * after_last_merge + 256;
}

/* Leaves one item for each path, and returns their count. This bounds a long call's memory. */
size_t ended_calls_merge(struct ended_call *calls, size_t count);
