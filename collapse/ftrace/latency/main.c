#include "collapse/driver.h"
#include "collapse/ftrace/latency/graph_files.h"
#include "collapse/ftrace/latency/parser.h"
#include "common/input/input.h"

struct settings {
    struct ftracelat_settings parser;
    bool writes_files;
    bool merges_files;
    bool debug;
};

static const char *const stats_orders[] = {
    [STATS_BY_COUNT] = "count", [STATS_BY_TIME] = "time",   [STATS_BY_SELF] = "self",
    [STATS_BY_AVERAGE] = "avg", [STATS_BY_MAXIMUM] = "max", [STATS_ORDERS] = NULL,
};

/* The option may repeat, for a table in each order. */
static bool set_stats(void *field, const char *value, struct buffer *error)
{
    (void)error;
    bool *stats = field;
    for (enum stats_order order = 0; order < STATS_ORDERS; order++)
        stats[order] |= strcmp(value, stats_orders[order]) == 0;
    return true;
}

/* The trace is in us and the output in ns, so a bare number could mean either. */
static bool set_duration(void *field, const char *value, struct buffer *error)
{
    static const struct {
        const char *name;
        uint64_t ns;
    } units[] = {{"ns", 1}, {"us", 1000}, {"µs", 1000}, {"ms", 1000000}, {"s", 1000000000}};

    for (size_t i = 0; i < COUNT_OF(units); i++) {
        struct str text = str_from(value);
        weight_t number;
        if (!str_eat_suffix(&text, str_from(units[i].name)) && !str_equal(text, STR("0")))
            continue;
        if (weight_parse(str_trim(text), &number) && !weight_overflowed(number * units[i].ns)) {
            *(uint64_t *)field = (uint64_t)(number * units[i].ns / WEIGHT_ONE);
            return true;
        }
    }
    buffer_add(error, STR("wants a time with its unit (ns, us, ms or s), such as 200us"));
    return false;
}

#define FIELD(member) .offset = offsetof(struct settings, member)
#define IGNORED .is_inherited = true, .help = "accepted and ignored"

static const struct option options[] = {
    {"process_name", .set = option_flag, FIELD(parser.process_name),
     .help = "add a frame for each task, COMM-PID"},
    {"no_pid", .set = option_flag, FIELD(parser.no_pid),
     .help = "as --process_name, but merge the tasks of one name"},
    {"cpu", .set = option_flag, FIELD(parser.cpu),
     .help = "add a frame for the CPU on which each outermost call began"},
    {"by_file", .set = option_flag, FIELD(parser.by_file),
     .help = "add a root frame for each input, to compare runs"},
    {"min_latency", .value = "TIME", .set = set_duration, FIELD(parser.min_latency),
     .help = "keep only outermost calls that took at least TIME, such as 200us"},
    {"no_irq", .set = option_flag, FIELD(parser.no_irq),
     .help = "leave interrupts out, and take their time off the calls that they struck"},
    {"timeline", .set = option_flag, FIELD(parser.timeline),
     .help = "keep the calls in order, for flamegraph --flamechart"},
    {"stats", .value = "ORDER", .implied = "time", .choices = stats_orders, .set = set_stats,
     FIELD(parser.stats), .help = "print a table of each input's functions instead"},
    {"slowest", .value = "N", .set = option_positive, FIELD(parser.slowest),
     .help = "print a table of the N slowest outermost calls instead"},
    {"flamegraph", 'f', .is_inherited = true, .set = option_flag, FIELD(writes_files),
     .help = "write STEM_flamegraph.log for each input, and print tables by count, time and avg"},
    {"merge", 'm', .is_inherited = true, .set = option_flag, FIELD(merges_files),
     .help = "as -f, but write all inputs to merged_flamegraph.log"},
    {"debug", .is_inherited = true, .set = option_flag, FIELD(debug), .help = "the same as -v"},
    {"all_calltrace", IGNORED},
    {"block_seconds", IGNORED},
    {"no_offset", IGNORED},
    {"no_page_order", IGNORED},
    {"no_page_type", IGNORED},
    {"no_process_name", IGNORED},
    {0},
};

static const struct program program = {
    .name = "collapse-ftracelat",
    .summary = "fold function_graph traces by time",
    .replaces_script = true,
    .operands = "[FILE...]",
    .description =
        "Folds what `trace-cmd record -p function_graph` or tracefs's function_graph tracer "
        "records into one line for each call path, weighted by its self time in ns. It reads "
        "`trace-cmd report`, trace and trace_pipe in any print option, plain or gzip, from the "
        "files or from standard input.\n"
        "Calls nest for each task and follow it across CPUs. A call that never ends has no time of "
        "its own, an exit with no entry counts nothing, and calls whose callers were lost sit "
        "under [unknown]. Each of these is counted on standard error.",
    .groups =
        (const struct option_group[]){{options, 0}, {header_options, 0}, {time_options, 0}, {0}},
    .examples =
        (const struct example[]){
            {"Record a command's pread64 calls",
             "trace-cmd record -p function_graph -g __x64_sys_pread64 -F COMMAND; "
             "trace-cmd report > pread64.log"},
            {"Draw where their time went",
             "collapse-ftracelat pread64.log | flamegraph --countname ns > pread64.svg"},
            {"List the ten slowest", "collapse-ftracelat --slowest=10 pread64.log"},
            {"Draw only the outliers", "collapse-ftracelat --min_latency=200us pread64.log | "
                                       "flamegraph --countname ns > outliers.svg"},
            {"Compare two runs in merged_flamegraph.log and in tables",
             "collapse-ftracelat test.log test1.log -f -m > analysis.log"},
            {0},
        },
};

static void choose_default_tables(struct ftracelat_settings *settings)
{
    bool *stats = settings->stats;
    if (!settings->slowest && !ftracelat_wants_stats(settings))
        stats[STATS_BY_COUNT] = stats[STATS_BY_TIME] = stats[STATS_BY_AVERAGE] = true;
}

static enum status run_with_files(struct ftracelat_settings settings, bool merge,
                                  struct command_line *line)
{
    struct stems stems;
    stems_init(&stems, line);
    graph_files_refuse_inputs(&stems, merge, line);
    settings.by_file = true;
    settings.root_names = stems.by_input.items;
    choose_default_tables(&settings);

    struct input input = {&funcgraph_format, &settings, line->operands.items, line->operands.count};
    struct sink sink;
    collapse_init_sink(&sink, line);
    enum status status = input_read(&input, &sink);
    if (status == STATUS_OK)
        graph_files_save(&stems, merge, &sink);
    else
        message("no _flamegraph.log is written; --by_file, without -f and -m, prints what could be "
                "read");
    collapse_deliver(&sink, funcgraph_format.record, line, status);

    sink_deinit(&sink);
    stems_deinit(&stems);
    command_line_deinit(line);
    return status;
}

int main(int argc, char **argv)
{
    struct settings settings = {0};
    struct command_line line;
    options_parse(&program, argc, argv, &settings, &line);
    if (settings.debug)
        line.verbosity = VERBOSITY_VERBOSE;

    if (settings.writes_files || settings.merges_files)
        return (int)run_with_files(settings.parser, settings.merges_files, &line);
    return (int)collapse_run(&funcgraph_format, &settings.parser, &line, 0);
}
