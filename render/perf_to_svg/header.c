#include "render/perf_to_svg/header.h"

#include "common/base/cursor.h"
#include "common/io/source.h"

/* The header has a bit for each feature. A table after the samples locates those that are set. */
enum {
    FEATURE_COMMAND_LINE = 11,
    FEATURE_SAMPLE_TIMES = 21,
    FEATURE_CLOCK = 29,
};

struct file_start {
    char magic[8];
    uint64_t unused[4];
    uint64_t data_offset;
    uint64_t data_size;
    uint64_t more_unused[2];
    uint64_t features;
};

static struct cursor read_at(struct source *source, uint64_t offset, uint64_t size,
                             struct buffer *bytes)
{
    bytes->len = 0;
    source_seek(source, offset);
    source_read(source, bytes, size);
    return (struct cursor){buffer_str(bytes)};
}

static struct cursor read_feature(struct source *source, const struct file_start *start,
                                  unsigned feature, struct buffer *bytes)
{
    uint64_t bit = UINT64_C(1) << feature;
    if (!(start->features & bit) || !start->data_size)
        return (struct cursor){0};
    uint64_t row = (uint64_t)__builtin_popcountll(start->features & (bit - 1));
    uint64_t table = start->data_offset + start->data_size;
    struct cursor place = read_at(source, table + row * 2 * WORD_SIZE, 2 * WORD_SIZE, bytes);
    uint64_t offset = cursor_u64(&place);
    return read_at(source, offset, cursor_u64(&place), bytes);
}

/* A count, then each word with its length before it. */
static struct str find_pids(struct cursor words)
{
    cursor_u32(&words);
    while (words.rest.len) {
        if (str_equal(cursor_text(&words, cursor_u32(&words)), STR("-p")))
            return cursor_text(&words, cursor_u32(&words));
    }
    return STR("");
}

struct data_header data_header_read(const char *path)
{
    struct source source;
    source_open(&source, path, NULL);
    struct file_start start = {0};
    struct data_header header = {0};
    struct buffer bytes = {0};
    struct cursor cursor = {source_peek(&source, sizeof start)};
    cursor_copy(&cursor, &start, sizeof start);
    if (memcmp(start.magic, "PERFILE2", sizeof start.magic) == 0) {
        source_allow_seeking(&source, STR(""));
        header.is_cut = !start.data_size; /* perf fills it in last */

        cursor = read_feature(&source, &start, FEATURE_COMMAND_LINE, &bytes);
        buffer_add(&header.pids, find_pids(cursor));

        cursor = read_feature(&source, &start, FEATURE_SAMPLE_TIMES, &bytes);
        cursor_u64(&cursor); /* the first sample */
        header.last_sample = (int64_t)cursor_u64(&cursor);

        cursor = read_feature(&source, &start, FEATURE_CLOCK, &bytes);
        cursor_u64(&cursor); /* a version and the clock's id */
        header.began_calendar = (int64_t)cursor_u64(&cursor);
        header.began = (int64_t)cursor_u64(&cursor);
    }
    buffer_deinit(&bytes);
    source_close(&source);
    return header;
}
