/* collapse-perfdata's flags. */
#pragma once

#include "collapse/native/search.h"
#include "collapse/perf/stage/settings.h"
#include "common/profile/time_range.h"

/* Zeroed, it holds the defaults. */
struct perfdata_settings {
    struct sample_settings sample;
    struct symbol_search search;
    text_list inputs;
    struct time_list time;
};

/* The options that collapse-perf lacks. */
extern const struct option perfdata_options[];

void perfdata_settings_deinit(struct perfdata_settings *settings);
