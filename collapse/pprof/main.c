#include "collapse/driver.h"
#include "collapse/pprof/parser.h"

#define FIELD(member) .offset = offsetof(struct pprof_settings, member)

static const struct option options[] = {
    {"sample-index", .value = "NAME", .set = option_text, FIELD(sample_index),
     .help = "fold this sample type, by name or number (the profile's default); -v lists them"},
    {"srcline", .set = option_flag, FIELD(source_lines),
     .help = "add the file and line to each frame"},
    {"module", .set = option_flag, FIELD(modules), .help = "add the module to each frame"},
    {0},
};

static const struct program program = {
    .name = "collapse-pprof",
    .summary = "fold pprof profiles",
    .operands = "[FILE...]",
    .description =
        "Reads profiles in pprof's protobuf format, plain or gzip, such as the CPU, heap, mutex "
        "and goroutine profiles of Go. The totals are those of `go tool pprof`, and inlined "
        "functions are frames of their own. Several files add up. The output begins with a comment "
        "that names the unit.",
    .groups = (const struct option_group[]){{options, 0}, {time_options, 0}, {0}},
    .examples =
        (const struct example[]){
            {"Draw a CPU profile of Go", "collapse-pprof cpu.pprof | flamegraph > cpu.svg"},
            {"Draw all that was allocated, and not only what is in use",
             "collapse-pprof --sample-index=alloc_space heap.pprof | flamegraph > "
             "alloc.svg"},
            {0},
        },
};

int main(int argc, char **argv)
{
    struct pprof_settings settings = {0};
    struct command_line line;
    options_parse(&program, argc, argv, &settings, &line);
    return (int)collapse_run(&pprof_format, &settings, &line, 0);
}
