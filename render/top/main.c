/* folded-top: folded stacks in, tables of functions out. */
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/view/layout.h"
#include "common/view/number.h"
#include "common/view/transform.h"
#include "render/driver.h"
#include "render/gate.h"
#include "render/top/listing.h"

/* Where --group was not given. */
#define NO_PART (-1)

/* The columns of --tree. */
#define BAR_CELLS 10
#define FIGURES_WIDTH 50 /* what the figures before a name usually take */
#define MAX_INDENT 100   /* where lines are not cut */

struct settings {
    struct folded_settings reading;
    struct table_style style;
    struct search callers;
    struct search callees;
    struct search source;
    text_list source_dirs;
    int group; /* an enum frame_part */
    bool shows_tree;
    weight_t least_share;
    weight_t growth_limit;
};

static bool set_search(void *field, const char *value, struct buffer *error)
{
    struct search *search = field;
    pattern_destroy(search->pattern);
    *search = (struct search){value, pattern_compile(str_from(value), error)};
    return search->pattern != NULL;
}

#define FIELD(member) .offset = offsetof(struct settings, member)

static const struct option options[] = {
    {"sort", .value = "ORDER", .choices = (const char *const[]){"self", "total", NULL},
     FIELD(style.order), .help = "order by a function's own weight, or with its callees' (self)"},
    {"limit", 'n', .value = "N", .set = option_positive, FIELD(style.most_rows),
     .help = "print the first N rows only"},
    {"callers", .value = "RE", .set = set_search, FIELD(callers),
     .help = "split the weight of such frames by their callers"},
    {"callees", .value = "RE", .set = set_search, FIELD(callees),
     .help = "list what such frames call"},
    {"tsv", .set = option_flag, FIELD(style.is_tsv),
     .help = "print a header and tab-separated rows, and no totals"},
    {"tree", .set = option_flag, FIELD(shows_tree),
     .help = "print the call tree, with shares and bars"},
    {"min-share", .value = "N%", .set = gate_set_percent, FIELD(least_share),
     .help = "with --tree, leave out the frames under this share (1%)"},
    {"width", .value = "N", .set = option_positive, FIELD(style.width),
     .help = "cut lines at N columns (with --tree, the terminal's)"},
    {"group", .value = "PART", .choices = frame_part_names, FIELD(group),
     .help = "name each frame by that part alone"},
    {"source", .value = "RE", .set = set_search, FIELD(source),
     .help = "print the source of such functions, with each line's weights"},
    {"source-dir", .value = "DIR", .set = option_list, FIELD(source_dirs),
     .help = "let --source print the files under DIR too; may be repeated"},
    {"countname", .value = "WORD", .set = option_text, FIELD(style.unit),
     .help = "what the weights count; units of time and size are scaled"},
    {"relative", .set = option_flag, FIELD(style.shows_relative),
     .help = "on a differential, add each change over the function's own BEFORE"},
    {"fail-above", .value = "N%", .set = gate_set_percent, FIELD(growth_limit),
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
            {0},
        },
};

/* All that a run needs. render_run() hands it to write_report(), which fills in the last three. */
struct report {
    struct settings settings;
    struct listing *listing; /* NULL without --source */
    bool is_over_limit;

    struct tree *tree;
    struct output *output;
    struct notes *notes;
};

static void write_totals(struct report *report)
{
    const struct tree *tree = report->tree;
    const struct table_style *style = &report->settings.style;
    size_t stacks = 0;
    for (node_id node = 1; node < tree_size(tree); node++)
        stacks += tree_ends_stack(tree, node);

    weight_t sums[] = {
        [COLUMN_SELF] = style->whole, [COLUMN_BEFORE] = tree_sum(tree, COLUMN_BEFORE)};
    struct buffer *out = &report->output->text;
    buffer_add(out, STR("Total: "));
    table_add_weights(out, sums, style);
    if (style->unit && !number_scaled_unit(style->unit)) {
        buffer_add_byte(out, ' ');
        buffer_add_cell(out, str_from(style->unit));
    }
    buffer_printf(out, " in %zu stack%s", stacks, plural(stacks));
    table_add_caption(out, tree, style);
    buffer_add_byte(out, '\n');
}

