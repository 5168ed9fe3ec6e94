#include "render/compare/runs.h"

#include <dirent.h>

#include "common/view/transform.h"

/* A run looks cut if it lacks this much of the end of another one. */
#define MIN_CUT_STACKS 3
#define MIN_CUT_SAMPLES 30
#define MIN_CUT_SHARE 0.1

/* Exits unless the file is one whole profile. */
static void read_run(struct sink *sink, char *path, const struct folded_settings *reading)
{
    sink_init(sink);
    if (folded_load(sink, reading, &path, 1) != STATUS_OK)
        fail(STATUS_FAILED, "nothing is compared, since %s is not whole", path);
    notes_print(&sink->notes, VERBOSITY_NORMAL);
    folded_require_sums(&sink->tree);
    if (sink->notes.counted.count)
        fail(STATUS_MISUSE, "%s is damaged; record that run again", path);
    if (sink->tree.is_differential)
        fail(STATUS_MISUSE, "%s is a differential; give plain profiles, or --no-diff", path);
    if (!tree_sum(&sink->tree, COLUMN_SELF))
        fail(STATUS_MISUSE, "%s has no stacks; check that it was recorded", path);
    transform_move_marks_last(&sink->tree, &sink->tree);
}

/* From the header, or else from the times of samples. Waits are no samples. */
static double find_period(const struct tree *tree)
{
    double period = sampling_period(&tree->account.sampling);
    if (period > 0)
        return period;
    if (strcmp(tree->units.weight, "samples") == 0)
        return 1;
    array_for_each(moment, &tree->moments) {
        if (moment->is_span)
            return 0;
        period += (double)moment->weight / (double)tree->moments.count;
    }
    return period;
}

static void match_units(struct runs *runs, const char *path, const struct tree *tree)
{
    const struct tree *pool = &runs->pool.tree;
    const struct facts *events = &tree->account.events;
    const char *event = pool->account.events.items[0].text;
    if (runs->list.count && !*pool->units.weight != !*tree->units.weight)
        fail(STATUS_MISUSE, "only one of %s and %s names its unit; give it with --countname",
             runs->list.items[0].path, path);
    if (*event && events->count && strcmp(event, events->items[0].text) != 0)
        fail(STATUS_MISUSE, "%s is of the event %s, and other runs are of %s; record all alike",
             path, events->items[0].text, event);
    runs->pool.at.file = path;
    sink_state_unit(&runs->pool, str_from(tree->units.weight));
    sink_exit_if_failed(&runs->pool);
}

static void add_run(struct runs *runs, enum side side, const char *path, struct tree *tree)
{
    match_units(runs, path, tree);
    struct tree *pool = &runs->pool.tree;
    double unit = runs->pool.unit ? (double)runs->pool.unit->size : 1;
    double period = find_period(tree);
    struct profile_run run = {strdup(path), side, period * unit};

    node_id *images = memory_new(tree_size(tree), sizeof *images);
    for (node_id node = 1; node < tree_size(tree); node++) {
        name_id name = tree_intern(pool, tree_text(tree, node));
        images[node] = tree_child(pool, images[tree_parent(tree, node)], name);
        if (!tree_self(tree, node))
            continue;
        weight_t pooled = weight_multiply(tree_self(tree, node), runs->pool.scale);
        tree_add_pair(pool, images[node], side == BEFORE ? pooled : 0, side == AFTER ? pooled : 0);
        sampling_add(side == BEFORE ? &pool->account.sampling_before : &pool->account.sampling,
                     pooled, period * (double)runs->pool.scale);

        double weight = weight_to_double(tree_self(tree, node)) * unit;
        array_extend(&run.functions, (size_t)name + 1);
        run.functions.items[name] += weight;
        run.total += weight;
        array_push(&run.stacks, {images[node], weight});
    }
    free(images);
    const struct account *own = &tree->account;
    account_merge(&pool->account, &(struct account){own->programs, own->events, own->missing});
    array_push(&runs->list, run);
    runs->count[side]++;
}

