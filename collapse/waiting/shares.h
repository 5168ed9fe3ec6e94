/*
 * Shares each thread's time on the CPU among its samples, in proportion to their periods. Where the
 * kernel is not sampled, the time for which samples are missing goes to a frame of its own.
 */
#pragma once

#include "collapse/waiting/event.h"
#include "common/base/memo.h"
#include "common/input/sink.h"

/* Time in ns, and the sum of the periods of the samples among which it is to be divided. */
struct share {
    uint64_t length;
    weight_t period;
};

struct thread_share {
    struct share all;
    uint64_t sampled_length;
    stack_id unsampled; /* takes the time of a thread that has no sample */

    /* If only user code is sampled: a made-up sample that takes its time in the kernel. */
    struct task_event kernel;
};

/* One stack on which one thread was sampled. */
struct stack_share {
    struct share share;
    uint32_t thread;
    stack_id stack;
};

struct timed_sample {
    int64_t time;
    uint64_t period;
    uint32_t index; /* of its stack_share */
};

struct timed_run {
    struct interval span;
    uint32_t thread;
};

/* Empty with only the sink set. Threads are numbered from 0. */
struct shares {
    struct sink *sink;
    ARRAY(struct thread_share) threads;
    MEMO(struct stack_share) stacks; /* by the thread and the stack */
    uint64_t kernel_length;          /* what has gone to KERNEL_FRAME */
    uint64_t shared_length;          /* what shares_deliver() has handed to samples */

    /* Only where the sink keeps times. */
    ARRAY(struct timed_sample) samples;
    ARRAY(struct timed_run) runs;
};

void shares_deinit(struct shares *shares);

/* `open_run` is how long the thread has run since the last run that was added. */
void shares_add_sample(struct shares *shares, uint32_t thread, const struct task_event *sample,
                       uint64_t open_run);
void shares_add_run(struct shares *shares, uint32_t thread, struct interval run);

/* For each thread, after its last run: the root under which its time goes if it has no sample. */
void shares_name_thread(struct shares *shares, uint32_t thread, stack_id root);

/* For a recording with no switches: a thread's time is the sum of the lengths of its samples. */
void shares_count_samples_alone(struct shares *shares);

/* Adds all the time to the sink. */
void shares_deliver(struct shares *shares);

/* Adds the time of the threads that have samples, and forgets it. Others keep theirs for later. */
void shares_settle(struct shares *shares);
