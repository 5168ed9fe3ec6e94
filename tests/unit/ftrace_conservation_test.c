/* Runs made-up tasks on a made-up machine, prints the trace in each layout, and folds it back. */
#include <inttypes.h>

#include "collapse/ftrace/formats.h"
#include "common/folded/folded.h"

#include "tests/unit/support.h"

#define SEEDS 60
#define STEPS 600
#define CPUS 3
#define DEEPEST 9

/* The first CPUS of them are the idle tasks, which stay on their CPU. */
static const struct {
    const char *comm;
    int pid;
} tasks[] = {{"<idle>", 0},  {"<idle>", 0},   {"<idle>", 0},   {"web wor", 279},
             {"x;y|z", 280}, {"k/1 =>", 281}, {"a-1 [0", 282}, {"7) #-9", 283}};

static const char *const functions[] = {"vfs_read", "schedule", "f.isra.0", "_raw_spin_lock", "us"};

struct record {
    enum {
        ENTRY,
        LEAF,
        EXIT
    } kind;
    size_t task;
    int cpu;
    int depth;
    const char *function;
    uint64_t ns;
};

struct call {
    const char *function;
    node_id path;
    uint64_t inner;
};

struct simulation {
    uint64_t seed;
    size_t running[CPUS];
    ARRAY(struct call) stacks[COUNT_OF(tasks)];

    ARRAY(struct record) records;
    struct tree truth;
    uint64_t outermost_ns;
};

static void enter(struct simulation *run, int cpu, bool is_printed)
{
    size_t task = run->running[cpu];
    int depth = (int)run->stacks[task].count;
    const char *function = functions[random_below(&run->seed, COUNT_OF(functions))];
    node_id caller = depth ? array_last(&run->stacks[task]).path : TREE_ROOT;
    node_id path = tree_child(&run->truth, caller, tree_intern(&run->truth, str_from(function)));
    array_push(&run->stacks[task], {function, path});
    if (is_printed)
        array_push(&run->records, {ENTRY, task, cpu, depth, function});
}

/* All durations stay under 10 ms, above which the kernel prints fewer decimals. */
static void leave(struct simulation *run, int cpu, bool is_leaf)
{
    size_t task = run->running[cpu];
    struct call call = run->stacks[task].items[--run->stacks[task].count];
    int depth = (int)run->stacks[task].count;
    uint64_t self = random_below(&run->seed, 15000);
    uint64_t ns = self + call.inner;

    tree_add(&run->truth, call.path, weight_of(self));
    *(depth ? &array_last(&run->stacks[task]).inner : &run->outermost_ns) += ns;
    array_push(&run->records, {is_leaf ? LEAF : EXIT, task, cpu, depth, call.function, ns});
}

static void switch_to(struct simulation *run, int cpu, size_t task)
{
    for (int other = 0; other < CPUS; other++) {
        if (run->running[other] == task)
            run->running[other] = (size_t)other;
    }
    run->running[cpu] = task;
}

static void step(struct simulation *run, bool migrates)
{
    int cpu = (int)random_below(&run->seed, CPUS);
    size_t next = random_below(&run->seed, 5 * COUNT_OF(tasks));
    if (next < COUNT_OF(tasks) && (next % CPUS == (size_t)cpu || (migrates && next >= CPUS)))
        switch_to(run, cpu, next);

    size_t depth = run->stacks[run->running[cpu]].count;
    uint64_t choice = random_below(&run->seed, 3);
    if (depth == DEEPEST || (depth && choice == 0)) {
        leave(run, cpu, false);
        return;
    }
    enter(run, cpu, choice != 1);
    if (choice == 1)
        leave(run, cpu, true);
}

static void simulate(struct simulation *run, uint64_t seed, bool migrates)
{
    *run = (struct simulation){seed, {0, 1, 2}};
    tree_init(&run->truth);
    for (int i = 0; i < STEPS; i++)
        step(run, migrates);
    for (size_t task = 0; task < COUNT_OF(tasks); task++) {
        int cpu = (int)(task % CPUS);
        switch_to(run, cpu, task);
        while (run->stacks[task].count)
            leave(run, cpu, false);
        array_deinit(&run->stacks[task]);
    }
}

static void simulation_deinit(struct simulation *run)
{
    array_deinit(&run->records);
    tree_deinit(&run->truth);
}

