#include "collapse/perf/records/record.h"

#include <sys/mman.h>

#include "common/base/cursor.h"

#define UNKNOWN_TASK UINT32_MAX

/* Sets of fields that take one word each, by where they stand in a record. */
#define BEFORE_SAMPLE_TIME (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID)
#define BEFORE_SAMPLE_ID (BEFORE_SAMPLE_TIME | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)
#define BETWEEN_TIME_AND_CPU (PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID)
#define BEFORE_SAMPLE_CPU (BEFORE_SAMPLE_ID | BETWEEN_TIME_AND_CPU)
#define AFTER_ID (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)
#define AFTER_TIME (PERF_SAMPLE_ID | AFTER_ID | PERF_SAMPLE_IDENTIFIER)

static size_t bits_in(uint64_t mask)
{
    size_t count = 0;
    for (; mask; mask &= mask - 1)
        count++;
    return count;
}

static uint64_t take_word_if(struct cursor *cursor, uint64_t is_there, uint64_t otherwise)
{
    return is_there ? cursor_u64(cursor) : otherwise;
}

/* Layouts differ from event to event, but perf sees to it that the id is in the same place. */
static uint64_t find_id(const struct metadata *metadata, const struct raw_record *raw)
{
    uint64_t fields = metadata->events.items[0].attributes.sample_type;
    size_t count = word_count(raw->body);
    bool is_sample = raw->type == PERF_RECORD_SAMPLE;

    size_t index = SIZE_MAX;
    if (fields & PERF_SAMPLE_IDENTIFIER)
        index = is_sample ? 0 : count - 1;
    else if (fields & PERF_SAMPLE_ID)
        index =
            is_sample ? bits_in(fields & BEFORE_SAMPLE_ID) : count - 1 - bits_in(fields & AFTER_ID);
    return index < count ? word_at(raw->body, index) : 0;
}

/* The records that perf makes up have the id 0, and the first event's layout. */
static uint32_t find_event(const struct metadata *metadata, const struct raw_record *raw)
{
    uint64_t id = metadata->events.count > 1 ? find_id(metadata, raw) : 0;
    uint32_t event = id ? metadata_event_of(metadata, id) : 0;
    return event == NO_EVENT && raw->type != PERF_RECORD_SAMPLE ? 0 : event;
}

static const struct perf_event_attr *attributes_of(const struct metadata *metadata, uint32_t event)
{
    return event < metadata->events.count ? &metadata->events.items[event].attributes : NULL;
}

static inline void take_task(struct cursor *cursor, struct record *record)
{
    record->pid = cursor_u32(cursor);
    record->tid = cursor_u32(cursor);
}

/* Alone: value, times, id, lost. In a group: count, times, then for each: value, id, lost. */
static struct readings take_readings(struct cursor *cursor, uint64_t format)
{
    size_t times =
        bits_in(format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
    size_t words = 1 + bits_in(format & (PERF_FORMAT_ID | READ_FORMAT_LOST));
    uint64_t count = 1;
    if (format & PERF_FORMAT_GROUP) {
        count = cursor_u64(cursor);
        cursor_array(cursor, times, WORD_SIZE);
        times = 0;
    }
    size_t entry_size = (words + times) * WORD_SIZE;
    struct readings readings = {cursor_array(cursor, count, entry_size), entry_size, 1 + times};
    return format & PERF_FORMAT_ID ? readings : (struct readings){0};
}

/* count, perhaps an index, the branches, and perhaps a word of counters for each */
static struct str take_branches(struct cursor *cursor, uint64_t flags)
{
    uint64_t count = cursor_u64(cursor);
    take_word_if(cursor, flags & BRANCHES_HAVE_INDEX, 0);
    struct str branches = cursor_array(cursor, count, BRANCH_WORDS * WORD_SIZE);
    if (flags & BRANCHES_HAVE_COUNTERS)
        cursor_array(cursor, count, WORD_SIZE);
    return branches;
}

static void take_user_state(struct cursor *cursor, const struct perf_event_attr *event,
                            struct user_state *user)
{
    *user =
        (struct user_state){take_word_if(cursor, event->sample_type & PERF_SAMPLE_REGS_USER, 0)};
    if (user->abi) {
        user->register_mask = event->sample_regs_user;
        user->registers = cursor_array(cursor, bits_in(user->register_mask), WORD_SIZE);
    }
    uint64_t room = take_word_if(cursor, event->sample_type & PERF_SAMPLE_STACK_USER, 0);
    if (room) {
        struct str stack = cursor_bytes(cursor, room);
        user->stack = str_head(stack, cursor_u64(cursor));
        user->is_stack_cut = user->stack.len == room;
    }
}

/* A chain may end in a marker and a cookie, in place of the user frames. */
static uint64_t take_cookie(struct str *chain)
{
    size_t count = word_count(*chain);
    if (count < 2 || word_at(*chain, count - 2) != CONTEXT_USER_DEFERRED)
        return 0;
    uint64_t cookie = word_at(*chain, count - 1);
    chain->len -= 2 * WORD_SIZE;
    return cookie;
}

/* Sets each field itself, since to clear the whole record first takes as long as all the rest. */
static void take_sample(struct cursor *cursor, const struct perf_event_attr *event,
                        struct record *record)
{
    struct sample_record *sample = &record->sample;
    uint64_t fields = event->sample_type;
    take_word_if(cursor, fields & PERF_SAMPLE_IDENTIFIER, 0);
    sample->address = take_word_if(cursor, fields & PERF_SAMPLE_IP, 0);
    if (fields & PERF_SAMPLE_TID)
        take_task(cursor, record);
    record->time = take_word_if(cursor, fields & PERF_SAMPLE_TIME, 0);
    cursor_array(cursor, bits_in(fields & BETWEEN_TIME_AND_CPU), WORD_SIZE);
    sample->cpu = UINT32_MAX;
    if (fields & PERF_SAMPLE_CPU)
        sample->cpu = cursor_u32(&(struct cursor){cursor_bytes(cursor, WORD_SIZE)});
    sample->period = take_word_if(cursor, fields & PERF_SAMPLE_PERIOD, event->sample_period);

