#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collapse/driver.h"
#include "collapse/perf/file/layout.h"
#include "collapse/perf/file/parser.h"
#include "common/input/input.h"
#include "common/io/recordings.h"

#define DEFAULT_INPUT "perf.data"

/* A pipe may stay silent for ever, as under ssh, so its writer gets only this long to start. */
#define PIPE_WAIT_MS 100

static const struct program program = {
    .name = "collapse-perfdata",
    .summary = "fold a perf recording without perf script",
    .operands = "[FILE...]",
    .description =
        "Folds what `perf record` wrote, as `perf script | collapse-perf` would, in a fraction of "
        "the time. It reads frame-pointer, DWARF and LBR recordings, compressed or not: "
        "the files that are named, or standard input for -. With neither, it reads a recording "
        "that is already on standard input, or else " DEFAULT_INPUT ".\n"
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

/* Takes nothing from the pipe, which may be the input of a script's loop. */
static bool pipe_holds_recording(void)
{
    int copy[2];
    if (poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, PIPE_WAIT_MS) <= 0 || pipe(copy) != 0)
        return false;
    char start[PIPE_HEADER_SIZE];
    bool is_recording = tee(STDIN_FILENO, copy[1], sizeof start, 0) == sizeof start &&
                        read(copy[0], start, sizeof start) == sizeof start &&
                        memcmp(start, MAGIC, strlen(MAGIC)) == 0;
    close(copy[0]);
    close(copy[1]);
    return is_recording;
}

/* As perf script does, it takes a recording on standard input before the one in the folder. */
static char *default_input(enum verbosity verbosity)
{
    struct stat info;
    bool is_pipe = fstat(STDIN_FILENO, &info) == 0 && S_ISFIFO(info.st_mode);
    if (is_pipe ? pipe_holds_recording() : recording_kind("/dev/stdin") == perf_recording_kind)
        return "-";
    int waiting = 0;
    if (is_pipe && ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting &&
        verbosity != VERBOSITY_QUIET)
        message("reading ./" DEFAULT_INPUT " and not standard input; give - to read that");
    return DEFAULT_INPUT;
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
    if (!line.operands.count)
        array_push(&line.operands, default_input(line.verbosity));

    if (!settings.sample.threads)
        settings.sample.threads = input_default_threads();
    enum status status = collapse_run(&perfdata_format, &settings, &line, 0);
    perfdata_settings_deinit(&settings);
    return (int)status;
}