static void write_ranking(struct report *report, enum ranking_kind kind, const bool *matches,
                          const char *subject)
{
    const struct table_style *style = &report->settings.style;
    ranking rows = ranking_make(report->tree, kind, matches, style->order);
    if (!style->is_tsv)
        buffer_add_byte(&report->output->text, '\n');
    table_write(report->output, &rows, subject, style);
    array_deinit(&rows);
}

/* A pattern that has reached a limit of PCRE2's may have missed some frames. */
static void refuse_if_failed(const struct search *search)
{
    struct buffer why = {0};
    if (pattern_failed(search->pattern, &why))
        fail(STATUS_MISUSE, "%s: %s; use a simpler pattern", search->source, buffer_cstr(&why));
}

/* "Frames that match ^parse$: self 20, total 1,200", and then their callers or callees. */
static void write_neighbours(struct report *report, enum ranking_kind kind,
                             const struct search *search)
{
    const struct table_style *style = &report->settings.style;
    bool *matches = frame_match_all(&report->tree->names, search->pattern);
    refuse_if_failed(search);

    struct ranking_row matched = ranking_weigh_matches(report->tree, matches);
    if (ranking_row_has_weight(&matched) && !style->is_tsv) {
        struct buffer *out = &report->output->text;
        buffer_add(out, STR("\nFrames that match "));
        buffer_add_cell(out, str_from(search->source));
        buffer_add(out, STR(": self "));
        table_add_weights(out, matched.weights[MEASURE_SELF], style);
        buffer_add(out, STR(", total "));
        table_add_weights(out, matched.weights[MEASURE_TOTAL], style);
        buffer_add_byte(out, '\n');
    }
    if (!ranking_row_has_weight(&matched) && tree_size(report->tree) > 1)
        notes_remark(report->notes, "no frame matches %s", search->source);
    write_ranking(report, kind, matches, kind == RANK_CALLERS ? "caller" : "callee");
    free(matches);
}

