#include "common/io/process.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/message.h"

static bool is_program(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode) && access(path, X_OK) == 0;
}

bool program_find(const char *name, struct buffer *path)
{
    buffer_set(path, str_from(name));
    if (strchr(name, '/'))
        return is_program(name);

    const char *search = getenv("PATH");
    for (struct str rest = str_from(search ? search : "/bin:/usr/bin"); rest.len;) {
        struct str folder = str_take_until(&rest, ':');
        buffer_set(path, folder.len ? folder : STR("."));
        buffer_printf(path, "/%s", name);
        if (is_program(buffer_cstr(path)))
            return true;
    }
    return false;
}

const char *program_explain_error(const char *name, int error)
{
    bool is_here = access(name, F_OK) == 0;
    bool is_path = strchr(name, '/');
    if (error == EACCES)
        return "it is not executable";
    if (error != ENOENT)
        return strerror(error);
    if (!is_here)
        return "no such program";
    return is_path ? "its interpreter is missing" : "it is not on PATH; put ./ before it";
}

static void redirect(posix_spawn_file_actions_t *actions, int source, int target)
{
    if (source == STREAM_NULL)
        posix_spawn_file_actions_addopen(actions, target, "/dev/null", O_RDWR, 0);
    else if (source != STREAM_INHERIT)
        posix_spawn_file_actions_adddup2(actions, source, target);
}

pid_t process_start(const char *const *argv, struct streams streams)
{
    signal(SIGCHLD, SIG_DFL); /* if our parent ignores it, so do we, and no status would be kept */
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    redirect(&actions, streams.input, STDIN_FILENO);
    redirect(&actions, streams.output, STDOUT_FILENO);
    redirect(&actions, streams.errors, STDERR_FILENO);

    pid_t pid;
    int error = posix_spawnp(&pid, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    errno = error;
    return error ? -1 : pid;
}

int process_wait(pid_t pid)
{
    int status;
    while (waitpid(pid, &status, 0) < 0) {
        if (errno != EINTR)
            return STATUS_FAILED;
    }
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

void thread_ask_for_short_slices(uint64_t nanoseconds)
{
    struct { /* sched_setattr(2), which glibc declares only from 2.41 */
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime, deadline, period;
    } attributes;
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) == 0) {
        attributes.runtime = nanoseconds;
        syscall(SYS_sched_setattr, 0, &attributes, 0);
    }
}

long sysctl_read(const char *name)
{
    struct buffer path = {0};
    struct buffer text = {0};
    buffer_printf(&path, "/proc/sys/kernel/%s", name);
    procfs_append(buffer_cstr(&path), &text);
    long value = strtol(buffer_cstr(&text), NULL, 10);
    buffer_deinit(&path);
    buffer_deinit(&text);
    return value;
}

struct procfs_path procfs_path(uint32_t pid, const char *entry)
{
    struct procfs_path path;
    snprintf(path.text, sizeof path.text, "/proc/%" PRIu32 "/%s", pid, entry);
    return path;
}

bool procfs_identify_root(uint32_t pid, struct root_identity *root)
{
    struct stat mounts;
    struct stat folder;
    if (stat(procfs_path(pid, "ns/mnt").text, &mounts) != 0 ||
        stat(procfs_path(pid, "root").text, &folder) != 0)
        return false;
    *root = (struct root_identity){mounts.st_ino, folder.st_dev, folder.st_ino};
    return true;
}

bool procfs_append(const char *path, struct buffer *text)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    for (ssize_t got; (got = read(file, buffer_reserve(text, BUFSIZ), BUFSIZ)) > 0;)
        text->len += (size_t)got;
    close(file);
    return true;
}

/* "PPid:\t1" and "NSpid:\t23861\t7", which lists the innermost namespace last. */
bool procfs_read_status(uint32_t pid, struct process_status *status)
{
    struct buffer text = {0};
    bool is_read = procfs_append(procfs_path(pid, "status").text, &text);
    uint64_t parent = 0;
    uint64_t inner_pid = pid;
    uint64_t process = pid;
    for (struct str rest = buffer_str(&text); rest.len;) {
        struct str line = str_take_until(&rest, '\n');
        if (str_eat_prefix(&line, STR("PPid:")))
            str_to_u64(str_take_last_word(&line), &parent);
        else if (str_eat_prefix(&line, STR("Tgid:")))
            str_to_u64(str_take_last_word(&line), &process);
        else if (str_eat_prefix(&line, STR("NSpid:")))
            str_to_u64(str_take_last_word(&line), &inner_pid);
    }
    *status = (struct process_status){(uint32_t)parent, (uint32_t)inner_pid, (uint32_t)process};
    buffer_deinit(&text);
    return is_read;
}
