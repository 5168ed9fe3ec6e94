#include "common/folded/folded.h"

#include "tests/unit/support.h"

static const struct folded_settings plain = {0};

static void assert_refolds(const char *text, const char *expected)
{
    assert_folds(&folded_format, &plain, text, expected);
}

TEST(lines_merge_and_come_in_byte_order)
{
    assert_refolds("run;step 3\nrun2 2\nrun 1\nrun~ 4\nrun2 5\nrun x 1\n",
                   "run 1\nrun x 1\nrun2 7\nrun;step 3\nrun~ 4\n");
}

TEST(a_shared_prefix_counts_only_up_to_a_whole_frame)
{
    assert_refolds("a;bc;d 1\na;bcd;d 2\na;b;d 4\na 8\n", "a 8\na;b;d 4\na;bc;d 1\na;bcd;d 2\n");
}

TEST(weights_are_exact)
{
    assert_refolds("a 0.1\na 0.2\nb 18446744073709551615\nc 2.5e+02\nd 0\n",
                   "a 0.3\nb 18446744073709551615\nc 250\n");
}

TEST(two_weights_on_every_line_make_a_differential)
{
    assert_refolds("a;b 1 2\na;b 3 4\na;gone 5 0\n", "a;b 4 6\na;gone 5 0\n");
}

TEST(a_snapshot_leaves_the_lines_of_a_differential_as_they_are)
{
    struct sink sink;
    sink_init(&sink);
    void *parser = folded_format.create(&plain, &sink);
    folded_format.line(parser, STR("a;b 1 2"));
    for (int round = 0; round < 2; round++) {
        struct tree snapshot;
        folded_snapshot(&snapshot, parser);
        assert_tree(&snapshot, "a;b 1 2\n");
        tree_deinit(&snapshot);
    }
    folded_format.finish(parser);
    folded_format.destroy(parser);
    assert_tree(&sink.tree, "a;b 1 2\n");
    sink_deinit(&sink);
}

TEST(one_line_with_one_weight_gives_the_names_their_numbers_back)
{
    assert_refolds("w 1 30\nw 2 70\nw 1 5\nmain 9\n", "main 9\nw 1 35\nw 2 70\n");
}

TEST(no_diff_keeps_the_numbers_in_the_names)
{
    struct folded_settings settings = {.no_diff = true};
    assert_folds(&folded_format, &settings, "w 1 30\nw 1 5\n",
                 "# flamefold differential=no\nw 1 35\n");
}

TEST(kept_order_merges_only_neighbours)
{
    struct folded_settings settings = {.keeps_order = true};
    assert_folds(&folded_format, &settings, "a;b 1\na;b 1\na 1\na;b 1\n", "a;b 2\na 1\na;b 1\n");
}

TEST(every_line_left_out_is_counted)
{
    struct sink sink;
    sink_init(&sink);
    format_parse_text(&folded_format, &plain, &sink,
                      STR("# note 5\n\na\nb;c\na -4\na 1e-12\na 0.0\n#t 2\n"));
    assert_tree(&sink.tree, "#t 2\n");
    assert_int_equal(count_noted(&sink, "not ending in a weight"), 2);
    assert_int_equal(count_noted(&sink, "negative"), 1);
    assert_int_equal(count_noted(&sink, "rounds to 0"), 1);
    sink_deinit(&sink);
}

TEST(a_sum_past_the_limit_cannot_be_written)
{
    struct sink sink;
    sink_init(&sink);
    format_parse_text(&folded_format, &plain, &sink, STR("a 18446744073709551615\na 1\n"));
    assert_string_equal(folded_check(&sink.tree), WEIGHT_OVERFLOW_MESSAGE);
    sink_deinit(&sink);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_merge_and_come_in_byte_order),
        cmocka_unit_test(a_shared_prefix_counts_only_up_to_a_whole_frame),
        cmocka_unit_test(weights_are_exact),
        cmocka_unit_test(two_weights_on_every_line_make_a_differential),
        cmocka_unit_test(a_snapshot_leaves_the_lines_of_a_differential_as_they_are),
        cmocka_unit_test(one_line_with_one_weight_gives_the_names_their_numbers_back),
        cmocka_unit_test(no_diff_keeps_the_numbers_in_the_names),
        cmocka_unit_test(kept_order_merges_only_neighbours),
        cmocka_unit_test(every_line_left_out_is_counted),
        cmocka_unit_test(a_sum_past_the_limit_cannot_be_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
