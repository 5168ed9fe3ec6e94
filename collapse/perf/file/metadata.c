#include "collapse/perf/file/metadata.h"

#include <inttypes.h>
#include <time.h>

#include "common/base/cursor.h"

void metadata_deinit(struct metadata *metadata)
{
    array_deinit(&metadata->events);
    names_deinit(&metadata->counter_ids);
    array_deinit(&metadata->counter_events);
    recorded_system_deinit(&metadata->system);
    names_deinit(&metadata->targets);
    arena_deinit(&metadata->arena);
}

/* The struct grows with the kernel. What an older one lacks is 0. */
bool metadata_add_event(struct metadata *metadata, struct str attributes, struct str ids)
{
    if (attributes.len < PERF_ATTR_SIZE_VER0)
        return false;
    struct recorded_event event = {0};
    attributes = str_head(attributes, sizeof event.attributes);
    memcpy(&event.attributes, attributes.data, attributes.len);

    for (size_t i = 0; i < word_count(ids); i++) {
        uint64_t id = word_at(ids, i);
        if (names_intern(&metadata->counter_ids, KEY_OF(id)) == metadata->counter_events.count)
            array_push(&metadata->counter_events, (uint32_t)metadata->events.count);
    }
    metadata->system.is_clock_monotonic =
        event.attributes.use_clockid && event.attributes.clockid == CLOCK_MONOTONIC;
    array_push(&metadata->events, event);
    return true;
}

uint32_t metadata_event_of(const struct metadata *metadata, uint64_t id)
{
    name_id counter = names_find(&metadata->counter_ids, KEY_OF(id));
    return counter == NO_NAME ? NO_EVENT : metadata->counter_events.items[counter];
}

static void name_event(struct metadata *metadata, uint32_t event, struct str name)
{
    if (event < metadata->events.count)
        metadata->events.items[event].name = arena_copy(&metadata->arena, name);
}

/* u64 what, id; then for a name, its text */
bool metadata_update_event(struct metadata *metadata, struct str body)
{
    struct cursor cursor = {body};
    uint64_t what = cursor_u64(&cursor);
    uint32_t event = metadata_event_of(metadata, cursor_u64(&cursor));
    if (what == EVENT_UPDATE_NAME)
        name_event(metadata, event, cursor_last_text(&cursor));
    return !cursor.has_overrun;
}

/* u64 count; then for each thread: u64 tid, char comm[16] */
bool metadata_add_targets(struct metadata *metadata, struct str body)
{
    struct cursor cursor = {body};
    for (uint64_t count = cursor_u64(&cursor); count && !cursor.has_overrun; count--) {
        uint32_t tid = (uint32_t)cursor_u64(&cursor);
        cursor_bytes(&cursor, 2 * WORD_SIZE);
        names_intern(&metadata->targets, KEY_OF(tid));
    }
    return !cursor.has_overrun;
}

bool metadata_is_target(const struct metadata *metadata, uint32_t tid)
{
    const struct names *targets = &metadata->targets;
    uint32_t all = UINT32_MAX;
    return !names_count(targets) || names_find(targets, KEY_OF(all)) != NO_NAME ||
           names_find(targets, KEY_OF(tid)) != NO_NAME;
}

/* s32 pid; u8 id[20], size, padding[3]; the path */
bool metadata_add_build_id(struct metadata *metadata, uint16_t misc, struct str body)
{
    struct cursor cursor = {body};
    cursor_u32(&cursor);
    struct str id = cursor_bytes(&cursor, MAX_BUILD_ID);
    uint8_t size = (uint8_t)str_first(cursor_bytes(&cursor, 4));
    struct str path = cursor_last_text(&cursor);
    if (misc & MISC_BUILD_ID_HAS_SIZE)
        id = str_head(id, size);

    recorded_system_list_id(&metadata->system, path, id,
                            (misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL);
    return !cursor.has_overrun;
}

static struct str take_sized_text(struct cursor *cursor)
{
    return cursor_text(cursor, cursor_u32(cursor));
}

static void read_build_ids(struct metadata *metadata, struct cursor *cursor)
{
    while (cursor->rest.len) {
        struct perf_event_header header;
        cursor_copy(cursor, &header, sizeof header);
        struct str body = cursor_bytes(cursor, header.size - sizeof header);
        if (!metadata_add_build_id(metadata, header.misc, body))
            cursor->has_overrun = true;
    }
}

static void read_host(struct metadata *metadata, struct cursor *cursor)
{
    metadata->system.host = arena_copy(&metadata->arena, take_sized_text(cursor));
}

static void read_release(struct metadata *metadata, struct cursor *cursor)
{
    metadata->system.release = arena_copy(&metadata->arena, take_sized_text(cursor));
}

static void read_architecture(struct metadata *metadata, struct cursor *cursor)
{
    metadata->system.architecture = arena_copy(&metadata->arena, take_sized_text(cursor));
}

static void read_sample_times(struct metadata *metadata, struct cursor *cursor)
{
    metadata->first_sample = cursor_u64(cursor);
    metadata->last_sample = cursor_u64(cursor);
}

/* u32 count, attribute_size; then for each event: attributes; u32 id_count; name; u64 ids[] */
static void read_event_names(struct metadata *metadata, struct cursor *cursor)
{
    uint32_t count = cursor_u32(cursor);
    uint32_t attribute_size = cursor_u32(cursor);
    for (uint32_t i = 0; i < count && !cursor->has_overrun; i++) {
        cursor_bytes(cursor, attribute_size);
        uint32_t id_count = cursor_u32(cursor);
        struct str name = take_sized_text(cursor);
        struct str ids = cursor_array(cursor, id_count, WORD_SIZE);
        name_event(metadata, ids.len ? metadata_event_of(metadata, word_at(ids, 0)) : i, name);
    }
}

static void read_tracing_data(struct metadata *metadata, struct cursor *cursor)
{
    metadata->tracing_data = arena_copy(&metadata->arena, cursor->rest);
}

static void (*const feature_readers[])(struct metadata *, struct cursor *) = {
    [FEATURE_TRACING_DATA] = read_tracing_data,
    [FEATURE_BUILD_IDS] = read_build_ids,
    [FEATURE_HOST] = read_host,
    [FEATURE_RELEASE] = read_release,
    [FEATURE_ARCHITECTURE] = read_architecture,
    [FEATURE_EVENT_NAMES] = read_event_names,
    [FEATURE_SAMPLE_TIMES] = read_sample_times,
};

bool metadata_wants_feature(uint64_t feature)
{
    return feature < COUNT_OF(feature_readers) && feature_readers[feature];
}

bool metadata_add_feature(struct metadata *metadata, uint64_t feature, struct str bytes)
{
    struct cursor cursor = {bytes};
    if (metadata_wants_feature(feature))
        feature_readers[feature](metadata, &cursor);
    return !cursor.has_overrun;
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

void metadata_event_name(const struct metadata *metadata, uint32_t event, struct buffer *name)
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
