/*
 * Joins samples with their deferred call chains. The kernel may leave a sample's user frames until
 * the thread returns to user space, and send them in a record of their own. Until then the sample
 * is held, and so are the thread's later samples and switches, which thus keep their order.
 */
#pragma once

#include "collapse/perf/file/record.h"

struct deferring_thread {
    struct buffer held; /* each raw_record, followed by its body */
    uint64_t cookie;    /* of its latest chain, which samples that follow it may name too */
    struct buffer chain;
};

/* Empty when zeroed. */
struct deferrals {
    struct names tids;
    ARRAY(struct deferring_thread) threads;

    name_id releasing;
    struct str released; /* what is left of that thread's held records */
    name_id ended;       /* how many threads were released at the end */
};

void deferrals_deinit(struct deferrals *deferrals);

/* Whether it has taken the record. Call deferrals_next() until that fails, before offering more. */
bool deferrals_offer(struct deferrals *deferrals, const struct raw_record *raw,
                     struct record *record);

/* A record that is held no longer, valid until the next call. */
bool deferrals_next(struct deferrals *deferrals, struct raw_record *raw);

/* Gives a record from deferrals_next() its chain. */
void deferrals_join(const struct deferrals *deferrals, struct record *record);

/* At the end: releases one more thread's records. False once there is none. */
bool deferrals_give_up(struct deferrals *deferrals);
