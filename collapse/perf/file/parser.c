#include "collapse/perf/file/parser.h"

#include "collapse/perf/file/recording.h"
#include "collapse/perf/resolve/backlog.h"
#include "collapse/perf/resolve/leaves.h"
#include "collapse/perf/resolve/stacks.h"
#include "collapse/perf/resolve/waits.h"
#include "collapse/perf/stage/events.h"
#include "collapse/signatures.h"
#include "common/base/cursor.h"

struct parser {
    const struct perfdata_settings *settings;
    struct perf_events events;
    struct perf_scheduler scheduler;
};

/* What lasts for one file. */
struct pass {
    const struct perfdata_settings *settings;
    struct perf_events *events;
    struct recording recording;
    struct machine machine;
    struct stacks stacks;
    struct backlog backlog;
    struct leaves leaves;
    struct time_ranges times;
    struct recorded_waits waits; /* zeroed without --off-cpu and --wall */

    ARRAY(event_id) event_ids; /* plus one, for each recorded event that has begun */
    struct names counter_keys;
    ARRAY(uint64_t) counter_values;
    uint64_t lost_in_buffers;
    uint64_t lost_by_events;
};

static const struct note_kind outside_time = {"sample", "left out for being outside --time", NULL};
static const struct note_kind lost = {"sample", "lost by perf while it recorded",
                                      "record with a larger -m or a lower -F"};

/* An event is added with its first sample, so that the first to be sampled is folded. */
static event_id find_event(struct pass *pass, uint32_t recorded)
{
    array_extend(&pass->event_ids, recorded + 1);
    if (!pass->event_ids.items[recorded]) {
        struct buffer name = {0};
        metadata_event_name(&pass->recording.metadata, recorded, &name);
        pass->event_ids.items[recorded] = perf_events_find(pass->events, buffer_str(&name)) + 1;
        buffer_deinit(&name);
    }
    return pass->event_ids.items[recorded] - 1;
}

static const struct perf_event_attr *attributes_of(const struct pass *pass, uint32_t event)
{
    return &pass->recording.metadata.events.items[event].attributes;
}

static void count_sample(struct pass *pass, const struct record *record, uint32_t recorded,
                         uint64_t period)
{
    struct perf_events *events = pass->events;
    event_id event = find_event(pass, recorded);
    struct perf_sample sample = {event, .count = 1, .period = weight_of(period ? period : 1),
                                 .has_time = record->time != 0, .time = (int64_t)record->time};
    if (pass->waits.scheduler) {
        recorded_waits_take_sample(&pass->waits, record, recorded, &sample);
        return;
    }
    stack_id root = events->list.items[event].root;
    if (backlog_offer(&pass->backlog, &sample, root) ||
        leaves_offer(&pass->leaves, event, period ? period : 1))
        return;
    struct partial_stack stack = stacks_push(&pass->stacks, root);
    sample.leaf_lacks_symbol = stack.lacks_symbol;
    perf_events_add_at(events, &sample, stack.id, events->sink->at);
}

/* How far the counter has moved since it was last read. An inherited one counts for each thread. */
static uint64_t advance_counter(struct pass *pass, uint64_t id, uint32_t tid, uint64_t value)
{
    uint64_t key[] = {id, tid};
    name_id counter = names_intern(&pass->counter_keys, KEY_OF(key));
    array_extend(&pass->counter_values, counter + 1);
    uint64_t difference = value - pass->counter_values.items[counter];
    pass->counter_values.items[counter] = value;
    return difference;
}

/* With -e '{a,b}:S', one record is a sample of each event in the group that has moved. */
static void count_readings(struct pass *pass, const struct record *record, bool is_wanted)
{
    const struct readings *readings = &record->sample.readings;
    for (struct str rest = readings->entries; rest.len;
         rest = str_skip(rest, readings->entry_size)) {
        uint64_t id = word_at(rest, readings->id_index);
        uint32_t event = metadata_event_of(&pass->recording.metadata, id);
        if (event == NO_EVENT)
            continue;
        uint32_t tid = attributes_of(pass, event)->inherit ? record->tid : 0;
        uint64_t difference = advance_counter(pass, id, tid, word_at(rest, 0));
        if (difference && is_wanted)
            count_sample(pass, record, event, difference);
    }
}

/* A wait may begin outside --time, so the waiting stage gets every sample. */
static void take_sample(struct pass *pass, const struct record *record)
{
    struct sink *sink = pass->events->sink;
    bool is_wanted = pass->waits.scheduler || time_ranges_have(&pass->times, record->time);
    if (!is_wanted) {
        sink->records++;
        sink_note(sink, &outside_time);
    } else if (!pass->waits.scheduler) {
        stacks_read(&pass->stacks, record);
    }

    if (record->sample.readings.entries.len)
        count_readings(pass, record, is_wanted);
    else if (is_wanted)
        count_sample(pass, record, record->sample.event, record->sample.period);
}

/* Exchanges the record's pid and tid, if only that makes it a known thread. */
static void order_ids(struct machine *machine, struct record *record)
{
    const struct machine_thread *thread = machine_find_thread(machine, record->pid);
    if (thread && thread->pid == record->tid) {
        record->pid = thread->pid;
        record->tid = thread->tid;
    }
}

