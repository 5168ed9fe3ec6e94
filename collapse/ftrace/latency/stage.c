/*
 * Events are held back until two things are known. One is whether the trace has entries, or only
 * exits. The other is the first task of each CPU whose calls name none, which only the CPU's first
 * banner tells.
 */
#include "collapse/ftrace/latency/stage.h"

#include "collapse/ftrace/latency/tasks.h"

/* 32 MiB. Beyond that, events are passed on with what is known so far. */
#define MAX_HELD_EVENTS ((size_t)1 << 19)

/* tasks_identify() is slow, so it runs at most this often for one batch of held events. */
#define MAX_SEARCHES 1024

/* What is known of the current trace. Empty when zeroed. */
struct graph_trace {
    struct graph_tasks tasks;
    uint64_t position; /* how many events have been passed on */

    ARRAY(struct trace_event) held;
    size_t awaited_banners;
    size_t searches; /* since the held events began to be passed on */

    bool has_entries;
    bool has_only_exits; /* no entry was among the events that were held */
    bool lacks_cpus;     /* the last call named no CPU */
};

struct latency_stage {
    struct trace_stage base;
    struct call_collector collector;
    struct graph_trace trace;

    /* For the notes at the end. */
    bool has_mixed_cpus; /* some calls name neither a CPU nor a task */
    bool has_unnamed_cpu;
    bool has_times;
    bool has_counter;
};

static const struct note_kind unseen_switch = {
    "banner", "missing, so that calls went to the task before", "set options/funcgraph-proc"};

static void abandon(struct latency_stage *stage, struct graph_task *task)
{
    nesting_abandon(&task->nesting, &stage->collector);
    exits_abandon(&task->exits, &stage->collector);
}

static void abandon_all(struct latency_stage *stage)
{
    array_for_each(task, &stage->trace.tasks.all.values)
        abandon(stage, task);
}

static void expect_only_exits(struct latency_stage *stage, bool has_only_exits)
{
    if (has_only_exits != stage->trace.has_only_exits)
        abandon_all(stage);
    stage->trace.has_only_exits = has_only_exits;
}

/* Banners and losses name their CPU even where calls do not. They then concern all calls. */
static ring_id ring_of(const struct graph_trace *trace, const struct trace_event *event)
{
    return trace->lacks_cpus && !trace_is_call(event) ? NO_RING : event->origin.ring;
}

static void run_task(struct graph_cpu *cpu, ring_id ring, struct trace_task task)
{
    cpu->task = task;
    cpu->key = task_key_of(task.pid, NO_NAME, ring);
    cpu->has_calls = false;
}

/* The calls that a task opened before it had a name go on under the name. */
static void rename_task(struct latency_stage *stage, struct task_key from, struct task_key to)
{
    struct graph_task *unnamed = tasks_find(&stage->trace.tasks, from);
    struct graph_task calls = *unnamed;
    *unnamed = (struct graph_task){.key = from};

    struct graph_task *named = tasks_find(&stage->trace.tasks, to);
    if (calls.last_seen > named->last_seen) {
        struct graph_task older = *named;
        *named = calls;
        named->key = to;
        calls = older;
    }
    abandon(stage, &calls);
    task_deinit(&calls);
}

/* If a call on a CPU with no banner continues another CPU's task, moves that task to this CPU. */
static void identify(struct latency_stage *stage, struct graph_cpu *cpu,
                     const struct trace_event *event, size_t ahead)
{
    struct graph_trace *trace = &stage->trace;
    struct graph_task *unnamed = tasks_find(&trace->tasks, cpu->key);
    if (!trace_callers(event) || nesting_expects(&unnamed->nesting, &stage->collector, event) ||
        trace->position < cpu->searched_to || trace->searches >= MAX_SEARCHES)
        return;

    struct task_match match = tasks_identify(&trace->tasks, &stage->collector, event, ahead);
    trace->searches++;
    cpu->searched_to = trace->position + match.events_read;
    if (match.task && match.task != unnamed) {
        abandon(stage, unnamed);
        cpu->key = match.task->key;
    }
}

