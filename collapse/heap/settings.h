#pragma once

#include "collapse/native/search.h"

struct heap_settings {
    bool counts_objects;
    bool source_lines;
    struct symbol_search search;
};
