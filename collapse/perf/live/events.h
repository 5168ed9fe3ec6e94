/*
 * The events that the flags ask of the kernel. The first is the one that is sampled, and also
 * reports names, mappings, forks and exits. Under --off-cpu and --wall, the scheduler's follow it.
 */
#pragma once

#include "collapse/perf/live/recording.h"

struct kernel_event {
    struct perf_event_attr attributes;
    struct buffer name; /* as perf prints it */
};

typedef ARRAY(struct kernel_event) event_list;

/*
 * Chooses the events, and asks of each as much as this kernel and the user's rights allow. Leaves
 * the size of the stack's copy to the caller. Returns false as a sampler's start() does.
 */
bool event_list_choose(event_list *events, struct recording *recording, struct buffer *refusal);
void event_list_deinit(event_list *events);

/* Whether this user may, as root and at perf_event_paranoid 1. */
bool may_sample_kernel(void);

/* perf_event_open(): a descriptor, or -1 with errno set. A `tid` of 0 is ours, and -1 is all. */
int event_open(const struct perf_event_attr *attributes, pid_t tid, int cpu);