static void add_call(struct latency_stage *stage, const struct graph_cpu *cpu, struct task_key key,
                     const struct trace_event *event)
{
    struct call_collector *collector = &stage->collector;
    struct graph_task *task = tasks_find(&stage->trace.tasks, key);

    /* A loss on the task's new CPU matters only if this call does not continue its open ones. */
    if (tasks_may_have_lost(&stage->trace.tasks, task) ||
        (cpu->last_loss > task->last_seen && !nesting_expects(&task->nesting, collector, event)))
        abandon(stage, task);
    task->ring = event->origin.ring;
    task->last_seen = stage->trace.position;

    if (sink_keeps_times(stage->base.sink)) {
        stage->has_times |= trace_time(event) != NO_TIME;
        stage->has_counter |= event->stamp.kind == STAMP_COUNTER;
        collector_add_span(collector, &task->spans, event);
    }
    if (stage->trace.has_only_exits)
        exits_add(&task->exits, collector, event);
    else
        nesting_add(&task->nesting, collector, event);
}

/* A call that names no task belongs to the one that its CPU is running. */
static void add_call_of_cpu(struct latency_stage *stage, struct graph_cpu *cpu,
                            const struct trace_event *event, size_t ahead)
{
    if (cpu->key.pid == NO_PID && !stage->trace.has_only_exits)
        identify(stage, cpu, event, ahead);
    cpu->has_calls = true;
    struct trace_event named = *event;
    named.origin.task = cpu->task;
    add_call(stage, cpu, cpu->key, &named);
}

/* The kernel prints no banner for the first task that it shows after trace_pipe is opened again. */
static void switch_task(struct latency_stage *stage, struct graph_cpu *cpu, ring_id ring,
                        const struct trace_event *banner)
{
    if (cpu->has_calls && ring != NO_RING && cpu->task.pid != NO_PID &&
        cpu->task.pid != banner->origin.task.pid)
        sink_note(stage->base.sink, &unseen_switch);
    run_task(cpu, ring, banner->next);
}

/* `event` is the first of `ahead` events in an array. */
static void pass_on(struct latency_stage *stage, const struct trace_event *event, size_t ahead)
{
    const struct trace_origin *origin = &event->origin;
    ring_id ring = ring_of(&stage->trace, event);
    struct graph_cpu *cpu = tasks_find_cpu(&stage->trace.tasks, ring);
    stage->trace.position++;
    if (event->kind == TRACE_LOSS)
        cpu->last_loss = stage->trace.position;
    else if (event->kind == TRACE_BANNER)
        switch_task(stage, cpu, ring, event);
    else if (origin->task.pid == NO_PID)
        add_call_of_cpu(stage, cpu, event, ahead);
    else
        add_call(stage, cpu, task_key_of(origin->task.pid, origin->instance, ring), event);
}

static void release_held(struct latency_stage *stage)
{
    struct graph_trace *trace = &stage->trace;
    struct location *at = &stage->base.sink->at;
    expect_only_exits(stage, !trace->has_entries);
    trace->searches = 0;

    uint64_t current_line = at->line;
    for (size_t i = 0; i < trace->held.count; i++) {
        at->line = trace->held.items[i].line;
        pass_on(stage, &trace->held.items[i], trace->held.count - i);
    }
    at->line = current_line;
    trace->held.count = 0;
}

/* The task that leaves the CPU at its first banner is the one that has made its calls so far. */
static void learn_from_banner(struct latency_stage *stage, const struct trace_event *banner)
{
    ring_id ring = ring_of(&stage->trace, banner);
    struct graph_cpu *cpu = tasks_find_cpu(&stage->trace.tasks, ring);
    bool is_awaited = cpu->banner == BANNER_AWAITED;
    cpu->banner = BANNER_SEEN;
    stage->trace.awaited_banners -= is_awaited;
    if (!is_awaited || cpu->task.pid != NO_PID)
        return;
    struct task_key before = cpu->key;
    run_task(cpu, ring, banner->origin.task);
    if (before.pid == NO_PID)
        rename_task(stage, before, cpu->key);
}

