/*
 * Joins samples with their deferred call chains. From Linux 6.19, the kernel may leave out a
 * sample's user frames and put a cookie in their place. When the thread returns to user space, the
 * frames follow in a chain of their own, once for all the samples that have that cookie.
 */
#pragma once

#include "collapse/perf/stage/sample.h"

typedef ARRAY(struct perf_sample) perf_sample_list;

struct deferred_chain {
    uint32_t tid;
    uint64_t cookie;
    stack_id stack; /* on the task's root, unless --skip-after has cut it */
    struct frame_traits leaf;
};

struct deferring_thread {
    perf_sample_list held;
    struct deferred_chain latest; /* a sample that follows it may have its cookie too */
};

/* Empty with only the sink set. */
struct deferred {
    struct sink *sink;
    MEMO(struct deferring_thread) threads; /* by tid */
    name_list frames;

    /* The functions below add samples here as their stacks become whole. The caller empties it. */
    perf_sample_list complete;
};

void deferred_deinit(struct deferred *deferred);

void deferred_add_sample(struct deferred *deferred, const struct perf_sample *sample);
void deferred_add_chain(struct deferred *deferred, const struct deferred_chain *chain);

/* At the end of a recording: completes the samples that are still held, under "[unknown]". */
void deferred_end_file(struct deferred *deferred);
