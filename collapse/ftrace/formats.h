/* Each format is a stage, and the sources that feed it. */
#pragma once

#include "collapse/ftrace/latency/stage.h"
#include "collapse/ftrace/stacks/stage.h"
#include "common/input/detect.h"
#include "common/input/format.h"

extern const struct format ftrace_format;    /* tracepoints and their stacks */
extern const struct format funcgraph_format; /* function_graph's calls */

/* Which of the two a trace.dat is meant for, by its first events. The source can be read anew. */
struct detection trace_dat_identify(struct source *source);
