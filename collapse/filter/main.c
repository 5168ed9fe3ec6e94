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

struct job {
    struct settings settings;
    struct command_line line;
    ARRAY(struct filter_step) steps;
    size_t steps_per_file; /* the steps up to --by-file see each input apart */
    struct sink sink;
};

static _Noreturn void refuse_step(const struct filter_step *step, struct buffer *why)
{
    fail(STATUS_MISUSE, "--%s=%s: %s (see %s --help)", filter_step_options[step->kind].name,
         step->argument, buffer_cstr(why), program.name);
}

static void plan_steps(struct job *job)
{
    array_for_each(use, &job->line.uses) {
        if (!option_is_in(use->option, filter_step_options))
            continue;
        enum step_kind kind = (enum step_kind)(use->option - filter_step_options);
        struct filter_step step;
        struct buffer why = {0};
        if (!filter_step_init(&step, kind, use->value, &why))
            refuse_step(&step, &why);
        array_push(&job->steps, step);
        if (kind == STEP_BY_FILE)
            job->steps_per_file = job->steps.count;
    }
}

static void run_steps(struct job *job, size_t first, size_t end, struct tree *tree)
{
    if (first == end)
        return;
    struct buffer why = {0};
    const struct filter_step *failed =
        filter_apply(&job->steps.items[first], end - first, tree, &job->sink.notes, &why);
    if (failed)
        refuse_step(failed, &why);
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
    array_for_each(step, &job->steps) {
        if (step->kind == STEP_BY_FILE)
            step->argument = name;
    }
    run_steps(job, 0, job->steps_per_file, &one.tree);
    merge_file(&job->sink, &one, name);
    sink_deinit(&one);
    return status;
}

static enum status load(struct job *job)
{
    struct command_line *line = &job->line;
    if (!job->steps_per_file)
        return folded_load(&job->sink, &job->settings.reading, line->operands.items,
                           line->operands.count);

    job->sink.tree.keeps_order = job->settings.reading.keeps_order;
    enum status status = line->operands.count ? STATUS_OK : load_one_file(job, "-");
    array_for_each(path, &line->operands)
        status = load_one_file(job, *path) ? STATUS_FAILED : status;
    return status;
}

static void note_left_out(struct notes *notes, const struct filter_step *step)
{
    const struct left_out *left_out = &step->left_out;
    const char *name = filter_step_options[step->kind].name;
    double share = weight_percent(left_out->weight + left_out->before, left_out->whole);
    if (left_out->stacks)
        notes_remark(notes, "--%s=%s left out %" PRIu64 " stack%s, %.2f%% of the weight", name,
                     step->argument, left_out->stacks, plural(left_out->stacks), share);
    else if (left_out->weight)
        notes_remark(notes, "--%s=%s left out %.2f%% of the weight", name, step->argument, share);
}

/* A collapser writes a header only under --timestamps or --header, and this does the same. */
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
    plan_steps(&job);

    sink_init(&job.sink);
    enum status status = load(&job);
    run_steps(&job, job.steps_per_file, job.steps.count, &job.sink.tree);
    if (job.settings.drops_times)
        drop_times(&job.sink.tree, job.settings.keeps_header);
    array_for_each(step, &job.steps) {
        note_left_out(&job.sink.notes, step);
        filter_step_deinit(step);
    }
    collapse_deliver(&job.sink, folded_format.record, &job.line, status);

    array_deinit(&job.steps);
    sink_deinit(&job.sink);
    command_line_deinit(&job.line);
    return (int)status;
}
