/*
 * The reports whose headers have come and whose frames have not. Mostly there is one, but CPUs
 * that print at the same time mix their lines.
 */
#pragma once

#include "collapse/kernel/assemble/host.h"

#define MAX_PENDING 8

/* Empty when zeroed. Owns the traces. */
struct pending_reports {
    struct call_trace *traces[MAX_PENDING]; /* oldest first */
    size_t count;
    bool newest_is_fresh; /* no trace has begun since its header */
};

/* Takes over a new report, and returns it. */
struct call_trace *pending_add(struct pending_reports *pending, struct call_trace *trace);

/* The newest report that the header continues, or NULL. */
struct call_trace *pending_find(const struct pending_reports *pending,
                                const struct log_match *header);

/* The report that frames would now belong to, or NULL. */
struct call_trace *pending_next(const struct pending_reports *pending);

/* The same, but NULL if a trace has begun since the newest header. */
struct call_trace *pending_next_if_fresh(const struct pending_reports *pending);

/* Removes and returns the next report. */
struct call_trace *pending_take_next(struct pending_reports *pending);

/* Gives up the reports that may have no trace and have no frame yet. */
void pending_drop_optional(struct pending_reports *pending);

/* Gives up all, and notes those that should have had a trace. */
void pending_clear(struct pending_reports *pending);
