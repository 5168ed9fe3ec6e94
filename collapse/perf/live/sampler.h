/*
 * A way of sampling. Each yields the same records, so that unwinding, waits and --keep are written
 * once. main.c tries them in turn, and drives the first that starts, all on one thread:
 *
 *     state = sampler->start(recording, command, &refusal);
 *     command_release(command);
 *     while (sampler->poll(state) && nothing else ends the recording)
 *         ;
 *     sampler->stop(state);
 */
#pragma once

#include "collapse/perf/live/command.h"
#include "collapse/perf/live/recording.h"

struct sampler {
    /*
     * Begins to sample the targets of -p or -a, or else the command, which is held before its exec.
     * Adds its events to the recording, and describes the threads that are already there.
     *
     * If the system forbids this way of sampling, it leaves the recording as it was, adds the cause
     * and its cure to `refusal`, and returns NULL. It exits on any other failure.
     */
    void *(*start)(struct recording *recording, struct command *command, struct buffer *refusal);

    /* Waits up to about 10 ms, and pushes what has happened. False once no target is left. */
    bool (*poll)(void *state);

    /* Pushes what remains, lets the targets go, and frees the state. */
    void (*stop)(void *state);
};

/* Through perf_event_open(). */
extern const struct sampler perf_sampler;

/* Through ptrace() and /proc. */
extern const struct sampler ptrace_sampler;
