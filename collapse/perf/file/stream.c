#include "collapse/perf/file/stream.h"

#include <dirent.h>
#include <sys/stat.h>
#include <zstd.h>

#include "common/base/cursor.h"

enum cut_result {
    GOT_RECORD,
    NEEDS_MORE,
    IS_CORRUPT,
};

void block_list_deinit(block_list *list)
{
    array_for_each(block, list)
        buffer_deinit(block);
    array_deinit(list);
}

void block_list_move(block_list *into, block_list *from)
{
    array_for_each(block, from)
        array_push(into, *block);
    from->count = 0;
}

void stream_init(struct stream *stream, struct source *source, uint64_t end, struct blocks *blocks)
{
    *stream = (struct stream){.source = source, .end = end, .blocks = blocks};
}

void stream_deinit(struct stream *stream)
{
    buffer_deinit(&stream->plain.bytes);
    buffer_deinit(&stream->unpacked.bytes);
    buffer_deinit(&stream->payload);
    ZSTD_freeDCtx(stream->zstd);
}

static struct str inflow_rest(const struct inflow *inflow)
{
    return str_skip(buffer_str(&inflow->bytes), inflow->taken);
}

/* Lists the block as full, and carries the bytes that are not yet taken over to another. */
static void inflow_replace_block(struct inflow *inflow, struct blocks *blocks)
{
    struct buffer next = {0};
    if (blocks->spare.count)
        next = blocks->spare.items[--blocks->spare.count];
    else
        memory_will_fill(buffer_reserve(&next, BLOCK_SIZE), BLOCK_SIZE);
    next.len = 0;
    if (inflow->bytes.data) {
        buffer_add(&next, inflow_rest(inflow));
        array_push(&blocks->full, inflow->bytes);
    }
    *inflow = (struct inflow){next};
}

/* Returns how many bytes may be added. That is never 0, since a record is smaller than a block. */
static size_t inflow_make_room(struct inflow *inflow, struct blocks *blocks)
{
    if (!inflow->bytes.data || inflow->bytes.len == BLOCK_SIZE)
        inflow_replace_block(inflow, blocks);
    return BLOCK_SIZE - inflow->bytes.len;
}

static enum cut_result inflow_take(struct inflow *inflow, struct raw_record *record)
{
    struct cursor cursor = {inflow_rest(inflow)};
    struct perf_event_header header;
    cursor_copy(&cursor, &header, sizeof header);
    if (cursor.has_overrun)
        return NEEDS_MORE;
    if (header.size < sizeof header || !header.type || header.type >= RECORD_IMPLAUSIBLE)
        return IS_CORRUPT;

    struct str body = cursor_bytes(&cursor, header.size - sizeof header);
    if (cursor.has_overrun)
        return NEEDS_MORE;
    *record = (struct raw_record){header.type, header.misc, body};
    inflow->taken += header.size;
    return GOT_RECORD;
}

static bool read_block(struct stream *stream)
{
    uint64_t offset = stream->source->offset;
    uint64_t left = stream->end > offset ? stream->end - offset : 0;
    size_t room = inflow_make_room(&stream->plain, stream->blocks);
    source_read(stream->source, &stream->plain.bytes, left < room ? left : room);
    return stream->source->offset > offset;
}

/* Tracing data follows its record, outside the record's size. It becomes the body. */
static bool take_payload(struct stream *stream, struct raw_record *record)
{
    size_t size = cursor_u32(&(struct cursor){record->body});
    stream->payload.len = 0;
    while (size > inflow_rest(&stream->plain).len) {
        buffer_add(&stream->payload, inflow_rest(&stream->plain));
        size -= inflow_rest(&stream->plain).len;
        stream->plain.taken = stream->plain.bytes.len;
        if (!read_block(stream)) {
            source_cut(stream->source, stream->source->offset, "in its tracing data");
            return false;
        }
    }
    buffer_add(&stream->payload, str_head(inflow_rest(&stream->plain), size));
    stream->plain.taken += size;
    record->body = buffer_str(&stream->payload);
    return true;
}

static bool next_plain(struct stream *stream, struct raw_record *record)
{
    struct source *source = stream->source;
    stream->offset = source->offset - inflow_rest(&stream->plain).len;
    enum cut_result outcome;
    while ((outcome = inflow_take(&stream->plain, record)) == NEEDS_MORE && read_block(stream))
        continue;
    if (outcome == GOT_RECORD)
        return true;

    bool has_remains = inflow_rest(&stream->plain).len || inflow_rest(&stream->unpacked).len;
    if (outcome == IS_CORRUPT || (has_remains && source->offset == stream->end))
        source_corrupt(source, stream->offset, "the record");
    else if (has_remains)
        source_cut(source, source->offset, "in the middle of a record");
    return false;
}

/* All compressed records together are one zstd stream, cut with no regard for what it holds. */
static void start_unpacking(struct stream *stream, const struct raw_record *record)
{
    if (!stream->zstd && !(stream->zstd = ZSTD_createDCtx()))
        out_of_memory();
    struct cursor cursor = {record->body};
    bool is_padded = record->type == RECORD_COMPRESSED_ALIGNED;
    stream->packed = is_padded ? cursor_bytes(&cursor, cursor_u64(&cursor)) : record->body;
    stream->may_unpack_more = true;
}

