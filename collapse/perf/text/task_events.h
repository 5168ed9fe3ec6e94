/*
 * Reads what perf script prints of the scheduler, for --off-cpu and --wall: the lines of
 * --show-switch-events, --show-task-events and --show-lost-events, and the fields of tracepoints.
 *
 *     shop 2201 [001] 4100.070707: PERF_RECORD_SWITCH OUT preempt
 *     shop 2201 [001] 4100.080808: PERF_RECORD_FORK(2201:2209):(2201:2201)
 */
#pragma once

#include "collapse/perf/text/batch.h"
#include "collapse/perf/text/header.h"

/* `text` is what follows "PERF_RECORD_". A record of another kind still shows that time passed. */
void task_event_parse(struct naming *naming, const struct sample_header *header, struct str text,
                      struct parsed_record *record);

/* Fills the sample's scheduler facts from its header, if its event is of that kind. */
void sched_sample_parse(struct naming *naming, const struct sample_header *header,
                        enum task_event_kind kind, struct parsed_record *record);