/* In a layout, a capital after '%' stands for a column. */
struct layout {
    const char *columns;
    bool has_banners;
    bool has_only_exits;
};

static const struct layout layouts[] = {
    {" %C) %D|  %F", .has_banners = true},
    {"%S |   %C) %D|  %V", .has_banners = true},
    {" %C)  d..1. | %D|  %F", .has_banners = true},
    {" %C)  %T  | %D|  %F", .has_banners = true},
    {"%S |   %C)  %T  |  ..... | %D|  %V", .has_banners = true},
    {"   12 us |   %C)  %T  |  dNh3%D|  %F"},
    {" %C) %D|  %V", .has_banners = true, .has_only_exits = true},
    {"  %T   [00%C] %S: %E %D|  %F"},
    {"  %T   [00%C] d..2. %S: %E %D|  %V"},
    {"%T   %C...1. %S: %E %D|  %F"},
    {"fast:                 %T   [00%C] %S: %E %D|  %F"},
    {"  %T   [00%C] %S: %E %D|  %V", .has_only_exits = true},
    {"  %T   [00%C] %S: %R"},
    {"  %T   [00%C] %S: %N"},
};

static void print_duration(struct buffer *out, const struct record *record)
{
    if (record->kind == ENTRY)
        buffer_printf(out, "%14s", "");
    else
        buffer_printf(out, "%c %" PRIu64 ".%03" PRIu64 " us ", record->ns > 10000 ? '+' : ' ',
                      record->ns / 1000, record->ns % 1000);
}

static void print_call(struct buffer *out, const struct record *record, bool is_verbose)
{
    buffer_printf(out, "%*s", 2 * record->depth, "");
    if (record->kind != EXIT)
        buffer_printf(out, "%s%s%s", record->function, is_verbose ? " [ext4](a=(STRUCT))" : "()",
                      record->kind == LEAF ? ";" : " {");
    else if (is_verbose)
        buffer_printf(out, "} /* %s [ext4] ret=-22 */", record->function);
    else
        buffer_add_byte(out, '}');
}

static void print_raw(struct buffer *out, const struct record *record, bool has_arrows)
{
    bool is_exit = record->kind == EXIT;
    buffer_add(out, is_exit ? STR("funcgraph_exit: ") : STR("funcgraph_entry: "));
    if (has_arrows)
        buffer_printf(out, "%s %s (%d)", is_exit ? "<--" : "-->", record->function, record->depth);
    else
        buffer_printf(out, "func=%s depth=%d", record->function, record->depth);
    if (is_exit && has_arrows)
        buffer_printf(out, " (start: a0  end: %" PRIx64 ") over: 0", 0xa0 + record->ns);
    else if (is_exit)
        buffer_printf(out, " calltime=0xa0 rettime=0x%" PRIx64, 0xa0 + record->ns);
}

static void print_column(struct buffer *out, char column, const struct record *record)
{
    if (column == 'C')
        buffer_printf(out, "%d", record->cpu);
    else if (column == 'T')
        buffer_printf(out, "%s-%d", tasks[record->task].comm, tasks[record->task].pid);
    else if (column == 'S')
        buffer_printf(out, "64.%06zu", out->len);
    else if (column == 'E')
        buffer_add(out, record->kind == EXIT ? STR("funcgraph_exit:") : STR("funcgraph_entry:"));
    else if (column == 'D')
        print_duration(out, record);
    else if (column == 'R' || column == 'N')
        print_raw(out, record, column == 'N');
    else
        print_call(out, record, column == 'V');
}

static void print_columns(struct buffer *out, const char *columns, const struct record *record)
{
    for (const char *c = columns; *c; c++) {
        if (*c == '%')
            print_column(out, *++c, record);
        else
            buffer_add_byte(out, *c);
    }
    buffer_add_byte(out, '\n');
}

/* `previous` is the task of each CPU's last line. */
static void print_record(struct buffer *out, const struct layout *layout, struct record record,
                         size_t previous[CPUS])
{
    if (layout->has_only_exits && record.kind == ENTRY)
        return;
    size_t from = previous[record.cpu];
    if (layout->has_banners && from != SIZE_MAX && from != record.task)
        buffer_printf(out, " ---\n %d)  %s-%d  =>  %s-%d\n ---\n\n", record.cpu, tasks[from].comm,
                      tasks[from].pid, tasks[record.task].comm, tasks[record.task].pid);
    previous[record.cpu] = record.task;

    bool has_leaves = !layout->has_only_exits && strstr(layout->columns, "%D");
    if (record.kind == LEAF && !has_leaves) {
        record.kind = ENTRY;
        if (!layout->has_only_exits)
            print_columns(out, layout->columns, &record);
        record.kind = EXIT;
    }
    print_columns(out, layout->columns, &record);
}

