/* Each format is a stage, and the source that feeds it. */
#pragma once

#include "collapse/ftrace/latency/stage.h"
#include "collapse/ftrace/stacks/stage.h"
#include "common/input/format.h"

extern const struct format ftrace_format;    /* tracepoints and their stacks */
extern const struct format funcgraph_format; /* function_graph's calls */
