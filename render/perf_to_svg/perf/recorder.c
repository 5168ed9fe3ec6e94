#include "render/perf_to_svg/perf/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/io/output.h"
#include "render/perf_to_svg/perf/events.h"
#include "render/perf_to_svg/perf/sleepers.h"
#include "render/perf_to_svg/stopping.h"

/* What a shell exits with if there is no such command. */
#define STATUS_NOT_FOUND 127

/* What perf exits with after printing its usage. */
#define PERF_BAD_USAGE 129

/* perf's own 8 KiB cut the stacks of most interpreters and servers. */
#define WHOLE_STACKS "dwarf,32768"

/* The first pid of -p for which kill() fails with this error, or 0. */
static uint32_t find_pid(const struct request *request, int error)
{
    array_for_each(pid, &request->live.pids) {
        if (kill((pid_t)*pid, 0) != 0 && errno == error)
            return *pid;
    }
    return 0;
}

/* `perf -q` would not explain these failures, and its status would be taken for COMMAND's. */
static void check_targets(const struct request *request)
{
    if (!launch_is_possible("perf"))
        fail(STATUS_FAILED, PERF_IS_MISSING);
    const char *name = request->command.count ? request->command.items[0] : NULL;
    if (name && !launch_is_possible(name)) {
        bool is_there = strchr(name, '/') && access(name, F_OK) == 0;
        fail(STATUS_NOT_FOUND, "cannot run %s: %s", name,
             program_explain_error(name, is_there ? EACCES : ENOENT));
    }
    uint32_t missing = find_pid(request, ESRCH);
    if (missing)
        fail(STATUS_FAILED, "no process has the pid %d", (int)missing);
}

static void spell_command(struct launch *perf, const struct request *request, const char *path)
{
    const struct record_settings *record = &request->record;
    launch_add_words(perf, "perf record");
    if (request->line.verbosity != VERBOSITY_VERBOSE)
        launch_add(perf, "-q");
    if (record->all_cpus)
        launch_add(perf, "-a");
    launch_add_valued(perf, "--call-graph", record->call_graph ? record->call_graph : WHOLE_STACKS);
    if (request->live.no_children)
        launch_add(perf, "--no-inherit");
    events_choose(perf, request);
    launch_add_valued(perf, "-p", record->pids);
    launch_add_valued(perf, "--max-size", record->max_size);
    launch_add_valued(perf, "-o", path);
    events_add_symbol_flags(perf, request);
}

/* A hang-up reaches the whole process group, and would kill perf before it finished its file. */
static void start_perf(struct launch *perf, struct streams streams)
{
    struct sigaction ours;
    sigaction(SIGHUP, &(struct sigaction){.sa_handler = SIG_IGN}, &ours);
    stopping_start_recorder(perf, streams);
    sigaction(SIGHUP, &ours, NULL);
}

static int record_plainly(struct launch *perf, const struct request *request,
                          struct streams streams)
{
    if (request->command.count)
        launch_add(perf, "--");
    request_add_command(request, perf);
    start_perf(perf, streams);
    return stopping_wait_for_recorder();
}

/* perf answers a command only once it is recording. False if it ends first. */
static bool start_perf_and_wait(struct launch *perf, struct streams streams)
{
    int commands[2];
    int answers[2];
    launch_open_pipe(commands);
    launch_open_pipe(answers);
    write_all(commands[1], STR("enable\n"));
    fcntl(commands[0], F_SETFD, 0);
    fcntl(answers[1], F_SETFD, 0);
    launch_add(perf, "--control=fd:%d,%d", commands[0], answers[1]);
    start_perf(perf, streams);
    close(commands[0]);
    close(answers[1]);

    /* Our ends stay open, since perf takes it for an error if they close. */
    char answer;
    return read(answers[0], &answer, 1) == 1;
}

