/*
 * What a profile says about itself: what was recorded, how densely, and what is missing from it.
 * Collapsers fill it in, the folded header carries it, and renderers show it. It never holds a
 * command's arguments, the environment or a host's name, since profiles get passed around.
 *
 * It owns no memory, so it may be copied. Merging gives the same result in any order.
 */
#pragma once

#include "common/profile/weight.h"

#define MAX_FACTS 4

/* Stands for the facts that did not fit. */
#define MORE_FACTS "..."

/* A few distinct texts in byte order. Each may count something: "lost samples", 12. */
struct facts {
    struct fact {
        char text[120];
        uint64_t count;
    } items[MAX_FACTS];
    size_t count;
    bool has_more;
};

/* A weight, and how many samples it came from. Their ratio is the period, which filters keep. */
struct sampling {
    double weight;
    double samples;
    bool is_partial; /* other weight came from an unknown number of samples, or was measured */
};

struct account {
    struct facts programs; /* "redis-server" */
    struct facts events;   /* "cpu-clock" */
    struct facts missing;  /* "lost samples", "kernel frames" */
    uint64_t duration;     /* of the recording, in ns, or 0 */
    struct sampling sampling;
    struct sampling sampling_before; /* of a differential */
};

/* Adds a fact, or adds to its count. Control characters become '?', and long text is cut. */
void facts_add(struct facts *facts, struct str text, uint64_t count);

/* Accounts for weight whose samples each weighed `period` on average. 0 means unknown. */
void sampling_add(struct sampling *sampling, weight_t weight, double period);

/* The mean weight of one sample, or 0 if it is unknown. */
double sampling_period(const struct sampling *sampling);

/* Durations and counts add up. Both accounts must have their weights in one unit. */
void account_merge(struct account *into, const struct account *from);
