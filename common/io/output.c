#include "common/io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "common/base/progress.h"
#include "common/io/process.h"
#include "common/io/recordings.h"

#define DRAIN_SIZE ((size_t)128 << 10)
#define PIPE_SIZE (1 << 20)
#define GZIP_MAGIC STR("\037\213")
#define MAX_LINKS 40 /* as in Linux */

/* A temporary file that is renamed to its target once it is whole. */
struct replacement {
    struct replacement *next;
    struct buffer target;
    struct buffer temporary;
};

/* The replacements that are still being written. A signal handler walks this list. */
static struct replacement *volatile pending;

/* The existing file that the output will replace, or zeros. */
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

/* A pprof profile may be replaced by another. write_out() checks that, once it sees the output. */
static const char *refuse_recording(const char *path)
{
    const char *kind = recording_kind(path);
    if (kind && kind != binary_profile_kind)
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

bool output_would_replace(const char *path, const char *file)
{
    struct stat input;
    struct stat output;
    return file && !is_standard_output(path) && stat(file, &input) == 0 && S_ISREG(input.st_mode) &&
           stat(path, &output) == 0 && input.st_dev == output.st_dev &&
           input.st_ino == output.st_ino;
}

bool output_would_replace_command(const char *path, const char *const *words, size_t count)
{
    struct buffer program = {0};
    bool would_replace = count && program_find(words[0], &program) &&
                         output_would_replace(path, buffer_cstr(&program));
    buffer_deinit(&program);
    for (size_t i = 1; i < count; i++)
        would_replace |= output_would_replace(path, words[i]);
    return would_replace;
}

/* The N of "/dev/fd/N" or "/proc/self/fd/N", to which /dev/stdout leads; otherwise -1. */
static int descriptor_named(struct str path)
{
    uint64_t number;
    bool is_descriptor =
        str_eat_prefix(&path, STR("/dev/fd/")) || str_eat_prefix(&path, STR("/proc/self/fd/"));
    return is_descriptor && str_to_u64(path, &number) && number <= INT_MAX ? (int)number : -1;
}

/* A link in /proc/PID/fd cannot be followed by its text, which may be "pipe:[7]". */
static bool is_descriptor_link(struct str path)
{
    return descriptor_named(path) >= 0 ||
           (str_starts_with(path, STR("/proc/")) && str_contains(path, STR("/fd/")));
}

/* Unlike realpath(), this follows a link to a file that does not exist yet. The caller frees. */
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

static void remove_pending(void)
{
    for (const struct replacement *each = pending; each; each = each->next)
        unlink(each->temporary.data);
}

static void remove_pending_and_die(int number)
{
    remove_pending();
    signal(number, SIG_DFL);
    raise(number);
}

static void clean_up_at_any_end(void)
{
    static const int fatal_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU};
    static bool is_arranged;
    if (is_arranged)
        return;
    is_arranged = true;

    atexit(remove_pending);
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        struct sigaction current;
        if (sigaction(fatal_signals[i], NULL, &current) == 0 && current.sa_handler == SIG_DFL)
            signal(fatal_signals[i], remove_pending_and_die);
    }
}

/* A replaced file keeps its mode and, if permitted, its owner. A new one gets the usual mode. */
static void take_on_attributes(int fd, const char *path)
{
    struct stat older;
    if (stat(path, &older) != 0) {
        mode_t mask = umask(0);
        umask(mask);
        fchmod(fd, (S_IRUSR | S_IWUSR | S_IRGRP | S_IWGRP | S_IROTH | S_IWOTH) & ~mask);
        return;
    }
    bool keeps_group =
        fchown(fd, older.st_uid, older.st_gid) == 0 || fchown(fd, (uid_t)-1, older.st_gid) == 0;
    fchmod(fd, older.st_mode & (S_IRWXU | (keeps_group ? S_IRWXG : S_IRGRP) | S_IRWXO));
}

/* Opens a temporary file in the target's folder, since rename() cannot cross file systems. */
static void open_replacement(struct output *output, const char *target)
{
    /* A rename would succeed on a file that its owner has made read-only. */
    if (access(target, W_OK) != 0 && errno != ENOENT)
        fail_to_write(output);

    clean_up_at_any_end();
    struct replacement *replacement = memory_new(1, sizeof *replacement);
    output->replacement = replacement;
    buffer_add(&replacement->target, str_from(target));
    struct str folder =
        str_head(str_from(target), strlen(target) - str_basename(str_from(target)).len);
    buffer_printf(&replacement->temporary, "%.*s.flamefold-XXXXXX", STR_ARG(folder));
    output->fd = mkostemp(replacement->temporary.data, O_CLOEXEC);
    if (output->fd < 0)
        fail_to_write(output);
    replacement->next = pending;
    pending = replacement;
    take_on_attributes(output->fd, target);
}

