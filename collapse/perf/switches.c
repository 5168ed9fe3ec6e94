#include "collapse/perf/switches.h"

#include "collapse/waiting/sched_text.h"

#define SHOW_RECORDS "perf script --show-switch-events --show-task-events --show-lost-events"

static const struct waiting_advice advice = {
    .switches = "record with `" PERF_RECORD_FOR_WAITS "`, and print with `" SHOW_RECORDS "`",
    .stacks = PERF_ADVICE_ON_STACKS ", and +ip,+sym,+dso in any perf script -F",
    .wakings = PERF_ADVICE_ON_WAKINGS,
    .forks = "print with perf script --show-task-events",
    .losses = PERF_ADVICE_ON_LOSSES,
};

static const struct note_kind unreadable = {
    "sample", "of the scheduler left out for having no fields that can be read",
    "print trace with perf script -F"};

void switches_init(struct switches *switches, struct perf_events *events)
{
    perf_scheduler_init(&switches->scheduler, events, &advice);
}

void switches_deinit(struct switches *switches)
{
    perf_scheduler_deinit(&switches->scheduler);
    buffer_deinit(&switches->last_columns);
}

static uint32_t parse_tid(struct str digits)
{
    uint64_t tid;
    return str_to_u64(digits, &tid) && tid < NO_TID ? (uint32_t)tid : NO_TID;
}

/* The sums of perf record --off-cpu have a time near 2^64, which is none. */
static int64_t parse_time(struct str seconds)
{
    int64_t time;
    return time_parse_seconds(seconds, &time) ? time : 0;
}

static void require_columns(struct switches *switches, const struct header *header)
{
    if (!header->time.len || !header->task.tid.len)
        sink_fail(switches->scheduler.events->sink, STATUS_MISUSE,
                  "waits cannot be measured with no time or no thread id; print time and tid with "
                  "perf script -F");
}

static struct task_ref name_task(struct switches *switches, const struct perf_task *task)
{
    return perf_scheduler_task(&switches->scheduler, parse_tid(task->tid), task);
}

/* Two of three headers are switches, and a task that comes is mostly the next to leave. */
static struct task_ref name_switching_task(struct switches *switches, const struct perf_task *task)
{
    if (!task->comm.len || !task->tid.len)
        return name_task(switches, task);
    struct str columns = {task->comm.data,
                          (size_t)(task->tid.data - task->comm.data) + task->tid.len};
    if (!str_equal(columns, buffer_str(&switches->last_columns))) {
        buffer_set(&switches->last_columns, columns);
        switches->last_task = name_task(switches, task);
    }
    return switches->last_task;
}

/* The pid shows only if it does in headers. */
static struct task_ref name_other_task(struct switches *switches, const struct header *header,
                                       struct perf_task task)
{
    if (!header->task.pid.len)
        task.pid = STR("");
    return name_task(switches, &task);
}

/* "2201:2209):(2201:2201)" */
static struct task_ref read_first_ids(struct switches *switches, const struct header *header,
                                      struct str text)
{
    struct perf_task task = {header->task.comm};
    task.pid = str_take_until(&text, ':');
    task.tid = str_take_until(&text, ')');
    return name_other_task(switches, header, task);
}

/* "PERF_RECORD_COMM: shop:2201/2209" with no time lists a thread that was there already. */
static void read_listed_thread(struct switches *switches, const struct header *header,
                               struct task_event *event)
{
    struct str text = str_trim(header->payload);
    struct perf_task task = {.tid = str_take_last_while(&text, is_digit)};
    str_eat_suffix(&text, STR("/"));
    task.pid = str_take_last_while(&text, is_digit);
    if (!str_eat_suffix(&text, STR(":")) || is_unstarted_command(text))
        return;
    task.comm = text;
    event->kind = TASK_EXISTS;
    event->pid = parse_tid(task.pid);
    event->task = name_other_task(switches, header, task);
}

