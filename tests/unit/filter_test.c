#include "collapse/filter/step.h"

#include "common/folded/folded.h"
#include "tests/unit/support.h"

#define SEEDS 200

struct request {
    enum step_kind kind;
    const char *argument;
};

static const struct request total_keepers[] = {
    {STEP_HIDE, "^a"},        {STEP_HIDE, "."},          {STEP_PRUNE, "b"},
    {STEP_PRUNE, "^a$"},      {STEP_REPLACE, "s/a/b/g"}, {STEP_REPLACE, "s/.*//"},
    {STEP_REPLACE, "s/ /;/"}, {STEP_RECURSIVE, NULL},    {STEP_REVERSE, NULL},
    {STEP_MAX_DEPTH, "1"},    {STEP_MAX_DEPTH, "3"},     {STEP_BY_FILE, "file"},
};

static void load(struct sink *sink, struct str text)
{
    static const struct folded_settings plain = {0};
    sink_init(sink);
    format_parse_text(&folded_format, &plain, sink, text);
}

static struct left_out apply(struct tree *tree, struct request request)
{
    struct filter_step step;
    struct buffer error = {0};
    assert_true(filter_step_init(&step, request.kind, request.argument, &error));
    struct notes notes = {0};
    assert_null(filter_apply(&step, 1, tree, &notes, &error));
    notes_deinit(&notes);
    filter_step_deinit(&step);
    return step.left_out;
}

static void assert_step(enum step_kind kind, const char *argument, const char *text,
                        const char *expected)
{
    struct sink sink;
    load(&sink, str_from(text));
    apply(&sink.tree, (struct request){kind, argument});
    assert_tree(&sink.tree, expected);
    sink_deinit(&sink);
}

static void assert_refused(enum step_kind kind, const char *argument, const char *words)
{
    struct filter_step step;
    struct buffer error = {0};
    assert_false(filter_step_init(&step, kind, argument, &error));
    assert_non_null(strstr(buffer_cstr(&error), words));
    filter_step_deinit(&step);
    buffer_deinit(&error);
}

static void assert_same_lines(const struct tree *actual, const struct tree *expected)
{
    struct output output = {0};
    folded_write(expected, &output);
    assert_tree(actual, buffer_cstr(&output.text));
    output_close(&output);
}

static void load_random(struct sink *sink, uint64_t seed)
{
    struct buffer text = {0};
    random_stacks(&text, &seed, 40);
    load(sink, buffer_str(&text));
    buffer_deinit(&text);
}

TEST(keep_and_drop_look_at_every_frame)
{
    const char *text = "a 1\na;b 2\na;b;c 4\nbb 8\n";
    assert_step(STEP_KEEP, "^b$", text, "a;b 2\na;b;c 4\n");
    assert_step(STEP_DROP, "^b$", text, "a 1\nbb 8\n");
}

TEST(a_pattern_sees_one_name_without_its_mark)
{
    assert_step(STEP_KEEP, "^read$", "a;read_[k] 1\nread_[x] 2\n", "a;read_[k] 1\n");
    assert_step(STEP_KEEP, "a.b|k", "a;b 1\nf_[k] 2\n", "");
}

TEST(hide_gives_the_weight_to_the_caller)
{
    assert_step(STEP_HIDE, "x", "a;x 1\na;x;b 2\nx;a 4\nx;x 8\n", "[hidden] 8\na 5\na;b 2\n");
}

TEST(focus_roots_at_the_outermost_match)
{
    assert_step(STEP_FOCUS, "f", "a 1\na;f;b;f 2\nf;b;f 4\nb;c;f 8\n", "f 8\nf;b;f 6\n");
}

TEST(prune_leaves_the_weight_on_the_outermost_match)
{
    assert_step(STEP_PRUNE, "p", "a;p 1\na;p;b;p2;c 2\na;b 4\n", "a;b 4\na;p 3\n");
}

TEST(replace_keeps_the_mark_and_merges)
{
    assert_step(STEP_REPLACE, "s/\\d$//", "f1_[k] 1\nf2_[k] 2\nf3 4\n", "f 4\nf_[k] 3\n");
    assert_step(STEP_REPLACE, "s/a/b/", "aa 1\nba 2\n", "ba 1\nbb 2\n");
    assert_step(STEP_REPLACE, "s/a/b/g", "aa 1\nba 2\n", "bb 3\n");
}

