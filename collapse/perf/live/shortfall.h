/*
 * The CPU time that a clock has counted and no sample covers.
 *
 * A thread's clock starts a fresh period on each CPU, and what is left of one when the thread ends
 * is never sampled. So a script whose programs run for half a millisecond gets almost no samples.
 * The clock's own count tells how much is missing, though not whose it is.
 */
#pragma once

#include "collapse/perf/live/recording.h"

/* Times are in ns. */
struct shortfall {
    struct recording *recording;
    uint32_t pid; /* of the process under which the missing time stands */
    uint64_t period;

    uint64_t sampled; /* the source adds each sample's period */
    uint64_t added;   /* under [unsampled] */
};

/* Given all the time that was `used` so far, pushes samples for what is missing, up to `most`. */
void shortfall_make_up(struct shortfall *shortfall, uint64_t used, uint64_t most);

/* Tells of the time under [unsampled], unless it is no more than any recording lacks. */
void shortfall_add_note(const struct shortfall *shortfall);
