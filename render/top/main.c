#include <sys/ioctl.h>
#include <unistd.h>

#include "common/view/transform.h"
#include "render/driver.h"
#include "render/top/growth.h"
#include "render/top/listing.h"
#include "render/top/outline.h"
#include "render/top/quantity.h"

#define STATUS_OVER_LIMIT 3

/* Where an option was not given. */
#define NO_PART (-1)
#define NO_LIMIT WEIGHT_OVERFLOW

/* The frames that --callers, --callees or --source asks about. */
struct choice {
    const char *source;
    struct pattern *pattern;
};

struct settings {
    struct folded_settings reading;
    struct table_style style;
    struct choice callers;
    struct choice callees;
    struct choice source;
    text_list source_dirs;
    int group; /* an enum frame_part */
    bool shows_tree;
    weight_t least_share;
    weight_t growth_limit;
};

struct job {
    struct settings settings;
    bool *is_over_limit;
    struct source_files *source_files;
};

static bool set_choice(void *field, const char *value, struct buffer *error)
{
    struct choice *choice = field;
    pattern_destroy(choice->pattern);
    *choice = (struct choice){value, pattern_compile(str_from(value), error)};
    return choice->pattern != NULL;
}

static bool set_percent(void *field, const char *value, struct buffer *error)
{
    struct str number = str_from(value);
    str_eat_suffix(&number, STR("%"));
    if (weight_parse(number, field) && !weight_overflowed(*(weight_t *)field))
        return true;
    buffer_add(error, STR("wants a percentage, as in 5% or 0.5%"));
    return false;
}

#define FIELD(member) .offset = offsetof(struct settings, member)

static const struct option options[] = {
    {"sort", .value = "ORDER", .choices = (const char *const[]){"self", "total", NULL},
     FIELD(style.order), .help = "order by a function's own weight, or with its callees' (self)"},
    {"limit", 'n', .value = "N", .set = option_positive, FIELD(style.most_rows),
     .help = "print the first N rows only"},
    {"callers", .value = "RE", .set = set_choice, FIELD(callers),
     .help = "split the weight of such frames by their callers"},
    {"callees", .value = "RE", .set = set_choice, FIELD(callees),
     .help = "list what such frames call"},
    {"tsv", .set = option_flag, FIELD(style.is_tsv),
     .help = "print a header and tab-separated rows, and no totals"},
    {"tree", .set = option_flag, FIELD(shows_tree),
     .help = "print the call tree, with shares and bars"},
    {"min-share", .value = "N%", .set = set_percent, FIELD(least_share),
     .help = "with --tree, leave out the frames under this share (1%)"},
    {"width", .value = "N", .set = option_positive, FIELD(style.width),
     .help = "cut lines at N columns (with --tree, the terminal's)"},
    {"group", .value = "PART", .choices = frame_part_names, FIELD(group),
     .help = "name each frame by that part alone"},
    {"source", .value = "RE", .set = set_choice, FIELD(source),
     .help = "print the source of such functions, with each line's weights"},
    {"source-dir", .value = "DIR", .set = option_list, FIELD(source_dirs),
     .help = "let --source print the files under DIR too; may be repeated"},
    {"countname", .value = "WORD", .set = option_text, FIELD(style.unit),
     .help = "what the weights count; ns, us, ms, bytes and kb are scaled"},
    {"relative", .set = option_flag, FIELD(style.shows_relative),
     .help = "on a differential, add each change over the function's own BEFORE"},
    {"fail-above", .value = "N%", .set = set_percent, FIELD(growth_limit),
     .help = "exit 3 if the total or a self weight grew by over N% of BEFORE's total"},
    {0},
};

static const struct program program = {
    .name = "folded-top",
    .summary = "list the heaviest functions of folded stacks",
    .operands = "[FILE...]",
    .description =
        "Prints the totals, then a row for each function: its self weight, and its total with all "
        "that it calls, in which recursion counts once. Percentages are of the whole profile. "
        "For a differential, it prints the largest changes first.\n"
        "RE is a PCRE2 pattern, and is matched against one frame's name, less any _[k] mark.",
    .groups = (const struct option_group[]){{options, 0},
                                            {folded_options, offsetof(struct settings, reading)},
                                            {0}},
    .examples =
        (const struct example[]){
            {"See where the time goes", "perf script | collapse-perf | folded-top -n 20"},
            {"See who allocates", "folded-top --callers='^malloc$' cpu.folded"},
            {"See what changed most", "folded-diff old.folded new.folded | folded-top -n 20"},
            {"Read the call tree in a terminal", "folded-top --tree cpu.folded"},
            {"See which library costs the most",
             "collapse-perfdata --module | folded-top --group=module"},
            {"Fail a CI job on a regression",
             "folded-diff old.folded new.folded | folded-top -n 10 --fail-above=5%"},
            {0},
        },
};