    sample->readings = fields & PERF_SAMPLE_READ ? take_readings(cursor, event->read_format)
                                                 : (struct readings){0};
    sample->has_chain = fields & PERF_SAMPLE_CALLCHAIN;
    sample->chain = cursor_array(cursor, take_word_if(cursor, sample->has_chain, 0), WORD_SIZE);
    sample->cookie = take_cookie(&sample->chain);
    sample->raw = fields & PERF_SAMPLE_RAW ? cursor_bytes(cursor, cursor_u32(cursor)) : STR("");
    sample->may_swap_ids = false;
    struct str branches = fields & PERF_SAMPLE_BRANCH_STACK
                              ? take_branches(cursor, event->branch_sample_type)
                              : STR("");
    sample->calls = event_has_call_branches(event) ? branches : STR("");
    take_user_state(cursor, event, &sample->user);
}

/* From perf 6.16, --off-cpu writes through BPF, and only the raw field tells of the wait. */
static bool has_wait_in_raw(const struct recorded_event *event, const struct sample_record *sample)
{
    return event->is_off_cpu_time && sample->raw.len &&
           event->attributes.type == PERF_TYPE_SOFTWARE &&
           event->attributes.config == PERF_COUNT_SW_BPF_OUTPUT;
}

/* pid, tid; u64 ns, count, chain[count], cgroup. For a long wait, some perfs put the tid first. */
static bool take_wait_from_raw(struct record *record)
{
    struct sample_record *sample = &record->sample;
    struct cursor cursor = {sample->raw};
    take_task(&cursor, record);
    uint64_t period = cursor_u64(&cursor);
    struct str chain = cursor_array(&cursor, cursor_u64(&cursor), WORD_SIZE);
    *sample = (struct sample_record){.event = sample->event,
                                     .cpu = sample->cpu,
                                     .mode = sample->mode,
                                     .has_chain = true,
                                     .may_swap_ids = true,
                                     .period = period,
                                     .chain = chain};
    return !cursor.has_overrun;
}

bool record_knows_fields(const struct perf_event_attr *event)
{
    uint64_t fields = event->sample_type;
    uint64_t unknown = fields & ~KNOWN_SAMPLE_FIELDS;
    if (fields & PERF_SAMPLE_READ)
        unknown |= event->read_format & ~KNOWN_READ_FORMATS;
    if (fields & PERF_SAMPLE_BRANCH_STACK)
        unknown |= event->branch_sample_type & ~KNOWN_BRANCH_FLAGS;
    return !unknown;
}

/* A record that is no sample ends with the task, the time and the ids that a sample would have. */
static uint64_t time_by_layout(const struct perf_event_attr *event, const struct raw_record *raw)
{
    if (!event || !event->sample_id_all || !(event->sample_type & PERF_SAMPLE_TIME))
        return 0;
    size_t count = word_count(raw->body);
    size_t index = raw->type == PERF_RECORD_SAMPLE
                       ? bits_in(event->sample_type & BEFORE_SAMPLE_TIME)
                       : count - 1 - bits_in(event->sample_type & AFTER_TIME);
    return index < count ? word_at(raw->body, index) : 0;
}

/* Whether a switch record has its task and its time. All events agree on that. */
static bool has_timed_tasks(const struct metadata *metadata)
{
    const struct perf_event_attr *event = attributes_of(metadata, 0);
    return event && event->sample_id_all && (event->sample_type & PERF_SAMPLE_TID) &&
           (event->sample_type & PERF_SAMPLE_TIME);
}

/* A switch has only its task and time. In a CPU-wide one, the other task comes before them. */
static struct cursor switch_fields(const struct raw_record *raw)
{
    return (struct cursor){
        str_skip(raw->body, raw->type == PERF_RECORD_SWITCH_CPU_WIDE ? WORD_SIZE : 0)};
}

uint64_t record_peek_time(const struct metadata *metadata, const struct raw_record *raw)
{
    if (!record_type_is_switch(raw->type))
        return time_by_layout(attributes_of(metadata, find_event(metadata, raw)), raw);
    struct str fields = switch_fields(raw).rest;
    return has_timed_tasks(metadata) && word_count(fields) > 1 ? word_at(fields, 1) : 0;
}

uint32_t record_find_buffer(const struct metadata *metadata, const struct raw_record *raw)
{
    const struct perf_event_attr *event = attributes_of(metadata, 0);
    if (!event || !event->sample_id_all)
        return 0;
    if (event->sample_type & PERF_SAMPLE_CPU)
        event = attributes_of(metadata, find_event(metadata, raw));
    if (!event || !(event->sample_type & PERF_SAMPLE_CPU))
        return (uint32_t)find_id(metadata, raw);
    size_t index =
        raw->type == PERF_RECORD_SAMPLE
            ? bits_in(event->sample_type & BEFORE_SAMPLE_CPU)
            : word_count(raw->body) - 1 - bits_in(event->sample_type & PERF_SAMPLE_IDENTIFIER);
    return cursor_u32(&(struct cursor){str_skip(raw->body, index * WORD_SIZE)}) + 1;
}

static bool decode_switch(const struct metadata *metadata, const struct raw_record *raw,
                          struct record *record)
{
    record->kind = SWITCH_RECORD;
    record->change = (struct switch_record){raw->misc & PERF_RECORD_MISC_SWITCH_OUT,
                                            raw->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT};
    record->time = 0;
    struct cursor cursor = switch_fields(raw);
    if (has_timed_tasks(metadata)) {
        take_task(&cursor, record);
        record->time = cursor_u64(&cursor);
    }
    return !cursor.has_overrun;
}

static unsigned mode_of(const struct raw_record *raw)
{
    return raw->misc & PERF_RECORD_MISC_CPUMODE_MASK;
}

/* u8 size, padding[3], id[20] */
static struct str take_build_id(struct cursor *cursor)
{
    uint8_t size = (uint8_t)str_first(cursor_bytes(cursor, 4));
    return str_head(cursor_bytes(cursor, MAX_BUILD_ID), size);
}

static void take_mapping(struct cursor *cursor, const struct raw_record *raw, struct record *record)
{
    take_task(cursor, record);
    record->kind = MAPPING_RECORD;
    struct recorded_mapping *mapping = &record->mapping;
    *mapping = (struct recorded_mapping){
        .kind = mode_of(raw) == PERF_RECORD_MISC_KERNEL ? MAPPING_KERNEL : MAPPING_USER,
        .pid = record->pid,
        .tid = record->tid,
        .time = record->time,
        .is_executable = !(raw->misc & PERF_RECORD_MISC_MMAP_DATA),
    };
    mapping->start = cursor_u64(cursor);
    mapping->size = cursor_u64(cursor);
    mapping->file_offset = cursor_u64(cursor);
    if (raw->type == PERF_RECORD_MMAP2) {
        if (raw->misc & MISC_MMAP_HAS_BUILD_ID)
            mapping->build_id = take_build_id(cursor);
        else
            cursor_copy(cursor, &mapping->file, sizeof mapping->file);
        mapping->is_executable = cursor_u32(cursor) & PROT_EXEC;
        cursor_u32(cursor);
    }
    mapping->path = cursor_last_text(cursor);
}

static void take_kernel_symbol(struct cursor *cursor, struct record *record)
{
    struct {
        uint64_t start;
        uint32_t size;
        uint16_t kind;
        uint16_t flags;
    } symbol;
    cursor_copy(cursor, &symbol, sizeof symbol);
    record->kind = MAPPING_RECORD;
    record->mapping = (struct recorded_mapping){
        .kind = MAPPING_KSYMBOL,
        .pid = UNKNOWN_TASK,
        .tid = UNKNOWN_TASK,
        .time = record->time,
        .start = symbol.start,
        .size = symbol.size,
        .is_removal = symbol.flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER,
        .path = cursor_last_text(cursor),
    };
}

/* perf sets the flag of an exec on the forks that it makes up for tasks that were running. */
static void take_fork_or_exit(struct cursor *cursor, const struct raw_record *raw,
                              struct record *record)
{
    record->kind = raw->type == PERF_RECORD_FORK ? FORK_RECORD : EXIT_RECORD;
    record->fork.pid = record->pid = cursor_u32(cursor);
    record->fork.parent_pid = cursor_u32(cursor);
    record->fork.tid = record->tid = cursor_u32(cursor);
    record->fork.parent_tid = cursor_u32(cursor);
    record->fork.is_made_up = raw->misc & PERF_RECORD_MISC_COMM_EXEC;
}

static void take_loss(struct cursor *cursor, const struct raw_record *raw, struct record *record)
{
    bool is_of_buffer = raw->type == PERF_RECORD_LOST;
    take_word_if(cursor, is_of_buffer, 0);
    record->kind = LOSS_RECORD;
    record->loss = (struct loss_record){cursor_u64(cursor), is_of_buffer};
    if (!is_of_buffer && raw->misc & MISC_LOST_TO_FILTER)
        record->loss.count = 0;
}

/* The task is the first of the ids at the end. */
static void take_deferred_chain(struct cursor *cursor, struct record *record)
{
    record->kind = CHAIN_RECORD;
    record->chain.cookie = cursor_u64(cursor);
    record->chain.addresses = cursor_array(cursor, cursor_u64(cursor), WORD_SIZE);
    take_task(cursor, record);
}

static void take_side_band(struct cursor *cursor, const struct raw_record *raw,
                           struct record *record)
{
    switch (raw->type) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        take_mapping(cursor, raw, record);
        break;
    case PERF_RECORD_KSYMBOL:
        take_kernel_symbol(cursor, record);
        break;
    case PERF_RECORD_COMM:
        take_task(cursor, record);
        record->kind = COMM_RECORD;
        record->comm =
            (struct comm_record){cursor_last_text(cursor), raw->misc & PERF_RECORD_MISC_COMM_EXEC};
        break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        take_fork_or_exit(cursor, raw, record);
        break;
    case RECORD_DEFERRED_CHAIN:
        take_deferred_chain(cursor, record);
        break;
    default:
        take_loss(cursor, raw, record);
    }
}

