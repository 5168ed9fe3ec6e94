#include "render/perf_to_svg/fold_options.h"

#include <errno.h>
#include <unistd.h>

#include "common/profile/time_range.h"

#define FIELD(member) .offset = offsetof(struct fold_settings, member)
#define FLAG(member) .set = option_flag, FIELD(member)

static bool check_threads(void *unused, const char *value, struct buffer *error)
{
    (void)unused;
    uint64_t threads;
    return option_threads(&threads, value, error);
}

static bool set_bound(void *field, const char *value, struct buffer *error)
{
    struct time_bound bound;
    return time_bound_parse(str_from(value), &bound, error) && option_text(field, value, error);
}

const struct option shared_fold_options[] = {
    {"event-filter", .value = "EVENT", .set = option_text, FIELD(event_filter),
     .help = "draw this event, not the first in the recording"},
    {"wall", FLAG(wall), .help = "draw all of each thread's time, running or waiting"},
    {"off-cpu", FLAG(off_cpu), .help = "draw only the time that threads wait"},
    {"sleepers", .value = "FILE", .set = option_text, FIELD(sleepers),
     .help = "with either, take sleeping threads from this file, not from DATA.sleepers"},
    {"tid", FLAG(shows_tid), .help = "add the process and thread ids to the task's name"},
    {"kernel", .help = "mark kernel functions with _[k]"},
    {"jit", .help = "mark JIT-compiled functions with _[j]"},
    {"addrs", .help = "keep the address of a frame that has no symbol"},
    {"srcline", FLAG(source_lines), .help = "add FILE:LINE to each frame"},
    {"inline", FLAG(inlines), .help = "show inlined functions as frames"},
    {"module", .help = "add its module to each frame"},
    {"full-paths", .help = "keep the whole paths of modules and source files"},
    {"skip-after", .value = "FUNC",
     .help = "drop the callers of FUNC, making it the root; may be repeated"},
    {"samples", FLAG(counts_samples), .help = "weigh each sample 1, not by its period"},
    {"nthreads", .value = "N", .set = check_threads, .help = "fold on up to N threads"},
    {0},
};

const struct option perf_script_options[] = {
    {"no-inline", .help = "do not show inlined functions in DWARF stacks"},
    {"symfs", .value = "DIR", .set = option_text, FIELD(symfs),
     .help = "look for binaries and debug files under DIR"},
    {"kallsyms", .value = "FILE", .set = option_text, FIELD(kallsyms),
     .help = "take the kernel's symbols from this copy of /proc/kallsyms"},
    {"time", .value = "START,END", .help = "draw only these times, as in perf script"},
    {0},
};

const struct option perfdata_only_options[] = {
    {"instructions", .help = "add its module and its address there to each frame"},
    {"process-root", .value = "PID:INNER:DIR",
     .help = "find the files of a process of a container that has ended under DIR"},
    {"debuginfod", .help = "fetch missing debug files from $DEBUGINFOD_URLS"},
    {0},
};

const struct option own_fold_options[] = {
    {"wakers", FLAG(wakers),
     .help = "with --wall or --off-cpu, add the stack that ended each wait"},
    {"show-pid", FLAG(shows_pid),
     .help = "add the process id to the task's name, as a collapser's --pid does"},
    {"since", .value = "T", .set = set_bound, FIELD(since),
     .help = "draw from this time on: +2.5s, -10s, 40%, or seconds on perf's clock"},
    {"until", .value = "T", .set = set_bound, FIELD(until), .help = "draw up to this time"},
    {"timestamps", .help = "keep the samples' times, which is the default"},
    {"no-timestamps", FLAG(drops_times),
     .help = "leave the times out, so that the graph is smaller and has no time axis"},
    {0},
};

static void require_readable(const char *flag, const char *path)
{
    if (path && access(path, R_OK) != 0)
        fail(STATUS_FAILED, "cannot read %s: %s; check the path after %s", path, strerror(errno),
             flag);
}

void fold_settings_check(const struct fold_settings *fold, bool is_flame_chart)
{
    require_readable("--symfs", fold->symfs);
    require_readable("--kallsyms", fold->kallsyms);
    require_readable("--sleepers", fold->sleepers);
    if (fold->off_cpu && fold->wall)
        fail(STATUS_MISUSE, "give --off-cpu or --wall, not both; --wall includes the waits");
    if (fold->wakers && !weighs_waits(fold))
        fail(STATUS_MISUSE, "--wakers adds to waits, so give --off-cpu or --wall with it");
    if (weighs_waits(fold) && fold->counts_samples)
        fail(STATUS_MISUSE, "--off-cpu and --wall weigh time, so they do not go with --samples");
    if (weighs_waits(fold) && is_flame_chart && fold->drops_times)
        fail(STATUS_MISUSE, "a flame chart of waits needs their times; leave out --no-timestamps");
}
