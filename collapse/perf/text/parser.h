/* `perf script` text. */
#pragma once

#include "collapse/perf/text/lookup.h"
#include "common/input/format.h"

struct perf_settings {
    struct sample_settings sample;
    bool context;
    struct debug_info debug_info; /* for --inline and --srcline, or zeroed; one thread only */
};

extern const struct format perf_format;

/* The same format, but one whose blocks are weighed in order if the settings ask for waits. */
struct format perf_format_for(const struct perf_settings *settings);
