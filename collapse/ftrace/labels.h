/* The frames that options add to a stack, and that name no function: "db-178", "order 3". */
#pragma once

#include "collapse/ftrace/event.h"

struct labels {
    struct sink *sink;
    bool no_pid;
    struct buffer text;
};

void labels_deinit(struct labels *labels);

/* "COMM-PID", or "COMM" under no_pid. */
name_id label_task(struct labels *labels, struct trace_task task);

/* "CPU#1" */
name_id label_cpu(struct labels *labels, uint32_t cpu);

/* "order 3" */
name_id label_order(struct labels *labels, uint64_t order);

/* "MIGRATE_MOVABLE, GFP_KERNEL|__GFP_ZERO" */
name_id label_page_type(struct labels *labels, uint64_t migrate_type, struct str gfp_flags);
