/* What a line of perf script is, as far as that can be told without the lines before it. */
#pragma once

#include "collapse/perf/text/header.h"

bool perf_line_is_sure_header(struct str line, struct header *header);
bool perf_line_is_sure_frame(struct str line);

/* Whether a frame with no header above it is a whole sample. */
bool perf_line_is_lone_frame(struct str line);

/* Of a line that is neither blank nor a header. */
bool perf_line_says_nothing(struct str line);

/* The format's find_cut. */
size_t perf_lines_find_cut(struct str lines);
