/*
 * Samples by looking at /proc from a thread of its own, which needs no perf_event_open(). At each
 * tick, a thread that waits gives its stack without being disturbed (task.h), and one that runs is
 * stopped for it (stop.h). What is found comes out as records, in the order of time:
 *
 *     poller = poller_start(&plan);
 *     while ((record = poller_next(poller, until)))
 *         ...
 *     poller_end(poller);
 *     ...poller_next(poller, INT64_MAX) until it is NULL...
 *     poller_destroy(poller, sink);
 *
 * Alone, it reports all that the kernel's events would: tasks, mappings, samples and switches.
 * Beside events that are confined to user code, it reports only what those cannot see: the samples
 * that fall in system calls, and the stacks of waits. A switch then announces a stop.
 */
#pragma once

#include "collapse/perf/live/polling/plan.h"

struct poller *poller_start(const struct poll_plan *plan);

/* Waits until all up to that time is known. The record is valid until the next call. */
const struct record *poller_next(struct poller *poller, int64_t until);

/* Whether any target still lives, as far as the records have been taken. */
bool poller_has_targets(const struct poller *poller);

void poller_end(struct poller *poller);

/* Adds the note on threads that we were not allowed to see, or were too slow for. */
void poller_destroy(struct poller *poller, struct sink *sink);
