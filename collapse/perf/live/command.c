#include "collapse/perf/live/command.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/message.h"
#include "common/io/process.h"

/* What a shell exits with if it cannot run a command. */
#define STATUS_NOT_RUN 127

/* A command that takes longer than this over SIGTERM is left to finish by itself. */
#define GRACE_MS 3000

static _Noreturn void run_when_released(char *const *argv, int output, int socket)
{
    char go;
    if (read(socket, &go, 1) == 1 && dup2(output, STDOUT_FILENO) >= 0) {
        execvp(argv[0], argv);
        int error = errno;
        send(socket, &error, sizeof error, MSG_NOSIGNAL);
    }
    _exit(STATUS_NOT_RUN);
}

/* The pid of a command that is still to be ended, whatever makes us exit. */
static pid_t running;

static void terminate_running(void)
{
    if (running)
        kill(running, SIGTERM);
    running = 0;
}

void command_hold(struct command *command, char *const *argv, int output)
{
    /* If our parent ignores SIGCHLD, so do we, and the command's status would be thrown away. */
    signal(SIGCHLD, SIG_DFL);

    int ends[2];
    pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    if (pid < 0)
        fail(STATUS_FAILED, "cannot start %s: %s", argv[0], strerror(errno));
    if (pid == 0) {
        close(ends[0]);
        run_when_released(argv, output, ends[1]);
    }
    close(ends[1]);
    *command = (struct command){argv[0], pid, ends[0]};
    running = pid;
    atexit(terminate_running);
}

void command_release(struct command *command)
{
    if (command->pid)
        send(command->socket, "", 1, MSG_NOSIGNAL);
}

/* Where we trace the command, waitid() reports its stops too, and those are left to the poller. */
bool command_has_ended(struct command *command)
{
    if (!command->pid || command->has_ended)
        return command->has_ended;
    siginfo_t change = {0};
    waitid(P_PID, (id_t)command->pid, &change, WEXITED | WNOHANG | WNOWAIT);
    bool is_dead = change.si_pid && change.si_code != CLD_TRAPPED && change.si_code != CLD_STOPPED;
    if (is_dead) {
        running = 0;
        command->has_ended = true;
        command->status = process_wait(command->pid);
    }
    return command->has_ended;
}

void command_end(struct command *command)
{
    if (!command->pid)
        return;
    terminate_running();
    for (int waited = 0; waited < GRACE_MS && !command_has_ended(command); waited++)
        usleep(1000);

    int error;
    if (recv(command->socket, &error, sizeof error, MSG_DONTWAIT) == sizeof error)
        fail(STATUS_NOT_RUN, "cannot run %s: %s", command->name,
             program_explain_error(command->name, error));
    close(command->socket);
}
