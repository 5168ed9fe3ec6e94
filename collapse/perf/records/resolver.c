#include "collapse/perf/records/resolver.h"

#include <inttypes.h>
#include <stdio.h>

#include "collapse/waiting/sched_text.h"
#include "common/base/cursor.h"

/* Of sched_switch's prev_state. Higher bits say only that the task was preempted. */
#define SLEEPING_STATES 0xff

#define MAX_KNOWN_WAIT_BYTES ((size_t)4 << 20)

static const struct note_kind lost = {"sample", "lost by perf while it recorded",
                                      PERF_ADVICE_ON_LOSSES " or a lower -F"};

const struct perf_advice resolver_advice = {
    .lost = &lost,
    .waiting = {.switches = "record with `" PERF_RECORD_FOR_WAITS "`",
                .stacks = PERF_ADVICE_ON_STACKS,
                .wakings = PERF_ADVICE_ON_WAKINGS,
                .losses = PERF_ADVICE_ON_LOSSES},
};

static const struct note_kind outside_time = {"sample", "left out for being outside --time", NULL};

void resolver_init(struct resolver *resolver, struct perf_stage *stage,
                   const struct metadata *metadata, const struct symbol_search *search,
                   const struct time_list *times)
{
    *resolver = (struct resolver){stage, metadata, times, .chain.machine = &resolver->machine,
                                  .waits.keys.max_bytes = MAX_KNOWN_WAIT_BYTES};
    machine_init(&resolver->machine, search, &metadata->system);
    frames_init(&resolver->frames, &resolver->machine, &stage->naming);
    if (stage->waiting) {
        stage->reorder.is_bypassed = true; /* until a sample has a cookie */
        waiting_expect_lifetimes(stage->waiting);
        waiting_limit_times(stage->waiting, times);
        stage->account.is_of_some_times = times->intervals.count > 0;
    }
}

void resolver_deinit(struct resolver *resolver)
{
    memo_deinit(&resolver->counter_values);
    memo_deinit(&resolver->waits);
    buffer_deinit(&resolver->key);
    array_deinit(&resolver->events);
    frames_deinit(&resolver->frames);
    callchain_deinit(&resolver->chain);
    machine_deinit(&resolver->machine);
}

static struct str comm_of(const struct resolver *resolver, const struct machine_thread *thread)
{
    return thread->comm == NO_NAME ? STR("") : names_text(&resolver->machine.comms, thread->comm);
}

/* As in perf script, a thread whose name was not recorded is ":2209". */
static name_id label_thread(struct resolver *resolver, const struct machine_thread *thread)
{
    char pid[sizeof "-2147483648"];
    char tid[sizeof ":-2147483648"];
    snprintf(pid, sizeof pid, "%" PRId32, (int32_t)thread->pid);
    snprintf(tid, sizeof tid, ":%" PRId32, (int32_t)thread->tid);
    struct str comm = thread->comm == NO_NAME ? str_from(tid) : str_trim(comm_of(resolver, thread));

    struct perf_stage *stage = resolver->stage;
    name_id label =
        naming_task(&stage->naming, &(struct perf_task){comm, str_from(pid), str_from(tid + 1)});
    if (label == NO_NAME)
        return sink_name(stage->sink, STR(UNKNOWN_FRAME));
    const struct machine_thread *first = machine_find_thread(&resolver->machine, thread->pid);
    if (first && first->comm != NO_NAME && sink_writes_header(stage->sink))
        perf_account_name_process(&stage->account, label,
                                  sink_name(stage->sink, comm_of(resolver, first)));
    return label;
}

static struct task_ref refer_to(struct resolver *resolver, struct machine_thread *thread)
{
    if (thread->label == NO_NAME)
        thread->label = label_thread(resolver, thread);
    return (struct task_ref){thread->tid, perf_stage_root(resolver->stage, thread->label)};
}

static struct machine_thread *thread_of(struct resolver *resolver, const struct record *record)
{
    if (record->kind == SAMPLE_RECORD && record->sample.may_swap_ids) {
        struct machine_thread *swapped = machine_find_thread(&resolver->machine, record->pid);
        if (swapped && swapped->pid == record->tid)
            return swapped;
    }
    return machine_thread(&resolver->machine, record->pid, record->tid);
}

