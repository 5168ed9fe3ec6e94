/*
 * What stands before the time in a header, "shop 2201/2209 [001] ", and the task that it names.
 * Those columns repeat, and to take them apart is the slowest step of a header.
 */
#pragma once

#include "collapse/perf/text/header.h"
#include "collapse/waiting/event.h"

struct known_task {
    struct perf_task task; /* slices of the table's copy of the columns */
    name_id label;         /* or NO_NAME */
    struct task_ref ref;   /* for the waiting stage to set */
};

/* Empty when zeroed. */
struct known_tasks {
    struct names columns;
    ARRAY(struct known_task) list;
};

void known_tasks_deinit(struct known_tasks *known);

/* NULL for new columns. Otherwise sets the time, with no colon. Valid until the next is learnt. */
struct known_task *known_tasks_find(struct known_tasks *known, struct str line, struct str *time);

/* Of a sure header that has a time. */
void known_tasks_learn(struct known_tasks *known, struct naming *naming, struct str line,
                       const struct header *header);
