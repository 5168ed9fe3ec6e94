#include "collapse/ftrace/stacks/sched_queue.h"

#include "collapse/waiting/waiting.h"

/* A stack follows its event within this many events of other CPUs, or never. */
#define QUEUE_LENGTH 8192

struct queued_event {
    struct task_event event;
    bool awaits_stack;
};

struct sched_queue {
    const struct tracecmd_settings *settings;
    struct sink *sink;
    struct waiting *waiting;
    struct grafts grafts;
    name_id instance; /* that has the switches */
    queued_id added;
    queued_id delivered;
    struct queued_event items[QUEUE_LENGTH];
};

/* There is no advice on losses, since the source's note on them has it. */
static const struct waiting_advice advice = {
    .switches = "record with `trace-cmd record -e sched:sched_switch -T`, and with no -F or -P",
    .stacks = "record with trace-cmd record -T or options/stacktrace",
    .wakings = "record sched:sched_waking too",
    .forks = "record sched:sched_wakeup_new too",
};

struct sched_queue *sched_queue_create(const struct tracecmd_settings *settings, struct sink *sink)
{
    struct sched_queue *queue = memory_new(1, sizeof *queue);
    queue->settings = settings;
    queue->sink = sink;
    queue->waiting = waiting_create(&settings->waiting, &advice, queue->sink);
    return queue;
}

void sched_queue_destroy(struct sched_queue *queue)
{
    waiting_destroy(queue->waiting);
    grafts_deinit(&queue->grafts);
    free(queue);
}

static void deliver_oldest(struct sched_queue *queue)
{
    waiting_take(queue->waiting, &queue->items[++queue->delivered % QUEUE_LENGTH].event);
}

static void deliver_complete(struct sched_queue *queue)
{
    while (queue->delivered < queue->added &&
           !queue->items[(queue->delivered + 1) % QUEUE_LENGTH].awaits_stack)
        deliver_oldest(queue);
}

static queued_id enqueue(struct sched_queue *queue, struct task_event event, uint64_t line)
{
    bool awaits_stack =
        event.kind == TASK_SWITCH || (event.kind == TASK_WAKING && queue->settings->waiting.wakers);
    if (queue->added - queue->delivered == QUEUE_LENGTH)
        deliver_oldest(queue);
    event.at = trace_locate(queue->sink, line);
    queue->items[++queue->added % QUEUE_LENGTH] = (struct queued_event){event, awaits_stack};
    deliver_complete(queue);
    return awaits_stack ? queue->added : NOT_QUEUED;
}

static struct task_ref refer_to(struct sched_queue *queue, struct trace_task task)
{
    struct task_ref ref = {task.pid, EMPTY_STACK};
    if (tracecmd_names_tasks(queue->settings))
        ref.root = sink_push(queue->sink, EMPTY_STACK,
                             trace_name_task(queue->sink, task, queue->settings->no_pid));
    return ref;
}

/* A switch names its task as it was called at that moment; the origin may have only "<...>". */
static struct task_event describe(struct sched_queue *queue, const struct trace_event *event)
{
    const struct sched_change *change = &event->point->sched;
    if (!change->is_readable)
        return (struct task_event){change->kind == TASK_SWITCH ? TASK_LOSS : TASK_OTHER};
    struct task_event described = {change->kind, change->state};
    described.other = refer_to(queue, change->other);
    if (change->kind == TASK_SWITCH)
        described.task = refer_to(queue, change->prev);
    else
        described.task = (struct task_ref){NO_TID, refer_to(queue, event->origin.task).root};
    return described;
}

queued_id sched_queue_add(struct sched_queue *queue, const struct trace_event *event)
{
    int64_t time = trace_time(event);
    if (time == NO_TIME) {
        if (event->point->sched.kind == TASK_SWITCH)
            trace_fail_untimed(queue->sink, event);
        return NOT_QUEUED;
    }
    if (event->point->sched.kind == TASK_SWITCH)
        queue->instance = event->origin.instance;
    struct task_event described = describe(queue, event);
    described.time = time ? time : 1; /* a relative clock starts at 0, but 0 means no time */
    return enqueue(queue, described, event->line);
}

void sched_queue_add_loss(struct sched_queue *queue, const struct trace_event *loss, int64_t since)
{
    struct task_event event = {TASK_LOSS, .is_backdated = loss->origin.instance == queue->instance};
    event.time = event.is_backdated && since != NO_TIME ? since : 0;
    enqueue(queue, event, loss->line);
}

void sched_queue_set_stack(struct sched_queue *queue, queued_id id, stack_id stack)
{
    if (id <= queue->delivered)
        return;
    struct queued_event *queued = &queue->items[id % QUEUE_LENGTH];
    queued->event.stack = trace_graft(queue->sink, queued->event.task.root, stack, &queue->grafts);
    queued->awaits_stack = false;
    deliver_complete(queue);
}

void sched_queue_end_trace(struct sched_queue *queue)
{
    while (queue->delivered < queue->added)
        deliver_oldest(queue);
    waiting_end_file(queue->waiting);
}