/* Whichever of the two ends first ends the other, as where perf runs COMMAND itself. */
static int run_command_beside_perf(const struct request *request, struct streams streams)
{
    struct launch command = {0};
    request_add_command(request, &command);
    pid_t pid = launch_start(&command, streams);
    siginfo_t ended = {0};
    waitid(P_ALL, 0, &ended, WEXITED | WNOWAIT);
    if (ended.si_pid == pid)
        stopping_end_recording();
    else
        kill(pid, SIGTERM);
    return process_wait(pid);
}

/* We run COMMAND ourselves here, so as to know when the recording begins and ends. */
static int record_with_sleepers(struct launch *perf, const struct request *request,
                                struct streams streams, struct buffer *sleepers)
{
    if (!start_perf_and_wait(perf, streams))
        return stopping_wait_for_recorder();
    sleepers_add_start(sleepers, request->record.pids);

    bool has_command = request->command.count && !stopping_was_signalled();
    int status = has_command ? run_command_beside_perf(request, streams) : STATUS_OK;
    int perf_status = stopping_wait_for_recorder();
    if (stopping_time())
        sleepers_add_end(sleepers, stopping_time());
    return has_command ? status : perf_status;
}

/* perf's status does not tell a refusal from a mistake, so we look at the permissions ourselves. */
static _Noreturn void explain_failure(const struct request *request, int status)
{
    const struct record_settings *record = &request->record;
    if (stopping_was_signalled())
        fail(STATUS_FAILED, "stopped before perf began to record");
    if (events_have_tracepoint(record->event) && access("/sys/kernel/tracing/events", X_OK) != 0 &&
        access("/sys/kernel/debug/tracing/events", X_OK) != 0)
        fail(STATUS_FAILED, "%s",
             geteuid() ? "you may not use tracepoints; run as root"
                       : "tracepoints need tracefs; mount it at /sys/kernel/tracing");
    if (find_pid(request, EPERM)) /* no sysctl permits that */
        fail(STATUS_FAILED, "-p names a process of another user; run as root");
    if (status == PERF_BAD_USAGE)
        fail(STATUS_MISUSE, "perf does not take these options%s%s",
             record->event ? "; `perf list` names its events" : "",
             needs_sleepers(request) ? "; waits with -p or -a need perf 5.9" : "");
    fail(STATUS_FAILED,
         "perf could not record%s. If it was refused, %s kernel.perf_event_paranoid=%d",
         request->line.verbosity == VERBOSITY_VERBOSE ? "" : "; -v shows all that it says",
         geteuid() ? "run as root or have root run: sysctl"
                   : "as in a container, grant CAP_PERFMON or run on the host: sysctl",
         record->all_cpus ? 0 : 1);
}

bool is_disk_full(const char *path)
{
    struct statvfs disk;
    return statvfs(path, &disk) == 0 && disk.f_blocks && !disk.f_bavail;
}

const char *advise_on_room(const struct request *request)
{
    return request->record.keep ? "give --keep a file on another disk, or set --max-size"
                                : "set TMPDIR to a folder on another disk, or set --max-size";
}

int recorder_run(struct request *request, const char *path, struct buffer *sleepers)
{
    check_targets(request);
    events_check_permissions(request);
    if (!request->command.count && !is_quiet(request))
        message("recording; press Ctrl-C to stop and draw");

    struct launch perf = {0};
    spell_command(&perf, request, path);

    struct streams streams = request_command_streams(request);
    stopping_catch_signals();
    int status = needs_sleepers(request) ? record_with_sleepers(&perf, request, streams, sleepers)
                                         : record_plainly(&perf, request, streams);
    stopping_restore_signals();

    struct stat info;
    bool is_empty = stat(path, &info) != 0 || !info.st_size;
    if (is_empty && is_disk_full(path))
        fail(STATUS_FAILED, "there is no room for the recording; %s", advise_on_room(request));
    if (is_empty)
        explain_failure(request, status);

    /* When perf stops first, it ends COMMAND with SIGTERM and reports that as COMMAND's fate. */
    bool was_ended_by_perf =
        status == 128 + SIGTERM && (request->record.max_size || request->record.pids);
    return stopping_was_signalled() || was_ended_by_perf ? STATUS_OK : status;
}
