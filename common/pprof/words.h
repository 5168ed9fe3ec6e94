/*
 * The names on which folded-pprof and collapse-pprof agree.
 *
 * pprof's values are integers, so fractions are written in a finer unit: 0.25 ms as 250
 * "microseconds", and 0.25 samples as 250 in the unit "millicount".
 */
#pragma once

#include "common/profile/weight.h"

/* The labels of a sample that has a time, in ns. With a duration, its weight runs from then on. */
#define PPROF_TIME_LABEL "timestamp_ns"
#define PPROF_DURATION_LABEL "duration_ns"

/* In a function's system name, this prefix is followed by the exact text of a folded frame. */
#define PPROF_FOLDED_NAME "folded:"

struct pprof_type {
    struct str type; /* "time", "cycles" */
    struct str unit; /* "nanoseconds", "count" */
};

struct folded_unit {
    struct str name; /* "ns", "cycles" */
    weight_t step;   /* the weight of a value of 1: WEIGHT_ONE, or a thousandth of it, and so on */
};

/* The result may point into `scratch`. */
struct pprof_type pprof_type_of(struct folded_unit folded, struct buffer *scratch);

struct folded_unit pprof_folded_unit(struct pprof_type type);
