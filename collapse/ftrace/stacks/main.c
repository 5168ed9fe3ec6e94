#include "collapse/driver.h"
#include "collapse/ftrace/formats.h"

#define FIELD(member) .offset = offsetof(struct tracecmd_settings, member)

static const struct option options[] = {
    {"page_order", .is_inherited = true, .set = option_flag, FIELD(page_order),
     .help = "weigh page allocations in KiB, under a frame for each order"},
    {"page_type", .is_inherited = true, .set = option_flag, FIELD(page_type),
     .help = "add a frame with the migrate type and the GFP flags"},
    {"process_name", .is_inherited = true, .set = option_flag, FIELD(process_name),
     .help = "add a frame for each task, COMM-PID"},
    {"trace_func_name", .is_inherited = true, .value = "NAME", .set = option_text, FIELD(leaf),
     .help = "end each stack with the frame NAME"},
    {"no_pid", .set = option_flag, FIELD(no_pid),
     .help = "as --process_name, but merge the tasks of one name"},
    {"weight", .value = "FIELD", .set = option_text, FIELD(weight_field),
     .help = "weigh each stack by a number in its event, such as bytes_alloc"},
    {"latency", .set = option_flag, FIELD(latency),
     .help = "weigh the ns that each system call, lock wait or block request took"},
    {"page_size", .value = "KIB", .set = option_positive, FIELD(page_size),
     .help = "the traced machine's page size, for --page_order (default 4)"},
    {"event-filter", .value = "EVENT", .set = option_text, FIELD(event_filter),
     .help = "fold only the stacks of this event"},
    {"event_name", .set = option_flag, FIELD(event_name),
     .help = "add a root frame for each event"},
    {"user_stack", .set = option_flag, FIELD(user_stack),
     .help = "put each kernel stack on top of its user stack"},
    {"offset", .set = option_flag, FIELD(offset),
     .help = "keep offsets, as in func+0x1c, where the trace has them"},
    {0},
};

static const struct program program = {
    .name = "collapse-tracecmd",
    .summary = "fold the stack traces of ftrace and trace-cmd",
    .replaces_script = true,
    .operands = "[FILE...]",
    .description =
        "Folds the kernel stacks that `trace-cmd record -T` or tracefs's options/stacktrace "
        "records after each event. It reads trace.dat, or `trace-cmd report`, trace and trace_pipe "
        "in any print option, plain or gzip, from the files or from standard input.\n"
        "Each stack weighs 1, unless --page_order or --weight takes a weight from its event: the "
        "latest one of the same CPU and instance that has no stack yet. The added frames nest as "
        "event, order, type, task.",
    .groups =
        (const struct option_group[]){
            {options, 0},
            {waiting_options, offsetof(struct tracecmd_settings, waiting)},
            {header_options, 0},
            {time_options, 0},
            {0},
        },
    .examples =
        (const struct example[]){
            {"Record who allocates pages", "trace-cmd record -e kmem:mm_page_alloc -T sleep 10"},
            {"Draw them by order, type and task",
             "collapse-tracecmd --process_name --page_type --page_order trace.dat | "
             "flamegraph --countname kb > pages.svg"},
            {"Weigh a trace of kmem:kmalloc in bytes",
             "collapse-tracecmd --weight=bytes_alloc trace.dat | flamegraph --countname bytes > "
             "kmalloc.svg"},
            {"Draw how long tasks waited, from a trace of sched:sched_switch",
             "collapse-tracecmd --off-cpu --no_pid trace.dat | flamegraph --colors=io > waits.svg"},
            {"Draw how long they waited for locks, from a trace of lock:contention_*",
             "collapse-tracecmd --latency trace.dat | flamegraph --countname ns > locks.svg"},
            {0},
        },
};

int main(int argc, char **argv)
{
    struct tracecmd_settings settings = {0};
    struct command_line line;
    options_parse(&program, argc, argv, &settings, &line);
    waiting_settings_check(&settings.waiting);
    if (settings.waiting.off_cpu && (tracecmd_needs_event(&settings) || settings.leaf))
        fail(STATUS_MISUSE,
             "--off-cpu weighs and ends each stack by its sched_switch, so it does not go with "
             "--page_order, --page_type, --weight, --event_name, --event-filter or "
             "--trace_func_name");
    if (settings.latency && (settings.waiting.off_cpu || settings.page_order ||
                             settings.page_type || settings.weight_field))
        fail(STATUS_MISUSE, "--latency weighs each stack by its time, so it does not go with "
                            "--off-cpu, --page_order, --page_type or --weight");
    return (int)collapse_run(&ftrace_format, &settings, &line, 0);
}
