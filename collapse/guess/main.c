#include "collapse/driver.h"
#include "collapse/guess/guess.h"
#include "common/input/input.h"

static const struct option options[] = {
    {"nthreads", 'n', .value = "N", .set = option_threads, .help = "use up to N threads"},
    {0},
};

static const struct program program = {
    .name = "collapse-guess",
    .summary = "fold stacks of any format",
    .operands = "[FILE...]",
    .description =
        "Finds out which collapser reads each input, be it perf.data, a trace, a log, a dump of "
        "threads or a profile, and folds it as that one does with no options. -v says which it "
        "was.",
    .groups =
        (const struct option_group[]){{options, 0}, {header_options, 0}, {time_options, 0}, {0}},
    .examples =
        (const struct example[]){
            {"Draw whatever was attached to a bug report",
             "collapse-guess attachment.txt.gz | flamegraph > report.svg"},
            {"Learn which collapser to use", "collapse-guess -v trace.txt > /dev/null"},
            {0},
        },
};

int main(int argc, char **argv)
{
    struct guess_settings settings = {.threads = input_default_threads()};
    struct command_line line;
    options_parse(&program, argc, argv, &settings, &line);
    return (int)collapse_run(&guess_format, &settings, &line, 0);
}