/* The stage learns of an event with its first sample, so that the first to be sampled is folded. */
static const struct resolved_event *resolve_event(struct resolver *resolver, uint32_t index)
{
    array_extend(&resolver->events, index + 1);
    struct resolved_event *event = &resolver->events.items[index];
    if (event->is_known)
        return event;

    const struct metadata *metadata = resolver->metadata;
    struct buffer name = {0};
    metadata_print_event(metadata, index, &name);
    bool is_switch = sched_event_kind(event_name_split(buffer_str(&name)).counter) == TASK_SWITCH;
    *event = (struct resolved_event){
        .is_known = true,
        .id = perf_stage_event(resolver->stage, buffer_str(&name)),
        .prev_pid = metadata_find_field(metadata, index, "prev_pid"),
        .prev_state = metadata_find_field(metadata, index, "prev_state"),
        .other_pid = metadata_find_field(metadata, index, is_switch ? "next_pid" : "pid"),
    };
    buffer_deinit(&name);
    return event;
}

static void read_sched_facts(struct resolver *resolver, const struct resolved_event *event,
                             enum task_event_kind role, struct str raw, struct sched_facts *facts)
{
    uint64_t other;
    uint64_t prev = 0;
    uint64_t state = SLEEPING_STATES;
    facts->are_known = tracepoint_read(event->other_pid, raw, &other) &&
                       (role != TASK_SWITCH || (tracepoint_read(event->prev_pid, raw, &prev) &&
                                                tracepoint_read(event->prev_state, raw, &state)));
    facts->state = state & SLEEPING_STATES ? TASK_BLOCKED : TASK_PREEMPTED;
    facts->kernel_tid = (uint32_t)prev;
    struct machine_thread *known = machine_find_thread(&resolver->machine, (uint32_t)other);
    facts->other = known ? refer_to(resolver, known) : (struct task_ref){(uint32_t)other};
}

static struct growing_stack start_stack(const struct resolver *resolver,
                                        const struct machine_thread *thread, stack_id root)
{
    return (struct growing_stack){root, .in_java = comm_is_java(comm_of(resolver, thread))};
}

/* Returns whether the same addresses will always give this stack. */
static bool find_stack(struct resolver *resolver, const struct sample_record *recorded,
                       const struct machine_thread *thread, struct perf_sample *sample)
{
    const struct recorded_event *event = &resolver->metadata->events.items[recorded->event];
    if (!callchain_read_sample(&resolver->chain, recorded, &event->attributes,
                               machine_maps(&resolver->machine, thread)))
        resolver->refusal = "only x86-64 and arm64 stacks can be unwound here";
    struct growing_stack stack =
        start_stack(resolver, thread, recorded->cookie ? EMPTY_STACK : sample->task.root);
    frames_push_chain(&resolver->frames, &resolver->chain, &stack);
    sample->stack = stack.id;
    sample->leaf = stack.leaf;
    sample->cookie = stack.is_cut ? 0 : recorded->cookie;
    return !stack.may_change && resolver->chain.parts.count;
}

/* For a sample of the scheduler whose chain is all that decides its stack. */
static void find_wait_stack(struct resolver *resolver, const struct sample_record *recorded,
                            const struct machine_thread *thread, struct perf_sample *sample)
{
    uint32_t context[] = {sample->task.root, machine_maps(&resolver->machine, thread)->generation,
                          resolver->machine.kernel.generation};
    buffer_set(&resolver->key, KEY_OF(context));
    buffer_add(&resolver->key, recorded->chain);
    bool is_new;
    struct known_wait *known = memo_get(&resolver->waits, buffer_str(&resolver->key), &is_new);

    struct chain_counts *counts = &resolver->chain.counts;
    if (known->stack != EMPTY_STACK) {
        sample->stack = known->stack;
        counts->by_frame_pointer += known->by_frame_pointer;
        counts->without_callers += known->without_callers;
        return;
    }
    struct chain_counts before = *counts;
    if (find_stack(resolver, recorded, thread, sample))
        *known = (struct known_wait){sample->stack,
                                     (uint32_t)(counts->by_frame_pointer - before.by_frame_pointer),
                                     (uint32_t)(counts->without_callers - before.without_callers)};
}

static bool has_chain_alone(const struct sample_record *sample)
{
    return sample->has_chain && !sample->cookie && !sample->calls.len && !sample->user.abi;
}

