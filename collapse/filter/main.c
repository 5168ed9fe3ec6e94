#include <inttypes.h>

#include "collapse/driver.h"
#include "collapse/filter/step.h"
#include "common/folded/folded.h"

struct settings {
    struct folded_settings reading;
    bool drops_times;
    bool keeps_header;
};

#define FLAG(member) .set = option_flag, .offset = offsetof(struct settings, member)

static const struct option options[] = {
    {"timeline", FLAG(reading.keeps_order),
     .help = "keep the order of the input, for flamegraph --flamechart"},
    {"no-timestamps", FLAG(drops_times), .help = "write plain lines, with no times"},
    {"header", FLAG(keeps_header),
     .help = "with --no-timestamps, keep the comment that names the unit"},
    {0},
};

static const struct program program = {
    .name = "folded-filter",
    .summary = "merge, select, rename and reshape folded stacks",
    .operands = "[FILE...]",
    .description =
        "Merges folded stacks, and applies the options in the order given; each may be repeated. "
        "RE is a PCRE2 pattern, and is matched against one frame's name, less any _[k] mark.\n"
        "Only --keep, --drop, --focus, --min-weight, --since and --until change the total. A stack "
        "that is hidden whole becomes [hidden]. A differential keeps both its weights.\n"
        "T needs input from a collapser's --timestamps. It is seconds on the input's clock, +2.5s "
        "from the start, -10s from the end, 40%, or a date where the clock is the calendar.",
    .groups =
        (const struct option_group[]){
            {filter_step_options, 0}, {options, 0}, {folded_options, 0}, {0}},
    .examples =
        (const struct example[]){
            {"Add up the profiles of several hosts", "folded-filter web*.folded > all.folded"},
            {"Charge PLT stubs to their callers", "folded-filter --hide='@plt$' cpu.folded"},
            {"Draw what parse() calls, without the idle task",
             "folded-filter --drop='^swapper$' --focus='^parse$' cpu.folded | flamegraph"},
            {"Merge the threads of a pool", "folded-filter --replace='s/^(worker)-\\d+$/$1/'"},
            {"Draw the third second of a recording",
             "collapse-perfdata --timestamps | folded-filter --since=+2s --until=+3s | flamegraph"},
            {0},
        },
    .may_replace_input = true,
};

struct stage {
    struct filter_step step;
    struct loss loss;
};

struct job {
    struct settings settings;
    struct command_line line;
    ARRAY(struct stage) stages;
    size_t stages_per_file; /* those up to --by-file see each input apart */
    struct sink sink;
};

static _Noreturn void refuse_step(const struct filter_step *step, struct buffer *why)
{
    fail(STATUS_MISUSE, "--%s=%s: %s (see %s --help)", filter_step_options[step->kind].name,
         step->argument, buffer_cstr(why), program.name);
}

static void add_stage(struct job *job, enum step_kind kind, const char *argument)
{
    struct buffer why = {0};
    array_push(&job->stages, {0});
    if (!filter_step_init(&array_last(&job->stages).step, kind, argument, &why))
        refuse_step(&array_last(&job->stages).step, &why);
    if (kind == STEP_BY_FILE)
        job->stages_per_file = job->stages.count;
}

static void plan_stages(struct job *job)
{
    array_for_each(use, &job->line.uses) {
        if (option_is_in(use->option, filter_step_options))
            add_stage(job, (enum step_kind)(use->option - filter_step_options), use->value);
    }
}

static void check_times(const struct filter_step *step, const struct tree *tree)
{
    struct buffer why = {0};
    if (tree->is_differential)
        buffer_add(&why, STR("a differential has no times; cut each profile before folded-diff"));
    else if (!tree->moments.count && tree_sum(tree, COLUMN_SELF))
        buffer_add(&why, STR("the input has no times; collapse it with --timestamps"));
    else if (step->bound.kind == BOUND_DATE && strcmp(tree->units.clock, UPTIME_CLOCK) == 0)
        buffer_add(&why, STR("the input's clock is uptime, so give seconds and not a date"));
    if (why.len)
        refuse_step(step, &why);
}