bool record_type_matters(uint32_t type)
{
    static const bool matters[] = {
        [PERF_RECORD_SAMPLE] = true,  [RECORD_DEFERRED_CHAIN] = true,
        [PERF_RECORD_MMAP] = true,    [PERF_RECORD_MMAP2] = true,
        [PERF_RECORD_KSYMBOL] = true, [PERF_RECORD_COMM] = true,
        [PERF_RECORD_FORK] = true,    [PERF_RECORD_EXIT] = true,
        [PERF_RECORD_SWITCH] = true,  [PERF_RECORD_SWITCH_CPU_WIDE] = true,
        [PERF_RECORD_LOST] = true,    [PERF_RECORD_LOST_SAMPLES] = true,
    };
    return type < COUNT_OF(matters) && matters[type];
}

bool record_decode(const struct metadata *metadata, const struct raw_record *raw,
                   struct record *record)
{
    record->pid = record->tid = UNKNOWN_TASK;
    record->buffer = 0;
    if (record_type_is_switch(raw->type))
        return decode_switch(metadata, raw, record);

    uint32_t event = find_event(metadata, raw);
    const struct perf_event_attr *attributes = attributes_of(metadata, event);
    if (!attributes)
        return false;
    struct cursor cursor = {raw->body};
    if (raw->type != PERF_RECORD_SAMPLE) {
        record->time = time_by_layout(attributes, raw);
        take_side_band(&cursor, raw, record);
        return !cursor.has_overrun;
    }

    record->kind = SAMPLE_RECORD;
    record->sample.event = event;
    record->sample.mode = mode_of(raw);
    take_sample(&cursor, attributes, record);
    if (has_wait_in_raw(&metadata->events.items[event], &record->sample))
        return take_wait_from_raw(record) && !cursor.has_overrun;
    return !cursor.has_overrun;
}
