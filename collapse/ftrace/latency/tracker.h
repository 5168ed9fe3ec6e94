/* Follows context switches and losses, to give each call to the task that made it. */
#pragma once

#include "collapse/ftrace/latency/tasks.h"

struct tracker {
    struct collector *collector;
    struct rings rings;
    struct tasks tasks;
    size_t searches; /* for an unnamed CPU's task, in this stretch of held lines */

    bool has_only_exits;
};

/* Abandons all open calls, and forgets all tasks and CPUs. */
void tracker_reset(struct tracker *tracker);

/* Calls that are open at a change of mode are abandoned. */
void tracker_expect_only_exits(struct tracker *tracker, bool has_only_exits);

/* Says which task has been running on a CPU that had no name for it yet. */
void tracker_name_cpu(struct tracker *tracker, uint32_t number, struct task_text task);

/*
 * Takes a call, a banner or a loss at the sink's current line. `ahead` is as much of the text from
 * that line on as is at hand.
 */
void tracker_add(struct tracker *tracker, struct graph_line *line, struct str ahead);

/* Whether calls with the same prefix as the one just added would need no more than nesting. */
static inline bool tracker_is_settled(const struct tracker *tracker)
{
    return tracker->tasks.all.items[tracker->tasks.latest].key.kind != TASK_UNNAMED &&
           !tracker->has_only_exits && !sink_keeps_times(tracker->collector->sink);
}

/* Adds such a call. */
static inline void tracker_continue(struct tracker *tracker, const struct graph_line *line)
{
    struct graph_task *task = &tracker->tasks.all.items[tracker->tasks.latest];
    task->line = tracker->collector->sink->at.line;
    nesting_add(&task->nesting, tracker->collector, line);
}
