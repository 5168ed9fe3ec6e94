#include "collapse/driver.h"
#include "collapse/threads/parser.h"

#define FIELD(member) .offset = offsetof(struct threads_settings, member)
#define FLAG(member) .set = option_flag, FIELD(member)
#define NEGATION(member) .set = clear_flag, FIELD(member)

static const char *const styles[] = {
    [THREADS_OWN_STYLE] = "collapse-threads",
    [AS_STACKCOLLAPSE_GDB] = "stackcollapse-gdb.pl",
    [AS_STACKCOLLAPSE_ELFUTILS] = "stackcollapse-elfutils.pl",
    [AS_STACKCOLLAPSE_JSTACK] = "stackcollapse-jstack.pl",
    NULL,
};

static bool clear_flag(void *field, const char *value, struct buffer *error)
{
    (void)value;
    (void)error;
    *(bool *)field = false;
    return true;
}

static const struct option options[] = {
    {"process_name", FLAG(process_name), .help = "put each thread's name at the root"},
    {"state", .value = "RE", .set = option_text, FIELD(state),
     .help = "keep the threads whose state matches, such as RUNNABLE or 'chan receive'"},
    {"stuck", FLAG(only_stuck), .help = "keep the threads that have one stack in all of the dumps"},
    {"srcline", FLAG(source_lines), .help = "add the file and line to each frame that has them"},
    {"pid", .is_inherited = true, FLAG(pid), .help = "put PID=N at the root"},
    {"tid", .is_inherited = true, FLAG(tid), .help = "put TID=N at the root"},
    {"shorten-pkgs", .is_inherited = true, FLAG(shortens_packages),
     .help = "write java.lang.Thread.run as j.l.Thread.run"},
    {"no-shorten-pkgs", .is_inherited = true, NEGATION(shortens_packages), .help = "do not"},
    {"as", .value = "SCRIPT", .choices = styles, FIELD(style),
     .help = "choose threads and write frames as this script of FlameGraph does"},
    {"include-tname", .is_inherited = true, FLAG(process_name),
     .help = "the same as --process_name"},
    {"no-include-tname", .is_inherited = true, NEGATION(process_name), .help = "undo that"},
    {"include-tid", .is_inherited = true, FLAG(keeps_pool_numbers),
     .help = "as stackcollapse-jstack.pl, keep the -N that ends a thread's name"},
    {"no-include-tid", .is_inherited = true, NEGATION(keeps_pool_numbers), .help = "undo that"},
    {0},
};

static const struct program program = {
    .name = "collapse-threads",
    .summary = "fold the thread dumps of debuggers, Java, Go, Python, Rust and /proc",
    .replaces_script = true,
    .operands = "[FILE...]",
    .description =
        "Reads the backtraces of gdb and pstack, lldb, eu-stack, systemd-coredump and drgn, the "
        "dumps of jstack and jcmd, of Go's goroutines, of Python's faulthandler and of py-spy, "
        "Rust's panics, and /proc/PID/stack.\n"
        "Each thread weighs 1, and threads with the same functions merge. Several dumps in a file "
        "add up, so a loop around any of those tools is a profiler.",
    .groups = (const struct option_group[]){{options, 0}, {0}},
    .examples =
        (const struct example[]){
            {"See where the threads of a hung server are",
             "gdb -batch -p 1234 -ex 'thread apply all bt' | collapse-threads | flamegraph > "
             "hung.svg"},
            {"Draw what Java was running, from many dumps",
             "collapse-threads --state=RUNNABLE jstacks.txt | flamegraph > java.svg"},
            {"List the threads that did not move between dumps",
             "collapse-threads --stuck --process_name dump1.txt dump2.txt dump3.txt"},
            {"Draw where a process waits in the kernel",
             "grep . /proc/1234/task/*/stack | collapse-threads | flamegraph > waits.svg"},
            {0},
        },
};

int main(int argc, char **argv)
{
    struct threads_settings settings = {0};
    struct command_line line;
    options_parse(&program, argc, argv, &settings, &line);
    return (int)collapse_run(&threads_format, &settings, &line, 0);
}
