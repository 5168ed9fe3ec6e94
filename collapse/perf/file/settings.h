/* collapse-perfdata's flags. */
#pragma once

#include "collapse/native/search.h"
#include "collapse/perf/resolve/time_ranges.h"
#include "collapse/perf/stage/settings.h"

/* Zeroed, it holds the defaults. */
struct perfdata_settings {
    struct sample_settings sample;
    struct symbol_search search;
    text_list inputs;
    bool no_inline;
    struct time_ranges time;
};

/* Those that it does not share with collapse-perf. */
extern const struct option perfdata_options[];

void perfdata_settings_deinit(struct perfdata_settings *settings);
