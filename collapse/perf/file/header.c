#include "collapse/perf/file/header.h"

#include <inttypes.h>

#include "common/base/cursor.h"

#define SLEEPERS_START STR("start ")
#define DAMAGE_ADVICE "; what is whole is folded, and for the rest copy or record it again"

struct header_reader {
    struct source *source;
    struct perfdata_header *into;
    struct file_header header;
    struct buffer table; /* the section that lists other sections */
    struct buffer bytes;
};

void source_cut(struct source *source, uint64_t offset, const char *where)
{
    source_report(source, SOURCE_DAMAGED, "the file is cut at offset %" PRIu64 ", %s" DAMAGE_ADVICE,
                  offset, where);
}

void source_corrupt(struct source *source, uint64_t offset, const char *what)
{
    source_report(source, SOURCE_DAMAGED, "%s at offset %" PRIu64 " is corrupt" DAMAGE_ADVICE, what,
                  offset);
}

void source_decline(struct source *source, const char *what)
{
    source_report(source, SOURCE_REFUSED, "%s; use perf script | collapse-perf", what);
}

/* u64 what, id; then for a name, its text */
static bool update_event(struct metadata *metadata, struct str body)
{
    struct cursor cursor = {body};
    uint64_t what = cursor_u64(&cursor);
    uint32_t event = metadata_event_of(metadata, cursor_u64(&cursor));
    if (what == EVENT_UPDATE_NAME)
        metadata_name_event(metadata, event, cursor_last_text(&cursor));
    return !cursor.has_overrun;
}

/* u64 count; then for each thread: u64 tid, char comm[16] */
static bool add_targets(struct metadata *metadata, struct str body)
{
    struct cursor cursor = {body};
    for (uint64_t count = cursor_u64(&cursor); count && !cursor.has_overrun; count--) {
        uint32_t tid = (uint32_t)cursor_u64(&cursor);
        cursor_bytes(&cursor, 2 * WORD_SIZE);
        names_intern(&metadata->targets, KEY_OF(tid));
    }
    return !cursor.has_overrun;
}

/* s32 pid; u8 id[20], size, padding[3]; the path */
static bool add_build_id(struct metadata *metadata, uint16_t misc, struct str body)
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
        if (!add_build_id(metadata, header.misc, body))
            cursor->has_overrun = true;
    }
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
        metadata_name_event(metadata, ids.len ? metadata_event_of(metadata, word_at(ids, 0)) : i,
                            name);
    }
}

static struct str copy_sized_text(struct metadata *metadata, struct cursor *cursor)
{
    return arena_copy(&metadata->arena, take_sized_text(cursor));
}

/* False if the section is corrupt. */
static bool add_feature(struct perfdata_header *header, uint64_t feature, struct str bytes)
{
    struct metadata *metadata = &header->metadata;
    struct cursor cursor = {bytes};
    switch (feature) {
    case FEATURE_TRACING_DATA:
        metadata->tracing_data = arena_copy(&metadata->arena, bytes);
        break;
    case FEATURE_BUILD_IDS:
        read_build_ids(metadata, &cursor);
        break;
    case FEATURE_HOST:
        metadata->system.host = copy_sized_text(metadata, &cursor);
        break;
    case FEATURE_RELEASE:
        metadata->system.release = copy_sized_text(metadata, &cursor);
        break;
    case FEATURE_ARCHITECTURE:
        metadata->system.architecture = copy_sized_text(metadata, &cursor);
        break;
    case FEATURE_EVENT_NAMES:
        read_event_names(metadata, &cursor);
        break;
    case FEATURE_SAMPLE_TIMES:
        cursor_copy(&cursor, &header->sample_times, sizeof header->sample_times);
        break;
    case FEATURE_CLOCK_DATA: /* u32 version, clock; u64 the date, the same moment on the clock */
        cursor_array(&cursor, 2, WORD_SIZE);
        header->started_at = (int64_t)cursor_u64(&cursor);
        break;
    default:
        break;
    }
    return !cursor.has_overrun;
}

