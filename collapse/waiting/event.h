/*
 * The input of the waiting stage: what a format tells of threads and the scheduler. One wait is
 * TASK_LEAVING, TASK_SWITCH_OUT, perhaps another thread's TASK_WAKING, and TASK_SWITCH_IN.
 */
#pragma once

#include "common/io/notes.h"
#include "common/profile/sample.h"

#define IDLE_TID 0

/* perf's name for a thread that has been reaped, or that it did not record. */
#define NO_TID UINT32_MAX

#define NO_CPU UINT32_MAX

/* Packed, as is task_state: gcc clears a larger task_event with the slow `rep stos`. */
enum __attribute__((packed)) task_event_kind {
    TASK_OTHER,   /* shows only that the recording was on */
    TASK_SAMPLED, /* on the CPU, with `stack`, `period` and `length` */

    TASK_LEAVING,    /* `stack` is the one with which it is about to leave the CPU */
    TASK_SWITCH_OUT, /* perf's switch records; with `state` */
    TASK_SWITCH_IN,
    TASK_SWITCH,        /* sched_switch: it leaves with `stack` and `state`, and `other` comes in */
    TASK_WAKING,        /* it wakes `other`, from `stack` */
    TASK_WAITED,        /* perf record --off-cpu: it was blocked on `stack` for `length` */
    TASK_FOUND_WAITING, /* on `stack`, by a poll that comes every `period` ns */

    TASK_EXISTS, /* it predates the recording; with a `stack`, it was waiting there at `time` */
    TASK_FORK,   /* it creates `other` */
    TASK_EXEC,
    TASK_EXIT,

    TASK_LOSS, /* records of any thread are missing before this one */
};

enum __attribute__((packed)) task_state {
    TASK_BLOCKED,
    TASK_PREEMPTED,
    TASK_DEAD,
};

struct task_ref {
    uint32_t tid;
    stack_id root; /* the frames that name it, with which its stacks begin; may be EMPTY_STACK */
};

struct task_event {
    enum task_event_kind kind;
    enum task_state state;
    bool is_user_only : 1;     /* of a sample: its event does not sample the kernel */
    bool is_where_sampled : 1; /* of a TASK_SWITCH_OUT: use the stack of its last sample */
    bool is_late : 1;          /* events that happened after it have been taken already */
    bool is_backdated : 1;     /* of a TASK_LOSS: it began `length` before `time` */

    /* For the stage's own use, where it takes a TASK_SWITCH apart. */
    bool knows_state : 1;       /* of a TASK_LEAVING */
    bool is_named_by_other : 1; /* another thread's record names the task, and may lack its pid */

    uint32_t kernel_tid; /* of a TASK_SWITCH: the task's id in the tracepoint's own fields */
    int64_t time;        /* in ns; 0 where there is none */
    struct task_ref task;
    struct task_ref other;
    uint32_t pid;    /* of a TASK_EXISTS's task or a TASK_FORK's other; 0 where it is not known */
    stack_id stack;  /* with the task's root; EMPTY_STACK where none was recorded */
    uint64_t period; /* in any unit */
    uint64_t length; /* in ns; for a sample, 0 where the event does not tell */
    struct location at;
};

static inline void task_event_backdate(struct task_event *loss, uint64_t length)
{
    loss->is_backdated = true;
    loss->length = length;
}

/* Whether it comes from a tracepoint whose fields name the other task. */
static inline bool task_event_has_fields(enum task_event_kind kind)
{
    return kind == TASK_SWITCH || kind == TASK_WAKING || kind == TASK_FORK;
}
