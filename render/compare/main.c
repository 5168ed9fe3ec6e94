/* folded-compare: two sets of runs in, the changes that are more than noise out. */
#include <math.h>

#include "render/compare/judge.h"
#include "render/gate.h"

/* A job has ended early if AFTER has so few samples, and so small a share of BEFORE's weight. */
#define MIN_GATE_SAMPLES 100
#define MIN_GATE_SHARE 0.1

/* The summary says for this many functions how small a change would have shown. */
#define RESOLUTIONS 2

/* A few samples give upper bounds of twenty digits. One beyond this is printed as "+inf%". */
#define MAX_USEFUL_RATIO 1000

#define UNKNOWN_NOISE                                                                              \
    "The noise is not known, so nothing is significant: give several runs a side, files with a "   \
    "period, --countname=samples or --exact"

/* The options, and then what was read and found. */
struct comparison {
    struct folded_settings reading;
    struct table_style style;
    bool lists_all;
    bool is_exact;
    bool writes_differential;
    weight_t growth_limit;

    struct runs runs;
    struct judgement judgement;
};

#define FIELD(member) .offset = offsetof(struct comparison, member)

static const struct option options[] = {
    {"fail-above", .value = "N%", .set = gate_set_percent, FIELD(growth_limit),
     .help = "exit 3 if the total or a self weight surely grew by over N%"},
    {"all", .set = option_flag, FIELD(lists_all),
     .help = "also list the functions that are within noise"},
    {"markdown", .set = option_flag, FIELD(style.is_markdown),
     .help = "print Markdown, for a pull request"},
    {"tsv", .set = option_flag, FIELD(style.is_tsv),
     .help = "print a header and tab-separated rows"},
    {"diff", .set = option_flag, FIELD(writes_differential),
     .help = "print the pooled differential, for flamegraph"},
    {"exact", .set = option_flag, FIELD(is_exact),
     .help = "the weights are counted in full, and not sampled or timed"},
    {"countname", .value = "WORD", .set = option_text, FIELD(style.unit),
     .help = "the unit of files that name none; with `samples`, their noise is known"},
    {0},
};

static const struct program program = {
    .name = "folded-compare",
    .summary = "list the changes between profiles that are more than noise",
    .operands = "BEFORE AFTER",
    .description =
        "Each side is a folded file, or a folder with one for each run. Prints the total and each "
        "function whose self weight changed, with an interval for the change. All intervals hold "
        "together 19 times in 20. A function is judged against the rest of the profile, so a "
        "machine that is slower throughout blames none.",
    .groups = (const struct option_group[]){{options, 0},
                                            {folded_options, offsetof(struct comparison, reading)},
                                            {0}},
    .examples =
        (const struct example[]){
            {"See what really changed", "folded-compare main/ branch/"},
            {"Fail a CI job on a regression", "folded-compare --fail-above=2% main/ branch/"},
            {"Draw only the real changes in colour",
             "folded-compare --diff main/ branch/ | flamegraph > diff.svg"},
            {0},
        },
};

typedef ARRAY(const struct finding *) finding_refs;

/* "1.5 ms" needs no more than whole ns, and a count gets one decimal. */
static weight_t round_weight(double weight)
{
    double steps = weight < 1 ? 1e9 : weight < 1e4 ? 10 : 1;
    return (weight_t)round(weight * steps) * (WEIGHT_ONE / (weight_t)steps);
}

static struct ranking_row make_row(const struct comparison *comparison,
                                   const struct finding *finding)
{
    const struct sink *pool = &comparison->runs.pool;
    const struct unit *unit = unit_find(str_from(pool->tree.units.weight));
    struct ranking_row row = {finding->name == NO_NAME ? STR("[total]")
                                                       : sink_text(pool, finding->name)};
    for (enum side side = 0; side < SIDES; side++)
        row.weights[MEASURE_SELF][side] = row.weights[MEASURE_TOTAL][side] =
            round_weight(finding->weight[side] / (unit ? (double)unit->size : 1));
    return row;
}

static double percent_of(double ratio)
{
    return round((ratio - 1) * 1e4) / 100 + 0.0; /* never -0 */
}

static const char *verdict_of(const struct finding *finding)
{
    const double *mean = finding->contrast.mean;
    if (!finding->has_changed)
        return isinf(finding->contrast.scale[BEFORE]) ? "unknown" : "noise";
    if (mean[AFTER] > mean[BEFORE])
        return mean[BEFORE] > 0 ? "grew" : "new";
    return mean[AFTER] > 0 ? "shrank" : "gone";
}

