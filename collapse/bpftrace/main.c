#include "collapse/bpftrace/parser.h"
#include "collapse/driver.h"

#define FIELD(member) .offset = offsetof(struct bpftrace_settings, member)

static const char *const styles[] = {
    [BPFTRACE_OWN_STYLE] = "collapse-bpftrace",
    [AS_STACKCOLLAPSE] = "stackcollapse.pl",
    [AS_STACKCOLLAPSE_BPFTRACE] = "stackcollapse-bpftrace.pl",
    [AS_STACKCOLLAPSE_STAP] = "stackcollapse-stap.pl",
    NULL,
};

static const struct option options[] = {
    {"map", .value = "NAME", .set = option_text, FIELD(map),
     .help = "fold this map (the first that has a stack)"},
    {"last", .set = option_flag, FIELD(last),
     .help = "fold only the last print of a map that the script does not clear"},
    {"offset", .set = option_flag, FIELD(offset), .help = "keep the offsets into functions"},
    {"as", .value = "SCRIPT", .choices = styles, FIELD(style),
     .help = "write frames as this script of FlameGraph does"},
    {0},
};

static const struct program program = {
    .name = "collapse-bpftrace",
    .summary = "fold the counted stacks of bpftrace, bcc, DTrace and SystemTap",
    .replaces_script = true,
    .operands = "[FILE...]",
    .description =
        "Reads the maps that bpftrace prints, with kstack, ustack or both among their keys, and "
        "the output of bcc's profile, offcputime, stackcount and memleak, of DTrace and of "
        "SystemTap.\n"
        "A stack weighs its value. A map's other keys become root frames, and the user stack "
        "stands below the kernel's. A map that is printed at intervals is added up.",
    .groups = (const struct option_group[]){{options, 0}, {0}},
    .examples =
        (const struct example[]){
            {"Profile every CPU until Ctrl-C",
             "bpftrace -o cpu.txt -e 'profile:hz:99 { @[kstack, ustack, comm] = count(); }'"},
            {"Draw that", "collapse-bpftrace cpu.txt | flamegraph > cpu.svg"},
            {"Draw one of several maps",
             "collapse-bpftrace --map=@bytes io.txt | flamegraph --countname bytes > io.svg"},
            {0},
        },
};

int main(int argc, char **argv)
{
    struct bpftrace_settings settings = {0};
    struct command_line line;
    options_parse(&program, argc, argv, &settings, &line);
    return (int)collapse_run(&bpftrace_format, &settings, &line, 0);
}
