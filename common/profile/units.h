/*
 * The units of time and size: how each is spelled, and how large it is. Any other word, such as
 * "cycles" or "samples", names a count, which has no larger unit and converts to nothing.
 */
#pragma once

#include "common/base/str.h"

enum unit_kind {
    UNIT_OF_TIME,
    UNIT_OF_SIZE,
};

struct unit {
    enum unit_kind kind;
    uint64_t size;         /* in ns, or in bytes */
    const char *name;      /* in a folded header: "us", "kb" */
    const char *symbol;    /* after a number in a table: "us", "KiB" */
    const char *typeset;   /* after a number in a picture: "µs", "KiB" */
    const char *long_name; /* as pprof has it: "microseconds", "kilobytes" */
    const char *aliases;   /* further spellings, parted by blanks */
};

/* The places in `unit_table`. Each kind ascends by size. */
enum unit_id {
    UNIT_NS,
    UNIT_US,
    UNIT_MS,
    UNIT_SECONDS,
    UNIT_MINUTES,
    UNIT_HOURS,
    UNIT_DAYS,
    UNIT_BYTES,
    UNIT_KIB,
    UNIT_MIB,
    UNIT_GIB,
    UNIT_TIB,
    UNIT_PIB,
    UNIT_COUNT,
};

extern const struct unit unit_table[UNIT_COUNT];

/* The unit that has this spelling, in any letter case. NULL for any other word. */
const struct unit *unit_find(struct str spelling);

/* How many of `smaller` make one of `larger`. It is 1 if either is NULL. */
static inline uint64_t unit_ratio(const struct unit *larger, const struct unit *smaller)
{
    return larger && smaller ? larger->size / smaller->size : 1;
}

/* The units to which a weight of this kind is scaled for reading: ns to s, or B to PiB. */
struct unit_scale {
    const struct unit *smallest;
    const struct unit *largest;
    unsigned step; /* from each to the next */
};

struct unit_scale unit_scale_of(enum unit_kind kind);