/* Frees a replacement whose temporary file has been renamed or removed. */
static void retire(struct replacement *replacement)
{
    struct replacement *volatile *link = &pending;
    while (*link != replacement)
        link = &(*link)->next;
    *link = replacement->next;
    buffer_deinit(&replacement->target);
    buffer_deinit(&replacement->temporary);
    free(replacement);
}

/* An inherited descriptor is duplicated, so that it shares its position with the shell's. */
static void open_target(struct output *output, const char *path)
{
    int inherited = descriptor_named(str_from(path));
    struct stat info;
    if (inherited >= 0)
        output->fd = fcntl(inherited, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    else if (is_descriptor_link(str_from(path)) ||
             (stat(path, &info) == 0 && !S_ISREG(info.st_mode)))
        output->fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    else
        open_replacement(output, path);
    if (output->fd < 0)
        fail_to_write(output);
}

static void open_unchecked(struct output *output, const char *path)
{
    /* Make passing `ulimit -f` a write error. With SIG_IGN, child programs would ignore it too. */
    signal(SIGXFSZ, do_nothing);

    if (is_standard_output(path)) {
        *output = (struct output){.name = "standard output", .fd = STDOUT_FILENO};
        /* A larger pipe means fewer context switches. The call fails harmlessly on a file. */
        fcntl(output->fd, F_SETPIPE_SZ, PIPE_SIZE);
        return;
    }
    *output = (struct output){.name = path};
    struct buffer target = follow_links(path);
    open_target(output, buffer_cstr(&target));
    buffer_deinit(&target);
}

void output_open(struct output *output, const char *path)
{
    const char *kind = is_standard_output(path) ? NULL : refuse_recording(path);
    open_unchecked(output, path);
    output->must_be_gzip = kind == binary_profile_kind;
}

void output_open_recording(struct output *output, const char *path)
{
    const char *kind = is_standard_output(path) ? NULL : recording_kind(path);
    if (kind && kind != perf_recording_kind)
        refuse_to_replace(path, kind);
    open_unchecked(output, path);
}

/* The targets need not exist, but the temporary files do: is the one beside the other's target? */
bool output_has_same_target(const struct output *a, const struct output *b)
{
    if (!a->replacement || !b->replacement)
        return false;
    struct str target = buffer_str(&b->replacement->target);
    struct str name = str_basename(target);
    struct buffer path = {0};
    buffer_add(&path, str_head(target, target.len - name.len));
    buffer_add(&path, str_basename(buffer_str(&a->replacement->temporary)));
    bool is_same = str_equal(name, str_basename(buffer_str(&a->replacement->target))) &&
                   access(buffer_cstr(&path), F_OK) == 0;
    buffer_deinit(&path);
    return is_same;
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
        refuse_to_replace(output->name, binary_profile_kind);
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

void output_flush(struct output *output)
{
    if (output->name)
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
    struct replacement *replacement = output->replacement;
    if (output->name) {
        write_out(output);
        if (output->fd != STDOUT_FILENO && close(output->fd) != 0)
            fail_to_write(output);
    }
    if (replacement) {
        if (rename(replacement->temporary.data, buffer_cstr(&replacement->target)) != 0)
            fail_to_write(output);
        retire(replacement);
    }
    buffer_deinit(&output->text);
}

void output_discard(struct output *output)
{
    close(output->fd);
    unlink(output->replacement->temporary.data);
    retire(output->replacement);
    buffer_deinit(&output->text);
    *output = (struct output){0};
}

bool output_close_unless_replacing(struct output *output)
{
    struct stat older;
    if (!output->replacement || stat(output->name, &older) != 0 || older.st_size == 0) {
        output_close(output);
        return true;
    }
    output_discard(output);
    return false;
}

void output_write_whole(const char *path, struct str text)
{
    struct output output;
    output_open(&output, path);
    buffer_add(&output.text, text);
    output_close(&output);
}

int scratch_file(void)
{
    const char *folder = getenv("TMPDIR");
    if (!folder || !*folder)
        folder = "/tmp";

    struct buffer path = {0};
    buffer_printf(&path, "%s/flamefold-XXXXXX", folder);
    int fd = mkostemp(path.data, O_CLOEXEC);
    if (fd < 0)
        fail(STATUS_FAILED, "cannot write in %s: %s; set TMPDIR to another folder", folder,
             strerror(errno));
    unlink(path.data);
    buffer_deinit(&path);
    return fd;
}
