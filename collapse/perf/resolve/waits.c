#include "collapse/perf/resolve/waits.h"

/* Of sched_switch's prev_state. Higher bits say only that the task was preempted. */
#define SLEEPING_STATES 0xff

const struct waiting_advice perfdata_waiting_advice = {
    .switches = "record with `" PERF_RECORD_FOR_WAITS "`",
    .stacks = PERF_ADVICE_ON_STACKS,
    .wakings = PERF_ADVICE_ON_WAKINGS,
    .losses = PERF_ADVICE_ON_LOSSES,
};

static const struct note_kind unreadable = {
    "sample", "of the scheduler left out, since the recording does not describe its fields", NULL};

static int64_t limit_time(uint64_t time)
{
    return time < INT64_MAX ? (int64_t)time : INT64_MAX;
}

void recorded_waits_start_file(struct recorded_waits *waits, struct perf_scheduler *scheduler,
                               struct stacks *stacks, const struct time_ranges *times)
{
    *waits = (struct recorded_waits){scheduler, stacks};
    waiting_expect_lifetimes(scheduler->stage);
    array_for_each(range, &times->list)
        waiting_add_window(scheduler->stage,
                           (struct interval){limit_time(range->start), limit_time(range->end)});
}

void recorded_waits_end_file(struct recorded_waits *waits)
{
    struct waiting *stage = waits->scheduler->stage;
    reorder_flush(&waits->scheduler->reorder, stage);
    array_for_each(event, &waits->stacks->metadata->events) {
        if (event->attributes.context_switch)
            waiting_expect_switch_records(stage);
    }
    if (!source_has_failed(waits->stacks->recording->source))
        waiting_end_file(stage);
    wait_stacks_deinit(&waits->wait_stacks);
    array_deinit(&waits->layouts);
    array_deinit(&waits->roots);
}

static struct task_ref refer_to(struct recorded_waits *waits, struct machine_thread *thread)
{
    if (thread->label == NO_NAME)
        return (struct task_ref){thread->tid, stacks_task(waits->stacks, thread)};
    array_extend(&waits->roots, thread->label + 1);
    stack_id *root = &waits->roots.items[thread->label];
    if (*root == EMPTY_STACK)
        *root = stacks_task(waits->stacks, thread);
    return (struct task_ref){thread->tid, *root};
}

static struct task_ref task_of(struct recorded_waits *waits, const struct record *record)
{
    return refer_to(waits, machine_thread(waits->stacks->machine, record->pid, record->tid));
}

/* The sums of perf record --off-cpu have a time near 2^64, which is none. */
static struct task_event start_event(struct recorded_waits *waits, const struct record *record)
{
    return (struct task_event){.time = record->time < INT64_MAX ? (int64_t)record->time : 0,
                               .at = waits->scheduler->events->sink->at};
}

static const struct sched_layout *layout_of(struct recorded_waits *waits, uint32_t recorded,
                                            enum task_event_kind kind)
{
    const struct metadata *metadata = waits->stacks->metadata;
    array_extend(&waits->layouts, recorded + 1);
    struct sched_layout *layout = &waits->layouts.items[recorded];
    if (!layout->is_known)
        *layout = (struct sched_layout){
            .is_known = true,
            .prev_pid = tracepoint_find_field(metadata, recorded, "prev_pid"),
            .prev_state = tracepoint_find_field(metadata, recorded, "prev_state"),
            .other_pid =
                tracepoint_find_field(metadata, recorded, kind == TASK_SWITCH ? "next_pid" : "pid"),
        };
    return layout;
}

static bool read_fields(struct recorded_waits *waits, const struct sched_layout *layout,
                        struct str raw, struct task_event *event)
{
    uint64_t other;
    if (!tracepoint_read(layout->other_pid, raw, &other))
        return false;
    struct machine_thread *known = machine_find_thread(waits->stacks->machine, (uint32_t)other);
    event->other = known ? refer_to(waits, known) : (struct task_ref){(uint32_t)other};
    if (event->kind != TASK_SWITCH)
        return true;