static void run_stages(struct job *job, size_t first, size_t end, struct tree *tree)
{
    struct interval extent = tree_extent(tree);
    for (size_t i = first; i < end; i++) {
        struct stage *stage = &job->stages.items[i];
        stage->step.extent = extent;
        if (stage->step.kind == STEP_SINCE || stage->step.kind == STEP_UNTIL)
            check_times(&stage->step, tree);
    }
    for (size_t i = first; i < end; i++) {
        struct stage *stage = &job->stages.items[i];
        filter_apply(&stage->step, tree, &stage->loss, &job->sink.notes);
        struct buffer why = {0};
        if (stage->step.pattern && pattern_failed(stage->step.pattern, &why))
            refuse_step(&stage->step, &why);
    }
}

static void merge_file(struct sink *all, struct sink *one, const char *name)
{
    if (!all->records)
        all->tree.is_differential = one->tree.is_differential;
    else if (one->records && one->tree.is_differential != all->tree.is_differential)
        fail(STATUS_MISUSE,
             "%s: a differential cannot be merged with plain stacks; if it is the names that end "
             "in numbers, give --no-diff",
             name);
    sink_merge(all, one);
}

static enum status load_one_file(struct job *job, char *path)
{
    const char *name = strcmp(path, "-") == 0 ? "stdin" : path;
    struct sink one;
    sink_init(&one);
    enum status status = folded_load(&one, &job->settings.reading, &path, 1);
    for (size_t i = 0; i < job->stages_per_file; i++) {
        struct stage *stage = &job->stages.items[i];
        if (stage->step.kind == STEP_BY_FILE)
            stage->step.argument = name;
    }
    run_stages(job, 0, job->stages_per_file, &one.tree);
    merge_file(&job->sink, &one, name);
    sink_deinit(&one);
    return status;
}

static enum status load(struct job *job)
{
    struct command_line *line = &job->line;
    if (!job->stages_per_file)
        return folded_load(&job->sink, &job->settings.reading, line->operands.items,
                           line->operands.count);

    job->sink.tree.keeps_order = job->settings.reading.keeps_order;
    enum status status = line->operands.count ? STATUS_OK : load_one_file(job, "-");
    array_for_each(path, &line->operands)
        status = load_one_file(job, *path) ? STATUS_FAILED : status;
    return status;
}

static void note_loss(struct notes *notes, const struct stage *stage)
{
    const struct loss *loss = &stage->loss;
    const char *name = filter_step_options[stage->step.kind].name;
    double share = weight_percent(loss->weight + loss->before, loss->whole);
    if (loss->stacks)
        notes_remark(notes, "--%s=%s left out %" PRIu64 " stack%s, %.2f%% of the weight", name,
                     stage->step.argument, loss->stacks, plural(loss->stacks), share);
    else if (loss->weight)
        notes_remark(notes, "--%s=%s left out %.2f%% of the weight", name, stage->step.argument,
                     share);
}

/* Timed text has a header for the sake of its times, so without them it has none. */
static void drop_times(struct tree *tree, bool keeps_header)
{
    if (*tree->units.clock && !keeps_header)
        tree->units.is_stated = false;
    tree_drop_times(tree);
}

int main(int argc, char **argv)
{
    struct job job = {.settings.reading = {.keeps_times = true, .keeps_blanks = true}};
    options_parse(&program, argc, argv, &job.settings, &job.line);
    plan_stages(&job);

    sink_init(&job.sink);
    enum status status = load(&job);
    run_stages(&job, job.stages_per_file, job.stages.count, &job.sink.tree);
    if (job.settings.drops_times)
        drop_times(&job.sink.tree, job.settings.keeps_header);
    array_for_each(stage, &job.stages) {
        note_loss(&job.sink.notes, stage);
        filter_step_deinit(&stage->step);
    }
    collapse_deliver(&job.sink, folded_format.record, &job.line, status);

    array_deinit(&job.stages);
    sink_deinit(&job.sink);
    command_line_deinit(&job.line);
    return (int)status;
}
