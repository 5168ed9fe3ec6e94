#pragma once

#include "common/input/format.h"

struct json_settings {
    bool prefers_events; /* to the samples of a trace that has both */
    bool process_name;
    bool source_lines;
};

extern const struct format json_format;
