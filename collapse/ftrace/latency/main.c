#include <sys/stat.h>
#include <unistd.h>

#include "collapse/driver.h"
#include "collapse/ftrace/formats.h"
#include "collapse/ftrace/latency/tables.h"
#include "common/folded/folded.h"
#include "common/view/transform.h"

/*
 * Under -f and -m, the folded lines go to files. An input's stem is its path less the extension.
 * It names the input's root frame, and under -f its file: runs/a.log gives runs/a_flamegraph.log.
 */
#define MERGED_STEM "merged"

struct settings {
    struct ftracelat_settings stage;
    struct latency_tables tables;
    bool writes_files;
    bool merges_files;
    bool debug;
    struct names stem_texts;
    text_list stems; /* for each input, under -f and -m */
};

static const char *const stats_orders[] = {
    [STATS_BY_COUNT] = "count", [STATS_BY_TIME] = "time",   [STATS_BY_SELF] = "self",
    [STATS_BY_AVERAGE] = "avg", [STATS_BY_MAXIMUM] = "max", [STATS_ORDERS] = NULL,
};

/* The option may repeat, for a table in each order. */
static bool set_stats(void *field, const char *value, struct buffer *error)
{
    (void)error;
    for (enum stats_order order = 0; order < STATS_ORDERS; order++)
        *(unsigned *)field |= strcmp(value, stats_orders[order]) == 0 ? 1U << order : 0;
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
        "trace.dat, or `trace-cmd report`, trace and trace_pipe in any print option, plain or "
        "gzip, from the files or from standard input.\n"
        "Calls nest for each task and follow it across CPUs. A call that never ends has no time of "
        "its own, an exit with no entry counts nothing, and calls whose callers were lost sit "
        "under [unknown]. Each of these is counted on standard error.",
    .groups =
        (const struct option_group[]){{options, 0}, {header_options, 0}, {time_options, 0}, {0}},
    .examples =
        (const struct example[]){
            {"Record a command's pread64 calls",
             "trace-cmd record -p function_graph -g __x64_sys_pread64 -F COMMAND"},
            {"Draw where their time went",
             "collapse-ftracelat trace.dat | flamegraph --countname ns > pread64.svg"},
            {"List the ten slowest", "collapse-ftracelat --slowest=10 trace.dat"},
            {"Draw only the outliers", "collapse-ftracelat --min_latency=200us trace.dat | "
                                       "flamegraph --countname ns > outliers.svg"},
            {"Compare two runs in merged_flamegraph.log and in tables",
             "collapse-ftracelat test.log test1.log -f -m > analysis.log"},
            {0},
        },
};

static const char *input_path(const struct command_line *line, size_t input)
{
    return line->operands.count ? line->operands.items[input] : "-";
}

/* "runs/test" for "runs/test.log" and "runs/test.log.gz". */
static struct str stem_of(struct str path)
{
    if (str_equal(path, STR("-")))
        return STR("stdin");
    str_eat_suffix(&path, STR(".gz"));
    struct str name = str_basename(path);
    size_t dot = str_find_last_byte(name, '.');
    return dot && dot != STR_NOWHERE ? str_head(path, path.len - name.len + dot) : path;
}

static const char *name_file(struct buffer *path, const char *stem)
{
    path->len = 0;
    buffer_printf(path, "%s_flamegraph.log", stem);
    return buffer_cstr(path);
}

static bool is_same_file(const char *input, const struct stat *output)
{
    struct stat info;
    int error = strcmp(input, "-") == 0 ? fstat(STDIN_FILENO, &info) : stat(input, &info);
    return !error && info.st_dev == output->st_dev && info.st_ino == output->st_ino;
}

/* Exits if the file for this stem is one of the inputs. */
static void refuse_input(const struct settings *settings, const struct command_line *line,
                         const char *stem)
{
    struct buffer path = {0};
    struct stat output;
    bool exists = stat(name_file(&path, stem), &output) == 0;
    for (size_t i = 0; exists && i < settings->stems.count; i++) {
        if (is_same_file(input_path(line, i), &output))
            fail(STATUS_MISUSE,
                 "%s is an input, and %s would replace it; rename it or leave it out",
                 buffer_cstr(&path), settings->merges_files ? "-m" : "-f");
    }
    buffer_deinit(&path);
}

/* Gives each input a root frame, and asks for the default tables if the user has chosen none. */
static void prepare_files(struct settings *settings, const struct command_line *line)
{
    for (size_t i = 0; i == 0 || i < line->operands.count; i++) {
        const char *path = input_path(line, i);
        name_id stem = names_intern(&settings->stem_texts, stem_of(str_from(path)));
        if (stem != i)
            fail(STATUS_MISUSE, "%s and %s would have one name in the graph; rename one",
                 line->operands.items[stem], path);
        array_push(&settings->stems, names_text(&settings->stem_texts, stem).data);
    }
    array_for_each(stem, &settings->stems)
        refuse_input(settings, line, settings->merges_files ? MERGED_STEM : *stem);

    settings->stage.by_file = true;
    settings->stage.root_names = settings->stems.items;
    if (!settings->tables.orders && !settings->tables.slowest_count)
        settings->tables.orders =
            1U << STATS_BY_COUNT | 1U << STATS_BY_TIME | 1U << STATS_BY_AVERAGE;
}

static void save(const struct tree *tree, const char *stem, struct notes *notes)
{
    struct buffer path = {0};
    size_t lines = folded_save(tree, name_file(&path, stem));
    notes_total(notes, "wrote %zu line%s to %s", lines, plural(lines), buffer_cstr(&path));
    buffer_deinit(&path);
}

static void save_files(const struct settings *settings, struct sink *sink)
{
    if (settings->merges_files) {
        save(&sink->tree, MERGED_STEM, &sink->notes);
        return;
    }
    array_for_each(stem, &settings->stems) {
        struct tree branch;
        transform_select_root(&branch, &sink->tree, str_from(*stem));
        save(&branch, *stem, &sink->notes);
        tree_deinit(&branch);
    }
}

static enum status print_tables(struct settings *settings, const struct command_line *line)
{
    struct sink sink;
    settings->stage.tables = &settings->tables;
    enum status status = collapse_read(&sink, &funcgraph_format, &settings->stage, line, 0);
    if (settings->stems.count && status == STATUS_OK)
        save_files(settings, &sink);
    else if (settings->stems.count)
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

    if (settings.writes_files || settings.merges_files)
        prepare_files(&settings, &line);
    if (!settings.tables.orders && !settings.tables.slowest_count)
        return (int)collapse_run(&funcgraph_format, &settings.stage, &line, 0);

    enum status status = print_tables(&settings, &line);
    names_deinit(&settings.stem_texts);
    array_deinit(&settings.stems);
    command_line_deinit(&line);
    return (int)status;
}
