#include "collapse/perf/file/header.h"

#include "common/base/cursor.h"

struct header_reader {
    struct source *source;
    struct metadata *metadata;
    struct file_header header;
    struct buffer table; /* the section that lists other sections */
    struct buffer bytes;
};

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
            !metadata_add_event(reader->metadata, event, buffer_str(&reader->bytes))) {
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
    if (metadata_wants_feature(feature) && read_section(source, section, &reader->bytes) &&
        !metadata_add_feature(reader->metadata, feature, buffer_str(&reader->bytes)))
        source_corrupt(source, section.offset, "the section");
    return true;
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
}

/* perf writes the size of the data, and all that follows the data, only as it ends. */
static uint64_t read_sections(struct header_reader *reader)
{
    struct source *source = reader->source;
    struct section data = reader->header.data;
    reader->metadata->is_directory = has_feature(&reader->header, FEATURE_DIRECTORY);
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

uint64_t perfdata_header_read(struct source *source, struct metadata *metadata)
{
    struct header_reader reader = {source, metadata};
    uint64_t end = read_header(&reader);
    buffer_deinit(&reader.table);
    buffer_deinit(&reader.bytes);
    return end;
}