static bool add_event(struct metadata *metadata, struct source *source, struct str attributes,
                      struct str ids)
{
    if (!metadata_add_event(metadata, attributes, ids))
        return false;
    if (!record_knows_fields(&array_last(&metadata->events).attributes))
        source_decline(source, "its samples have fields that are newer than this program");
    return true;
}

bool perfdata_header_take(struct perfdata_header *header, struct source *source,
                          const struct raw_record *record)
{
    struct metadata *metadata = &header->metadata;
    struct str body = record->body;
    struct cursor cursor = {body};
    switch (record->type) {
    case RECORD_ATTRIBUTES: { /* a perf_event_attr, whose second field is its size; then the ids */
        cursor_u32(&cursor);
        uint32_t size = cursor_u32(&cursor);
        return size <= body.len &&
               add_event(metadata, source, str_head(body, size), str_skip(body, size));
    }
    case RECORD_FEATURE:
        return add_feature(header, cursor_u64(&cursor), str_skip(body, WORD_SIZE));
    case RECORD_TRACING_DATA:
        return add_feature(header, FEATURE_TRACING_DATA, body);
    case RECORD_BUILD_ID:
        return add_build_id(metadata, record->misc, body);
    case RECORD_THREAD_MAP:
        return add_targets(metadata, body);
    case RECORD_EVENT_UPDATE:
        return update_event(metadata, body);
    case RECORD_AUX_INFO:
    case RECORD_AUX_DATA:
        source_decline(source, "this recording has a hardware trace (AUX data)");
        return true;
    default:
        return true;
    }
}

static bool read_section(struct source *source, struct section section, struct buffer *into)
{
    into->len = 0;
    source_seek(source, section.offset);
    return source_read(source, into, section.size);
}

static struct section take_section(struct cursor *cursor)
{
    struct section section;
    cursor_copy(cursor, &section, sizeof section);
    return section;
}

static void refuse(struct source *source, struct str start)
{
    if (str_starts_with(start, STR(OTHER_ENDIAN_MAGIC)))
        source_decline(source, "this was recorded on a machine of the other byte order");
    else if (str_starts_with(start, STR(VERSION_1_MAGIC)) ||
             str_starts_with(start, STR(OTHER_ENDIAN_VERSION_1_MAGIC)))
        source_decline(source, "this is version 1 of perf.data, from perf 3.3 or before");
    else
        source_report(source, SOURCE_REFUSED,
                      "this is not perf.data; give what perf record wrote, or try collapse-guess");
}

/* Reads on until `size` bytes of the header are there. */
static bool read_header_up_to(struct header_reader *reader, size_t size)
{
    struct buffer *bytes = &reader->bytes;
    bool is_whole = source_read(reader->source, bytes, size - bytes->len);
    if (!bytes->len)
        return false;
    if (!str_starts_with(STR(MAGIC), str_head(buffer_str(bytes), strlen(MAGIC)))) {
        refuse(reader->source, buffer_str(bytes));
        return false;
    }
    if (!is_whole)
        source_cut(reader->source, bytes->len, "in its header");
    memcpy(&reader->header, bytes->data, bytes->len);
    return is_whole;
}

/* Each entry is a perf_event_attr, and then the section that holds its counters' ids. */
static bool read_events(struct header_reader *reader)
{
    const struct file_header *header = &reader->header;
    if (!read_section(reader->source, header->attributes, &reader->table)) {
        source_cut(reader->source, reader->source->size, "in its list of events");
        return false;
    }
    uint64_t unclaimed = reader->source->size; /* the sections cannot overlap */
    for (struct cursor cursor = {buffer_str(&reader->table)}; cursor.rest.len;) {
        struct str event = cursor_bytes(&cursor, header->attribute_size - sizeof(struct section));
        struct section ids = take_section(&cursor);
        if (cursor.has_overrun || __builtin_sub_overflow(unclaimed, ids.size, &unclaimed) ||
            !read_section(reader->source, ids, &reader->bytes) ||
            !add_event(&reader->into->metadata, reader->source, event,
                       buffer_str(&reader->bytes))) {
            source_corrupt(reader->source, header->attributes.offset, "the list of events");
            return false;
        }
    }
    return true;
}

