/*
 * The tasks of one trace with their open calls, and the CPUs that run them. A position in the
 * trace is the number of an event, from 1.
 */
#pragma once

#include "collapse/ftrace/latency/exits.h"
#include "collapse/ftrace/latency/nesting.h"
#include "common/base/memo.h"

/*
 * Two instances may trace the same pid, so a pid's scope is its instance. Each CPU has an idle task
 * of its own, and perhaps a task with NO_PID that no banner has named; their scope is the ring.
 */
struct task_key {
    uint32_t pid;
    uint32_t scope;
};

struct graph_task {
    struct task_key key;
    struct call_nesting nesting;
    struct exit_stack exits;
    span_list spans;

    /* The ring and position of its last event. A later loss on that ring may have hit it. */
    ring_id ring;
    uint64_t last_seen;
};

enum banner_state {
    BANNER_NOT_NEEDED,
    BANNER_AWAITED, /* a call has named no task, and there has been no banner yet */
    BANNER_SEEN,
};

struct graph_cpu {
    enum banner_state banner;
    struct trace_task task; /* the running one, as the banners have it */
    struct task_key key;    /* of that task, or of the one that tasks_identify() found */
    bool has_calls;         /* since that task came */

    uint64_t last_loss;   /* a position, or 0 */
    uint64_t searched_to; /* the position up to which tasks_identify() has read */
};

/* Empty when zeroed. */
struct graph_tasks {
    ARRAY(struct graph_cpu) cpus; /* by ring */
    MEMO(struct graph_task) all;  /* by key; it has no limit, and so never forgets */
    struct graph_task *latest;    /* the one last asked for, since a task's calls come in runs */
    size_t after_sweep;           /* how many tasks the last sweep left */
};

struct task_match {
    const struct graph_task *task; /* NULL if the exits match no task, or leave a doubt */
    size_t events_read;
};

void task_deinit(struct graph_task *task);
void tasks_deinit(struct graph_tasks *tasks);

static inline struct task_key task_key_of(uint32_t pid, name_id instance, ring_id ring)
{
    return (struct task_key){pid, pid == IDLE_TID || pid == NO_PID ? ring : instance};
}

static inline bool task_key_equal(struct task_key a, struct task_key b)
{
    return a.pid == b.pid && a.scope == b.scope;
}

/* Finds or adds a CPU. Any other pointer to a CPU is then invalid. */
static inline struct graph_cpu *tasks_find_cpu(struct graph_tasks *tasks, ring_id ring)
{
    while (tasks->cpus.count <= ring)
        array_push(&tasks->cpus, {.task = NO_TASK, .key = {NO_PID, (ring_id)tasks->cpus.count}});
    return &tasks->cpus.items[ring];
}

/* The slow half of tasks_find(). */
struct graph_task *tasks_look_up(struct graph_tasks *tasks, struct task_key key);

/* Finds or adds a task. Any other pointer to a task is then invalid. */
static inline struct graph_task *tasks_find(struct graph_tasks *tasks, struct task_key key)
{
    if (!tasks->latest || !task_key_equal(tasks->latest->key, key))
        tasks->latest = tasks_look_up(tasks, key);
    return tasks->latest;
}

/* Whether the CPU that the task was last seen on has lost events since. */
static inline bool tasks_may_have_lost(const struct graph_tasks *tasks,
                                       const struct graph_task *task)
{
    return tasks->cpus.items[task->ring].last_loss > task->last_seen;
}

/*
 * Without funcgraph-proc, only the banner at a switch names a task, so a CPU with no switch never
 * names its own. If its first calls are deep, the task entered the outer ones on another CPU. This
 * finds the task whose open calls match the exits among the next `count` events.
 */
struct task_match tasks_identify(const struct graph_tasks *tasks,
                                 const struct call_collector *collector,
                                 const struct trace_event *events, size_t count);
