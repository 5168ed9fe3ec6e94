/* Records with collapse-live, which gives folded stacks with no recording in between. */
#pragma once

#include "render/perf_to_svg/collapser.h"

/* False under --perf, where collapse-live is not installed, and for what only perf can do. */
bool live_can_record(const struct request *request);

/* Exits if nothing was recorded. collapse-live has printed its notes, so there are no messages. */
struct folding live_record(const struct request *request, int *command_status);
