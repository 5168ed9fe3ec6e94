#include "collapse/driver.h"
#include "collapse/kernel/parser.h"
#include "common/cli/spelling.h"
#include "common/io/output.h"

static bool add_kinds(void *field, const char *value, struct buffer *error)
{
    const char *names[REPORT_KINDS + 1] = {0};
    for (size_t kind = 0; kind < REPORT_KINDS; kind++)
        names[kind] = report_styles[kind].name;

    struct str rest = str_from(value);
    do {
        int kind = spelling_choose(str_trim(str_take_until(&rest, ',')), names, error);
        if (kind < 0)
            return false;
        *(kind_set *)field |= KIND_BIT(kind);
    } while (rest.len);
    return true;
}

static bool set_list(void *field, const char *value, struct buffer *error)
{
    (void)error;
    *(enum list_style *)field = strcmp(value, "long") == 0 ? LIST_LONG : LIST_SHORT;
    return true;
}

static bool set_boot(void *field, const char *value, struct buffer *error)
{
    struct str digits = str_from(value);
    int64_t sign = str_eat_prefix(&digits, STR("-")) ? -1 : 1;
    uint64_t number;
    if (!str_to_u64(digits, &number) || number > INT32_MAX) {
        buffer_add(error,
                   STR("wants a number: 1 is the first boot, 0 the last, -1 the one before"));
        return false;
    }
    *(struct boot_choice *)field = (struct boot_choice){true, sign * (int64_t)number};
    return true;
}

#define FIELD(member) .offset = offsetof(struct kernel_settings, member)
#define FLAG(member) .set = option_flag, FIELD(member)

static const struct option options[] = {
    {"all_calltrace", .is_inherited = true, FLAG(all_calltrace),
     .help = "also keep NMI backtraces, task dumps and traces of no known kind"},
    {"kind", .value = "KIND,...", .set = add_kinds, FIELD(kinds),
     .help = "keep only these kinds of report"},
    {"since", .value = "T", .set = time_bound_set_for_log, FIELD(range.since),
     .help = "keep the reports from T on: a date, or seconds of uptime"},
    {"until", .value = "T", .set = time_bound_set_for_log, FIELD(range.until),
     .help = "keep the reports before T"},
    {"boot", .value = "N", .set = set_boot, FIELD(boot),
     .help = "keep one boot: 1 is the first, 0 the last, -1 the one before"},
    {"bytes", FLAG(bytes),
     .help = "keep the records of kmemleak and page_owner, and weigh them by their size"},
    {"page_size", .value = "KIB", .set = option_positive, FIELD(page_size),
     .help = "the logged machine's page size, for --bytes (default 4)"},
    {"list", .value = "STYLE", .implied = "short",
     .choices = (const char *const[]){"short", "long", NULL}, .set = set_list, FIELD(list),
     .help = "print a table with a row for each trace, not folded lines; long adds the time, boot, "
             "header and lock owner, and the faults with no trace"},
    {"owners", FLAG(owners), .help = "put the stack of a lock's owner on that of each waiter"},
    {"host", FLAG(host), .help = "add a root frame for each host"},
    {"no_release", FLAG(no_release), .help = "leave out the kernel's release"},
    {"no_page_order", .is_inherited = true, FLAG(no_page_order),
     .help = "leave out the order of a failed allocation"},
    {"no_page_type", .is_inherited = true, FLAG(no_page_type),
     .help = "leave out the GFP flags of a failed allocation"},
    {"no_cpu", FLAG(no_cpu), .help = "leave out the CPU"},
    {"no_process_name", .is_inherited = true, FLAG(no_process_name), .help = "leave out the task"},
    {"no_pid", FLAG(no_pid), .help = "leave out the task's pid, and keep its name"},
    {"block_seconds", .is_inherited = true, FLAG(block_seconds),
     .help = "add how long a task was blocked or a CPU was stuck"},
    {"no_offset", .is_inherited = true, FLAG(no_offset), .help = "write func, not func+0x1c"},
    {"module", FLAG(module), .help = "add each function's module: func [xfs]"},
    {0},
};

static const struct program program = {
    .name = "collapse-kernel",
    .summary = "fold the call traces in a kernel log",
    .replaces_script = true,
    .operands = "[FILE...]",
    .description =
        "Save the log with `dmesg` or `journalctl -k`, or take /var/log/kern.log* as they are. "
        "Serial consoles, netconsole, pstore and a syslog of many hosts are read too, plain or "
        "gzip, from the files or from standard input.\n"
        "Each call trace weighs 1, and is folded under its kernel release, its kind, and the CPU "
        "and task or the failed allocation.\n"
        "The kinds are oom, alloc-failure, hung-task, soft-lockup, hard-lockup, rcu-stall, "
        "warning, bug, oops and panic; and, with --all_calltrace or --kind, nmi-backtrace, "
        "task-dump and other.",
    .groups = (const struct option_group[]){{options, 0}, {time_options, 0}, {0}},
    .examples =
        (const struct example[]){
            {"Draw every trace in a log",
             "collapse-kernel --all_calltrace --no_offset kern.log | flamegraph --hash > log.svg"},
            {"See what has gone wrong since boot", "journalctl -k | collapse-kernel --list"},
            {"Watch for more", "tail -f kern.log | collapse-kernel --list"},
            {"See what ended the boot before this one",
             "collapse-kernel --list=long --boot=-1 kern.log"},
            {"Make one tower of the tasks that are stuck in one place",
             "dmesg | collapse-kernel --kind=hung-task --no_process_name | flamegraph > hung.svg"},
            {"Compare hosts over the rotated logs",
             "collapse-kernel --host --no_pid kern.log* | flamegraph > hosts.svg"},
            {0},
        },
};

static void print_rows(struct str rows)
{
    output_write_whole(NULL, rows);
}

int main(int argc, char **argv)
{
    struct buffer table = {0};
    struct kernel_settings settings = {.table = &table, .show_rows = print_rows};
    struct command_line line;
    options_parse(&program, argc, argv, &settings, &line);
    if (!settings.list)
        return (int)collapse_run(&kernel_format, &settings, &line, 0);

    /* Which boot has which number is known only at the end, unless there is just one input. */
    struct format format = kernel_format;
    if (!line.output && !settings.boot.is_given &&
        (settings.list == LIST_SHORT || line.operands.count <= 1)) {
        format.read = kernel_follow_log;
        format.follows_pipes = true;
    }
    struct sink sink;
    enum status status = collapse_read(&sink, &format, &settings, &line, 0);
    collapse_deliver_table(&sink, buffer_str(&table), format.record, &line, status);
    sink_deinit(&sink);
    buffer_deinit(&table);
    command_line_deinit(&line);
    return (int)status;
}
