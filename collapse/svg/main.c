#include "collapse/driver.h"
#include "collapse/svg/parser.h"

static const struct program program = {
    .name = "collapse-svg",
    .summary = "turn a flame graph back into folded stacks",
    .operands = "[FILE...]",
    .description = "Reads the SVG of flamegraph, flamegraph.pl or inferno, upright or inverted. "
                   "The weight of frames that were too narrow to be drawn stays in their callers.",
    .groups = (const struct option_group[]){{0}},
    .examples =
        (const struct example[]){
            {"Compare today's profile with one of which only the graph was kept",
             "collapse-svg old.svg | folded-diff - new.folded | flamegraph > diff.svg"},
            {"List the top functions of a graph", "collapse-svg cpu.svg | folded-top"},
            {0},
        },
};

int main(int argc, char **argv)
{
    struct command_line line;
    options_parse(&program, argc, argv, NULL, &line);
    return (int)collapse_run(&svg_format, NULL, &line, 0);
}
