#include "collapse/perf/text/switches.h"

#include "collapse/waiting/sched_text.h"

static const struct note_kind unreadable = {
    "sample", "of the scheduler left out for having no fields that can be read",
    "print trace with perf script -F"};

void switches_deinit(struct switches *switches)
{
    perf_scheduler_deinit(&switches->roles);
    array_deinit(&switches->parsed);
    array_deinit(&switches->stack_images);
    array_deinit(&switches->event_images);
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
        sink_fail(switches->roles.events->sink, STATUS_MISUSE,
                  "waits cannot be measured with no time or no thread id; print time and tid with "
                  "perf script -F");
}

static struct task_ref name_task(struct switches *switches, const struct perf_task *task)
{
    return perf_scheduler_task(&switches->roles, parse_tid(task->tid), task);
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

/* "OUT preempt", "IN  prev pid/tid: 0/0" */
static void read_switch(struct str text, struct task_event *event)
{
    event->kind = str_equal(str_take_word(&text), STR("IN")) ? TASK_SWITCH_IN : TASK_SWITCH_OUT;
    event->state = str_equal(str_take_word(&text), STR("preempt")) ? TASK_PREEMPTED : TASK_BLOCKED;
}

static void read_timed_record(struct switches *switches, const struct header *header,
                              struct str text, struct task_event *event)
{
    if (str_eat_prefix(&text, STR("SWITCH"))) {
        str_eat_prefix(&text, STR("_CPU_WIDE"));
        read_switch(text, event);
        event->task = name_task(switches, &header->task);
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

/* A zeroed one at the end of the list. */
static struct parsed_event *add_event(struct switches *switches)
{
    array_reserve(&switches->parsed, switches->parsed.count + 1);
    struct parsed_event *item = &switches->parsed.items[switches->parsed.count++];
    item->event = (struct task_event){0};
    item->is_sample = item->tells_of_lifetimes = false;
    return item;
}

bool switches_take_known(struct switches *switches, struct known_task *known, struct str time,
                         struct str after_time)
{
    if (!str_eat_prefix(&after_time, STR(": PERF_RECORD_SWITCH ")) &&
        !str_eat_prefix(&after_time, STR(": PERF_RECORD_SWITCH_CPU_WIDE ")))
        return false;
    int64_t ns = parse_time(time);
    if (!ns || !known->task.tid.len)
        return false;
    if (known->ref.root == EMPTY_STACK)
        known->ref = name_task(switches, &known->task);

    struct task_event *event = &add_event(switches)->event;
    event->time = ns;
    event->at = switches->roles.events->sink->at;
    event->task = known->ref;
    read_switch(after_time, event);
    return true;
}

void switches_take_record(struct switches *switches, const struct header *header)
{
    struct str text = header->event.len ? header->event : str_trim_start(header->payload);
    str_eat_prefix(&text, STR("PERF_RECORD_"));
    if (str_starts_with(text, STR("SWITCH")))
        require_columns(switches, header);

    struct parsed_event *item = add_event(switches);
    struct task_event *event = &item->event;
    item->tells_of_lifetimes = str_starts_with(text, STR("COMM"));
    event->time = parse_time(header->time);
    event->at = switches->roles.events->sink->at;
    if (event->time)
        read_timed_record(switches, header, text, event);
    else if (str_equal(text, STR("COMM")))
        read_listed_thread(switches, header, event);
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
        event->other = perf_scheduler_task(&switches->roles, fields.other.tid, &other);
    }
    return true;
}

void switches_start_sample(struct switches *switches, const struct header *header,
                           const struct perf_sample *sample, struct location at)
{
    struct sink *sink = switches->roles.events->sink;
    struct task_event *event = &switches->sample;
    enum task_event_kind kind = perf_scheduler_role(&switches->roles, sample->event)->kind;
    *event = (struct task_event){
        kind == TASK_OTHER ? TASK_SAMPLED : kind,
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
    struct sink *sink = switches->roles.events->sink;
    struct parsed_event *item = add_event(switches);
    item->event = switches->sample;

    /* An event that is left out here may yet be the one by which the weigher shares running time.
     */
    const struct event_role *role = perf_scheduler_role(&switches->roles, sample->event);
    if (role->has_stack || role->is_left_out)
        item->event.stack = sink_push_frames(
            sink, sample->is_cut ? EMPTY_STACK : item->event.task.root, &sample->stack);
    item->period = sample->period;
    item->sampled = sample->event;
    item->is_sample = true;
    item->leaf_lacks_symbol = sample->leaf_lacks_symbol;
    sink->records++;
}
