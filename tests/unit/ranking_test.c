#include "common/view/ranking.h"

#include "common/folded/folded.h"
#include "common/view/transform.h"
#include "render/callgrind/call_graph.h"
#include "tests/unit/support.h"

#define SEEDS 200

static void load_random(struct sink *sink, uint64_t seed)
{
    static const struct folded_settings plain = {0};
    struct buffer text = {0};
    random_stacks(&text, &seed, 1 + seed % 30);
    sink_init(sink);
    format_parse_text(&folded_format, &plain, sink, buffer_str(&text));
    buffer_deinit(&text);
}

/* The slow way: the stacks in which `callee` stands, right under `caller` unless that is NULL. */
static weight_t weigh_stacks_with(const struct tree *tree, const struct str *caller,
                                  struct str callee)
{
    weight_t weight = 0;
    for (node_id leaf = 1; leaf < tree_size(tree); leaf++) {
        bool is_there = false;
        for (node_id node = leaf; node != TREE_ROOT; node = tree_parent(tree, node)) {
            node_id parent = tree_parent(tree, node);
            struct str above = parent == TREE_ROOT ? STR("[root]") : tree_text(tree, parent);
            is_there |=
                str_equal(tree_text(tree, node), callee) && (!caller || str_equal(above, *caller));
        }
        weight += is_there ? tree_self(tree, leaf) : 0;
    }
    return weight;
}

static weight_t total_of(const struct ranking_row *row)
{
    return row->weights[MEASURE_TOTAL][COLUMN_SELF];
}

TEST(self_adds_up_and_a_total_counts_each_stack_once)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct sink sink;
        load_random(&sink, seed);
        ranking rows = ranking_make(&sink.tree, RANK_FUNCTIONS, NULL, MEASURE_TOTAL);
        assert_int_equal(rows.count, names_count(&sink.tree.names));

        weight_t self = 0;
        array_for_each(row, &rows) {
            self += row->weights[MEASURE_SELF][COLUMN_SELF];
            assert_true(total_of(row) == weigh_stacks_with(&sink.tree, NULL, row->name));
            assert_true(row == rows.items || total_of(row - 1) >= total_of(row));
        }
        assert_true(self == tree_sum(&sink.tree, COLUMN_SELF));
        array_deinit(&rows);
        sink_deinit(&sink);
    }
}

TEST(callers_and_callees_count_each_stack_once)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct sink sink;
        load_random(&sink, seed);
        bool is_chosen[16] = {true};
        struct str chosen = names_text(&sink.tree.names, 0);

        ranking callers = ranking_make(&sink.tree, RANK_CALLERS, is_chosen, MEASURE_SELF);
        ranking callees = ranking_make(&sink.tree, RANK_CALLEES, is_chosen, MEASURE_SELF);
        assert_true(callers.count > 0);
        array_for_each(row, &callers)
            assert_true(total_of(row) == weigh_stacks_with(&sink.tree, &row->name, chosen));
        array_for_each(row, &callees)
            assert_true(total_of(row) == weigh_stacks_with(&sink.tree, &chosen, row->name));
        array_deinit(&callers);
        array_deinit(&callees);
        sink_deinit(&sink);
    }
}

TEST(a_search_for_one_function_weighs_as_its_row_does)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct sink sink;
        load_random(&sink, seed);
        ranking rows = ranking_make(&sink.tree, RANK_FUNCTIONS, NULL, MEASURE_TOTAL);
        array_for_each(row, &rows) {
            bool matches[16] = {false};
            matches[names_find(&sink.tree.names, row->name)] = true;
            struct ranking_row matched = ranking_weigh_matches(&sink.tree, matches);
            assert_memory_equal(matched.weights, row->weights, sizeof row->weights);
        }
        array_deinit(&rows);
        sink_deinit(&sink);
    }
}

#define TIMED "m;a;@1=2 2\nm;b;a;@2=3 3\n"

static void load_timed(struct sink *sink, const char *text)
{
    sink_init(sink);
    format_parse_text(&folded_format, &(struct folded_settings){.keeps_times = true}, sink,
                      str_from(text));
}

TEST(views_leave_their_input_whole_and_outlive_it)
{
    struct sink sink;
    load_timed(&sink, TIMED);
    struct tree *input = &sink.tree;
    struct tree views[4];
    struct left_out left_out = {0};
    transform_hide(&views[0], input, (const bool[]){false, false, true});
    transform_select_interval(&views[1], input, (struct interval){0, 2 * NS_PER_SECOND}, &left_out);
    tree_add(input, tree_child(input, TREE_ROOT, tree_intern(input, STR("late"))), WEIGHT_ONE);
    transform_select_root(&views[2], input, STR("late"));
    transform_mark_wakers(&views[3], input);
    assert_tree(input, "late 1\n" TIMED);
    sink_deinit(&sink);

    assert_tree(&views[0], "m;a;@1=2,+1=3 5\n");
    assert_tree(&views[1], "m;a;@1=2 2\n");
    assert_true(left_out.weight == weight_of(3));
    assert_tree(&views[2], "late 1\n");
    assert_tree(&views[3], "late 1\n" TIMED);
    for (size_t i = 0; i < COUNT_OF(views); i++)
        tree_deinit(&views[i]);
}

