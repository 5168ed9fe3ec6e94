/* --time, in all the forms that perf script takes. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/memory.h"

/* In nanoseconds, both included; or in billionths of a percent of the recording. */
struct time_range {
    uint64_t start;
    uint64_t end;
};

/* Zeroed, it holds all times. */
struct time_ranges {
    ARRAY(struct time_range) list;
    bool are_percentages;
};

/* An option's setter. */
bool time_ranges_set(void *field, const char *value, struct buffer *error);

/* The ranges as times, for a recording with these first and last samples. The caller frees them. */
struct time_ranges time_ranges_resolve(const struct time_ranges *ranges, uint64_t first,
                                       uint64_t last);

/* A sample with no time is in any range. */
bool time_ranges_have(const struct time_ranges *ranges, uint64_t time);