static int is_shown(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static void load_side(struct runs *runs, enum side side, const char *operand,
                      const struct folded_settings *reading, const char *unit)
{
    struct dirent **entries = NULL;
    int count = strcmp(operand, "-") == 0 ? -1 : scandir(operand, &entries, is_shown, alphasort);
    if (count == 0)
        fail(STATUS_MISUSE, "the folder %s has no runs; check that they were recorded", operand);
    struct buffer path = {0};
    for (int i = 0; i < (entries ? count : 1); i++) {
        buffer_set(&path, str_from(operand));
        if (entries) {
            const char *slash = str_last(buffer_str(&path)) == '/' ? "" : "/";
            buffer_printf(&path, "%s%s", slash, entries[i]->d_name);
            free(entries[i]);
        }
        struct sink sink;
        read_run(&sink, (char *)buffer_cstr(&path), reading);
        if (unit && !*sink.tree.units.weight)
            sink_set_unit(&sink, str_from(unit));
        add_run(runs, side, buffer_cstr(&path), &sink.tree);
        sink_deinit(&sink);
    }
    buffer_deinit(&path);
    free(entries);
}

/* Lines are written in byte order, so a file that is cut between two lacks its peer's last ones. */
static bool lacks_end_of(const struct profile_run *run, const struct profile_run *peer,
                         size_t node_count)
{
    bool *has_stack = memory_new(node_count, sizeof *has_stack);
    array_for_each(stack, &run->stacks)
        has_stack[stack->node] = true;
    double lacking = 0;
    size_t shared = peer->stacks.count;
    for (; shared && !has_stack[peer->stacks.items[shared - 1].node]; shared--)
        lacking += peer->stacks.items[shared - 1].weight;
    free(has_stack);
    return shared && peer->stacks.count - shared >= MIN_CUT_STACKS &&
           lacking >= MIN_CUT_SHARE * peer->total && lacking >= MIN_CUT_SAMPLES * peer->period &&
           run->total < peer->total - lacking / 2;
}

static int lightest_first(const void *left, const void *right)
{
    const struct profile_run *a = left;
    const struct profile_run *b = right;
    if (a->side != b->side)
        return a->side == BEFORE ? -1 : 1;
    return a->total != b->total ? (a->total > b->total ? 1 : -1) : strcmp(a->path, b->path);
}

/* A cut run would pass for a speed-up, and its spread would hide any regression. */
static void refuse_cut_runs(struct runs *runs)
{
    array_sort(&runs->list, lightest_first);
    const struct profile_run *medians[SIDES] = {
        [BEFORE] = &runs->list.items[runs->count[BEFORE] / 2],
        [AFTER] = &runs->list.items[runs->count[BEFORE] + runs->count[AFTER] / 2]};
    array_for_each(run, &runs->list) {
        const struct profile_run *peer = medians[run->side];
        if (run->total < peer->total / 2 - MIN_CUT_SAMPLES * peer->period)
            fail(STATUS_MISUSE, "%s has under half the weight of %s; record that run again",
                 run->path, peer->path);
        if (runs->count[run->side] == 1)
            peer = medians[!run->side];
        if (lacks_end_of(run, peer, tree_size(&runs->pool.tree)))
            fail(STATUS_MISUSE,
                 "%s looks cut, since it lacks all the last stacks of %s; record it again, and "
                 "give each side two runs or more",
                 run->path, peer->path);
    }
}

void runs_load(struct runs *runs, char *before, char *after, const struct folded_settings *reading,
               const char *unit)
{
    *runs = (struct runs){0};
    sink_init(&runs->pool);
    runs->pool.tree.is_differential = true;
    load_side(runs, BEFORE, before, reading, unit);
    load_side(runs, AFTER, after, reading, unit);
    folded_require_sums(&runs->pool.tree);
    refuse_cut_runs(runs);
    array_for_each(run, &runs->list)
        array_extend(&run->functions, sink_name_count(&runs->pool));
}

void runs_deinit(struct runs *runs)
{
    array_for_each(run, &runs->list) {
        free(run->path);
        array_deinit(&run->functions);
        array_deinit(&run->stacks);
    }
    array_deinit(&runs->list);
    sink_deinit(&runs->pool);
}