struct report {
    struct tree *tree;
    struct notes *notes;
    struct table_style style;
    struct output *output;
    struct source_files *source_files;
};

static void write_totals(struct report *report)
{
    const struct tree *tree = report->tree;
    size_t stacks = 0;
    for (node_id node = 1; node < tree_size(tree); node++)
        stacks += tree_ends_stack(tree, node);

    weight_t sums[] = {[COLUMN_SELF] = tree_sum(tree, COLUMN_SELF),
                       [COLUMN_BEFORE] = tree_sum(tree, COLUMN_BEFORE)};
    struct buffer *out = &report->output->text;
    buffer_add(out, STR("Total: "));
    table_add_weights(out, sums, &report->style);
    if (report->style.unit && !quantity_knows_unit(report->style.unit)) {
        buffer_add_byte(out, ' ');
        buffer_add_cell(out, str_from(report->style.unit));
    }
    buffer_printf(out, " in %zu stack%s\n", stacks, plural(stacks));
}

/* "Frames that match ^parse$: self 20, total 1,200" */
static void write_chosen(struct report *report, const char *source, const struct ranked *chosen)
{
    struct buffer *out = &report->output->text;
    buffer_add(out, STR("\nFrames that match "));
    buffer_add_cell(out, str_from(source));
    buffer_add(out, STR(": self "));
    table_add_weights(out, chosen->weights[MEASURE_SELF], &report->style);
    buffer_add(out, STR(", total "));
    table_add_weights(out, chosen->weights[MEASURE_TOTAL], &report->style);
    buffer_add_byte(out, '\n');
}

static void write_ranking(struct report *report, enum ranking_view view, const bool *is_chosen,
                          const char *subject)
{
    ranking rows = ranking_make(report->tree, view, is_chosen, report->style.order);
    if (!report->style.is_tsv)
        buffer_add_byte(&report->output->text, '\n');
    table_write(report->output, &rows, subject, &report->style);
    array_deinit(&rows);
}

static void check_pattern(const struct choice *choice)
{
    struct buffer why = {0};
    if (pattern_failed(choice->pattern, &why))
        fail(STATUS_MISUSE, "%s: %s; use a simpler pattern", choice->source, buffer_cstr(&why));
}

/* Empty input has a note of its own. */
static void note_no_match(struct report *report, const struct choice *choice)
{
    if (tree_size(report->tree) > 1)
        notes_remark(report->notes, "no frame matches %s", choice->source);
}

static void write_neighbours(struct report *report, enum ranking_view view,
                             const struct choice *choice)
{
    bool *is_chosen = frame_match_all(&report->tree->names, choice->pattern);
    check_pattern(choice);

    ranking chosen = ranking_make(report->tree, VIEW_CHOSEN, is_chosen, report->style.order);
    if (!chosen.count)
        note_no_match(report, choice);
    else if (!report->style.is_tsv)
        write_chosen(report, choice->source, &chosen.items[0]);
    write_ranking(report, view, is_chosen, view == VIEW_CALLERS ? "caller" : "callee");
    array_deinit(&chosen);
    free(is_chosen);
}

static void write_tree(struct report *report, weight_t least_share)
{
    struct table_style style = report->style;
    style.order = MEASURE_TOTAL;
    buffer_add_byte(&report->output->text, '\n');
    outline_write(report->output, report->tree, weight_to_double(least_share), &style);
}

static void write_source(struct report *report, const struct choice *choice)
{
    if (!listing_write(report->output, report->tree, choice->pattern, &report->style,
                       report->source_files)) {
        bool names_lines = false;
        array_for_each(name, &report->tree->names.texts)
            names_lines |= frame_parse(*name).file.len > 0;
        if (names_lines)
            notes_remark(report->notes, "no function with a source line matches %s",
                         choice->source);
        else if (tree_size(report->tree) > 1)
            notes_remark(report->notes, "no function names its line; collapse with --srcline");
    }
    source_files_report(report->source_files, report->notes);
    check_pattern(choice);
}

