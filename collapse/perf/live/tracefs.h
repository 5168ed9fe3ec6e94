/* Finds tracepoints in tracefs, and gathers their formats as the "tracing data" of perf.data. */
#pragma once

#include "common/base/arena.h"
#include "common/base/buffer.h"

/* Empty when zeroed. */
struct tracing_data {
    struct buffer systems;
    uint32_t count;
};

/* Why no tracepoint can be found, with the cure. NULL if tracefs can be read. */
const char *tracefs_problem(void);

/* Finds the number of "sched:sched_switch", and adds its format to the data. */
bool tracefs_find(struct tracing_data *data, struct str name, uint64_t *id);

/* Frees the data, and returns its bytes, which are none if it has no tracepoint. */
struct str tracing_data_finish(struct tracing_data *data, struct arena *arena);