static void add_bar(struct buffer *out, double percent)
{
    static const char *const eighths[] = {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    int rest = (int)(percent * BAR_CELLS * 8 / 100 + 0.5);
    for (int cell = 0; cell < BAR_CELLS; cell++) {
        int filled = rest < 8 ? rest : 8;
        buffer_add(out, str_from(eighths[filled]));
        rest -= filled;
    }
}

/* Past the deepest indentation that leaves room for a name, a number tells the depth. */
static void add_indent(struct buffer *out, uint32_t depth, uint64_t width)
{
    uint64_t most = !width ? MAX_INDENT : width > FIGURES_WIDTH ? (width - FIGURES_WIDTH) / 2 : 0;
    buffer_printf(out, " %*s", (int)(depth - 1 > most ? most : depth - 1), "");
    if (depth - 1 > most)
        buffer_printf(out, "{%u} ", depth);
}

/* --tree. A frame is shown if it has the least share, on either side of a differential. */
static void write_tree(struct report *report)
{
    struct table_style style = report->settings.style;
    double least_percent = weight_to_double(report->settings.least_share);
    struct layout layout;
    layout_init(&layout, report->tree, SORT_BOTH_WEIGHTS);
    ranking rows = {0};
    struct arena labels = {0};
    struct buffer label = {0};
    size_t left_out = 0;
    for (size_t i = 1; i < layout.frames.count; i++) {
        const struct placed_frame *frame = &layout.frames.items[i];
        struct before before = layout_before(&layout, i);
        double percent = weight_percent(frame->total, style.whole);
        if (percent < least_percent &&
            weight_percent(before.total, layout_before(&layout, 0).total) < least_percent) {
            left_out++;
            i += frame->descendants;
            continue;
        }
        label.len = 0;
        add_bar(&label, percent);
        add_indent(&label, frame->depth, style.width);
        buffer_add(&label, names_text(&report->tree->names, frame->name));
        array_push(&rows, {arena_copy(&labels, buffer_str(&label)),
                           {{frame->self, before.self}, {frame->total, before.total}}});
    }

    style.order = MEASURE_TOTAL;
    buffer_add_byte(&report->output->text, '\n');
    table_write(report->output, &rows, "share      function", &style);
    if (left_out)
        buffer_printf(&report->output->text, "(and %zu subtree%s under %g%%; see --min-share)\n",
                      left_out, plural(left_out), least_percent);
    buffer_deinit(&label);
    arena_deinit(&labels);
    array_deinit(&rows);
    layout_deinit(&layout);
}

static void write_tables(struct report *report)
{
    const struct settings *settings = &report->settings;
    if (settings->shows_tree)
        write_tree(report);
    if (settings->callers.pattern)
        write_neighbours(report, RANK_CALLERS, &settings->callers);
    if (settings->callees.pattern)
        write_neighbours(report, RANK_CALLEES, &settings->callees);
    if (settings->source.pattern) {
        listing_write(report->listing, report->tree, &settings->source, report->output,
                      report->notes);
        refuse_if_failed(&settings->source);
    } else if (!settings->shows_tree && !settings->callers.pattern && !settings->callees.pattern) {
        int part = settings->group == NO_PART ? PART_FUNCTION : settings->group;
        write_ranking(report, RANK_FUNCTIONS, NULL, frame_part_names[part]);
    }
}

static void write_report(struct tree *tree, const void *context, struct output *output,
                         struct notes *notes)
{
    struct report *report = (struct report *)context;
    report->tree = tree;
    report->output = output;
    report->notes = notes;

    const struct settings *settings = &report->settings;
    struct table_style *style = &report->settings.style;
    style->is_differential = tree->is_differential;
    style->whole = tree_sum(tree, COLUMN_SELF);
    if (!style->unit && *tree->units.weight)
        style->unit = tree->units.weight;

    if (style->shows_relative)
        gate_require_differential(tree, notes, "--relative");
    if (settings->group != NO_PART)
        transform_group(tree, tree, (enum frame_part)settings->group, notes);
    if (settings->growth_limit != GATE_NO_LIMIT)
        report->is_over_limit = !gate_passes(tree, settings->growth_limit, style, notes);
    if (!style->is_tsv)
        write_totals(report);
    write_tables(report);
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
    struct report report = {
        .settings = {.group = NO_PART, .least_share = WEIGHT_ONE, .growth_limit = GATE_NO_LIMIT}};
    struct settings *settings = &report.settings;
    struct command_line line;
    options_parse(&program, argc, argv, settings, &line);
    if (settings->shows_tree && settings->style.is_tsv)
        fail(STATUS_MISUSE,
             "--tree has no tab-separated form; for programs, folded text is the tree");
    if (settings->source.pattern && settings->group != NO_PART)
        fail(STATUS_MISUSE, "--source needs the functions and lines that --group would merge");
    if (settings->reading.no_diff &&
        (settings->style.shows_relative || settings->growth_limit != GATE_NO_LIMIT))
        fail(STATUS_MISUSE, "--relative and --fail-above need a differential; leave out --no-diff");
    if (settings->shows_tree && !settings->style.width && !line.output)
        settings->style.width = terminal_width();
    if (settings->source.pattern)
        report.listing = listing_create(&settings->source_dirs, &line, &settings->style);

    enum status status = render_run(write_report, &report, &settings->reading, &line);
    pattern_destroy(settings->callers.pattern);
    pattern_destroy(settings->callees.pattern);
    pattern_destroy(settings->source.pattern);
    listing_destroy(report.listing);
    array_deinit(&settings->source_dirs);
    return status == STATUS_OK && report.is_over_limit ? STATUS_OVER_LIMIT : (int)status;
}