static const char *const headings[] = {"change%", "low%", "high%", "verdict", NULL};

static void print_cell(struct buffer *cell, const struct table_style *style, size_t row,
                       size_t column)
{
    const struct finding *finding = ((const finding_refs *)style->context)->items[row];
    const struct contrast *contrast = &finding->contrast;
    if (!headings[column + 1]) {
        buffer_add(cell, str_from(verdict_of(finding)));
        return;
    }
    double ratio = column ? contrast_bound(contrast, column == 2) : contrast_ratio(contrast);
    if (column == 2 && ratio > MAX_USEFUL_RATIO && ratio > 2 * contrast_ratio(contrast))
        ratio = INFINITY;
    buffer_printf(cell, style->is_tsv ? "%+.2f" : "%+.1f%%", percent_of(ratio));
}

/* Half the width of the interval: a change of this size is found about half the time. */
static void add_resolution(struct buffer *out, const struct contrast *contrast)
{
    double ratio = sqrt(contrast_bound(contrast, true) / contrast_bound(contrast, false));
    buffer_printf(out, ratio < 1.1 ? "%.1f%% in " : "%.0f%% in ", percent_of(ratio));
}

/* The heaviest function under this weight that is on both sides and has been judged, or NULL. */
static const struct finding *heaviest_under(const struct judgement *judgement, double limit)
{
    const struct finding *heaviest = NULL;
    array_for_each(finding, &judgement->functions) {
        double weight = finding->weight[BEFORE];
        if (weight < limit && weight > (heaviest ? heaviest->weight[BEFORE] : 0) &&
            finding->weight[AFTER] > 0 && isfinite(finding->contrast.scale[BEFORE]))
            heaviest = finding;
    }
    return heaviest;
}

static void add_summary(struct buffer *out, const struct comparison *comparison, size_t unlisted)
{
    const struct judgement *judgement = &comparison->judgement;
    if (!judgement->knows_noise) {
        buffer_add(out, STR(UNKNOWN_NOISE ".\n"));
        return;
    }
    if (unlisted)
        buffer_printf(out, "Within noise: %zu function%s, which --all lists.\n", unlisted,
                      plural(unlisted));
    if (percent_of(judgement->drift) != 0)
        buffer_printf(out,
                      "Functions are judged against the unchanged ones, which moved by %+.1f%%.\n",
                      percent_of(judgement->drift));

    buffer_add(out, STR("These runs could have shown about "));
    add_resolution(out, &judgement->total.contrast);
    buffer_add(out, STR("the total"));
    const struct finding *finding = heaviest_under(judgement, INFINITY);
    for (int i = 0; finding && i < RESOLUTIONS; i++) {
        buffer_add(out, STR(", "));
        add_resolution(out, &finding->contrast);
        table_add_name(out, make_row(comparison, finding).name, &comparison->style);
        finding = heaviest_under(judgement, finding->weight[BEFORE]);
    }
    buffer_add(out, STR(".\n"));
    if (judgement->assumes_spread)
        buffer_printf(out,
                      "So few runs do not show how runs vary: functions are taken to vary by "
                      "sampling alone, and the total by %g%%.\n",
                      100 * ASSUMED_SPREAD);
}

static void write_table(const struct comparison *comparison, struct output *output)
{
    const struct judgement *judgement = &comparison->judgement;
    const size_t *count = comparison->runs.count;
    finding_refs listed = {0};
    array_push(&listed, &judgement->total);
    array_for_each(finding, &judgement->functions) {
        if (finding->has_changed || comparison->lists_all)
            array_push(&listed, finding);
    }
    ranking rows = {0};
    array_for_each(finding, &listed)
        array_push(&rows, make_row(comparison, *finding));

    struct table_style style = comparison->style;
    style.own_headings = headings;
    style.print_own_cell = print_cell;
    style.context = &listed;
    struct buffer *out = &output->text;
    if (!style.is_tsv) {
        buffer_printf(out, "Runs: %zu before, %zu after", count[BEFORE], count[AFTER]);
        table_add_caption(out, &comparison->runs.pool.tree, &style);
        buffer_add(out, STR("\n\n"));
    }
    table_write(output, &rows, "function", &style);
    if (!style.is_tsv) {
        buffer_add_byte(out, '\n');
        add_summary(out, comparison, judgement->functions.count + 1 - listed.count);
    }
    array_deinit(&rows);
    array_deinit(&listed);
}

