/*
 * Deferred call chains. A sample in the kernel ends in a cookie, and the user frames follow when
 * the task leaves the kernel, once for all the samples with that cookie.
 */
#pragma once

#include "collapse/perf/stage/events.h"

/* A sample or a chain. Its names are texts, so that it can outlive its thread's sink. */
struct chain_part {
    uint64_t cookie;
    struct location at;
    struct perf_sample sample; /* with no frames */
    name_id event;
    name_id task;   /* an empty text for none */
    name_id frames; /* innermost first, each followed by ';' */
};

typedef ARRAY(struct chain_part) part_list;

/* Set the first and zero the rest. */
struct deferred {
    struct perf_events *events;
    struct names texts;
    struct buffer text;
    part_list open; /* the samples of this block that wait for their chain */

    /* For samples whose chain is in a later block, which may be another thread's. */
    part_list left_over;
    part_list first_chains;       /* each task's first in a block */
    struct names tids_with_chain; /* in this block */
};

void deferred_deinit(struct deferred *deferred);

void deferred_add_sample(struct deferred *deferred, const struct perf_sample *sample,
                         uint64_t cookie, struct location at);

/* Completes the samples with this cookie. `tid` may be empty. */
void deferred_add_chain(struct deferred *deferred, const struct perf_sample *chain, uint64_t cookie,
                        struct str tid);

void deferred_end_block(struct deferred *deferred);
void deferred_merge(struct deferred *into, const struct deferred *from);

/* Adds the samples that are left, under "[unknown]" where no chain came. */
void deferred_finish(struct deferred *deferred);
