/* Samples through perf_event_open(): sizes the rings, and passes the counters' records on. */
#include <inttypes.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "collapse/perf/live/counters.h"
#include "collapse/perf/live/polling/supplement.h"
#include "collapse/perf/live/rings.h"
#include "collapse/perf/live/sampler.h"
#include "collapse/perf/live/shortfall.h"
#include "collapse/perf/live/targets.h"
#include "common/io/source.h"

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

/* Rings take time to set up, so only an event that comes in floods gets very large ones. */
#define USUAL_RING_SIZE (8 * MIB)
#define FLOOD_RING_SIZE (32 * MIB)
#define MAX_ALL_RINGS (64 * MIB)
#define MIN_RING_SIZE (1 * MIB)
#define MIN_SAMPLES_PER_RING 32

/* The kernel shortens a copy that does not fit into a record. */
#define MAX_COPY_SIZE (64 * KIB - 8)

/* The clocks are read ten times a second, or less often if that would take a hundredth of it. */
#define MIN_READING_GAP (NS_PER_SECOND / 10)
#define READING_GAP_PER_COUNTER 100000

#define MAX_MEMO_BYTES (4 * MIB)

/* The counter that a thread's records on one CPU are taken from. */
struct owner {
    uint64_t counter;
    uint64_t last_seen;
};

struct perf_sampler {
    struct recording *recording;
    event_list events;
    struct rings rings;
    struct supplement supplement;
    struct counters counters;

    MEMO(struct owner) owners; /* by tid and CPU */
    struct names processes;    /* under --no-children, the pids that are recorded */
    MEMO(bool) in_exec;        /* by tid */
    uint64_t setuid_programs;
    uint64_t throttles;

    struct shortfall shortfall; /* its period is 0 where nothing is to be made up */
    uint64_t started_threads;
    uint64_t counted; /* by the clocks, in ns */
    int64_t counted_at;
};

/* The samples that a busy CPU yields in a second. 0 for an event whose hits may come in floods. */
static uint64_t rate_of(const struct perf_event_attr *event)
{
    if (event->freq)
        return event->sample_freq;
    bool is_clock = event->type == PERF_TYPE_SOFTWARE && event->config <= PERF_COUNT_SW_TASK_CLOCK;
    return is_clock ? NS_PER_SECOND / event->sample_period + 1 : 0;
}

static size_t choose_ring_size(const struct perf_sampler *sampler)
{
    if (sampler->recording->settings->ring_size)
        return sampler->recording->settings->ring_size;
    uint64_t rate = rate_of(&array_last(&sampler->events).attributes);
    size_t size = rate && rate / 2 < DEFAULT_FREQUENCY ? USUAL_RING_SIZE : FLOOD_RING_SIZE;
    size_t cpus = (size_t)sysconf(_SC_NPROCESSORS_ONLN);
    while (size > MIN_RING_SIZE && size * cpus > MAX_ALL_RINGS)
        size /= 2;
    return size;
}

static size_t clamp(size_t value, size_t least, size_t most)
{
    return value < least ? least : value > most ? most : value;
}

/*
 * Each sample takes the whole size of the copy in the ring, however short the stack. So the copy is
 * as large as lets the ring hold the wanted number of samples. In a small ring it still gets the
 * size that most stacks need, since a cut stack is a certain loss and an overflow a possible one.
 */
static uint32_t choose_copy_size(const struct perf_event_attr *event, bool is_of_waits,
                                 size_t ring_size)
{
    size_t samples = rate_of(event) / 8 + 1; /* an eighth of a second */
    size_t needed = 32 * KIB;
    if (is_of_waits) {
        samples = 2048;
        needed = 8 * KIB;
    } else if (!rate_of(event)) { /* page faults may come a microsecond apart */
        samples = 4096;
        needed = 2 * KIB;
    }
    size_t least = clamp(ring_size / MIN_SAMPLES_PER_RING, 1 * KIB, needed);
    return (uint32_t)clamp(ring_size / samples, least, MAX_COPY_SIZE) / 8 * 8;
}

