#pragma once

#include "collapse/native/search.h"
#include "common/input/format.h"

struct heap_settings {
    bool counts_objects;
    bool source_lines;
    struct symbol_search search;
};

extern const struct format heap_format;
