#include "render/perf_to_svg/stopping.h"

#include <errno.h>
#include <signal.h>

#include "common/io/source.h"

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};
static struct sigaction saved_actions[COUNT_OF(stop_signals)];

static volatile sig_atomic_t recorder_pid;
static volatile sig_atomic_t was_signalled;
static _Atomic int64_t ended_at;

void stopping_end_recording(void)
{
    if (!recorder_pid)
        return;
    if (!ended_at)
        ended_at = nanoseconds_now(CLOCK_MONOTONIC);
    kill(recorder_pid, SIGINT);
}

/* Ctrl-C reaches the recorder by itself, but `kill` and `timeout --foreground` do not. */
static void pass_on(int number)
{
    (void)number;
    int error = errno;
    was_signalled = true;
    stopping_end_recording();
    errno = error;
}

/* If SIGHUP is ignored, as under nohup, it stays ignored. */
void stopping_catch_signals(void)
{
    struct sigaction stop = {.sa_handler = pass_on, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        sigaction(stop_signals[i], NULL, &saved_actions[i]);
        if (stop_signals[i] != SIGHUP || saved_actions[i].sa_handler != SIG_IGN)
            sigaction(stop_signals[i], &stop, NULL);
    }
}

/* A terminal that closes may send its hang-up twice, and the graph is still to be drawn. */
void stopping_restore_signals(void)
{
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        if (stop_signals[i] == SIGHUP && was_signalled)
            signal(SIGHUP, SIG_IGN);
        else
            sigaction(stop_signals[i], &saved_actions[i], NULL);
    }
}

void stopping_start_recorder(struct launch *launch, struct streams streams)
{
    recorder_pid = launch_start(launch, streams);
    if (was_signalled)
        stopping_end_recording();
}

int stopping_wait_for_recorder(void)
{
    int status = process_wait(recorder_pid);
    recorder_pid = 0;
    return status;
}

bool stopping_was_signalled(void)
{
    return was_signalled;
}

int64_t stopping_time(void)
{
    return ended_at;
}
