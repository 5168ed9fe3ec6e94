/* The debug information of the binaries on this machine, by way of binutils. */
#pragma once

#include "collapse/perf/text/lookup.h"

/* Unless it `is_required`, a missing tool or binary is no failure, and gets no note. */
struct debug_info addr2line_create(bool is_required);
void addr2line_destroy(struct debug_info info);