TEST(the_callers_of_a_function_are_three_transforms)
{
    struct sink sink;
    load_timed(&sink, "m;f;g;f 1\nm;h;f 2\nm;g 4\n");
    const bool is_f[] = {false, true, false, false};
    struct tree callers;
    transform_select(&callers, &sink.tree, is_f, true, &(struct left_out){0});
    transform_prune(&callers, &callers, is_f);
    transform_reverse(&callers, &callers);
    assert_tree(&callers, "f;h;m 2\nf;m 1\n");
    tree_deinit(&callers);
    sink_deinit(&sink);
}

/* As callgrind's readers have it: the calls to a function or, with none, all that it does. */
static weight_t inclusive_cost(const struct call_graph *graph, uint32_t function)
{
    weight_t incoming = 0;
    weight_t outgoing = 0;
    bool is_called = false;
    array_for_each(cost, &graph->costs) {
        is_called |= cost->place.callee == function;
        incoming += cost->place.callee == function ? cost->weights[COLUMN_SELF] : 0;
        outgoing += cost->place.site.function == function ? cost->weights[COLUMN_SELF] : 0;
    }
    return is_called ? incoming : outgoing;
}

TEST(a_call_graph_gives_each_function_the_same_total)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct sink sink;
        load_random(&sink, seed);
        struct call_graph graph;
        call_graph_init(&graph, &sink.tree);
        for (name_id name = 0; name < names_count(&sink.tree.names); name++) {
            weight_t cost = inclusive_cost(&graph, graph.sites.items[name].function);
            struct str text = names_text(&sink.tree.names, name);
            assert_true(cost == weigh_stacks_with(&sink.tree, NULL, text));
        }
        call_graph_deinit(&graph);
        sink_deinit(&sink);
    }
}

static void assert_site(const char *frame, const char *function, const char *file, uint32_t line)
{
    struct tree tree;
    tree_init(&tree);
    tree_intern(&tree, str_from(frame));
    struct call_graph graph;
    call_graph_init(&graph, &tree);
    struct str name_and_object = names_text(&graph.names[NAME_FUNCTION], 0);
    assert_str(str_take_until(&name_and_object, '\n'), function);
    assert_str(names_text(&graph.names[NAME_FILE], 0), file);
    assert_int_equal(graph.sites.items[0].line, line);
    call_graph_deinit(&graph);
    tree_deinit(&tree);
}

TEST(frames_that_carry_a_file_and_a_line)
{
    assert_site("scan:scan.c:31", "scan", "scan.c", 31);
    assert_site("std::vector<int>::at:/usr/my include/vector:9", "std::vector<int>::at",
                "/usr/my include/vector", 9);
    assert_site("read_[k]:fs.c:7 (discriminator 2)", "read_[k]", "fs.c", 7);
    assert_site("f:??:0", "f", "???", 0);
    assert_site("JS:*parse /srv/app.js:12:7_[j]", "JS:*parse_[j]", "/srv/app.js", 12);
    assert_site("LazyCompile:~get x app.js:3", "LazyCompile:~get x", "app.js", 3);
    assert_site("JS:~run node:internal/timers:524:25", "JS:~run", "node:internal/timers", 524);
    assert_site("parse (app.py:12)", "parse", "app.py", 12);
}

TEST(frames_that_carry_none)
{
    const char *const frames[] = {"ns::f2", "kworker/0:1", "a::b:12", "sshd(12)", "t:12:30"};
    for (size_t i = 0; i < COUNT_OF(frames); i++)
        assert_site(frames[i], frames[i], "???", 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(self_adds_up_and_a_total_counts_each_stack_once),
        cmocka_unit_test(callers_and_callees_count_each_stack_once),
        cmocka_unit_test(a_search_for_one_function_weighs_as_its_row_does),
        cmocka_unit_test(views_leave_their_input_whole_and_outlive_it),
        cmocka_unit_test(the_callers_of_a_function_are_three_transforms),
        cmocka_unit_test(a_call_graph_gives_each_function_the_same_total),
        cmocka_unit_test(frames_that_carry_a_file_and_a_line),
        cmocka_unit_test(frames_that_carry_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