/* `index` is the metadata's event, and is the record's own unless the record has readings. */
static void add_sample(struct resolver *resolver, const struct record *record,
                       struct machine_thread *thread, uint32_t index, uint64_t period)
{
    struct perf_stage *stage = resolver->stage;
    const struct perf_event_attr *attributes = &resolver->metadata->events.items[index].attributes;
    const struct resolved_event *event = resolve_event(resolver, index);
    struct perf_sample sample = {
        .event = event->id,
        .cpu = record->sample.cpu,
        .task = refer_to(resolver, thread),
        .at = stage->sink->at,
        .time = (int64_t)record->time,
        .has_time = record->time != 0,
        .period = period ? period : 1,
    };
    enum task_event_kind role = perf_event_at(&stage->events, event->id)->role;
    bool is_of_scheduler = role == TASK_LEAVING || role == TASK_SWITCH || role == TASK_WAKING;
    if (is_of_scheduler && has_chain_alone(&record->sample))
        find_wait_stack(resolver, &record->sample, thread, &sample);
    else if (perf_stage_needs_stack(stage, event->id))
        find_stack(resolver, &record->sample, thread, &sample);

    if (role == TASK_SAMPLED && attributes->freq && attributes->sample_freq)
        sample.length = NS_PER_SECOND / attributes->sample_freq;
    if (task_event_has_fields(role))
        read_sched_facts(resolver, event, role, record->sample.raw, &sample.sched);
    perf_stage_add_sample(stage, &sample);
}

/* How far a counter has moved since it was last read. An inherited one counts for each thread. */
static uint64_t advance_counter(struct resolver *resolver, uint64_t id, uint32_t tid,
                                uint64_t value)
{
    uint64_t key[] = {id, tid};
    bool is_new;
    uint64_t *last = memo_get(&resolver->counter_values, KEY_OF(key), &is_new);
    uint64_t difference = value - *last;
    *last = value;
    return difference;
}

/* With -e '{a,b}:S', one record is a sample of each event in the group that has moved. */
static void take_readings(struct resolver *resolver, const struct record *record,
                          struct machine_thread *thread, bool is_wanted)
{
    const struct readings *readings = &record->sample.readings;
    for (struct str rest = readings->entries; rest.len;
         rest = str_skip(rest, readings->entry_size)) {
        uint64_t id = word_at(rest, readings->id_index);
        uint32_t event = metadata_event_of(resolver->metadata, id);
        if (event == NO_EVENT)
            continue;
        uint32_t tid = resolver->metadata->events.items[event].attributes.inherit ? thread->tid : 0;
        uint64_t difference = advance_counter(resolver, id, tid, word_at(rest, 0));
        if (difference && is_wanted)
            add_sample(resolver, record, thread, event, difference);
    }
}

/* The sums of perf record --off-cpu have times near 2^64, so that they sort last. */
static int64_t limit_time(uint64_t time)
{
    return time < INT64_MAX ? (int64_t)time : INT64_MAX - 1;
}

/* A wait may begin outside --time, so the waiting stage gets every sample. */
static void take_sample(struct resolver *resolver, const struct record *record)
{
    const struct sample_record *sample = &record->sample;
    struct perf_stage *stage = resolver->stage;
    if (sample->mode == PERF_RECORD_MISC_GUEST_KERNEL ||
        sample->mode == PERF_RECORD_MISC_GUEST_USER)
        resolver->refusal = "this recording has samples of a virtual machine's guest";
    bool is_wanted = stage->waiting || time_list_has(resolver->times, limit_time(record->time));
    if (!is_wanted) {
        stage->sink->records++;
        sink_note(stage->sink, &outside_time);
    }

    struct machine_thread *thread = thread_of(resolver, record);
    if (sample->readings.entries.len)
        take_readings(resolver, record, thread, is_wanted);
    else if (is_wanted)
        add_sample(resolver, record, thread, sample->event, sample->period);
}

static void take_chain(struct resolver *resolver, const struct record *record)
{
    struct machine_thread *thread = thread_of(resolver, record);
    callchain_read_deferred(&resolver->chain, &record->chain,
                            machine_maps(&resolver->machine, thread));
    struct growing_stack stack = start_stack(resolver, thread, refer_to(resolver, thread).root);
    frames_push_chain(&resolver->frames, &resolver->chain, &stack);
    perf_stage_add_chain(
        resolver->stage,
        &(struct deferred_chain){record->tid, record->chain.cookie, stack.id, stack.leaf});
}

/* With no time, perf is listing the threads that were there, and not all of those are recorded. */
static enum task_event_kind kind_of_comm(const struct metadata *metadata,
                                         const struct record *record)
{
    if (record->time)
        return record->comm.is_exec ? TASK_EXEC : TASK_OTHER;
    bool is_recorded =
        !is_unstarted_command(record->comm.name) && metadata_is_target(metadata, record->tid);
    return is_recorded ? TASK_EXISTS : TASK_OTHER;
}

