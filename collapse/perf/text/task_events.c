#include "collapse/perf/text/task_events.h"

#include "collapse/waiting/sched_text.h"

static void require_columns(struct sink *sink, const struct sample_header *header)
{
    if (!header->time.len || !header->task.ids.tid.len)
        sink_fail(sink, STATUS_MISUSE,
                  "waits cannot be measured with no time or no thread id; print time and tid with "
                  "perf script -F");
}

/* Names a task that a record mentions. It gets a pid only if the tasks in headers have one. */
static name_id name_task(struct naming *naming, const struct sample_header *header,
                         struct perf_task task)
{
    if (!header->task.ids.pid.len)
        task.pid = STR("");
    return naming_task(naming, &task);
}

/* "2201:2209):(2201:2201)" has the ids of a task that forks or exits, and then its parent's. */
static struct perf_task parse_first_ids(const struct sample_header *header, struct str text)
{
    struct perf_task task = {header->task.ids.comm};
    task.pid = str_take_until(&text, ':');
    task.tid = str_take_until(&text, ')');
    return task;
}

/* "PERF_RECORD_COMM: shop:2201/2209" with no time lists a thread that was there already. */
static void parse_listed_thread(struct naming *naming, const struct sample_header *header,
                                struct parsed_record *record)
{
    struct str text = str_trim(header->payload);
    struct perf_task task = {.tid = str_take_last_while(&text, is_digit)};
    str_eat_suffix(&text, STR("/"));
    task.pid = str_take_last_while(&text, is_digit);
    if (!str_eat_suffix(&text, STR(":")) || is_unstarted_command(text))
        return;
    task.comm = text;
    record->event.kind = TASK_EXISTS;
    record->event.pid = task_id_parse(task.pid);
    record->event.task.tid = task_id_parse(task.tid);
    record->task = name_task(naming, header, task);
}

/* What follows "SWITCH": " OUT preempt", "_CPU_WIDE IN  prev pid/tid: 0/0" */
static void parse_switch(struct str text, struct task_event *event)
{
    str_eat_prefix(&text, STR("_CPU_WIDE"));
    text = str_trim_start(text);
    event->kind = str_starts_with(text, STR("IN")) ? TASK_SWITCH_IN : TASK_SWITCH_OUT;
    event->state = str_starts_with(text, STR("OUT preempt")) ? TASK_PREEMPTED : TASK_BLOCKED;
}

static void parse_timed(struct naming *naming, const struct sample_header *header, struct str text,
                        struct parsed_record *record)
{
    struct task_event *event = &record->event;
    if (str_eat_prefix(&text, STR("SWITCH"))) {
        parse_switch(text, event);
    } else if (str_eat_prefix(&text, STR("FORK("))) {
        struct perf_task child = parse_first_ids(header, text);
        event->kind = TASK_FORK;
        event->pid = task_id_parse(child.pid);
        event->other.tid = task_id_parse(child.tid);
        record->other = name_task(naming, header, child);
    } else if (str_eat_prefix(&text, STR("EXIT("))) {
        struct perf_task task = parse_first_ids(header, text);
        event->kind = TASK_EXIT;
        event->task.tid = task_id_parse(task.tid);
        record->task = name_task(naming, header, task);
    } else if (str_starts_with(text, STR("COMM exec"))) {
        event->kind = TASK_EXEC;
    } else if (str_equal(str_take_word(&text), STR("LOST"))) {
        event->kind = TASK_LOSS;
    }
}

void task_event_parse(struct naming *naming, const struct sample_header *header, struct str text,
                      struct parsed_record *record)
{
    if (str_starts_with(text, STR("SWITCH")))
        require_columns(naming->sink, header);
    *record = (struct parsed_record){
        .kind = PARSED_TASK_EVENT,
        .task = header->task.label,
        .other = NO_NAME,
        .cpu = header->task.cpu,
        .tells_of_lifetimes = str_starts_with(text, STR("COMM")),
        .event = {.task.tid = header->task.tid, .at = naming->sink->at},
    };
    int64_t time;
    if (time_parse_seconds(header->time, &time) && time) {
        record->event.time = time;
        parse_timed(naming, header, text, record);
    } else if (str_equal(text, STR("COMM"))) {
        parse_listed_thread(naming, header, record);
    }
}

void sched_sample_parse(struct naming *naming, const struct sample_header *header,
                        enum task_event_kind kind, struct parsed_record *record)
{
    if (header->event.len)
        require_columns(naming->sink, header);
    struct sched_fields fields;
    if (!task_event_has_fields(kind) || !sched_fields_parse(kind, header->payload, &fields))
        return;
    record->sample.sched =
        (struct sched_facts){true, fields.state, fields.prev.tid, {fields.other.tid}};
    if (kind != TASK_WAKING)
        record->other = naming_task(
            naming, &(struct perf_task){fields.other.comm, .tid = fields.other.tid_text});
}
