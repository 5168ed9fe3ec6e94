#include "collapse/perf/records/metadata.h"

#include <inttypes.h>
#include <time.h>

#include "collapse/perf/stage/events.h"
#include "common/base/cursor.h"

void metadata_deinit(struct metadata *metadata)
{
    array_deinit(&metadata->events);
    memo_deinit(&metadata->counters);
    names_deinit(&metadata->targets);
    recorded_system_deinit(&metadata->system);
    arena_deinit(&metadata->arena);
}

/* The struct grows with the kernel. The fields that an older kernel lacks are 0. */
bool metadata_add_event(struct metadata *metadata, struct str attributes, struct str ids)
{
    if (attributes.len < PERF_ATTR_SIZE_VER0)
        return false;
    struct recorded_event event = {0};
    attributes = str_head(attributes, sizeof event.attributes);
    memcpy(&event.attributes, attributes.data, attributes.len);

    for (size_t i = 0; i < word_count(ids); i++) {
        uint64_t id = word_at(ids, i);
        bool is_new;
        uint32_t *index = memo_get(&metadata->counters, KEY_OF(id), &is_new);
        if (is_new)
            *index = (uint32_t)metadata->events.count;
    }
    metadata->system.is_clock_monotonic =
        event.attributes.use_clockid && event.attributes.clockid == CLOCK_MONOTONIC;
    array_push(&metadata->events, event);
    return true;
}

void metadata_name_event(struct metadata *metadata, uint32_t event, struct str name)
{
    if (event >= metadata->events.count)
        return;
    struct recorded_event *named = &metadata->events.items[event];
    named->name = arena_copy(&metadata->arena, name);
    named->is_off_cpu_time = event_is_off_cpu_time(name);
    metadata->samples_waits |= str_equal(name, STR(WAIT_STACKS_EVENT));

    /* perf writes the sums of the waits last, after all exits. */
    metadata->system.has_late_samples |= named->is_off_cpu_time;
}

uint32_t metadata_event_of(const struct metadata *metadata, uint64_t id)
{
    const uint32_t *event = memo_find(&metadata->counters, KEY_OF(id));
    return event ? *event : NO_EVENT;
}

static const char *generic_name(const struct perf_event_attr *attributes)
{
    static const char *const hardware[] = {"cycles",       "instructions", "cache-references",
                                           "cache-misses", "branches",     "branch-misses"};
    static const char *const software[] = {"cpu-clock",        "task-clock",     "page-faults",
                                           "context-switches", "cpu-migrations", "minor-faults",
                                           "major-faults"};
    if (attributes->type == PERF_TYPE_HARDWARE && attributes->config < COUNT_OF(hardware))
        return hardware[attributes->config];
    if (attributes->type == PERF_TYPE_SOFTWARE && attributes->config < COUNT_OF(software))
        return software[attributes->config];
    return NULL;
}

void metadata_print_event(const struct metadata *metadata, uint32_t event, struct buffer *name)
{
    const struct recorded_event *recorded = &metadata->events.items[event];
    const struct perf_event_attr *attributes = &recorded->attributes;
    const char *generic = generic_name(attributes);
    if (recorded->name.len)
        buffer_add(name, recorded->name);
    else if (generic)
        buffer_add(name, str_from(generic));
    else
        buffer_printf(name, "event-%" PRIu32 "-%#llx", attributes->type, attributes->config);
}

bool metadata_is_target(const struct metadata *metadata, uint32_t tid)
{
    const struct names *targets = &metadata->targets;
    uint32_t all = UINT32_MAX;
    return !names_count(targets) || names_find(targets, KEY_OF(all)) != NO_NAME ||
           names_find(targets, KEY_OF(tid)) != NO_NAME;
}

static struct str after(struct str text, struct buffer *label)
{
    return str_skip(str_skip(text, str_find(text, buffer_str(label))), label->len);
}

/*
 * The tracing data has a copy of each recorded tracepoint's format file:
 *
 *     ID: 361
 *     format:
 *         field:pid_t next_pid;   offset:56;  size:4; signed:1;
 *     print fmt: ...
 */
struct tracepoint_field metadata_find_field(const struct metadata *metadata, uint32_t event,
                                            const char *name)
{
    struct buffer label = {0};
    buffer_printf(&label, "\nID: %llu\nformat:", metadata->events.items[event].attributes.config);
    struct str text = after(metadata->tracing_data, &label);
    text = str_head(text, str_find(text, STR("\nprint fmt:")));
    label.len = 0;
    buffer_printf(&label, " %s;\toffset:", name);
    text = after(text, &label);
    buffer_deinit(&label);

    struct tracepoint_field field;
    bool is_read = str_to_u64(str_take_while(&text, is_digit), &field.offset) &&
                   str_eat_prefix(&text, STR(";\tsize:")) &&
                   str_to_u64(str_take_while(&text, is_digit), &field.size);
    return is_read ? field : (struct tracepoint_field){0};
}

bool tracepoint_read(struct tracepoint_field field, struct str raw, uint64_t *value)
{
    struct cursor cursor = {str_skip(raw, field.offset)};
    *value = field.size == sizeof(uint32_t) ? cursor_u32(&cursor) : cursor_u64(&cursor);
    return field.size && !cursor.has_overrun;
}
