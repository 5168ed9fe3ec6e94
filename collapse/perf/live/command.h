/*
 * The COMMAND that collapse-live runs. It is forked first and held before its exec, so that a
 * sampler can attach to it and miss nothing:
 *
 *     command_hold(&command, argv, output);
 *     ...attach to command.pid...
 *     command_release(&command);
 *     ...until command_has_ended(&command)...
 *     command_end(&command);
 *
 * If we exit before the release, the command never runs. If we exit after it, it gets SIGTERM.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Zeroed, it stands for no command: one that never ends, and with which nothing need be done. */
struct command {
    const char *name;
    pid_t pid;
    int socket; /* a byte lets the child go on, and it answers with errno if its exec fails */
    bool has_ended;
    int status; /* as a shell gives it */
};

/* `output` becomes the command's standard output. The command has our present environment. */
void command_hold(struct command *command, char *const *argv, int output);

/* Lets the command run. It does not wait for the exec, at which a tracer may have to act. */
void command_release(struct command *command);

/* Does not wait, and leaves the stops of a traced command to its tracer. */
bool command_has_ended(struct command *command);

/* Ends a command that still runs, with SIGTERM. Exits with 127 if its exec had failed. */
void command_end(struct command *command);
