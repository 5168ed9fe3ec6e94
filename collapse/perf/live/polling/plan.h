/* What the poller is to do. */
#pragma once

#include "collapse/perf/live/recording.h"

/* A stop takes up to 0.1 ms of the thread's time, so this costs it 3%. */
#define POLL_FREQUENCY 299

/* Running time that has no stack gets a note if it is over one part in so many. */
#define NOTED_PARTS 20

struct poll_plan {
    const struct live_settings *settings;
    uint32_t command; /* our child, or 0 */
    bool is_alone;    /* the kernel's events do not record beside it */
    bool may_stop;
    int64_t period;      /* between two ticks, in ns */
    uint32_t wait_event; /* for the stacks of waits, or NO_EVENT. Samples are of the event 0 */
};