static void open_rings(struct perf_sampler *sampler)
{
    const struct live_settings *settings = sampler->recording->settings;
    rings_open(&sampler->rings, choose_ring_size(sampler));
    size_t size = sampler->rings.size;
    if (size < settings->ring_size)
        notes_remark(&sampler->recording->sink->notes,
                     "the buffers have only %zu KiB each; raise ulimit -l", size / KIB);

    uint32_t given = settings->call_graph.copy_size;
    array_for_each(event, &sampler->events) {
        struct perf_event_attr *attributes = &event->attributes;
        if (attributes->sample_type & PERF_SAMPLE_STACK_USER)
            attributes->sample_stack_user =
                given ? given : choose_copy_size(attributes, event != sampler->events.items, size);
        if (attributes->sample_stack_user >= size)
            fail(STATUS_MISUSE,
                 "a buffer of %zu KiB holds no sample; raise --mmap-pages and "
                 "ulimit -l, or copy less with --call-graph",
                 size / KIB);
        notes_total(&sampler->recording->sink->notes,
                    "%s copies %" PRIu32 " bytes of stack into buffers of %zu KiB",
                    buffer_cstr(&event->name), attributes->sample_stack_user, size / KIB);
    }
}

static void add_events(struct perf_sampler *sampler)
{
    struct buffer ids = {0};
    for (uint32_t index = 0; index < sampler->events.count; index++) {
        const struct kernel_event *event = &sampler->events.items[index];
        ids.len = 0;
        array_for_each(counter, &sampler->counters.list) {
            if (counter->event == index)
                buffer_add(&ids, KEY_OF(counter->id));
        }
        recording_add_event(sampler->recording, &event->attributes, buffer_str(&event->name),
                            buffer_str(&ids));
    }
    buffer_deinit(&ids);
}

/* The threads are listed once the counters are on, so that a new one is listed or is reported. */
static void begin_on_running_targets(struct perf_sampler *sampler)
{
    int64_t start = nanoseconds_now(CLOCK_MONOTONIC);
    counters_control(&sampler->counters, PERF_EVENT_IOC_ENABLE);
    target_list threads = {0};
    targets_list(sampler->recording->settings, &threads);
    targets_describe(sampler->recording, &threads);

    /* A thread that was being created during the first call has inherited counters that are off. */
    counters_control(&sampler->counters, PERF_EVENT_IOC_ENABLE);
    recording_mark_time(sampler->recording, start);
    supplement_begin(&sampler->supplement, &threads, start);
    array_deinit(&threads);
}

/* Waits, and a clock that is confined to user code, have switches to tell how long threads ran. */
static void init_shortfall(struct perf_sampler *sampler, const struct command *command)
{
    const struct live_settings *settings = sampler->recording->settings;
    const struct perf_event_attr *clock = &sampler->events.items[0].attributes;
    if (live_wants_cpu_time(settings) && !clock->context_switch && !settings->all_cpus)
        sampler->shortfall = (struct shortfall){sampler->recording,
                                                settings->pids.count ? settings->pids.items[0]
                                                                     : (uint32_t)command->pid,
                                                clock_period(clock)};
}

static void *start(struct recording *recording, struct command *command, struct buffer *refusal)
{
    event_list events = {0};
    if (!event_list_choose(&events, recording, refusal))
        return NULL;
    struct perf_sampler *sampler = memory_new(1, sizeof *sampler);
    *sampler = (struct perf_sampler){
        recording, events, .counters = {recording->settings, &sampler->events, &sampler->rings},
        .owners.keys.max_bytes = MAX_MEMO_BYTES, .in_exec.keys.max_bytes = MAX_MEMO_BYTES};
    counters_raise_limit(&sampler->counters);
    open_rings(sampler);
    counters_attach(&sampler->counters, command);
    add_events(sampler);
    supplement_init(&sampler->supplement, recording, command);
    init_shortfall(sampler, command);
    rings_start(&sampler->rings, &recording->metadata);

    if (!array_last(&events).attributes.exclude_kernel)
        targets_describe_kernel(recording);
    uint32_t command_pid = (uint32_t)command->pid;
    if (live_records_command(recording->settings))
        names_intern(&sampler->processes, KEY_OF(command_pid));
    else
        begin_on_running_targets(sampler);
    array_for_each(pid, &recording->settings->pids)
        names_intern(&sampler->processes, KEY_OF(*pid));
    return sampler;
}

