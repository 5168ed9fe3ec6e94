#include "collapse/driver.h"
#include "collapse/perf/text/addr2line.h"
#include "collapse/perf/text/parser.h"

static const struct option own_options[] = {
    {"context", .is_inherited = true, .set = option_flag,
     .offset = offsetof(struct perf_settings, context),
     .help = "with --inline, add FILE:LINE to each function"},
    {0},
};

static const struct program program = {
    .name = "collapse-perf",
    .summary = "fold the output of perf script",
    .replaces_script = true,
    .operands = "[FILE...]",
    .description =
        "Folds the output of `perf script` into one line for each distinct stack, weighted by the "
        "samples' periods. It reads any selection of fields (-F), plain or gzip, from the files or "
        "from standard input.\n"
        "Only one event is folded: the first, or the one that --event-filter names. --pid needs "
        "`perf script -F +pid,+ip,+sym,+dso`, --srcline needs `-F +srcline`, and --inline runs "
        "addr2line on the recorded binaries.",
    .groups =
        (const struct option_group[]){
            {sample_options, offsetof(struct perf_settings, sample)},
            {waiting_options, offsetof(struct perf_settings, sample.waiting)},
            {wall_options, offsetof(struct perf_settings, sample.waiting)},
            {header_options, 0},
            {time_options, 0},
            {own_options, 0},
            {0},
        },
    .examples =
        (const struct example[]){
            {"Draw a recording made with perf record -g",
             "perf script | collapse-perf | flamegraph > cpu.svg"},
            {"Colour kernel and JIT code apart",
             "perf script | collapse-perf --all | flamegraph --colors=java > java.svg"},
            {"Draw samples in the order of time",
             "perf script | collapse-perf --timeline | flamegraph --flamechart > chart.svg"},
            {"Draw where the time went, running or waiting",
             "perf script --show-switch-events --show-task-events | collapse-perf --wall | "
             "flamegraph > wall.svg"},
            {0},
        },
};

static bool needs_debug_info(const struct sample_settings *settings)
{
    return settings->inlines || settings->source_lines;
}

/* The cache of lines and a large tree. */
#define USUAL_HEAP ((size_t)24 << 20)

int main(int argc, char **argv)
{
    memory_expect(USUAL_HEAP);
    struct perf_settings settings = {0};
    struct command_line line;
    options_parse(&program, argc, argv, &settings, &line);
    sample_settings_complete(&settings.sample);

    if (needs_debug_info(&settings.sample)) {
        settings.finder = addr2line_create(settings.sample.inlines);
        settings.sample.threads = 1;
    }
    enum status status = collapse_run(&perf_format, &settings, &line, settings.sample.threads);
    if (needs_debug_info(&settings.sample))
        addr2line_destroy(settings.finder);
    sample_settings_deinit(&settings.sample);
    return (int)status;
}