static void learn_from_call(struct latency_stage *stage, const struct trace_event *call)
{
    struct graph_trace *trace = &stage->trace;
    if (call->kind != TRACE_EXIT && !trace->has_entries) {
        trace->has_entries = true;
        expect_only_exits(stage, false);
    }
    trace->lacks_cpus = call->origin.ring == NO_RING;
    if (call->origin.task.pid != NO_PID)
        return;

    stage->has_mixed_cpus |= trace->lacks_cpus;
    struct graph_cpu *cpu = tasks_find_cpu(&trace->tasks, call->origin.ring);
    if (cpu->banner == BANNER_NOT_NEEDED) {
        cpu->banner = BANNER_AWAITED;
        trace->awaited_banners++;
    }
}

static void hold_or_pass_on(struct latency_stage *stage, const struct trace_event *event)
{
    struct graph_trace *trace = &stage->trace;
    bool is_known = !trace->awaited_banners && (trace->has_entries || trace->has_only_exits);
    if (is_known && !trace->held.count) {
        pass_on(stage, event, 1);
        return;
    }
    array_push(&trace->held, *event);
    if (is_known || trace->held.count == MAX_HELD_EVENTS)
        release_held(stage);
}

static void forget_trace(struct graph_trace *trace)
{
    tasks_deinit(&trace->tasks);
    array_deinit(&trace->held);
    *trace = (struct graph_trace){0};
}

static void end_trace(struct latency_stage *stage)
{
    release_held(stage);
    abandon_all(stage);
    stage->has_unnamed_cpu |= stage->trace.awaited_banners > 0;
    forget_trace(&stage->trace);
}

static void take(struct trace_stage *base, const struct trace_event *event)
{
    struct latency_stage *stage = (struct latency_stage *)base;
    if (trace_is_call(event)) {
        learn_from_call(stage, event);
        hold_or_pass_on(stage, event);
    } else if (event->kind == TRACE_BANNER) {
        learn_from_banner(stage, event);
        hold_or_pass_on(stage, event);
    } else if (event->kind == TRACE_LOSS) {
        hold_or_pass_on(stage, event);
    } else if (event->kind == TRACE_END) {
        end_trace(stage);
        if (event->ends_file && stage->collector.has_stats)
            tables_end_file(stage->collector.settings->tables, base->sink);
    }
}

static void finish(struct trace_stage *base)
{
    struct latency_stage *stage = (struct latency_stage *)base;
    const struct ftracelat_settings *settings = stage->collector.settings;
    struct notes *notes = &base->sink->notes;
    bool names_tasks = settings->process_name || settings->no_pid || stage->collector.has_slowest;
    if (stage->has_mixed_cpus)
        notes_remark(notes, "with neither a CPU nor a task column, the calls of different CPUs "
                            "cannot be told apart; set options/funcgraph-proc");
    else if (stage->has_unnamed_cpu && names_tasks)
        notes_remark(notes, "a CPU never names its task; set options/funcgraph-proc");
    if (!sink_keeps_times(base->sink) || !base->sink->records || stage->has_times)
        return;
    if (stage->has_counter)
        notes_remark(notes, "the time stamps are no times; " COUNTER_ADVICE);
    else
        notes_remark(notes, "the calls have no time stamps; set options/funcgraph-abstime");
}

static void destroy(struct trace_stage *base)
{
    struct latency_stage *stage = (struct latency_stage *)base;
    forget_trace(&stage->trace);
    collector_deinit(&stage->collector);
    free(stage);
}

struct trace_stage *latency_stage_create(const struct ftracelat_settings *settings,
                                         struct sink *sink)
{
    struct latency_stage *stage = memory_new(1, sizeof *stage);
    struct trace_needs needs = {.stamps = settings->tables || sink_keeps_times(sink)};
    stage->base = (struct trace_stage){sink, needs, take, finish, destroy};
    collector_init(&stage->collector, settings, sink);
    return &stage->base;
}