TEST(replace_takes_groups_escapes_and_other_delimiters)
{
    assert_step(STEP_REPLACE, "s/(a)(b)/$2\\1/", "ab 1\n", "ba 1\n");
    assert_step(STEP_REPLACE, "s/\\//\\$\\/\\\\/", "a/b 1\n", "a$/\\b 1\n");
    assert_step(STEP_REPLACE, "s#^/usr/##", "/usr/lib 1\n", "lib 1\n");
}

TEST(replace_cannot_break_the_line)
{
    assert_step(STEP_REPLACE, "s/x/;\n/", "axb 1\n", "a: b 1\n");
    assert_step(STEP_REPLACE, "s/x/ /", "xa;bx 1\n", "a;b 1\n");
    assert_step(STEP_REPLACE, "s/x//", "a;x_[k];b 1\nx 2\n", "[hidden] 2\na;b 1\n");
}

TEST(recursive_merges_direct_recursion_only)
{
    assert_step(STEP_RECURSIVE, NULL, "a;a;b;a;a;a 1\na;b;a 2\n", "a;b;a 3\n");
}

TEST(reverse_and_max_depth)
{
    assert_step(STEP_REVERSE, NULL, "a 1\na;b;c 2\n", "a 1\nc;b;a 2\n");
    assert_step(STEP_MAX_DEPTH, "2", "a 1\na;b 2\na;b;c;d 4\n", "a 1\na;b 6\n");
}

TEST(min_weight_keeps_what_weighs_exactly_that)
{
    const char *text = "a 1\na;b 2\na;b;c 7\n";
    assert_step(STEP_MIN_WEIGHT, "2", text, "a;b 2\na;b;c 7\n");
    assert_step(STEP_MIN_WEIGHT, "20%", text, "a;b 2\na;b;c 7\n");
    assert_step(STEP_MIN_WEIGHT, "20.1%", text, "a;b;c 7\n");
    assert_step(STEP_MIN_WEIGHT, "0", text, text);
}

TEST(a_differential_keeps_both_weights)
{
    assert_step(STEP_HIDE, "x", "a;x 1 2\na 4 0\n", "a 5 2\n");
    assert_step(STEP_MIN_WEIGHT, "5", "a 9 0\nb 0 9\nc 4 4\n", "a 9 0\nb 0 9\n");
}

TEST(bad_values_are_explained)
{
    assert_refused(STEP_KEEP, "ab(", "missing closing parenthesis at position 3");
    assert_refused(STEP_REPLACE, "s/[/x/", "at position 1");
    const char *const substitutions[] = {"", "s", "a/b/c/", "s/a/b", "s/a/b\\/", "s/a/b/x"};
    for (size_t i = 0; i < COUNT_OF(substitutions); i++)
        assert_refused(STEP_REPLACE, substitutions[i], "wants s/RE/TEXT/");
    assert_refused(STEP_MAX_DEPTH, "0", "1 or more");
    assert_refused(STEP_MIN_WEIGHT, "101%", "up to 100");
}

TEST(any_chain_of_the_other_steps_keeps_the_total)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct sink sink;
        load_random(&sink, seed);
        weight_t total = tree_sum(&sink.tree, COLUMN_SELF);
        uint64_t dice = ~seed;
        for (int i = 0; i < 4; i++) {
            apply(&sink.tree, total_keepers[random_below(&dice, COUNT_OF(total_keepers))]);
            assert_true(tree_sum(&sink.tree, COLUMN_SELF) == total);
            assert_false(tree_ends_stack(&sink.tree, TREE_ROOT));
        }
        sink_deinit(&sink);
    }
}

