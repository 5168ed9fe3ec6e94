/*
 * The text of `perf script` as a source of samples. A parser reads headers (header.h) and call
 * chains (chain.h) into a batch (batch.h), and each block's batch goes to the one stage.
 */
#pragma once

#include "collapse/perf/text/debug_frames.h"
#include "common/input/format.h"

struct perf_settings {
    struct sample_settings sample;
    bool context;
    struct line_finder finder; /* for --inline and --srcline, or zeroed; it serves one thread */
};

extern const struct format perf_format;
