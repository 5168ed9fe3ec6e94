/* Which of a profile's events to fold. Adding cycles to page faults would mean nothing. */
#pragma once

#include "common/input/sink.h"

typedef uint32_t event_id;

struct event {
    stack_id root;
    struct tally samples;
    uint64_t bare_samples; /* with a task and no frame */
    weight_t weight;
    weight_t weight_without_symbol;
};

typedef ARRAY(struct event) event_list;

/* A flag for each event, which the caller frees. Notes the samples of those not chosen. */
bool *choose_events(const event_list *events, const struct names *names, const char *filter,
                    struct notes *notes);
