#include "collapse/ftrace/formats.h"
#include "collapse/ftrace/stacks/stage.h"

#include "tests/unit/support.h"

#define ON(cpu) "              sh-5     [00" #cpu "] .....     1.000000: "
#define ALLOC(cpu, order) ON(cpu) "mm_page_alloc: order=" #order " migratetype=1 gfp_flags=A|B\n"
#define STACK(cpu, function) ON(cpu) "<stack trace>\n => " function "\n"
#define USER(cpu, address) ON(cpu) "<user stack trace>\n =>  <" address ">\n"

#define WITH(...) (&(struct tracecmd_settings){__VA_ARGS__})

static void assert_stacks(const struct tracecmd_settings *settings, const char *text,
                          const char *expected)
{
    assert_folds(&ftrace_format, settings, text, expected);
}

static uint64_t noted(const struct tracecmd_settings *settings, const char *text, const char *words)
{
    struct sink sink;
    sink_init(&sink);
    format_parse_text(&ftrace_format, settings, &sink, str_from(text));
    uint64_t count = count_noted(&sink, words);
    sink_deinit(&sink);
    return count;
}

static bool read_order(const void *record, struct str field, uint64_t *number)
{
    *number = *(const uint64_t *)record;
    return str_equal(field, STR("order"));
}

TEST(the_stage_takes_events_that_were_never_text)
{
    struct sink sink;
    sink_init(&sink);
    stack_id outer = sink_push(&sink, EMPTY_STACK, sink_name(&sink, STR("outer")));
    stack_id stack = sink_push(&sink, outer, sink_name(&sink, STR("inner")));
    struct tracepoint point = {sink_name(&sink, STR("mm_page_alloc")), NO_NAME,
                               .record = &(uint64_t){2}, .read_number = read_order};
    struct trace_origin origin = {1, NO_NAME, 0, {7, sink_name(&sink, STR("db"))}};

    struct trace_stage *stage = stack_stage_create(WITH(.page_order = true, .no_pid = true), &sink);
    stage->take(stage, &(struct trace_event){TRACE_POINT, origin, .point = &point});
    stage->take(stage, &(struct trace_event){TRACE_KERNEL_STACK, origin, .stack = stack});
    stage->take(stage, &(struct trace_event){TRACE_END});
    stage->destroy(stage);
    assert_tree(&sink.tree, "order 2;db;outer;inner 16\n");
    sink_deinit(&sink);
}

TEST(the_filter_takes_a_whole_name_of_an_event_or_a_function)
{
    const char *text =
        ALLOC(0, 0) STACK(0, "a") ON(0) "mm_page_alloc_extfrag: order=0\n" STACK(0, "b")
            ON(0) "vfs_write <-ksys_write\n" STACK(0, "c");
    assert_stacks(WITH(.event_filter = "kmem:mm_page_alloc"), text, "a 1\n");
    assert_stacks(WITH(.event_filter = "vfs_write"), text, "c 1\n");
    assert_stacks(WITH(.event_filter = "function"), text, "c 1\n");
}

TEST(frames_lose_offsets_modules_and_addresses)
{
    const char *text = ON(0) "<stack trace>\n"
                             " => [FTRACE TRAMPOLINE]\n"
                             " => a.isra.0+0x9e/0x2d0 [ext4] <ffffffffc02d7a3e>\n"
                             "=> b (ffffffffaf1724e3)\n"
                             "=> ffffffff81234567\n"
                             "bare_name\n"
                             " => 0\n => ??\n";
    assert_stacks(WITH(0), text, "bare_name;0xffffffff81234567;b;a.isra.0;[FTRACE TRAMPOLINE] 1\n");
    assert_stacks(WITH(.offset = true), text,
                  "bare_name;0xffffffff81234567;b;a.isra.0+0x9e;[FTRACE TRAMPOLINE] 1\n");
}

TEST(a_word_after_a_blank_line_is_no_frame)
{
    assert_stacks(WITH(0), STACK(0, "a") "\n => b\n\nThanks\n", "b;a 1\n");
}

TEST(quoted_and_dumped_traces_fold_alike)
{
    assert_stacks(WITH(.process_name = true),
                  "> > " ON(0) "<stack trace>\n> >  => a\n"
                               "[  12.500000][    T5]       sh-5  0d... 12us : <stack trace>\n"
                               "[  12.500001][    T5]  => a\n",
                  "sh-5;a 2\n");
}

TEST(added_frames_nest_in_order)
{
    assert_stacks(WITH(.event_name = true, .page_order = true, .page_type = true, .no_pid = true,
                       .page_size = 64, .leaf = "x;y"),
                  ALLOC(0, 3) STACK(0, "a"),
                  "mm_page_alloc;order 3;MIGRATE_MOVABLE, A|B;sh;a;x:y 512\n");
}

TEST(a_stack_pairs_with_the_event_of_its_cpu)
{
    assert_stacks(WITH(.page_order = true), ALLOC(0, 1) ALLOC(1, 2) STACK(0, "a") STACK(1, "b"),
                  "order 1;a 8\norder 2;b 16\n");
}

TEST(a_stack_pairs_with_the_event_of_its_instance)
{
    assert_stacks(WITH(.page_order = true),
                  "x: " ALLOC(0, 1) ALLOC(0, 2) "x: " STACK(0, "a") STACK(0, "b"),
                  "order 1;a 8\norder 2;b 16\n");
}

TEST(an_interrupt_comes_between_an_event_and_its_stack)
{
    assert_stacks(WITH(.page_order = true), ALLOC(0, 1) ALLOC(0, 2) STACK(0, "irq") STACK(0, "a"),
                  "order 1;a 8\norder 2;irq 16\n");
}

