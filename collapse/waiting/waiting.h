/*
 * The weighing stage of --off-cpu and --wall. A format hands it the events of each file in the
 * order of time, and it adds the nanoseconds to the sink.
 */
#pragma once

#include "collapse/waiting/event.h"
#include "collapse/waiting/settings.h"
#include "common/input/sink.h"
#include "common/profile/time_range.h"

/* How to get what the input lacks, in the words of the format's own tools. */
struct waiting_advice {
    const char *switches;
    const char *stacks;  /* may be NULL */
    const char *wakings; /* NULL if the recording has the event, and merely no sample of it */
    const char *forks;
    const char *losses;
};

struct waiting;

/* The arguments must outlive the stage. Sets the sink's unit. */
struct waiting *waiting_create(const struct waiting_settings *settings,
                               const struct waiting_advice *advice, struct sink *sink);
void waiting_destroy(struct waiting *waiting);

/* These tell that the file records switches, or forks and exits, even if none has happened. */
void waiting_expect_switch_records(struct waiting *waiting);
void waiting_expect_lifetimes(struct waiting *waiting);

/* Before a file's first event: counts only these times, which must last until the file ends. */
void waiting_limit_times(struct waiting *waiting, const struct time_list *times);

void waiting_take(struct waiting *waiting, const struct task_event *event);

/* Weighs all up to the latest event, as for a live profile. What is open goes on from there. */
void waiting_settle(struct waiting *waiting);

/* Weighs what is still open, and forgets the file. Fails the sink if it had no switches. */
void waiting_end_file(struct waiting *waiting);
