/* What `perf record` is asked to record, within what this user may. */
#pragma once

#include "render/perf_to_svg/request.h"

/* Says what missing permissions will cost, and takes that out of the request. */
void events_check_permissions(struct request *request);

/* Adds the events, their frequency and their buffers. */
void events_choose(struct launch *perf, const struct request *request);

/* Adds the clock and the build ids, by which the right symbols are found later. */
void events_add_symbol_flags(struct launch *perf, const struct request *request);

/* These two take the value of -e, which is a list. The first takes NULL too. */
bool events_have_tracepoint(const char *events);

/* The name under which the first event is recorded. */
struct str events_first_name(const char *events);