static void update_machine(struct machine *machine, const struct record *record)
{
    const struct mapping_record *mapping = &record->mapping;
    enum mapping_kind kind = record_maps_kernel(record) ? MAPPING_KERNEL : MAPPING_USER;
    if (record->type == PERF_RECORD_COMM)
        machine_name_thread(machine, record->pid, record->tid, record->comm);
    else if (record->type == PERF_RECORD_FORK)
        machine_fork(machine,
                     &(struct recorded_fork){record->pid, record->tid, record->fork.parent_pid,
                                             record->fork.parent_tid,
                                             record->misc & PERF_RECORD_MISC_COMM_EXEC});
    else if (record->type == PERF_RECORD_EXIT)
        machine_exit(machine, record->pid, record->tid);
    else
        machine_map(machine,
                    &(struct recorded_mapping){
                        record->type == PERF_RECORD_KSYMBOL ? MAPPING_KSYMBOL : kind, record->pid,
                        record->tid, record->time, mapping->start, mapping->size,
                        mapping->file_offset, mapping->is_executable, mapping->is_removal,
                        mapping->build_id, mapping->file, mapping->path});
}

static void take_record(struct pass *pass, struct record *record)
{
    if (record->type == PERF_RECORD_SAMPLE && record->sample.may_swap_ids)
        order_ids(&pass->machine, record);
    if (record_maps_kernel(record))
        backlog_clear(&pass->backlog);

    if (record->type == PERF_RECORD_SAMPLE)
        take_sample(pass, record);
    else if (record->type == PERF_RECORD_LOST)
        pass->lost_in_buffers += record->lost;
    else if (record->type == PERF_RECORD_LOST_SAMPLES)
        pass->lost_by_events += record->misc & MISC_LOST_TO_FILTER ? 0 : record->lost;
    else if (!record_is_switch(record->type))
        update_machine(&pass->machine, record);

    if (pass->waits.scheduler && record->type != PERF_RECORD_SAMPLE)
        recorded_waits_take_side_band(&pass->waits, record);
}

/* From 6.1, perf ends a recording with each event's losses, which the buffers reported too. */
static void note_losses(const struct pass *pass, struct sink *sink)
{
    uint64_t in_buffers = pass->lost_in_buffers;
    uint64_t by_events = pass->lost_by_events;
    notes_count(&sink->notes, &lost, in_buffers > by_events ? in_buffers : by_events, sink->at);
}

static struct time_ranges choose_times(const struct time_ranges *given, struct source *source)
{
    uint64_t first = 0;
    uint64_t last = 0;
    if (given->are_percentages)
        recording_find_span(source, &first, &last);
    return time_ranges_resolve(given, first, last);
}

static void pass_init(struct pass *pass, struct parser *parser, struct source *source)
{
    *pass = (struct pass){.settings = parser->settings, .events = &parser->events};
    pass->times = choose_times(&parser->settings->time, source);
    recording_open(&pass->recording, source, parser->events.sink);
    machine_init(&pass->machine, &parser->settings->search, &pass->recording.metadata.system);
    recorded_system_set_dates(&pass->recording.metadata.system, source->fd);
    stacks_init(&pass->stacks, parser->settings, &pass->recording, &pass->machine,
                &parser->events.naming);
    bool may_use_threads = parser->settings->sample.threads > 1;
    pass->recording.batches.may_use_thread = may_use_threads;
    pass->machine.modules.may_use_thread = may_use_threads;
    pass->backlog = (struct backlog){&pass->stacks, pass->events};
    pass->leaves = (struct leaves){&pass->stacks, pass->events, may_use_threads};
    if (parser->scheduler.stage) {
        pass->recording.batches.wants_switches = true;
        recorded_waits_start_file(&pass->waits, &parser->scheduler, &pass->stacks, &pass->times);
    }
}

static void pass_deinit(struct pass *pass)
{
    array_deinit(&pass->times.list);
    array_deinit(&pass->event_ids);
    names_deinit(&pass->counter_keys);
    array_deinit(&pass->counter_values);
    stacks_deinit(&pass->stacks);
    machine_deinit(&pass->machine);
    recording_close(&pass->recording);
}

static void read_file(void *state, struct source *source)
{
    struct parser *parser = state;
    struct sink *sink = parser->events.sink;
    struct pass pass;
    pass_init(&pass, parser, source);
    for (struct record record; recording_next(&pass.recording, &record);)
        take_record(&pass, &record);

    backlog_clear(&pass.backlog);
    leaves_finish(&pass.leaves);
    if (pass.waits.scheduler)
        recorded_waits_end_file(&pass.waits);
    note_losses(&pass, sink);
    stacks_note_frame_pointers(&pass.stacks);
    machine_add_notes(&pass.machine, &sink->notes);
    pass_deinit(&pass);
}

static void *create(const void *settings, struct sink *sink)
{
    struct parser *parser = memory_new(1, sizeof *parser);
    parser->settings = settings;
    perf_events_init(&parser->events, &parser->settings->sample, sink);
    perf_scheduler_init(&parser->scheduler, &parser->events, &perfdata_waiting_advice);
    return parser;
}

static void finish(void *state)
{
    struct parser *parser = state;
    perf_events_finish(&parser->events);
}

static void destroy(void *state)
{
    struct parser *parser = state;
    perf_scheduler_deinit(&parser->scheduler);
    perf_events_deinit(&parser->events);
    free(parser);
}

const struct format perfdata_format = {
    .signature = &perfdata_signature,
    .record = "sample",
    .settings_size = sizeof(struct perfdata_settings),
    .refuses_at_once = true,
    .create = create,
    .finish = finish,
    .destroy = destroy,
    .read = read_file,
    .directory_entry = "data",
};
