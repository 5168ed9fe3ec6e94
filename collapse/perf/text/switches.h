/* Under --off-cpu and --wall: perf script's samples and records as events of the waiting stage. */
#pragma once

#include "collapse/perf/stage/scheduler.h"
#include "collapse/perf/text/known_tasks.h"

/* Its stacks and its sampled event are those of the parser. */
struct parsed_event {
    struct task_event event;
    weight_t period;
    event_id sampled;
    bool is_sample;
    bool leaf_lacks_symbol;
    bool tells_of_lifetimes;
};

/* Set `roles.events` and zero the rest. */
struct switches {
    struct perf_scheduler roles; /* with no stage */
    struct task_event sample;    /* what the header of the open sample has told */
    ARRAY(struct parsed_event) parsed;

    /* The weigher's ids for the parser's. */
    node_list stack_images;
    ARRAY(event_id) event_images; /* plus one */
};

void switches_deinit(struct switches *switches);

/* A line of --show-switch-events, --show-task-events or --show-lost-events. */
void switches_take_record(struct switches *switches, const struct header *header);

/* Two of three headers are switches. This takes the line with no more parsing, if it is one. */
bool switches_take_known(struct switches *switches, struct known_task *known, struct str time,
                         struct str after_time);

/* A sample's header, and then the sample with its frames. */
void switches_start_sample(struct switches *switches, const struct header *header,
                           const struct perf_sample *sample, struct location at);
void switches_end_sample(struct switches *switches, const struct perf_sample *sample);
