#include "render/perf_to_svg/sleepers.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "common/input/input.h"
#include "common/io/lines.h"
#include "common/io/source.h"
#include "common/profile/clock.h"
#include "render/perf_to_svg/header.h"

int64_t sleepers_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return nanoseconds_of(now);
}

static void add_time(struct buffer *out, const char *label, int64_t time)
{
    buffer_printf(out, "%s ", label);
    time_print_seconds(out, time);
}

/* Adds nothing if the thread is gone, or if the file is root's alone. */
static void add_file(struct buffer *out, int folder, const char *name)
{
    int file = openat(folder, name, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    for (ssize_t got; (got = read(file, buffer_reserve(out, BUFSIZ), BUFSIZ)) > 0;)
        out->len += (size_t)got;
    close(file);
}

/* "/proc/2201/task/2209", whose stat begins "2209 (db flush) S ". */
static void add_thread(struct buffer *out, const char *path)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return;
    struct buffer stat = {0};
    add_file(&stat, folder, "stat");
    buffer_replace_byte(&stat, '\n', ' ');
    struct str rest = buffer_str(&stat);
    struct str tid = str_take_word(&rest);
    size_t comm_end = str_find_last_byte(rest, ')');
    char state = str_first(str_trim_start(str_skip(str_skip(rest, comm_end), 1)));

    if (state && !strchr("RZX", state)) {
        struct str pid = str_skip(str_from(path), strlen("/proc/"));
        pid = str_take_while(&pid, is_digit);
        struct str comm = str_slice(rest, str_find_byte(rest, '(') + 1, comm_end);
        add_time(out, "thread", sleepers_now());
        buffer_printf(out, " %.*s/%.*s %.*s\n", STR_ARG(pid), STR_ARG(tid), STR_ARG(comm));
        add_file(out, folder, "stack");
    }
    buffer_deinit(&stat);
    close(folder);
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
    add_time(out, "start", sleepers_now());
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
 * Version 1.0 did not name the recording. Its threads are of the recorded processes, and its start
 * came while perf ran: within a second of perf's own, or before the last sample or the last write.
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