/* The source is last, since listing it renames the frames. */
static void write_tables(struct report *report, const struct settings *settings)
{
    if (settings->shows_tree)
        write_tree(report, settings->least_share);
    if (settings->callers.pattern)
        write_neighbours(report, VIEW_CALLERS, &settings->callers);
    if (settings->callees.pattern)
        write_neighbours(report, VIEW_CALLEES, &settings->callees);
    if (settings->source.pattern)
        write_source(report, &settings->source);
    else if (!settings->shows_tree && !settings->callers.pattern && !settings->callees.pattern)
        write_ranking(
            report, VIEW_FUNCTIONS, NULL,
            frame_part_names[settings->group == NO_PART ? PART_FUNCTION : settings->group]);
}

/* The notes may tell of a cut line that made it none. */
static void require_differential(const struct tree *tree, struct notes *notes, const char *flag)
{
    if (tree->is_differential)
        return;
    notes_print(notes, VERBOSITY_NORMAL);
    if (tree_size(tree) == 1)
        fail(STATUS_MISUSE, "%s needs a differential, and the input has no stacks", flag);
    fail(STATUS_MISUSE, "%s needs a differential; make one with folded-diff BEFORE AFTER", flag);
}

/* A check that passed on the wrong input, or on none, would hide every regression. */
static bool exceeds_limit(const struct report *report, weight_t limit)
{
    require_differential(report->tree, report->notes, "--fail-above");
    if (report->notes->counted.count) {
        notes_print(report->notes, VERBOSITY_NORMAL);
        fail(STATUS_MISUSE, "--fail-above: the differential is damaged; make it again");
    }
    if (!report->style.whole)
        fail(STATUS_MISUSE, "--fail-above: AFTER has no stacks; check that it was recorded");
    if (growth_is_within(report->tree, limit, &report->style))
        return false;
    output_set_closed_pipe_status(STATUS_OVER_LIMIT);
    return true;
}

static void write_report(struct tree *tree, const void *context, struct output *output,
                         struct notes *notes)
{
    const struct job *job = context;
    const struct settings *settings = &job->settings;
    if (settings->style.shows_relative)
        require_differential(tree, notes, "--relative");
    if (settings->group != NO_PART)
        tree_group(tree, (enum frame_part)settings->group, notes);

    struct report report = {tree, notes, settings->style, output, job->source_files};
    report.style.is_differential = tree->is_differential;
    report.style.whole = tree_sum(tree, COLUMN_SELF);
    if (!report.style.unit && *tree->units.weight)
        report.style.unit = tree->units.weight;

    if (settings->growth_limit != NO_LIMIT)
        *job->is_over_limit = exceeds_limit(&report, settings->growth_limit);
    if (!report.style.is_tsv)
        write_totals(&report);
    write_tables(&report, settings);
}

/* 0 where the output is no terminal and COLUMNS does not say. */
static uint64_t terminal_width(void)
{
    const char *columns = getenv("COLUMNS");
    uint64_t width;
    if (columns && str_to_u64(str_from(columns), &width))
        return width;
    struct winsize size;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

int main(int argc, char **argv)
{
    bool is_over_limit = false;
    struct source_files source_files = {0};
    struct job job = {{.group = NO_PART, .least_share = WEIGHT_ONE, .growth_limit = NO_LIMIT},
                      &is_over_limit,
                      &source_files};
    struct settings *settings = &job.settings;
    struct command_line line;
    options_parse(&program, argc, argv, settings, &line);
    if (settings->shows_tree && settings->style.is_tsv)
        fail(STATUS_MISUSE,
             "--tree has no tab-separated form; for programs, folded text is the tree");
    if (settings->source.pattern && settings->group != NO_PART)
        fail(STATUS_MISUSE, "--source needs the functions and lines that --group would merge");
    if (settings->reading.no_diff &&
        (settings->style.shows_relative || settings->growth_limit != NO_LIMIT))
        fail(STATUS_MISUSE, "--relative and --fail-above need a differential; leave out --no-diff");
    if (settings->shows_tree && !settings->style.width && !line.output)
        settings->style.width = terminal_width();
    if (settings->source.pattern)
        source_files_init(&source_files, &settings->source_dirs, &line);

    enum status status = render_run(write_report, &job, &settings->reading, &line);
    pattern_destroy(settings->callers.pattern);
    pattern_destroy(settings->callees.pattern);
    pattern_destroy(settings->source.pattern);
    source_files_deinit(&source_files);
    array_deinit(&settings->source_dirs);
    return status == STATUS_OK && is_over_limit ? STATUS_OVER_LIMIT : (int)status;
}
