#include "collapse/perf/stage/settings.h"

#include "common/input/input.h"

static bool set_all_marks(void *field, const char *value, struct buffer *error)
{
    (void)value, (void)error;
    struct sample_settings *settings = field;
    settings->marks_kernel = true;
    settings->marks_jit = true;
    return true;
}

#define FIELD(member) offsetof(struct sample_settings, member)

const struct option sample_options[] = {
    {"pid", .is_inherited = true, .set = option_flag, .offset = FIELD(pid),
     .help = "add the process id to the task's name"},
    {"tid", .is_inherited = true, .set = option_flag, .offset = FIELD(tid),
     .help = "add the process and thread ids to the task's name"},
    {"kernel", .is_inherited = true, .set = option_flag, .offset = FIELD(marks_kernel),
     .help = "mark kernel functions with _[k]"},
    {"jit", .is_inherited = true, .set = option_flag, .offset = FIELD(marks_jit),
     .help = "mark JIT-compiled functions with _[j]"},
    {"all", .is_inherited = true, .set = set_all_marks, .help = "both --kernel and --jit"},
    {"addrs", .is_inherited = true, .set = option_flag, .offset = FIELD(addresses),
     .help = "keep the address of a frame that has no symbol"},
    {"srcline", .is_inherited = true, .set = option_flag, .offset = FIELD(source_lines),
     .help = "add FILE:LINE to each frame"},
    {"inline", .is_inherited = true, .set = option_flag, .offset = FIELD(inlines),
     .help = "show inlined functions as frames"},
    {"module", .set = option_flag, .offset = FIELD(modules),
     .help = "add its program or library to each frame, as in [libc.so.6]"},
    {"full-paths", .set = option_flag, .offset = FIELD(full_paths),
     .help = "give whole paths for modules and source files"},
    {"event-filter", .is_inherited = true, .value = "EVENT", .set = option_text,
     .offset = FIELD(event_filter), .help = "fold this event, not the first in the input"},
    {"skip-after", .value = "FUNC", .set = option_list, .offset = FIELD(skip_after),
     .help = "drop the callers of FUNC, making it the root; may be repeated"},
    {"samples", .set = option_flag, .offset = FIELD(counts_samples),
     .help = "weigh each sample 1, not by its period"},
    {"timeline", .set = option_flag, .offset = FIELD(timeline),
     .help = "keep the order of the input, for flamegraph --flamechart"},
    {"sleepers", .value = "FILE", .set = option_text, .offset = FIELD(sleepers_path),
     .help =
         "with --off-cpu or --wall, take sleeping threads from this file of perf-to-svg --keep"},
    {"nthreads", 'n', .value = "N", .set = option_threads, .offset = FIELD(threads),
     .help = "use up to N threads; the output is the same for any N"},
    {0},
};

void sample_settings_check(const struct sample_settings *settings)
{
    waiting_settings_check(&settings->waiting);
    if (settings->sleepers_path && !waiting_is_wanted(&settings->waiting))
        fail(STATUS_MISUSE, "--sleepers adds to waits, so give --off-cpu or --wall with it");
    if (!waiting_is_wanted(&settings->waiting))
        return;
    if (settings->counts_samples)
        fail(STATUS_MISUSE, "--off-cpu and --wall weigh time, so they do not go with --samples");
    if (settings->timeline)
        fail(STATUS_MISUSE, "waits overlap, so --timeline cannot order them; use --timestamps");
}

void sample_settings_complete(struct sample_settings *settings)
{
    sample_settings_check(settings);
    settings->modules |= settings->instructions;
    if (settings->sleepers_path)
        settings->sleepers = input_read_whole(settings->sleepers_path);
}

void sample_settings_deinit(struct sample_settings *settings)
{
    array_deinit(&settings->skip_after);
    buffer_deinit(&settings->sleepers);
}
