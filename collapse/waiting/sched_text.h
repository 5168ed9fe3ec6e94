/* The scheduler's tracepoints as text, which ftrace, trace-cmd and perf script print alike. */
#pragma once

#include "collapse/waiting/event.h"
#include "common/base/str.h"

struct sched_task {
    struct str comm;
    struct str tid_text;
    uint32_t tid;
};

struct sched_fields {
    struct sched_task prev; /* of a switch alone, as is the state */
    enum task_state state;
    struct sched_task other; /* the task that comes in, is woken or is created */
};

/* TASK_SWITCH, TASK_WAKING, TASK_FORK or TASK_OTHER, by a name such as "sched_switch". */
enum task_event_kind sched_event_kind(struct str name);

/* Why a task leaves the CPU, by the letters of a switch's prev_state. */
enum task_state sched_state_parse(struct str word);

/* Reads what follows the name of an event of one of those three kinds. False if it cannot. */
bool sched_fields_parse(enum task_event_kind kind, struct str text, struct sched_fields *fields);
