#include "collapse/driver.h"
#include "collapse/heap/parser.h"

#define FIELD(member) .offset = offsetof(struct heap_settings, member)

static const struct option options[] = {
    {"objects", .set = option_flag, FIELD(counts_objects), .help = "count blocks, not bytes"},
    {"srcline", .set = option_flag, FIELD(source_lines),
     .help = "add the file and line to each frame"},
    {"symfs", .value = "DIR", .set = option_text, FIELD(search.root),
     .help = "look for the binaries of a .heap file under DIR, not /"},
    {0},
};

static const struct program program = {
    .name = "collapse-heap",
    .summary = "fold heap profiles and leak reports",
    .operands = "[FILE...]",
    .description =
        "Reads the .heap files of jemalloc and gperftools, the output of massif, and the leak "
        "reports of LeakSanitizer and memcheck. A stack weighs the bytes that it allocated and "
        "that are in use or leaked, and ends at the function that called the allocator.",
    .groups = (const struct option_group[]){{options, 0}, {0}},
    .examples =
        (const struct example[]){
            {"Draw what is in use, by jemalloc's samples",
             "collapse-heap jeprof.1234.0.f.heap | flamegraph > heap.svg"},
            {"Draw the leaks of a program",
             "valgrind --leak-check=full ./app 2>&1 | collapse-heap | flamegraph > leaks.svg"},
            {0},
        },
};

int main(int argc, char **argv)
{
    struct heap_settings settings = {0};
    struct command_line line;
    options_parse(&program, argc, argv, &settings, &line);
    symbol_search_prepare(&settings.search);
    return (int)collapse_run(&heap_format, &settings, &line, 0);
}
