/*
 * Decides what changed between two sets of runs.
 *
 * In each run, a function's self weight is divided by that of the reference, which takes out the
 * machine's speed. The reference is all other functions, less those that changed or that vary much
 * from run to run. The noise is that of sampling, plus whatever further spread the runs show.
 *
 * The risk of a false finding is shared out by weight (Bonferroni's correction, weighted), so all
 * intervals hold together 19 times in 20, and a long tail of functions does not blunt the test.
 */
#pragma once

#include "render/compare/runs.h"

/* With fewer runs than this in all, their spread says too little. */
#define MIN_RUNS_FOR_SPREAD 4

/* The total is then taken to vary by this much from run to run. */
#define ASSUMED_SPREAD 0.1

struct finding {
    name_id name; /* NO_NAME for the total */
    struct contrast contrast;
    bool has_changed;

    double weight[SIDES]; /* of the mean run */
    double rank;          /* for sorting: by dispersion, by certainty, and at last by change */
    bool follows_machine; /* false for the total, for waits and for exact weights */
    bool is_reference;
};

struct judgement {
    struct finding total;
    ARRAY(struct finding) functions; /* with any self weight; the largest change first */
    double drift;                    /* the reference's weight after, over that before */
    bool knows_noise;
    bool assumes_spread;
};

/* Exact weights have no sampling noise, and no machine's speed in them. Free `functions`. */
struct judgement judge_runs(struct runs *runs, bool is_exact);