/* Scales the pool's BEFORE to as many runs as AFTER has, on as fast a machine, and writes it. */
static void write_differential(struct comparison *comparison, struct output *output)
{
    struct tree *tree = &comparison->runs.pool.tree;
    const size_t *count = comparison->runs.count;
    double factor = comparison->judgement.drift * (double)count[AFTER] / (double)count[BEFORE];
    array_for_each(weight, &tree->before)
        *weight = factor == 1 ? *weight : round_weight(weight_to_double(*weight) * factor);
    tree->account.sampling_before.weight *= factor;
    folded_require_sums(tree);

    tree->is_judged = comparison->judgement.knows_noise;
    array_for_each(finding, &comparison->judgement.functions) {
        if (finding->has_changed)
            names_intern(&tree->changed, names_text(&tree->names, finding->name));
    }
    folded_write(tree, output);
}

static bool is_within_limit(const struct comparison *comparison, const struct finding *finding,
                            double limit)
{
    const struct contrast *contrast = &finding->contrast;
    if (!contrast_exceeds(contrast, limit))
        return true;
    struct ranking_row row = make_row(comparison, finding);
    struct buffer reason = {0};
    if (contrast->mean[BEFORE] > 0)
        buffer_printf(&reason, ", surely up by %.2f%%",
                      percent_of(contrast_bound(contrast, false)));
    gate_report(finding->name == NO_NAME ? STR("the total") : row.name, row.weights[MEASURE_SELF],
                buffer_cstr(&reason), &comparison->style);
    buffer_deinit(&reason);
    return false;
}

/* Names all that surely grew by over the limit, and is false if any did. May refuse, and exit. */
static bool passes_gate(const struct comparison *comparison)
{
    const struct judgement *judgement = &comparison->judgement;
    const double *total = judgement->total.weight;
    if (!judgement->knows_noise)
        fail(STATUS_MISUSE, "--fail-above could never fail. " UNKNOWN_NOISE);
    if (total[AFTER] < MIN_GATE_SHARE * total[BEFORE] &&
        comparison->runs.pool.tree.account.sampling.samples < MIN_GATE_SAMPLES)
        fail(STATUS_MISUSE,
             "--fail-above: AFTER has next to no weight; check that it did the work");

    double limit = 1 + weight_to_double(comparison->growth_limit) / 100;
    bool passes = is_within_limit(comparison, &judgement->total, limit);
    array_for_each(finding, &judgement->functions)
        passes &= is_within_limit(comparison, finding, limit);
    return passes;
}

int main(int argc, char **argv)
{
    struct comparison comparison = {.reading.keeps_times = true, .growth_limit = GATE_NO_LIMIT};
    struct table_style *style = &comparison.style;
    struct command_line line;
    options_parse(&program, argc, argv, &comparison, &line);
    char **operands = line.operands.items;
    if (line.operands.count != 2)
        fail(STATUS_MISUSE, "give two files or folders, BEFORE and AFTER (see %s --help)",
             program.name);
    if (strcmp(operands[0], "-") == 0 && strcmp(operands[1], "-") == 0)
        fail(STATUS_MISUSE, "only one of BEFORE and AFTER can be standard input");
    if (style->is_markdown + style->is_tsv + comparison.writes_differential > 1)
        fail(STATUS_MISUSE, "give only one of --markdown, --tsv and --diff");

    runs_load(&comparison.runs, operands[0], operands[1], &comparison.reading, style->unit);
    comparison.judgement = judge_runs(&comparison.runs, comparison.is_exact);
    style->is_differential = true;
    style->unit = comparison.runs.pool.tree.units.weight;
    bool passes = comparison.growth_limit == GATE_NO_LIMIT || passes_gate(&comparison);
    if (!comparison.judgement.knows_noise && (style->is_tsv || comparison.writes_differential) &&
        line.verbosity != VERBOSITY_QUIET)
        message(UNKNOWN_NOISE);

    struct output output;
    output_open(&output, line.output);
    if (comparison.writes_differential)
        write_differential(&comparison, &output);
    else
        write_table(&comparison, &output);
    output_close(&output);

    array_deinit(&comparison.judgement.functions);
    runs_deinit(&comparison.runs);
    command_line_deinit(&line);
    return passes ? STATUS_OK : STATUS_OVER_LIMIT;
}
