#include "common/io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/base/progress.h"
#include "common/io/recordings.h"
#include "common/io/replacement.h"

#define DRAIN_SIZE ((size_t)128 << 10)
#define PIPE_SIZE (1 << 20)
#define GZIP_MAGIC STR("\037\213")
#define MAX_LINKS 40 /* as in Linux */

/* The file that is there to be replaced, or zeros. */
static struct stat announced;

static int closed_pipe_status = STATUS_OK;

static _Noreturn void fail_to_write(const struct output *output)
{
    int error = errno;
    if (error == EPIPE)
        exit(closed_pipe_status);
    bool is_full = error == ENOSPC || error == EDQUOT || error == EFBIG;
    fail(STATUS_FAILED, "cannot write %s: %s; %s", output->name, strerror(error),
         is_full ? "free some space, or write elsewhere" : "check the path and its permissions");
}

static void do_nothing(int signal_number)
{
    (void)signal_number;
}

void output_set_closed_pipe_status(int status)
{
    closed_pipe_status = status;
}

static bool is_standard_output(const char *path)
{
    return !path || strcmp(path, "-") == 0;
}

static _Noreturn void refuse_to_replace(const char *path, const char *kind)
{
    fail(STATUS_MISUSE, "%s is %s, and the output would replace it; name another file", path, kind);
}

/* Binary gzip data may be an earlier output of folded-pprof, so write_out() judges that kind. */
static const char *refuse_recording(const char *path)
{
    const char *kind = recording_kind(path);
    if (kind && kind != binary_gzip_kind)
        refuse_to_replace(path, kind);
    return kind;
}

void output_announce(const char *path)
{
    if (is_standard_output(path) || stat(path, &announced) != 0)
        announced = (struct stat){0};
    else
        refuse_recording(path);
}

void output_refuse_as_input(const char *name, const struct stat *input)
{
    if (S_ISREG(announced.st_mode) && input->st_dev == announced.st_dev &&
        input->st_ino == announced.st_ino)
        fail(STATUS_MISUSE, "%s is an input, and the output would replace it; give -o another file",
             name);
}

/* The N of "/dev/fd/N" or "/proc/self/fd/N", to which /dev/stdout leads; otherwise -1. */
static int descriptor_named(struct str path)
{
    uint64_t number;
    bool is_descriptor =
        str_eat_prefix(&path, STR("/dev/fd/")) || str_eat_prefix(&path, STR("/proc/self/fd/"));
    return is_descriptor && str_to_u64(path, &number) && number <= INT_MAX ? (int)number : -1;
}

/* Such a link leads to an open file, which may have no path: "/proc/1/fd/1" reads "pipe:[7]". */
static bool is_descriptor_link(struct str path)
{
    return descriptor_named(path) >= 0 ||
           (str_starts_with(path, STR("/proc/")) && str_contains(path, STR("/fd/")));
}

/* realpath() would fail on a link to a file that is yet to be made. Caller frees. */
static struct buffer follow_links(const char *path)
{
    struct buffer target = {0};
    buffer_add(&target, str_from(path));
    for (int links = 0; links < MAX_LINKS && !is_descriptor_link(buffer_str(&target)); links++) {
        char link[PATH_MAX];
        ssize_t len = readlink(buffer_cstr(&target), link, sizeof link);
        if (len <= 0)
            break;
        target.len = link[0] == '/' ? 0 : target.len - str_basename(buffer_str(&target)).len;
        buffer_add(&target, (struct str){link, (size_t)len});
    }
    return target;
}

static int open_target(const char *path, struct replacement **replacement)
{
    /* Opened anew, it would not share its position with the shell's. */
    int inherited = descriptor_named(str_from(path));
    if (inherited >= 0)
        return fcntl(inherited, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

    struct stat info;
    if (is_descriptor_link(str_from(path)) || (stat(path, &info) == 0 && !S_ISREG(info.st_mode)))
        return open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    return replacement_begin(path, replacement);
}

void output_open_recording(struct output *output, const char *path)
{
    /* Passing `ulimit -f` is then a write error. SIG_IGN would reach the programs that we start. */
    signal(SIGXFSZ, do_nothing);

    if (is_standard_output(path)) {
        *output = (struct output){.name = "standard output", .fd = STDOUT_FILENO};
        /* Fewer switches between the two ends of a pipe. Anything else refuses, harmlessly. */
        fcntl(output->fd, F_SETPIPE_SZ, PIPE_SIZE);
        return;
    }
    *output = (struct output){.name = path};
    struct buffer target = follow_links(path);
    output->fd = open_target(buffer_cstr(&target), &output->replacement);
    buffer_deinit(&target);
    if (output->fd < 0)
        fail_to_write(output);
}

void output_open(struct output *output, const char *path)
{
    const char *kind = is_standard_output(path) ? NULL : refuse_recording(path);
    output_open_recording(output, path);
    output->must_be_gzip = kind == binary_gzip_kind;
}

bool write_all(int fd, struct str bytes)
{
    while (bytes.len) {
        ssize_t written = write(fd, bytes.data, bytes.len);
        if (written >= 0)
            bytes = str_skip(bytes, (size_t)written);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

static void write_out(struct output *output)
{
    progress_clear();
    if (output->must_be_gzip && !str_starts_with(buffer_str(&output->text), GZIP_MAGIC))
        refuse_to_replace(output->name, binary_gzip_kind);
    output->must_be_gzip = false;
    if (!write_all(output->fd, buffer_str(&output->text)))
        fail_to_write(output);
    output->text.len = 0;
}

void output_drain(struct output *output)
{
    if (output->text.len >= DRAIN_SIZE && output->name)
        write_out(output);
}

void output_add(struct output *output, struct str text)
{
    for (; text.len; text = str_skip(text, DRAIN_SIZE)) {
        buffer_add(&output->text, str_head(text, DRAIN_SIZE));
        output_drain(output);
    }
}

void output_close(struct output *output)
{
    if (output->name) {
        write_out(output);
        if (output->fd != STDOUT_FILENO && close(output->fd) != 0)
            fail_to_write(output);
        if (output->replacement && !replacement_commit(output->replacement))
            fail_to_write(output);
    }
    buffer_deinit(&output->text);
}

bool output_close_unless_replacing(struct output *output)
{
    struct stat older;
    if (!output->replacement || stat(output->name, &older) != 0 || older.st_size == 0) {
        output_close(output);
        return true;
    }
    close(output->fd);
    replacement_cancel(output->replacement);
    buffer_deinit(&output->text);
    return false;
}

void output_write_whole(const char *path, struct str text)
{
    struct output output;
    output_open(&output, path);
    buffer_add(&output.text, text);
    output_close(&output);
}
