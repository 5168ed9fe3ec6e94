#include "collapse/crash/parser.h"
#include "collapse/driver.h"

#define FLAG(member) .set = option_flag, .offset = offsetof(struct crash_settings, member)

static const struct option options[] = {
    {"no_cpu", .is_inherited = true, FLAG(no_cpu), .help = "leave out the CPU"},
    {"no_taskaddr", .is_inherited = true, FLAG(no_taskaddr),
     .help = "name a task by its command alone, with no pid or address"},
    {"no_process_name", FLAG(no_process_name), .help = "leave out the task"},
    {"no_offset", FLAG(no_offset), .help = "write bare function names, with no module or address"},
    {"no_idle", FLAG(no_idle),
     .help = "drop idle tasks, but not one that panicked or was handling an interrupt"},
    {"no_stale", FLAG(no_stale),
     .help = "drop the leftovers between the system call entry and do_syscall_64"},
    {0},
};

static const struct program program = {
    .name = "collapse-crashbt",
    .summary = "fold the backtraces that the crash utility prints",
    .replaces_script = true,
    .operands = "[FILE...]",
    .description =
        "Open the dump with `crash vmlinux vmcore`, and save the stacks with `foreach bt > "
        "bt.log`, "
        "or only those of blocked tasks with `foreach UN bt > bt.log`. A recording of a whole "
        "session is read too, plain or gzip, from the files or from standard input.\n"
        "Each task weighs 1, and counts once in a file however many commands print it. The flags "
        "-a, -f, -l and -s of bt make no difference; `bt -t` prints no call chain, and is refused.",
    .groups = (const struct option_group[]){{options, 0}, {0}},
    .examples =
        (const struct example[]){
            {"Draw each task under its CPU",
             "collapse-crashbt bt.log | flamegraph --hash > bt.svg"},
            {"Make one tower of the tasks that are stuck in one place",
             "collapse-crashbt --no_cpu --no_process_name --no_offset --no_stale bt.log | "
             "flamegraph > stuck.svg"},
            {"Draw what the CPUs were doing, from bt -a",
             "collapse-crashbt --no_idle --no_taskaddr bt-a.log | flamegraph > cpus.svg"},
            {0},
        },
};

int main(int argc, char **argv)
{
    struct crash_settings settings = {0};
    struct command_line line;
    options_parse(&program, argc, argv, &settings, &line);
    return (int)collapse_run(&crash_format, &settings, &line, 0);
}
