#include "collapse/driver.h"
#include "collapse/json/parser.h"

#define FLAG(member) .set = option_flag, .offset = offsetof(struct json_settings, member)

static const struct option options[] = {
    {"events", FLAG(prefers_events),
     .help = "fold a trace's events, though it has CPU samples too"},
    {"process_name", FLAG(process_name), .help = "put each thread's name at the root"},
    {"srcline", FLAG(source_lines), .help = "add the file and line to each frame that has them"},
    {0},
};

static const struct program program = {
    .name = "collapse-json",
    .summary = "fold the JSON profiles of V8 and speedscope, and Chrome's traces",
    .operands = "[FILE...]",
    .description =
        "Reads the .cpuprofile and .heapprofile files of Node and Chrome, traces in Chrome's "
        "trace event format, and speedscope's files. A stack weighs its own time in ns, or its "
        "bytes. The output begins with a comment that names the unit.",
    .groups = (const struct option_group[]){{options, 0}, {time_options, 0}, {0}},
    .examples =
        (const struct example[]){
            {"Draw what node --cpu-prof recorded, with a time axis",
             "collapse-json --timestamps app.cpuprofile | flamegraph > cpu.svg"},
            {"Draw a trace, with a tower for each thread",
             "collapse-json --process_name trace.json | flamegraph > trace.svg"},
            {0},
        },
};

int main(int argc, char **argv)
{
    struct json_settings settings = {0};
    struct command_line line;
    options_parse(&program, argc, argv, &settings, &line);
    return (int)collapse_run(&json_format, &settings, &line, 0);
}
