#include "collapse/ftrace/stacks/sched_queue.h"

#include "collapse/ftrace/event.h"
#include "collapse/waiting/sched_text.h"

/* A stack follows its event within this many events of other CPUs, or never. */
#define QUEUE_LENGTH 8192

struct queued_event {
    struct task_event event;
    bool awaits_stack;
};

static const struct waiting_advice advice = {
    .switches = "record with `trace-cmd record -e sched:sched_switch -T`, and with no -F or -P",
    .stacks = "record with trace-cmd record -T or options/stacktrace",
    .wakings = "record sched:sched_waking too",
    .forks = "record sched:sched_wakeup_new too",
};

static const struct note_kind unreadable = {
    "event", "of the scheduler left out for having no fields that can be read",
    "print without trace-cmd report -R or options/fields"};

void sched_queue_init(struct sched_queue *queue, const struct tracecmd_settings *settings,
                      struct trace_clock *clock)
{
    *queue = (struct sched_queue){settings, clock};
    if (!settings->waiting.off_cpu)
        return;
    queue->stage = waiting_create(&settings->waiting, &advice, clock->sink);
    queue->items = memory_new(QUEUE_LENGTH, sizeof *queue->items);
}

void sched_queue_deinit(struct sched_queue *queue)
{
    if (queue->stage)
        waiting_destroy(queue->stage);
    free(queue->items);
    buffer_deinit(&queue->name);
}

static struct queued_event *find_queued(const struct sched_queue *queue, queued_id id)
{
    return &queue->items[id % QUEUE_LENGTH];
}

static void deliver_oldest(struct sched_queue *queue)
{
    waiting_take(queue->stage, &find_queued(queue, ++queue->delivered)->event);
}

static void deliver_complete(struct sched_queue *queue)
{
    while (queue->delivered < queue->added &&
           !find_queued(queue, queue->delivered + 1)->awaits_stack)
        deliver_oldest(queue);
}

static queued_id enqueue(struct sched_queue *queue, struct task_event event, bool awaits_stack)
{
    if (queue->added - queue->delivered == QUEUE_LENGTH)
        deliver_oldest(queue);
    event.at = queue->clock->sink->at;
    *find_queued(queue, ++queue->added) = (struct queued_event){event, awaits_stack};
    deliver_complete(queue);
    return awaits_stack ? queue->added : NOT_QUEUED;
}

static stack_id name_task(struct sched_queue *queue, struct task_text task)
{
    const struct tracecmd_settings *settings = queue->settings;
    if (!settings->process_name && !settings->no_pid)
        return EMPTY_STACK;
    struct sink *sink = queue->clock->sink;
    queue->name.len = 0;
    prefix_print_task(&queue->name, task, settings->no_pid);
    return sink_push(sink, EMPTY_STACK, sink_name(sink, buffer_str(&queue->name)));
}

static struct task_ref refer_to(struct sched_queue *queue, const struct sched_task *task)
{
    struct task_text text = {task->comm, task->tid_text};
    return (struct task_ref){task->tid, name_task(queue, text)};
}

/* The fields have a task's name of that moment, where the prefix may have only "<...>". */
static void read_fields(struct sched_queue *queue, const struct trace_prefix *prefix,
                        struct str text, struct task_event *event)
{
    struct sched_fields fields;
    if (!sched_fields_parse(event->kind, text, &fields)) {
        sink_note(queue->clock->sink, &unreadable);
        event->kind = event->kind == TASK_SWITCH ? TASK_LOSS : TASK_OTHER;
        return;
    }
    event->state = fields.state;
    event->other = refer_to(queue, &fields.other);
    if (event->kind == TASK_SWITCH)
        event->task = refer_to(queue, &fields.prev);
    else
        event->task = (struct task_ref){NO_TID, name_task(queue, prefix->task)};
}

queued_id sched_queue_add(struct sched_queue *queue, const struct trace_prefix *prefix,
                          struct str text)
{
    struct trace_event printed;
    event_parse(text, &printed);
    int64_t time = trace_clock_read(queue->clock, prefix->time);
    struct task_event event = {sched_event_kind(printed.name)};
    if (time == NO_TIME && event.kind == TASK_SWITCH)
        sink_fail(queue->clock->sink, STATUS_MISUSE, "waits cannot be measured with no time; %s",
                  prefix->time.len ? COUNTER_ADVICE : "set options/context-info");
    if (time == NO_TIME)
        return NOT_QUEUED;

    event.time =
        time ? time : 1; /* the latency format starts at 0, which the stage takes for none */
    if (event.kind != TASK_OTHER)
        read_fields(queue, prefix, printed.fields, &event);
    bool wants_stack =
        event.kind == TASK_SWITCH || (event.kind == TASK_WAKING && queue->settings->waiting.wakers);
    return enqueue(queue, event, wants_stack);
}

stack_id sched_queue_root(const struct sched_queue *queue, queued_id id)
{
    return id > queue->delivered ? find_queued(queue, id)->event.task.root : EMPTY_STACK;
}

void sched_queue_set_stack(struct sched_queue *queue, queued_id id, stack_id stack)
{
    if (id <= queue->delivered)
        return;
    struct queued_event *queued = find_queued(queue, id);
    queued->event.stack = stack;
    queued->awaits_stack = false;
    deliver_complete(queue);
}

void sched_queue_add_loss(struct sched_queue *queue)
{
    enqueue(queue, (struct task_event){TASK_LOSS}, false);
}

void sched_queue_end_trace(struct sched_queue *queue)
{
    while (queue->delivered < queue->added)
        deliver_oldest(queue);
    waiting_end_file(queue->stage);
}
