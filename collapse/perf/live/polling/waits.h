/* The stacks of threads that are found waiting are samples of an event of our own. */
#pragma once

#include "collapse/perf/live/targets.h"

/* Returns the event's index, or NO_EVENT where waits are not wanted. */
uint32_t waits_add_event(struct recording *recording);

/*
 * The kernel reports nothing of a thread that sleeps throughout. This pushes the stack of each that
 * sleeps now, as of `time`, with its kernel frames if we may read those.
 */
void waits_describe_sleepers(struct recording *recording, uint32_t event,
                             const target_list *threads, int64_t time);