/* Any record but a sample or a chain. Returns what it means to the waiting stage. */
static enum task_event_kind take_side_band(struct resolver *resolver, const struct record *record)
{
    switch (record->kind) {
    case SWITCH_RECORD:
        return record->change.is_out ? TASK_SWITCH_OUT : TASK_SWITCH_IN;
    case COMM_RECORD:
        machine_name_thread(&resolver->machine, record->pid, record->tid, record->comm.name);
        return kind_of_comm(resolver->metadata, record);
    case FORK_RECORD:
        machine_fork(&resolver->machine, &record->fork);
        return record->time ? TASK_FORK : TASK_OTHER;
    case EXIT_RECORD:
        machine_exit(&resolver->machine, record->pid, record->tid);
        return TASK_EXIT;
    case LOSS_RECORD:
        if (!record->loss.is_of_buffer) {
            resolver->lost_by_events += record->loss.count;
            return TASK_OTHER;
        }
        resolver->lost_in_buffers += record->loss.count;
        return TASK_LOSS;
    default:
        machine_map(&resolver->machine, &record->mapping);
        return TASK_OTHER;
    }
}

static void add_task_event(struct resolver *resolver, const struct record *record,
                           enum task_event_kind kind, uint64_t silence)
{
    struct task_event event = {kind, .time = record->time < INT64_MAX ? (int64_t)record->time : 0,
                               .pid = record->pid, .at = resolver->stage->sink->at};
    if (kind == TASK_FORK)
        event.other = refer_to(resolver, thread_of(resolver, record));
    else if (kind == TASK_LOSS)
        task_event_backdate(&event, silence);
    else if (kind != TASK_OTHER)
        event.task = refer_to(resolver, thread_of(resolver, record));
    if (kind == TASK_SWITCH_OUT && record->change.is_preempted)
        event.state = TASK_PREEMPTED;
    event.is_where_sampled = event.state == TASK_PREEMPTED && resolver->metadata->samples_waits;
    perf_stage_add_task_event(resolver->stage, &event);
}

bool resolver_push(struct resolver *resolver, const struct record *record)
{
    machine_set_time(&resolver->machine, record->time);
    resolver->stage->reorder.trusts_order = resolver->metadata->samples_waits;
    uint64_t silence = 0;
    if (resolver->stage->waiting)
        silence = perf_stage_follow_buffer(resolver->stage, record->buffer, (int64_t)record->time);
    if (record->kind == SAMPLE_RECORD) {
        take_sample(resolver, record);
    } else if (record->kind == CHAIN_RECORD) {
        take_chain(resolver, record);
    } else {
        enum task_event_kind kind = take_side_band(resolver, record);
        if (resolver->stage->waiting)
            add_task_event(resolver, record, kind, silence);
    }
    return !resolver->refusal;
}

/* An event may have been recorded and have no sample. Nobody should be told to add that event. */
static void describe_events(struct resolver *resolver)
{
    struct perf_stage *stage = resolver->stage;
    array_for_each(event, &resolver->metadata->events) {
        const struct perf_event_attr *attributes = &event->attributes;
        if (attributes->context_switch)
            waiting_expect_switch_records(stage->waiting);
        if (sched_event_kind(event_name_split(event->name).counter) == TASK_WAKING)
            stage->advice.waiting.wakings = NULL;
        if (attributes->type == PERF_TYPE_SOFTWARE &&
            attributes->config == PERF_COUNT_SW_CONTEXT_SWITCHES && attributes->exclude_kernel)
            stage->advice.waiting.stacks = PERF_ADVICE_ON_PRIVILEGE;
    }
}

void resolver_finish(struct resolver *resolver)
{
    struct sink *sink = resolver->stage->sink;
    if (resolver->stage->waiting)
        describe_events(resolver);
    perf_stage_end_file(resolver->stage);

    /* From 6.1, perf ends a recording with each event's losses, which the buffers reported too. */
    uint64_t in_buffers = resolver->lost_in_buffers;
    uint64_t by_events = resolver->lost_by_events;
    uint64_t lost_count = in_buffers > by_events ? in_buffers : by_events;
    notes_count(&sink->notes, resolver->stage->advice.lost, lost_count, sink->at);

    const struct chain_counts *chains = &resolver->chain.counts;
    struct facts *missing = &resolver->stage->account.given.missing;
    if (lost_count)
        facts_add(missing, STR("lost samples"), lost_count);
    if (chains->cut || chains->stuck || chains->broken)
        facts_add(missing, STR("cut stacks"), chains->cut + chains->stuck + chains->broken);
    callchain_add_notes(&resolver->chain, &sink->notes, sink->at);
    modules_catch_up(&resolver->machine.modules);
    machine_add_notes(&resolver->machine, &sink->notes);
}