/* The records of CPU 0 from `lost_from` up to `lost_to` give way to a loss line. */
static void fold(struct sink *sink, const struct simulation *run, const struct layout *layout,
                 const struct ftracelat_settings *settings, size_t lost_from, size_t lost_to)
{
    struct buffer text = {0};
    size_t previous[CPUS] = {SIZE_MAX, SIZE_MAX, SIZE_MAX};
    for (size_t i = 0; i < run->records.count; i++) {
        struct record record = run->records.items[i];
        if (i == lost_to && lost_from < lost_to)
            buffer_add(&text, STR("CPU:0 [LOST 9 EVENTS]\n"));
        if (record.cpu || i < lost_from || i >= lost_to)
            print_record(&text, layout, record, previous);
    }
    sink_init(sink);
    format_parse_text(&funcgraph_format, settings, sink, buffer_str(&text));
    assert_str(buffer_str(&sink->failure.text), "");
    buffer_deinit(&text);
}

static uint64_t total_ns(const struct tree *tree)
{
    weight_t *totals = tree_totals(tree, COLUMN_SELF);
    uint64_t ns = (uint64_t)(totals[TREE_ROOT] / WEIGHT_ONE);
    free(totals);
    return ns;
}

static void assert_folds_back(const struct simulation *run, const struct layout *layout,
                              const char *truth)
{
    struct sink sink;
    fold(&sink, run, layout, &(struct ftracelat_settings){.min_latency = run->seed & 1}, 0, 0);
    assert_tree(&sink.tree, truth);
    assert_int_equal(total_ns(&sink.tree), run->outermost_ns);
    assert_int_equal(sink.notes.counted.count, count_noted(&sink, "--min_latency") > 0);
    sink_deinit(&sink);

    struct ftracelat_settings split = {.process_name = true, .cpu = true, .timeline = true};
    fold(&sink, run, layout, &split, 0, 0);
    assert_int_equal(total_ns(&sink.tree), run->outermost_ns);
    sink_deinit(&sink);
}

TEST(every_layout_gives_back_each_nanosecond_on_its_path)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct simulation run;
        simulate(&run, seed, true);
        struct output truth = {0};
        folded_write(&run.truth, &truth);
        for (size_t i = 0; i < COUNT_OF(layouts); i++)
            assert_folds_back(&run, &layouts[i], buffer_cstr(&truth.text));
        output_close(&truth);
        simulation_deinit(&run);
    }
}

/* Whether the path to `node` is a true one, or after [unknown] the end of a true one. */
static bool has_happened(const struct tree *tree, node_id node, const struct tree *truth)
{
    for (node_id start = 1; start < tree_size(truth); start++) {
        node_id ours = node;
        node_id theirs = start;
        while (ours && theirs && str_equal(tree_text(tree, ours), tree_text(truth, theirs))) {
            ours = tree_parent(tree, ours);
            theirs = tree_parent(truth, theirs);
        }
        if (ours ? str_equal(tree_text(tree, ours), STR("[unknown]")) : !theirs)
            return true;
    }
    return false;
}

TEST(a_loss_makes_up_no_path_and_no_time)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct simulation run;
        simulate(&run, seed, false);
        size_t from = random_below(&run.seed, STEPS / 2);
        size_t to = from + 1 + random_below(&run.seed, STEPS / 3);

        struct sink sink;
        fold(&sink, &run, &layouts[seed % 10], &(struct ftracelat_settings){0}, from, to);
        assert_int_equal(count_noted(&sink, "lost in the recording"), 9);
        assert_in_range(total_ns(&sink.tree), 1, run.outermost_ns);
        for (node_id node = 1; node < tree_size(&sink.tree); node++)
            assert_true(!tree_self(&sink.tree, node) || has_happened(&sink.tree, node, &run.truth));
        sink_deinit(&sink);
        simulation_deinit(&run);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_layout_gives_back_each_nanosecond_on_its_path),
        cmocka_unit_test(a_loss_makes_up_no_path_and_no_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
