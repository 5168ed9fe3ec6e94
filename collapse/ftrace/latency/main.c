#include "collapse/driver.h"
#include "collapse/ftrace/latency/graph_files.h"
#include "collapse/ftrace/latency/parser.h"
#include "collapse/ftrace/latency/tables.h"
#include "common/profile/units.h"

struct settings {
    struct ftracelat_settings stage;
    struct latency_tables tables;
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

static bool is_in_unit(char c)
{
    return !is_digit(c) && c != '.';
}

/* A time needs its unit: the trace is in us and the output in ns, so a number could mean either. */
static bool set_duration(void *field, const char *value, struct buffer *error)
{
    struct str text = str_from(value);
    const struct unit *unit = unit_find(str_trim(str_take_last_while(&text, is_in_unit)));
    if (strcmp(value, "0") == 0)
        unit = &unit_table[UNIT_NS];
    weight_t number;
    if (unit && unit->kind == UNIT_OF_TIME && weight_parse(str_trim(text), &number) &&
        number < WEIGHT_OVERFLOW / unit->size) {
        *(uint64_t *)field = (uint64_t)(number * unit->size / WEIGHT_ONE);
        return true;
    }
    buffer_add(error, STR("wants a time with its unit (ns, us, ms or s), such as 200us"));
    return false;
}

#define FIELD(member) .offset = offsetof(struct settings, member)
#define IGNORED .is_inherited = true, .help = "accepted and ignored"

static const struct option options[] = {
    {"process_name", .set = option_flag, FIELD(stage.process_name),
     .help = "add a frame for each task, COMM-PID"},
    {"no_pid", .set = option_flag, FIELD(stage.no_pid),
     .help = "as --process_name, but merge the tasks of one name"},
    {"cpu", .set = option_flag, FIELD(stage.cpu),
     .help = "add a frame for the CPU on which each outermost call began"},
    {"by_file", .set = option_flag, FIELD(stage.by_file),
     .help = "add a root frame for each input, to compare runs"},
    {"min_latency", .value = "TIME", .set = set_duration, FIELD(stage.min_latency),
     .help = "keep only outermost calls that took at least TIME, such as 200us"},
    {"no_irq", .set = option_flag, FIELD(stage.no_irq),
     .help = "leave interrupts out, and take their time off the calls that they struck"},
    {"timeline", .set = option_flag, FIELD(stage.timeline),
     .help = "keep the calls in order, for flamegraph --flamechart"},
    {"stats", .value = "ORDER", .implied = "time", .choices = stats_orders, .set = set_stats,
     FIELD(tables.orders), .help = "print a table of each input's functions instead"},
    {"slowest", .value = "N", .set = option_positive, FIELD(tables.slowest_count),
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

static bool has_tables(const struct latency_tables *tables)
{
    return tables->slowest_count || tables_have_stats(tables);
}

/* Under -f and -m, each input gets a root frame, and tables are printed even if none is asked for.
 */
static void prepare_files(struct settings *settings, struct graph_files *files,
                          const struct command_line *line)
{
    graph_files_init(files, settings->merges_files, line);
    settings->stage.by_file = true;
    settings->stage.root_names = files->stems.items;
    bool *orders = settings->tables.orders;
    if (!has_tables(&settings->tables))
        orders[STATS_BY_COUNT] = orders[STATS_BY_TIME] = orders[STATS_BY_AVERAGE] = true;
}

/* `files` is NULL without -f and -m. */
static enum status print_tables(struct settings *settings, const struct graph_files *files,
                                const struct command_line *line)
{
    struct sink sink;
    settings->stage.tables = &settings->tables;
    enum status status = collapse_read(&sink, &funcgraph_format, &settings->stage, line, 0);
    if (files && status == STATUS_OK)
        graph_files_save(files, &sink);
    else if (files)
        message("no _flamegraph.log is written; --by_file, without -f and -m, prints what could "
                "be read");

    struct buffer text = {0};
    tables_print(&text, &settings->tables, &sink);
    collapse_deliver_table(&sink, buffer_str(&text), funcgraph_format.record, line, status);
    buffer_deinit(&text);
    tables_deinit(&settings->tables);
    sink_deinit(&sink);
    return status;
}

int main(int argc, char **argv)
{
    struct settings settings = {0};
    struct command_line line;
    options_parse(&program, argc, argv, &settings, &line);
    if (settings.debug)
        line.verbosity = VERBOSITY_VERBOSE;

    struct graph_files files = {0};
    bool has_files = settings.writes_files || settings.merges_files;
    if (has_files)
        prepare_files(&settings, &files, &line);
    if (!has_tables(&settings.tables))
        return (int)collapse_run(&funcgraph_format, &settings.stage, &line, 0);

    enum status status = print_tables(&settings, has_files ? &files : NULL, &line);
    graph_files_deinit(&files);
    command_line_deinit(&line);
    return (int)status;
}