/*
 * Of two counters of one event on a thread, the one that is seen first is believed. After a second
 * of silence another may take over, since the tid may then be a new thread's.
 */
static bool is_duplicate(struct perf_sampler *sampler, const struct ring_record *entry)
{
    const struct record *record = &entry->record;
    bool is_of_scheduler = record->kind == SAMPLE_RECORD && record->sample.event > 0;
    if (!sampler->counters.may_count_twice || is_of_scheduler || record->kind == LOSS_RECORD)
        return false;
    uint32_t key[] = {entry->writer, record->buffer};
    bool is_new;
    struct owner *owner = memo_get(&sampler->owners, KEY_OF(key), &is_new);
    if (!is_new && owner->counter != entry->counter &&
        record->time < owner->last_seen + NS_PER_SECOND)
        return true;
    *owner = (struct owner){entry->counter, record->time};
    return false;
}

/* Before Linux 5.13, threads cannot inherit a counter unless child processes do too. */
static bool is_of_unwanted_child(const struct perf_sampler *sampler, const struct record *record)
{
    return sampler->recording->settings->no_children && record->kind != LOSS_RECORD &&
           names_find(&sampler->processes, KEY_OF(record->pid)) == NO_NAME;
}

/* A thread's fork may have been lost, and some kernels also report wakers that are no targets. */
static void describe_stranger(struct recording *recording, const struct record *sample)
{
    struct machine *machine = &recording->resolver.machine;
    if (sample->tid == NO_TID || machine_find_thread(machine, sample->tid))
        return;
    struct target_thread thread = {sample->pid, sample->tid};
    if (!machine_find_thread(machine, sample->pid))
        targets_describe_maps(recording, thread);
    targets_describe_thread(recording, thread, sample->time);
}

/*
 * When a program gains rights, as sudo does, the kernel takes our counters off it. That looks like
 * an exec and then an exit, with nothing mapped in between.
 */
static void watch_for_setuid(struct perf_sampler *sampler, const struct record *record)
{
    bool is_exec = record->kind == COMM_RECORD && record->comm.is_exec;
    if (!is_exec && record->kind != MAPPING_RECORD && record->kind != EXIT_RECORD)
        return;
    bool is_new;
    bool *is_in_exec = memo_get(&sampler->in_exec, KEY_OF(record->tid), &is_new);
    if (*is_in_exec && record->kind == EXIT_RECORD && !sampler->recording->settings->all_cpus)
        sampler->setuid_programs++;
    *is_in_exec = is_exec;
}

/*
 * A thread misses less than a period on each CPU. More than that is no CPU time of its own, but for
 * instance time in which the host ran another virtual machine.
 */
static void make_up_shortfall(struct perf_sampler *sampler, uint64_t counted)
{
    uint64_t clocks =
        sampler->counters.list.count + sampler->started_threads * sampler->rings.list.count;
    if (sampler->shortfall.period)
        shortfall_make_up(&sampler->shortfall, counted, clocks * sampler->shortfall.period);
}