static bool unpack_block(struct stream *stream)
{
    size_t room = inflow_make_room(&stream->unpacked, stream->blocks);
    ZSTD_inBuffer in = {stream->packed.data, stream->packed.len};
    ZSTD_outBuffer out = {buffer_reserve(&stream->unpacked.bytes, room), room};
    size_t result = ZSTD_decompressStream(stream->zstd, &out, &in);

    stream->unpacked.bytes.len += out.pos;
    stream->packed = str_skip(stream->packed, in.pos);
    stream->may_unpack_more = stream->packed.len || out.pos == out.size;
    return !ZSTD_isError(result);
}

static enum cut_result next_unpacked(struct stream *stream, struct raw_record *record)
{
    enum cut_result outcome;
    while ((outcome = inflow_take(&stream->unpacked, record)) == NEEDS_MORE &&
           stream->may_unpack_more) {
        if (!unpack_block(stream))
            return IS_CORRUPT;
    }
    return outcome;
}

static bool next_record(struct stream *stream, struct raw_record *record)
{
    for (;;) {
        enum cut_result outcome = next_unpacked(stream, record);
        if (outcome == IS_CORRUPT)
            source_corrupt(stream->source, stream->offset, "the compressed record");
        if (outcome != NEEDS_MORE)
            return outcome == GOT_RECORD;
        if (!next_plain(stream, record))
            return false;

        if (record->type == RECORD_COMPRESSED || record->type == RECORD_COMPRESSED_ALIGNED)
            start_unpacking(stream, record);
        else
            return record->type != RECORD_TRACING_DATA || take_payload(stream, record);
    }
}

bool stream_next(struct stream *stream, struct stored_record *record)
{
    bool has_record = next_record(stream, &record->raw);
    record->offset = stream->offset;
    return has_record;
}

static int is_part(const struct dirent *entry)
{
    struct str name = str_from(entry->d_name);
    return str_eat_prefix(&name, STR("data.")) && name.len && str_all(name, is_digit);
}

/* The folder that the path names or lies in, with a slash at its end. Empty for the working one. */
static void print_folder(struct buffer *folder, const char *path)
{
    struct stat info;
    buffer_set(folder, str_from(path));
    if (stat(path, &info) != 0 || !S_ISDIR(info.st_mode))
        folder->len -= str_basename(buffer_str(folder)).len;
    else if (str_last(buffer_str(folder)) != '/')
        buffer_add_byte(folder, '/');
}

static void list_parts(struct directory *directory)
{
    struct buffer path = {0};
    print_folder(&path, directory->source->name);
    size_t folder_size = path.len;
    struct dirent **entries = NULL;
    int count = scandir(path.len ? buffer_cstr(&path) : ".", &entries, is_part, versionsort);
    for (int i = 0; i < count; i++) {
        path.len = folder_size;
        buffer_add(&path, str_from(entries[i]->d_name));
        names_intern(&directory->paths, buffer_str(&path));
        free(entries[i]);
    }
    free(entries);
    buffer_deinit(&path);
}

static void advance(struct directory *directory, struct directory_part *part)
{
    part->has_head = stream_next(&part->stream, &part->head);
    if (part->has_head)
        part->time = record_peek_time(directory->metadata, &part->head.raw);
    else if (part->source.state != SOURCE_OK)
        source_report(directory->source, part->source.state, "%s",
                      buffer_cstr(&part->source.error));
}

void directory_open(struct directory *directory, struct source *source,
                    const struct metadata *metadata, struct blocks *blocks)
{
    *directory = (struct directory){source, metadata};
    if (source->written_at)
        list_parts(directory);
    size_t count = names_count(&directory->paths);
    if (!count)
        source_report(source, SOURCE_REFUSED,
                      "perf record --threads wrote this, and its samples into data.0 and so on; "
                      "name the folder that has them all");

    directory->parts = memory_new(count, sizeof *directory->parts);
    for (name_id i = 0; i < count; i++) {
        struct directory_part *part = &directory->parts[i];
        source_open(&part->source, names_text(&directory->paths, i).data, NULL);
        stream_init(&part->stream, &part->source, UNTIL_THE_END, blocks);
        advance(directory, part);
    }
}

void directory_close(struct directory *directory)
{
    for (size_t i = 0; i < names_count(&directory->paths); i++) {
        stream_deinit(&directory->parts[i].stream);
        source_close(&directory->parts[i].source);
    }
    free(directory->parts);
    names_deinit(&directory->paths);
}

bool directory_next(struct directory *directory, struct stored_record *record)
{
    if (directory->taken)
        advance(directory, directory->taken);
    struct directory_part *oldest = NULL;
    for (size_t i = 0; i < names_count(&directory->paths); i++) {
        struct directory_part *part = &directory->parts[i];
        if (part->has_head && (!oldest || part->time < oldest->time))
            oldest = part;
    }
    if (oldest)
        *record = oldest->head;
    directory->taken = oldest;
    return oldest;
}
