/*
 * To read kallsyms takes as long as to fold 100,000 samples. So the first samples that end in the
 * kernel are set aside with their user frames, while a thread reads it and the others are folded.
 */
#pragma once

#include "collapse/perf/resolve/stacks.h"
#include "collapse/perf/stage/events.h"

struct backlog_entry {
    struct perf_sample sample;
    struct partial_stack stack;
    struct chain_part kernel_part;
};

/* Set the first two and zero the rest. */
struct backlog {
    struct stacks *stacks;
    struct perf_events *events;

    ARRAY(struct backlog_entry) samples;
    struct arena addresses;
};

/* Whether it has taken the sample at hand, whose stack starts at `root`. */
bool backlog_offer(struct backlog *backlog, const struct perf_sample *sample, stack_id root);

/* Folds what was set aside, and frees all. Call it before the kernel's maps change, and last. */
void backlog_clear(struct backlog *backlog);
