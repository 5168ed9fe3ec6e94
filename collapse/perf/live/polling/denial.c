#include "collapse/perf/live/polling/denial.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collapse/perf/live/polling/task.h"
#include "common/io/process.h"

/* The files of a process belong to root once it has gained any rights. */
static const char *explain_forbidden(uint32_t tid)
{
    struct stat file;
    if (stat(procfs_path(tid, "syscall").text, &file) == 0 && file.st_uid != geteuid())
        return "is setuid or another user's; run as root, in a container with CAP_SYS_PTRACE";
    switch (sysctl_read("yama/ptrace_scope")) {
    case 0:
        return "has more rights than you, or a security module hides it; run as root";
    case 1:
        return "is not our child, and Yama forbids tracing others; start it as COMMAND, or have "
               "root run: sysctl kernel.yama.ptrace_scope=0";
    case 2:
        return "is hidden by Yama; have root run: sysctl kernel.yama.ptrace_scope=1";
    default:
        return "is hidden by Yama until the next boot; have root run: sysctl "
               "kernel.perf_event_paranoid=1";
    }
}

/* Nobody has the pid 0, so any other answer is a filter's. */
static bool is_ptrace_filtered(void)
{
    return ptrace(PTRACE_SEIZE, 0, NULL, NULL) != 0 && errno != ESRCH;
}

bool denial_explain(uint32_t tid, bool needs_stop, struct buffer *cause)
{
    struct buffer text = {0};
    struct task_stat stat = {0};
    bool is_forbidden = !task_read(tid, "syscall", &text).len;
    task_read(tid, "status", &text);
    uint64_t pid = task_field(&text, "Tgid", 10);
    uint64_t tracer = task_field(&text, "TracerPid", 10);
    bool is_alive = task_field(&text, "VmSize", 10) && task_read_stat(tid, &stat);
    buffer_deinit(&text);
    if (!is_alive)
        return false;

    /* COMMAND still has our name before its exec. */
    char who[64];
    if (stat.has_not_execed)
        snprintf(who, sizeof who, "process %" PRIu64, pid);
    else
        snprintf(who, sizeof who, "process %" PRIu64 " (%s)", pid, stat.name);

    size_t start = cause->len;
    char byte;
    if (is_forbidden)
        buffer_printf(cause, "%s %s", who, explain_forbidden(tid));
    else if (needs_stop && tracer && tracer != (uint64_t)gettid())
        buffer_printf(cause, "%s has a debugger or tracer, process %" PRIu64 "; detach that", who,
                      tracer);
    else if (needs_stop && stat.stack_start && stat.stack_start <= UINT32_MAX)
        buffer_printf(cause, "%s is a 32-bit program, which only perf's events can sample", who);
    else if ((needs_stop && is_ptrace_filtered()) ||
             (!task_read_memory(tid, 0, &byte, 1) && (errno == EPERM || errno == ENOSYS)))
        buffer_add(cause, STR("a seccomp filter forbids ptrace; in a container, grant "
                              "CAP_SYS_PTRACE or CAP_PERFMON"));
    return cause->len > start;
}