TEST(a_loss_parts_an_event_from_the_next_stack)
{
    const char *text =
        ALLOC(0, 1) ALLOC(1, 2) "CPU:0 [LOST 7 EVENTS]\n" STACK(0, "a") STACK(1, "b");
    assert_stacks(WITH(.page_order = true), text, "order 2;b 16\n");
    assert_int_equal(noted(WITH(.page_order = true), text, "having no event"), 1);
    assert_int_equal(noted(WITH(.page_order = true), text, "having no stack"), 1);
    assert_int_equal(noted(WITH(0), text, "lost"), 7);
    assert_stacks(WITH(0), text, "a 1\nb 1\n");
}

TEST(another_tasks_event_is_not_taken)
{
    assert_stacks(WITH(.page_order = true), ALLOC(0, 1) " ls-6 [000] 1.1: <stack trace>\n => a\n",
                  "");
}

TEST(freed_pages_count_only_when_asked_for)
{
    const char *text = ON(0) "mm_page_free: order=1\n" STACK(0, "a") ALLOC(0, 0) STACK(0, "b");
    assert_stacks(WITH(.page_order = true), text, "order 0;b 4\n");
    assert_int_equal(noted(WITH(.page_order = true), text, "another event"), 1);
    assert_stacks(WITH(.page_order = true, .event_filter = "mm_page_free"), text, "order 1;a 8\n");
}

TEST(a_user_stack_joins_its_own_kernel_stack)
{
    const char *text = ALLOC(0, 0) STACK(0, "a") ALLOC(1, 0) STACK(1, "b") USER(0, "00a1")
        ALLOC(0, 0) STACK(0, "c") ON(1) "user_stack:    \t=> 0xb1\n\t=> 0xb2\n\t=> 0x0\n";
    assert_stacks(WITH(.user_stack = true), text, "0xa1;a 1\n0xb2;0xb1;b 1\nc 1\n");
    assert_stacks(WITH(0), text, "a 1\nb 1\nc 1\n");
    assert_int_equal(noted(WITH(0), text, "left out"), 2);
}

TEST(a_user_stack_alone_takes_the_event)
{
    assert_stacks(WITH(.user_stack = true, .page_order = true), ALLOC(0, 2) USER(0, "00a1"),
                  "order 2;0xa1 16\n");
}

TEST(a_synthetic_event_holds_its_own_stack)
{
    assert_stacks(WITH(.weight_field = "delta"),
                  ON(0) "wait: pid=7 delta=90 stack=STACK:\n=> schedule+0x5/0x9\n=> f+0x1/0x9\n",
                  "f;schedule 90\n");
}

TEST(broken_stacks_are_noted)
{
    const char *text = " => a\n => b\n" ON(0) "<stack trace>\n";
    assert_stacks(WITH(0), text, "[no stack] 1\n");
    assert_int_equal(noted(WITH(0), text, "no <stack trace> line"), 2);
    assert_int_equal(noted(WITH(0), text, "no frame"), 1);
}

TEST(function_graph_prints_the_event_as_a_comment)
{
    const char *text = " 0)           |    /* mm_page_alloc: order=1 migratetype=0 gfp_flags=A */\n"
                       " 1.5 |   1)  sh-5  |   |  /* mm_page_alloc: order=2 migratetype=1 */\n"
                       " 0)   1.000 us    |    unwind(order=7);\n" STACK(0, "a") STACK(1, "b");
    assert_stacks(WITH(.page_order = true, .page_type = true), text,
                  "order 1;MIGRATE_UNMOVABLE, A;a 8\norder 2;MIGRATE_MOVABLE;b 16\n");
}

TEST(a_frame_with_no_arrow_may_have_a_module_and_an_address)
{
    assert_stacks(
        WITH(0),
        ON(0) "<stack trace>\n[FTRACE TRAMPOLINE]\na+0x9e/0x2d0 [ext4] <ffffffffc02d7a3e>\n"
              "b (ffffffffaf1724e3)\nc\nsome text\n",
        "c;b;a;[FTRACE TRAMPOLINE] 1\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_stage_takes_events_that_were_never_text),
        cmocka_unit_test(the_filter_takes_a_whole_name_of_an_event_or_a_function),
        cmocka_unit_test(frames_lose_offsets_modules_and_addresses),
        cmocka_unit_test(a_word_after_a_blank_line_is_no_frame),
        cmocka_unit_test(quoted_and_dumped_traces_fold_alike),
        cmocka_unit_test(added_frames_nest_in_order),
        cmocka_unit_test(a_stack_pairs_with_the_event_of_its_cpu),
        cmocka_unit_test(a_stack_pairs_with_the_event_of_its_instance),
        cmocka_unit_test(an_interrupt_comes_between_an_event_and_its_stack),
        cmocka_unit_test(a_loss_parts_an_event_from_the_next_stack),
        cmocka_unit_test(another_tasks_event_is_not_taken),
        cmocka_unit_test(freed_pages_count_only_when_asked_for),
        cmocka_unit_test(a_user_stack_joins_its_own_kernel_stack),
        cmocka_unit_test(a_user_stack_alone_takes_the_event),
        cmocka_unit_test(a_synthetic_event_holds_its_own_stack),
        cmocka_unit_test(broken_stacks_are_noted),
        cmocka_unit_test(function_graph_prints_the_event_as_a_comment),
        cmocka_unit_test(a_frame_with_no_arrow_may_have_a_module_and_an_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
