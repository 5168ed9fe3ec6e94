#include "render/perf_to_svg/perf/sleepers.h"

#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>

#include "collapse/perf/file/layout.h"
#include "common/base/cursor.h"
#include "common/input/input.h"
#include "common/io/lines.h"
#include "common/io/process.h"
#include "common/io/source.h"
#include "common/profile/clock.h"

static struct cursor read_at(struct source *source, uint64_t offset, uint64_t size,
                             struct buffer *bytes)
{
    bytes->len = 0;
    source_seek(source, offset);
    source_read(source, bytes, size);
    return (struct cursor){buffer_str(bytes)};
}

/* A table after the samples locates each feature whose bit is set in the header. */
static struct cursor read_feature(struct source *source, const struct file_header *start,
                                  unsigned feature, struct buffer *bytes)
{
    uint64_t bit = UINT64_C(1) << feature;
    if (!(start->features[0] & bit) || !start->data.size)
        return (struct cursor){0};
    uint64_t row = (uint64_t)__builtin_popcountll(start->features[0] & (bit - 1));
    uint64_t table = start->data.offset + start->data.size;
    struct cursor place =
        read_at(source, table + row * sizeof(struct section), sizeof(struct section), bytes);
    uint64_t offset = cursor_u64(&place);
    return read_at(source, offset, cursor_u64(&place), bytes);
}

/* Finds what follows -p in perf's command line: a count, then each word after its length. */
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
    struct file_header start = {0};
    struct data_header header = {0};
    struct buffer bytes = {0};
    struct cursor cursor = {source_peek(&source, sizeof start)};
    cursor_copy(&cursor, &start, sizeof start);
    if (memcmp(start.magic, MAGIC, sizeof start.magic) == 0) {
        source_allow_seeking(&source, STR(""));
        header.is_cut = !start.data.size; /* perf fills it in last */

        cursor = read_feature(&source, &start, FEATURE_COMMAND_LINE, &bytes);
        buffer_add(&header.pids, find_pids(cursor));

        cursor = read_feature(&source, &start, FEATURE_SAMPLE_TIMES, &bytes);
        cursor_u64(&cursor); /* the first sample */
        header.last_sample = (int64_t)cursor_u64(&cursor);

        cursor = read_feature(&source, &start, FEATURE_CLOCK_DATA, &bytes);
        cursor_u64(&cursor); /* a version and the clock's id */
        header.began_calendar = (int64_t)cursor_u64(&cursor);
        header.began = (int64_t)cursor_u64(&cursor);
    }
    buffer_deinit(&bytes);
    source_close(&source);
    return header;
}

static void add_time(struct buffer *out, const char *label, int64_t time)
{
    buffer_printf(out, "%s ", label);
    time_print_seconds(out, time);
}

static void add_file(struct buffer *out, const char *folder, const char *name)
{
    char path[sizeof(struct procfs_path)];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    procfs_append(path, out);
}

/* "/proc/2201/task/2209", whose stat begins "2209 (db flush) S ". */
static void add_thread(struct buffer *out, const char *folder)
{
    struct str path = str_skip(str_from(folder), strlen("/proc/"));
    struct str pid = str_take_while(&path, is_digit);
    struct buffer stat = {0};
    add_file(&stat, folder, "stat");
    buffer_replace_byte(&stat, '\n', ' ');
    struct str line = buffer_str(&stat);
    size_t comm_end = str_find_last_byte(line, ')');
    char state = str_first(str_skip(str_skip(line, comm_end), strlen(") ")));
    if (state && !strchr("RZX", state)) {
        struct str comm = str_slice(line, str_find_byte(line, '(') + 1, comm_end);
        add_time(out, "thread", nanoseconds_now(CLOCK_MONOTONIC));
        buffer_printf(out, " %.*s/%.*s %.*s\n", STR_ARG(pid), STR_ARG(str_basename(path)),
                      STR_ARG(comm));
        add_file(out, folder, "stack"); /* only root may read it */
    }
    buffer_deinit(&stat);
}

static void add_threads(struct buffer *out, struct str pid_pattern)
{
    struct buffer pattern = {0};
    buffer_printf(&pattern, "/proc/%.*s/task/*", STR_ARG(pid_pattern));
    glob_t found = {0};
    glob(buffer_cstr(&pattern), GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        add_thread(out, found.gl_pathv[i]);
    globfree(&found);
    buffer_deinit(&pattern);
}

void sleepers_add_start(struct buffer *out, const char *pids)
{
    add_time(out, "start", nanoseconds_now(CLOCK_MONOTONIC));
    buffer_add_byte(out, '\n');
    for (struct str rest = str_from(pids ? pids : "[0-9]*"); rest.len;)
        add_threads(out, str_take_until(&rest, ','));
}

void sleepers_add_end(struct buffer *out, int64_t time)
{
    add_time(out, "end", time);
    buffer_add_byte(out, '\n');
}

void sleepers_add_tied(struct buffer *out, struct str text, int64_t recording_began)
{
    buffer_add(out, str_take_until(&text, '\n'));
    add_time(out, " recording", recording_began);
    buffer_printf(out, "\n%.*s", STR_ARG(text));
}

static bool lists_pid(struct str pids, struct str pid)
{
    while (pids.len) {
        if (str_equal(str_take_until(&pids, ','), pid))
            return true;
    }
    return false;
}

/*
 * A file of version 1.0 does not name its recording. It is accepted if its threads belong to the
 * recorded processes and it starts while perf ran: within a second of perf's start, or before the
 * last sample or the last write.
 */
static bool text_belongs_to(struct str text, const struct data_header *header, int64_t last_write)
{
    int64_t start = 0;
    bool has_other_pids = false;
    while (text.len) {
        struct str line = lines_take(&text);
        struct str label = str_take_word(&line);
        int64_t time = 0;
        time_parse_seconds(str_take_word(&line), &time);
        line = str_trim_start(line);
        if (str_equal(label, STR("start")) && str_eat_prefix(&line, STR("recording ")))
            return time_parse_seconds(line, &time) && time == header->began;
        if (str_equal(label, STR("start")))
            start = time;
        else if (str_equal(label, STR("thread")) && header->pids.len)
            has_other_pids |= !lists_pid(buffer_str(&header->pids), str_take_until(&line, '/'));
    }
    if (has_other_pids || start < header->began)
        return false;
    int64_t delay = start - header->began;
    return delay < NS_PER_SECOND || start <= header->last_sample ||
           (last_write >= header->began_calendar && delay <= last_write - header->began_calendar);
}

bool sleepers_belong_to(const char *path, const char *data)
{
    struct stat sleepers;
    struct stat recording;
    if (stat(path, &sleepers) != 0 || !S_ISREG(sleepers.st_mode) || stat(data, &recording) != 0 ||
        !S_ISREG(recording.st_mode))
        return false;

    /* A recording that is newer than the sleepers is a copy, whose time says nothing. */
    int64_t last_write = nanoseconds_of(recording.st_mtim);
    if (last_write > nanoseconds_of(sleepers.st_mtim))
        last_write = 0;
    struct data_header header = data_header_read(data);
    struct buffer text = input_read_whole(path);
    bool belongs = header.began > 0 && header.began_calendar > 0 &&
                   text_belongs_to(buffer_str(&text), &header, last_write);
    buffer_deinit(&text);
    buffer_deinit(&header.pids);
    return belongs;
}