static bool has_feature(const struct file_header *header, unsigned feature)
{
    return header->features[feature / 64] >> feature % 64 & 1;
}

static bool read_feature(struct header_reader *reader, unsigned feature, struct section section)
{
    struct source *source = reader->source;
    if (section.offset > source->size || section.size > source->size - section.offset)
        return false;
    if (read_section(source, section, &reader->bytes) &&
        !add_feature(reader->into, feature, buffer_str(&reader->bytes)))
        source_corrupt(source, section.offset, "the section");
    return true;
}

/* perf ignores whatever follows its last section, so perf-to-svg keeps the sleepers there. */
static void read_trailer(struct header_reader *reader)
{
    struct source *source = reader->source;
    struct buffer *text = &reader->bytes;
    text->len = 0;
    source_read(source, text, SLEEPERS_START.len);
    if (str_equal(buffer_str(text), str_head(STR(MAGIC), SLEEPERS_START.len)))
        source_report(source, SOURCE_DAMAGED,
                      "several recordings are joined here, and only the first is folded; give "
                      "each file by itself");
    if (!str_equal(buffer_str(text), SLEEPERS_START))
        return;
    source_read(source, text, source->size - source->offset);
    if (str_contains(buffer_str(text), STR("\nend ")) && str_last(buffer_str(text)) == '\n')
        reader->into->sleepers = arena_copy(&reader->into->metadata.arena, buffer_str(text));
    else
        source_cut(source, source->size, "after the last sample");
}

static void read_features(struct header_reader *reader, uint64_t data_end)
{
    struct section table = {data_end, FEATURE_LIMIT * sizeof(struct section)};
    read_section(reader->source, table, &reader->table);

    struct cursor cursor = {buffer_str(&reader->table)};
    for (unsigned feature = 0; feature < FEATURE_LIMIT; feature++) {
        if (!has_feature(&reader->header, feature))
            continue;
        struct section section = take_section(&cursor);
        if (cursor.has_overrun || !read_feature(reader, feature, section))
            source_cut(reader->source, reader->source->size, "after the last sample");
    }
    read_trailer(reader);
}

/* perf writes the size of the data, and all that follows the data, only as it ends. */
static uint64_t read_sections(struct header_reader *reader)
{
    struct source *source = reader->source;
    struct section data = reader->header.data;
    reader->into->is_directory = has_feature(&reader->header, FEATURE_DIRECTORY);
    if (has_feature(&reader->header, FEATURE_SIMPLEPERF_FILES) ||
        has_feature(&reader->header, FEATURE_SIMPLEPERF_INFO))
        source_report(source, SOURCE_REFUSED,
                      "this is a simpleperf recording; fold it with simpleperf's stackcollapse.py");
    if (source_has_failed(source) || !read_events(reader))
        return 0;

    uint64_t end = UNTIL_THE_END;
    if (!data.size)
        source_cut(source, source->size, "where perf record was killed, or is still writing");
    else if (__builtin_add_overflow(data.offset, data.size, &end) || end > source->size)
        source_cut(source, source->size, "among its samples");
    else
        read_features(reader, end);
    source_seek(source, data.offset);
    return end;
}

/* Returns the offset at which the records end, or 0. */
static uint64_t read_header(struct header_reader *reader)
{
    if (!read_header_up_to(reader, PIPE_HEADER_SIZE))
        return 0;
    if (reader->header.size == PIPE_HEADER_SIZE)
        return UNTIL_THE_END;
    if (reader->header.size < sizeof reader->header) {
        source_corrupt(reader->source, 0, "the header");
        return 0;
    }
    if (!read_header_up_to(reader, sizeof reader->header))
        return 0;
    source_allow_seeking(reader->source, buffer_str(&reader->bytes));
    return read_sections(reader);
}

void perfdata_header_read(struct perfdata_header *header, struct source *source)
{
    *header = (struct perfdata_header){0};
    struct header_reader reader = {source, header};
    header->data_end = read_header(&reader);
    buffer_deinit(&reader.table);
    buffer_deinit(&reader.bytes);
}