/* "PERF_RECORD_SWITCH OUT preempt", "PERF_RECORD_SWITCH_CPU_WIDE IN  prev pid/tid: 0/0" */
static void read_switch(struct str text, struct task_event *event)
{
    str_eat_prefix(&text, STR("_CPU_WIDE"));
    event->kind = str_equal(str_take_word(&text), STR("IN")) ? TASK_SWITCH_IN : TASK_SWITCH_OUT;
    event->state = str_equal(str_take_word(&text), STR("preempt")) ? TASK_PREEMPTED : TASK_BLOCKED;
}

static void read_timed_record(struct switches *switches, const struct header *header,
                              struct str text, struct task_event *event)
{
    if (str_eat_prefix(&text, STR("SWITCH"))) {
        read_switch(text, event);
        event->task = name_switching_task(switches, &header->task);
    } else if (str_eat_prefix(&text, STR("FORK("))) {
        event->kind = TASK_FORK;
        event->pid = parse_tid(str_head(text, str_find_byte(text, ':')));
        event->other = read_first_ids(switches, header, text);
    } else if (str_eat_prefix(&text, STR("EXIT("))) {
        event->kind = TASK_EXIT;
        event->task = read_first_ids(switches, header, text);
    } else if (str_starts_with(text, STR("COMM exec"))) {
        event->kind = TASK_EXEC;
        event->task = name_task(switches, &header->task);
    } else if (str_equal(str_take_word(&text), STR("LOST"))) {
        event->kind = TASK_LOSS;
    }
}

void switches_take_record(struct switches *switches, const struct header *header)
{
    struct waiting *stage = switches->scheduler.stage;
    struct str text = header->event.len ? header->event : str_trim_start(header->payload);
    str_eat_prefix(&text, STR("PERF_RECORD_"));
    if (str_starts_with(text, STR("SWITCH")))
        require_columns(switches, header);
    else if (str_starts_with(text, STR("COMM")))
        waiting_expect_lifetimes(stage);

    struct task_event event = {.time = parse_time(header->time),
                               .at = switches->scheduler.events->sink->at};
    if (event.time)
        read_timed_record(switches, header, text, &event);
    else if (str_equal(text, STR("COMM")))
        read_listed_thread(switches, header, &event);
    waiting_take(stage, &event);
}

static bool read_fields(struct switches *switches, const struct header *header,
                        struct task_event *event)
{
    struct sched_fields fields;
    if (!sched_fields_parse(event->kind, header->payload, &fields))
        return false;
    event->state = fields.state;
    event->kernel_tid = fields.prev.tid;
    event->other.tid = fields.other.tid;
    if (event->kind != TASK_WAKING) {
        struct perf_task other = {fields.other.comm, .tid = fields.other.tid_text};
        event->other = perf_scheduler_task(&switches->scheduler, fields.other.tid, &other);
    }
    return true;
}

void switches_start_sample(struct switches *switches, const struct header *header,
                           const struct perf_sample *sample, struct location at)
{
    struct sink *sink = switches->scheduler.events->sink;
    struct task_event *event = &switches->sample;
    *event = (struct task_event){
        perf_scheduler_role(&switches->scheduler, sample->event)->kind,
        .time = parse_time(header->time),
        .task.tid = parse_tid(header->task.tid),
        .at = at,
    };
    if (sample->task != NO_NAME)
        event->task.root = sink_push(sink, EMPTY_STACK, sample->task);
    if (header->event.len)
        require_columns(switches, header);

    if (task_event_has_fields(event->kind) && !read_fields(switches, header, event)) {
        notes_count(&sink->notes, &unreadable, 1, at);
        event->kind = event->kind == TASK_SWITCH ? TASK_LEAVING : TASK_OTHER;
    }
}

void switches_end_sample(struct switches *switches, const struct perf_sample *sample)
{
    struct perf_scheduler *scheduler = &switches->scheduler;
    struct task_event *event = &switches->sample;
    if (perf_scheduler_count(scheduler, sample, event)->has_stack)
        event->stack =
            sink_push_frames(scheduler->events->sink,
                             sample->is_cut ? EMPTY_STACK : event->task.root, &sample->stack);
    waiting_take(scheduler->stage, event);
}