TEST(all_weight_that_a_step_takes_is_counted)
{
    const struct request takers[] = {
        {STEP_KEEP, "^a$"}, {STEP_DROP, "b"}, {STEP_FOCUS, "c"}, {STEP_MIN_WEIGHT, "2%"}};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct sink sink;
        load_random(&sink, seed);
        weight_t total = tree_sum(&sink.tree, COLUMN_SELF);
        struct left_out left_out = apply(&sink.tree, takers[seed % COUNT_OF(takers)]);
        assert_true(left_out.weight && left_out.whole == total);
        assert_true(tree_sum(&sink.tree, COLUMN_SELF) + left_out.weight == total);
        sink_deinit(&sink);
    }
}

TEST(keep_and_drop_add_up_to_the_input_and_reversing_twice_changes_nothing)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct sink sinks[3];
        for (size_t i = 0; i < COUNT_OF(sinks); i++)
            load_random(&sinks[i], seed);
        apply(&sinks[1].tree, (struct request){STEP_KEEP, "^a$"});
        apply(&sinks[2].tree, (struct request){STEP_DROP, "^a$"});
        tree_merge(&sinks[1].tree, &sinks[2].tree);
        apply(&sinks[1].tree, (struct request){STEP_REVERSE});
        apply(&sinks[1].tree, (struct request){STEP_REVERSE});
        assert_same_lines(&sinks[1].tree, &sinks[0].tree);
        for (size_t i = 0; i < COUNT_OF(sinks); i++)
            sink_deinit(&sinks[i]);
    }
}

/* Deals the lines out to some files, filters each, and merges what they would print. */
static void filter_in_parts(struct buffer *merged, struct str text, struct request request,
                            uint64_t *seed)
{
    struct buffer parts[5] = {0};
    while (text.len) {
        struct buffer *part = &parts[random_below(seed, COUNT_OF(parts))];
        buffer_add(part, str_take_until(&text, '\n'));
        buffer_add_byte(part, '\n');
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        struct sink sink;
        load(&sink, buffer_str(&parts[i]));
        apply(&sink.tree, request);
        struct output output = {0};
        folded_write(&sink.tree, &output);
        buffer_add(merged, buffer_str(&output.text));
        output_close(&output);
        sink_deinit(&sink);
        buffer_deinit(&parts[i]);
    }
}

TEST(merging_is_independent_of_order_and_split)
{
    for (uint64_t round = 0; round < SEEDS; round++) {
        uint64_t seed = round;
        struct request request = total_keepers[round % COUNT_OF(total_keepers)];
        struct buffer text = {0};
        struct buffer merged = {0};
        random_stacks(&text, &seed, 40);
        filter_in_parts(&merged, buffer_str(&text), request, &seed);

        struct sink at_once;
        struct sink in_parts;
        load(&at_once, buffer_str(&text));
        apply(&at_once.tree, request);
        load(&in_parts, buffer_str(&merged));
        assert_same_lines(&in_parts.tree, &at_once.tree);

        sink_deinit(&at_once);
        sink_deinit(&in_parts);
        buffer_deinit(&text);
        buffer_deinit(&merged);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keep_and_drop_look_at_every_frame),
        cmocka_unit_test(a_pattern_sees_one_name_without_its_mark),
        cmocka_unit_test(hide_gives_the_weight_to_the_caller),
        cmocka_unit_test(focus_roots_at_the_outermost_match),
        cmocka_unit_test(prune_leaves_the_weight_on_the_outermost_match),
        cmocka_unit_test(replace_keeps_the_mark_and_merges),
        cmocka_unit_test(replace_takes_groups_escapes_and_other_delimiters),
        cmocka_unit_test(replace_cannot_break_the_line),
        cmocka_unit_test(recursive_merges_direct_recursion_only),
        cmocka_unit_test(reverse_and_max_depth),
        cmocka_unit_test(min_weight_keeps_what_weighs_exactly_that),
        cmocka_unit_test(a_differential_keeps_both_weights),
        cmocka_unit_test(bad_values_are_explained),
        cmocka_unit_test(any_chain_of_the_other_steps_keeps_the_total),
        cmocka_unit_test(all_weight_that_a_step_takes_is_counted),
        cmocka_unit_test(keep_and_drop_add_up_to_the_input_and_reversing_twice_changes_nothing),
        cmocka_unit_test(merging_is_independent_of_order_and_split),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
