/* Reads the runs of both sides, and refuses those that are broken or that measure other things. */
#pragma once

#include "common/folded/folded.h"
#include "render/compare/statistics.h"

struct weighed_stack {
    node_id node; /* in the pool */
    double weight;
};

/* Weights here are in ns or bytes where they have such a unit, whichever the file had. */
struct profile_run {
    char *path;
    enum side side;
    double period; /* 0 where it is not known */
    double total;
    ARRAY(double) functions;            /* each one's self weight, by its name in the pool */
    ARRAY(struct weighed_stack) stacks; /* in the order of the file */

    /* For judge_runs(). */
    double reference; /* the weight of the reference in this run */
    double divisor;   /* what the weight of the function at hand is divided by */
};

struct runs {
    struct sink pool; /* a differential of each side's sums */
    ARRAY(struct profile_run) list;
    size_t count[SIDES];
};

/* Each path is a file, or a folder of them. `unit` is for files that name none, or NULL. */
void runs_load(struct runs *runs, char *before, char *after, const struct folded_settings *reading,
               const char *unit);
void runs_deinit(struct runs *runs);
