#include <errno.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collapse/driver.h"
#include "collapse/perf/file/parser.h"
#include "common/input/input.h"

#define DEFAULT_INPUT "perf.data"

static const struct program program = {
    .name = "collapse-perfdata",
    .summary = "fold a perf recording without perf script",
    .operands = "[FILE...]",
    .description =
        "Folds what `perf record` wrote, as `perf script | collapse-perf` would, in a fraction of "
        "the time. It reads frame-pointer, DWARF and LBR recordings, compressed or not: "
        "the files that are named, " DEFAULT_INPUT " if none is, or standard input for -.\n"
        "Names come from perf's build-id cache, the recorded binaries and their debug files, "
        "kallsyms, jitdumps and /tmp/perf-PID.map, also inside containers. Only --debuginfod uses "
        "the network. DWARF stacks show inlined functions "
        "unless --no-inline is given; frame-pointer stacks show them with --inline.\n"
        "Only one event is folded: the first, or the one that --event-filter names. AUX, "
        "guest and other-endian recordings need perf script, and exit with status 2.",
    .groups =
        (const struct option_group[]){
            {perfdata_options, 0},
            {sample_options, offsetof(struct perfdata_settings, sample)},
            {waiting_options, offsetof(struct perfdata_settings, sample.waiting)},
            {wall_options, offsetof(struct perfdata_settings, sample.waiting)},
            {header_options, 0},
            {time_options, 0},
            {0},
        },
    .examples =
        (const struct example[]){
            {"Draw the " DEFAULT_INPUT " that perf record -g left here",
             "collapse-perfdata | flamegraph > cpu.svg"},
            {"Fold while recording, with no file",
             "perf record -g -o - -- ./server | collapse-perfdata - > server.folded"},
            {"Draw where the time went, from a recording with --switch-events",
             "collapse-perfdata --wall | flamegraph --colors=wall > wall.svg"},
            {"Fold a recording from another machine",
             "collapse-perfdata --symfs=sysroot --kallsyms=kallsyms.txt board.data"},
            {0},
        },
};

/* perf script would have read a pipe, so someone may expect the same here. */
static void note_unread_pipe(void)
{
    struct stat info;
    int waiting = 0;
    if (fstat(STDIN_FILENO, &info) == 0 && S_ISFIFO(info.st_mode) &&
        ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting)
        message("reading ./" DEFAULT_INPUT " and not standard input; give - to read that");
}

/* Symbols, and two rounds of records. */
#define USUAL_HEAP ((size_t)40 << 20)

int main(int argc, char **argv)
{
    memory_expect(USUAL_HEAP);
    struct perfdata_settings settings = {0};
    struct command_line line;
    options_parse(&program, argc, argv, &settings, &line);
    sample_settings_complete(&settings.sample);
    symbol_search_prepare(&settings.search);
    array_for_each(operand, &line.operands)
        array_push(&settings.inputs, *operand);
    line.operands.count = 0;
    array_for_each(input, &settings.inputs)
        array_push(&line.operands, (char *)*input);
    if (!line.operands.count) {
        array_push(&line.operands, DEFAULT_INPUT);
        if (line.verbosity != VERBOSITY_QUIET)
            note_unread_pipe();
    }

    if (!settings.sample.threads)
        settings.sample.threads = input_default_threads();
    enum status status = collapse_run(&perfdata_format, &settings, &line, 0);
    perfdata_settings_deinit(&settings);
    return (int)status;
}
