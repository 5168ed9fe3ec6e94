#include "collapse/waiting/settings.h"

#define FIELD(member) .offset = offsetof(struct waiting_settings, member)

const struct option waiting_options[] = {
    {"off-cpu", .set = option_flag, FIELD(off_cpu),
     .help = "weigh the ns that each thread was off the CPU, on the stack with which it left"},
    {"wakers", .set = option_flag, FIELD(wakers),
     .help = "follow each blocked stack with the stack that woke it, from sched_waking"},
    {0},
};

const struct option wall_options[] = {
    {"wall", .set = option_flag, FIELD(wall),
     .help = "weigh all of each thread's time in ns, on the CPU and off it"},
    {0},
};

void waiting_settings_check(const struct waiting_settings *settings)
{
    if (settings->off_cpu && settings->wall)
        fail(STATUS_MISUSE, "give --off-cpu or --wall, not both; --wall includes the waits");
    if (settings->wakers && !waiting_is_wanted(settings))
        fail(STATUS_MISUSE, "--wakers adds to waits, so give --off-cpu or --wall with it");
}
