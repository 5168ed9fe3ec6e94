/* pprof's profiles, as Go's runtime and continuous profilers write them. */
#pragma once

#include "common/input/format.h"

struct pprof_settings {
    const char *sample_index; /* a sample type's name or number */
    bool source_lines;
    bool modules;
};

extern const struct format pprof_format;
