/* Chooses the events for `perf record`, after trying what this perf and this kernel permit. */
#pragma once

#include "render/perf_to_svg/launch.h"
#include "render/perf_to_svg/request.h"

/* Tells the user what will be missing for want of permissions. May turn --wakers off. */
void events_check_permissions(struct request *request);

/* Adds the events, their frequency and their buffers. */
void events_choose(struct launch *perf, const struct request *request);

/* Adds the clock and the build ids, by which the right symbols are found later. */
void events_add_symbol_flags(struct launch *perf, const struct request *request);

/* `events` is the value of -e, such as "cycles:u,sched:sched_switch", or NULL. */
bool events_have_tracepoint(const char *events);

/* The name under which the first event is recorded. */
struct str events_first_name(const char *events);