    uint64_t prev;
    uint64_t state;
    if (!tracepoint_read(layout->prev_pid, raw, &prev) ||
        !tracepoint_read(layout->prev_state, raw, &state))
        return false;
    event->kernel_tid = (uint32_t)prev;
    event->state = state & SLEEPING_STATES ? TASK_BLOCKED : TASK_PREEMPTED;
    return true;
}

/* An event that is sampled at a frequency stands for so much time, whatever it counts. */
static uint64_t length_by_frequency(const struct perf_event_attr *event)
{
    return event->freq && event->sample_freq ? NS_PER_SECOND / event->sample_freq : 0;
}

void recorded_waits_take_sample(struct recorded_waits *waits, const struct record *record,
                                uint32_t recorded, struct perf_sample *sample)
{
    struct perf_scheduler *scheduler = waits->scheduler;
    const struct event_role *role = perf_scheduler_role(scheduler, sample->event);
    struct task_event event = start_event(waits, record);
    event.kind = role->kind;
    struct machine_thread *thread =
        machine_thread(waits->stacks->machine, record->pid, record->tid);
    event.task = refer_to(waits, thread);
    if (role->has_stack && role->kind != TASK_SAMPLED) {
        event.stack = wait_stacks_find(&waits->wait_stacks, waits->stacks, record, thread);
    } else if (role->has_stack) {
        stacks_read(waits->stacks, record);
        struct partial_stack stack = stacks_push(waits->stacks, EMPTY_STACK);
        event.stack = stack.id;
        sample->leaf_lacks_symbol = stack.lacks_symbol;
    }
    if (role->kind == TASK_SAMPLED)
        event.length =
            length_by_frequency(&waits->stacks->metadata->events.items[recorded].attributes);
    perf_scheduler_count(scheduler, sample, &event);

    if (task_event_has_fields(role->kind) &&
        !read_fields(waits, layout_of(waits, recorded, role->kind), record->sample.raw, &event)) {
        sink_note(scheduler->events->sink, &unreadable);
        event.kind = role->kind == TASK_SWITCH ? TASK_LEAVING : TASK_OTHER;
    }
    reorder_take(&scheduler->reorder, &event, scheduler->stage);
}

/* With no time, perf is listing the threads that were there, and not all of those are recorded. */
static enum task_event_kind kind_of_comm(const struct metadata *metadata,
                                         const struct record *record)
{
    if (record->time)
        return record->misc & PERF_RECORD_MISC_COMM_EXEC ? TASK_EXEC : TASK_OTHER;
    bool is_recorded =
        !is_unstarted_command(record->comm) && metadata_is_target(metadata, record->tid);
    return is_recorded ? TASK_EXISTS : TASK_OTHER;
}

static enum task_event_kind kind_of(const struct metadata *metadata, const struct record *record)
{
    switch (record->type) {
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
        return record->misc & PERF_RECORD_MISC_SWITCH_OUT ? TASK_SWITCH_OUT : TASK_SWITCH_IN;
    case PERF_RECORD_COMM:
        return kind_of_comm(metadata, record);
    case PERF_RECORD_FORK:
        return record->time ? TASK_FORK : TASK_OTHER;
    case PERF_RECORD_EXIT:
        return TASK_EXIT;
    case PERF_RECORD_LOST:
        return TASK_LOSS;
    default:
        return TASK_OTHER;
    }
}

void recorded_waits_take_side_band(struct recorded_waits *waits, const struct record *record)
{
    struct task_event event = start_event(waits, record);
    event.kind = kind_of(waits->stacks->metadata, record);
    event.pid = record->pid;
    if (event.kind == TASK_FORK)
        event.other = task_of(waits, record);
    else if (event.kind != TASK_OTHER && event.kind != TASK_LOSS)
        event.task = task_of(waits, record);
    if (event.kind == TASK_SWITCH_OUT && record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT)
        event.state = TASK_PREEMPTED;
    reorder_take(&waits->scheduler->reorder, &event, waits->scheduler->stage);
}
