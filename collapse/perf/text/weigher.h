/*
 * Any thread parses a block into events, but waits have to be weighed in order. So the waiting
 * stage has a sink of its own, and each block's events are passed on to it in turn.
 */
#pragma once

#include "collapse/perf/text/switches.h"

struct weigher {
    struct sink sink;
    struct perf_events events;
    struct perf_scheduler scheduler;
};

/* Makes one that keeps what the sink of `model` keeps. */
struct weigher *weigher_create(const struct perf_events *model);
void weigher_destroy(struct weigher *weigher);

/* Weighs the events that a parser has gathered, and empties its list. Its sink gets any failure. */
void weigher_take(struct weigher *weigher, struct switches *from, bool ends_file);

/* Adds all that it has weighed to the events and their sink. */
void weigher_finish(struct weigher *weigher, struct perf_events *into);
