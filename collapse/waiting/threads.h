/*
 * Follows each thread of one recording on and off the CPU. A wait counts only from a switch out to
 * the switch in that matches it, so a missing record cannot turn running time into a wait.
 */
#pragma once

#include "collapse/waiting/shares.h"
#include "collapse/waiting/waits.h"

enum thread_place {
    THREAD_UNSEEN, /* it has not switched since the recording began, or since it was created */
    THREAD_RUNNING,
    THREAD_WAITING,
    THREAD_UNKNOWN, /* records were lost, and it has not switched since */
    THREAD_EXITING, /* it is past its exit record, though it may still switch */
    THREAD_GONE,    /* its id may be used again */
};

struct followed_thread {
    uint32_t tid;
    stack_id root;
    uint32_t pid; /* 0 where it is not known */
    enum thread_place place;
    bool is_new;     /* it was created during the recording */
    bool is_listed;  /* it is known to have been there when the recording began */
    uint64_t losses; /* the recording's count of losses at its last record */
    int64_t since;   /* when it came to its place */
    int64_t last_seen;

    /* When it was first sampled while it was thought to be off the CPU, or 0. */
    int64_t stray_sample;

    struct wait wait; /* the one that is open or, while it runs, what is known of the next */
    struct short_waits shorts;
    stack_id sampled; /* its last sample's */
    bool knows_state; /* sched_switch has told why it is leaving */

    /* The wait before its first switch. It is added at the end, under the thread's last name. */
    struct wait first_wait;
    int64_t first_wait_end;
    struct location first_wait_at;
    int64_t first_stack_time; /* when /proc gave first_wait its stack */
};

#define RECENT_TIDS 256

struct threads {
    struct waits waits;
    struct shares shares;
    bool counts_running;
    bool knows_lifetimes; /* the input tells of forks and exits */
    bool follows_forks;   /* a new thread has had a record of its own */

    int64_t start; /* of the recording; 0 until it has a time */
    int64_t end;
    uint64_t losses;

    uint32_t recent[RECENT_TIDS]; /* by the low bits of an id, a guess at what `latest` holds */
    MEMO(uint32_t) latest;        /* by an id, the index of the thread that has it now */
    ARRAY(struct followed_thread) list;

    struct location at; /* of the event at hand */
    uint64_t paired_count;
    struct tally unpaired;
    struct tally broken_waits;
    struct tally doubtful_waits; /* first waits of threads that may have been new */
    struct tally unfollowed;     /* new threads, where the recording follows none */
};

void threads_init(struct threads *threads, struct sink *sink, bool counts_running);
void threads_deinit(struct threads *threads);

/* Takes any event but TASK_SWITCH and TASK_WAITED. */
void threads_take(struct threads *threads, const struct task_event *event);

/* Adds all that is known up to the latest event. */
void threads_settle(struct threads *threads);

/* Closes what is open at the end of the recording, and adds the time on the CPU. */
void threads_finish(struct threads *threads);

/* The same for a recording with no switches, in which each sample counts for its own length. */
void threads_finish_by_samples(struct threads *threads);
