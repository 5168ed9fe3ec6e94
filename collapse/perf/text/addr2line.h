/*
 * The debug information of the binaries on this machine, by way of binutils. readelf and nm tell
 * where a binary's code lies, and one addr2line for each binary answers questions as they come.
 */
#pragma once

#include "collapse/perf/text/debug_frames.h"

/* Without `is_required`, a missing tool or binary is no failure, and gets no note. */
struct line_finder addr2line_create(bool is_required);
void addr2line_destroy(struct line_finder finder);