/* Samples arrive late, so a count is used only once the batches have caught up with it. */
static void follow_clocks(struct perf_sampler *sampler, int64_t batch_end)
{
    if (!sampler->shortfall.period || batch_end < sampler->counted_at)
        return;
    make_up_shortfall(sampler, sampler->counted);
    int64_t gap = MIN_READING_GAP + (int64_t)sampler->counters.list.count * READING_GAP_PER_COUNTER;
    if (batch_end - sampler->counted_at >= gap) {
        sampler->counted = counters_read(&sampler->counters).count;
        sampler->counted_at = nanoseconds_now(CLOCK_MONOTONIC);
    }
}

/* False after the last batch. */
static bool push_batch(struct perf_sampler *sampler)
{
    const struct batch *batch = rings_next(&sampler->rings);
    if (!batch)
        return false;
    array_for_each(entry, &batch->records) {
        const struct record *record = &entry->record;
        bool is_unwanted = is_of_unwanted_child(sampler, record);
        sampler->started_threads += record->kind == FORK_RECORD && !is_unwanted;
        if (record->kind == SAMPLE_RECORD) /* the count includes those that we drop */
            sampler->shortfall.sampled += record->sample.period;
        if (is_unwanted || is_duplicate(sampler, entry))
            continue;
        if (record->kind == SAMPLE_RECORD)
            describe_stranger(sampler->recording, record);
        watch_for_setuid(sampler, record);
        supplement_push(&sampler->supplement, record);
    }
    if (!sampler->rings.is_ending)
        supplement_catch_up(&sampler->supplement, batch->end);
    if (sampler->recording->settings->interval && !sampler->rings.is_ending)
        recording_mark_time(sampler->recording, batch->end);
    sampler->throttles += batch->throttles;
    follow_clocks(sampler, batch->end);
    return true;
}

static bool poll_rings(void *state)
{
    struct perf_sampler *sampler = state;
    push_batch(sampler);
    return live_records_command(sampler->recording->settings) ||
           counters_are_live(&sampler->counters);
}

static void note_gap(struct recording *recording, const struct note_kind *kind, const char *fact,
                     uint64_t count)
{
    notes_count(&recording->sink->notes, kind, count, recording->sink->at);
    if (count)
        facts_add(&recording->stage.account.given.missing, str_from(fact), count);
}

static void note_gaps(const struct perf_sampler *sampler)
{
    static const struct note_kind throttled = {"pause", "in sampling, which the kernel throttled",
                                               "lower -F, or raise -c"};
    static const struct note_kind forbidden = {
        "thread", "of descendants left out for having more rights than you", "run as root"};
    static const struct note_kind setuid = {"program", "left out for gaining rights, as sudo does",
                                            "run collapse-live itself with those rights"};
    note_gap(sampler->recording, &throttled, "throttled periods", sampler->throttles);
    note_gap(sampler->recording, &forbidden, "forbidden threads",
             sampler->counters.forbidden_threads);
    note_gap(sampler->recording, &setuid, "setuid programs", sampler->setuid_programs);
}

static void stop(void *state)
{
    struct perf_sampler *sampler = state;
    counters_control(&sampler->counters, PERF_EVENT_IOC_DISABLE);
    uint64_t end = (uint64_t)nanoseconds_now(CLOCK_MONOTONIC);
    rings_end(&sampler->rings);
    while (push_batch(sampler))
        continue;
    supplement_finish(&sampler->supplement, (int64_t)end);

    /* A ring reports a loss only with its next record, so the counters know of more. */
    struct reading total = counters_read(&sampler->counters);
    make_up_shortfall(sampler, total.count);
    recording_push(sampler->recording,
                   &(struct record){LOSS_RECORD, end, NO_TID, NO_TID, .loss = {total.lost}});
    shortfall_add_note(&sampler->shortfall);
    note_gaps(sampler);

    counters_deinit(&sampler->counters);
    rings_close(&sampler->rings);
    event_list_deinit(&sampler->events);
    names_deinit(&sampler->processes);
    memo_deinit(&sampler->owners);
    memo_deinit(&sampler->in_exec);
    free(sampler);
}

const struct sampler perf_sampler = {start, poll_rings, stop};
