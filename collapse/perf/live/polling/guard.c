#include "collapse/perf/live/polling/guard.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "common/io/process.h"

static pid_t guard;
static pid_t recorder;

static void pass_on(int number)
{
    kill(recorder, number);
}

void guard_start(void)
{
    signal(SIGCHLD, SIG_DFL);
    guard = getpid();
    recorder = fork();
    if (recorder < 0)
        fail(STATUS_FAILED, "cannot start to record: %s", strerror(errno));
    if (recorder == 0) {
        prctl(PR_SET_NAME, "flamefold-poll"); /* out of the reach of `killall collapse-live` */
        return;
    }
    signal(SIGINT, pass_on);
    signal(SIGTERM, pass_on);
    signal(SIGHUP, pass_on);
    _exit(process_wait(recorder));
}

void guard_ignore_suspension(void)
{
    if (!guard)
        return;
    signal(SIGTSTP, SIG_IGN);
    signal(SIGTTIN, SIG_IGN);
    signal(SIGTTOU, SIG_IGN);
    signal(SIGQUIT, SIG_IGN); /* it ends the guard, and so the recording */
}

bool guard_has_pid(unsigned pid)
{
    return pid == (unsigned)guard;
}

bool guard_is_gone(void)
{
    return guard && getppid() != guard;
}
