/*
 * Takes the scheduler's events to collapse/waiting, for --off-cpu. That stage wants each switch
 * with its stack and in the order of time, but a stack comes later, so the events wait in a queue.
 */
#pragma once

#include "collapse/ftrace/event.h"
#include "collapse/ftrace/stacks/settings.h"

/* The number of an event in the queue, from 1. */
typedef uint64_t queued_id;

/* For an event that needs no stack. */
#define NOT_QUEUED 0

/* The settings and the sink outlive the queue. */
struct sched_queue *sched_queue_create(const struct tracecmd_settings *settings, struct sink *sink);
void sched_queue_destroy(struct sched_queue *queue);

/* Takes any tracepoint. Unless this returns NOT_QUEUED, call sched_queue_set_stack() later. */
queued_id sched_queue_add(struct sched_queue *queue, const struct trace_event *event);

/* The loss's ring has had no event after the time `since`. */
void sched_queue_add_loss(struct sched_queue *queue, const struct trace_event *loss, int64_t since);

/* `stack` has no frame for the task yet. It is EMPTY_STACK if no stack was recorded. */
void sched_queue_set_stack(struct sched_queue *queue, queued_id id, stack_id stack);

/* Weighs the waits that are still open. */
void sched_queue_end_trace(struct sched_queue *queue);
