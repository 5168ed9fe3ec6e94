/* folded-compare: two sets of runs in, the changes that are more than noise out. */
#include "render/compare/report.h"
#include "render/gate.h"

struct settings {
    struct folded_settings reading;
    struct comparison comparison;
    bool is_exact;
    bool writes_differential;
    weight_t growth_limit;
};

#define FIELD(member) .offset = offsetof(struct settings, member)

static const struct option options[] = {
    {"fail-above", .value = "N%", .set = gate_set_percent, FIELD(growth_limit),
     .help = "exit 3 if the total or a self weight surely grew by over N%"},
    {"all", .set = option_flag, FIELD(comparison.lists_all),
     .help = "also list the functions that are within noise"},
    {"markdown", .set = option_flag, FIELD(comparison.style.is_markdown),
     .help = "print Markdown, for a pull request"},
    {"tsv", .set = option_flag, FIELD(comparison.style.is_tsv),
     .help = "print a header and tab-separated rows"},
    {"diff", .set = option_flag, FIELD(writes_differential),
     .help = "print the pooled differential, for flamegraph"},
    {"exact", .set = option_flag, FIELD(is_exact),
     .help = "the weights are counted in full, and not sampled or timed"},
    {"countname", .value = "WORD", .set = option_text, FIELD(comparison.style.unit),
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
                                            {folded_options, offsetof(struct settings, reading)},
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

int main(int argc, char **argv)
{
    struct settings settings = {.reading.keeps_times = true, .growth_limit = GATE_NO_LIMIT};
    struct comparison *comparison = &settings.comparison;
    struct table_style *style = &comparison->style;
    struct command_line line;
    options_parse(&program, argc, argv, &settings, &line);
    char **operands = line.operands.items;
    if (line.operands.count != 2)
        fail(STATUS_MISUSE, "give two files or folders, BEFORE and AFTER (see %s --help)",
             program.name);
    if (strcmp(operands[0], "-") == 0 && strcmp(operands[1], "-") == 0)
        fail(STATUS_MISUSE, "only one of BEFORE and AFTER can be standard input");
    if (style->is_markdown + style->is_tsv + settings.writes_differential > 1)
        fail(STATUS_MISUSE, "give only one of --markdown, --tsv and --diff");

    runs_load(&comparison->runs, operands[0], operands[1], &settings.reading, style->unit);
    comparison->judgement = judge_runs(&comparison->runs, settings.is_exact);
    style->is_differential = true;
    style->unit = comparison->runs.pool.tree.units.weight;
    bool passes = settings.growth_limit == GATE_NO_LIMIT ||
                  report_passes_gate(comparison, weight_to_double(settings.growth_limit));
    if (!comparison->judgement.knows_noise && (style->is_tsv || settings.writes_differential) &&
        line.verbosity != VERBOSITY_QUIET)
        message(UNKNOWN_NOISE);

    struct output output;
    output_open(&output, line.output);
    if (settings.writes_differential)
        report_write_differential(comparison, &output);
    else
        report_write_table(comparison, &output);
    output_close(&output);

    array_deinit(&comparison->judgement.functions);
    runs_deinit(&comparison->runs);
    command_line_deinit(&line);
    return passes ? STATUS_OK : STATUS_OVER_LIMIT;
}
