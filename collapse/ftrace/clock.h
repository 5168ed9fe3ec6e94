/* A trace's time stamps as nanoseconds, and the clock that they are on. */
#pragma once

#include "common/input/sink.h"

#define NO_TIME INT64_C(-1)

#define COUNTER_ADVICE "set trace_clock to local (trace-cmd record -C local)"

/* Zero all but the sink. */
struct trace_clock {
    struct sink *sink;
    const char *name; /* what the sink was last told */
    bool is_counter;
};

/* "7.827299", "97403us" or "98.835ms". NO_TIME for none, and for the ticks of a counter. */
int64_t trace_clock_read(struct trace_clock *clock, struct str stamp);
