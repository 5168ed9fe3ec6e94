#include "collapse/ftrace/formats.h"
#include "collapse/ftrace/latency/stage.h"
#include "collapse/ftrace/latency/tables.h"

#include "tests/unit/support.h"

/* The kernel's default layout. A call's text starts with its indentation. */
#define ENTER(cpu, call) " " #cpu ")               |  " call "() {\n"
#define LEAF(cpu, us, call) " " #cpu ")   " #us ".000 us    |  " call "();\n"
#define LEAVE(cpu, us, brace) " " #cpu ")   " #us ".000 us    |  " brace "\n"
#define SWITCH(cpu, from, to) " ---\n " #cpu ")  " from "  =>  " to "\n ---\n\n"

#define WITH(...) (&(struct ftracelat_settings){__VA_ARGS__})
#define LINES(...) ((const char *const[]){__VA_ARGS__, NULL})

static void parse(struct sink *sink, const struct ftracelat_settings *settings,
                  const char *const *lines)
{
    struct buffer text = {0};
    for (; *lines; lines++)
        buffer_add(&text, str_from(*lines));
    sink_init(sink);
    format_parse_text(&funcgraph_format, settings, sink, buffer_str(&text));
    assert_str(buffer_str(&sink->failure.text), "");
    buffer_deinit(&text);
}

static void assert_times(const struct ftracelat_settings *settings, const char *const *lines,
                         const char *expected)
{
    struct sink sink;
    parse(&sink, settings, lines);
    assert_tree(&sink.tree, expected);
    sink_deinit(&sink);
}

static uint64_t noted(const char *const *lines, const char *words)
{
    struct sink sink;
    parse(&sink, WITH(0), lines);
    uint64_t count = count_noted(&sink, words);
    sink_deinit(&sink);
    return count;
}

#define TABLES(...) (&(struct latency_tables){__VA_ARGS__})

/* Compares the printed tables with each run of blanks made one. */
static void assert_report(struct latency_tables *tables, const char *const *lines,
                          const char *expected)
{
    struct sink sink;
    struct buffer text = {0};
    parse(&sink, WITH(.tables = tables), lines);
    tables_print(&text, tables, &sink);
    size_t kept = 0;
    for (size_t i = 0; i < text.len; i++) {
        if (text.data[i] != ' ' || text.data[kept - 1] != ' ')
            text.data[kept++] = text.data[i];
    }
    assert_str((struct str){text.data, kept}, expected);
    buffer_deinit(&text);
    tables_deinit(tables);
    sink_deinit(&sink);
}

/* A binary source has no leaves and no line numbers. */
TEST(the_stage_takes_events_that_were_never_text)
{
    struct sink sink;
    sink_init(&sink);
    name_id a = sink_name(&sink, STR("a"));
    name_id b = sink_name(&sink, STR("b"));
    struct trace_origin origin = {1, NO_NAME, 0, {7, sink_name(&sink, STR("db"))}};
    const struct trace_event events[] = {
        {TRACE_ENTRY, origin, .call = {a, 0}},
        {TRACE_ENTRY, origin, .call = {b, 1}},
        {TRACE_KERNEL_STACK, origin},
        {TRACE_EXIT, origin, .call = {b, 1, 30}},
        {TRACE_LOSS, origin},
        {TRACE_ENTRY, origin, .call = {b, 1}},
        {TRACE_EXIT, origin, .call = {b, 1, 4}},
        {TRACE_EXIT, origin, .call = {a, 0, 100}},
        {TRACE_END},
    };
    struct trace_stage *stage = latency_stage_create(WITH(.process_name = true), &sink);
    for (size_t i = 0; i < COUNT_OF(events); i++)
        stage->take(stage, &events[i]);
    stage->destroy(stage);
    assert_tree(&sink.tree, "db-7;[unknown];b 4\ndb-7;a;b 30\n");
    sink_deinit(&sink);
}

TEST(durations_are_exact_in_every_spelling)
{
    assert_times(WITH(0),
                 LINES(" 0)   0.001 us    |  a();\n", " 0) * 29888.48 us |  b();\n",
                       " 0) @ 400834.8 us |  c();\n", " 0) $ 1202155 us |  d();\n",
                       " 0) !2485684 us |  e();\n", " 0) $ 18446744073709551 us |  f();\n"),
                 "a 1\nb 29888480\nc 400834800\nd 1202155000\ne 2485684000\n"
                 "f 18446744073709551000\n");
}

TEST(comments_are_no_calls)
{
    const char *const *lines =
        LINES(ENTER(0, "a"), " 0)               |  /* fake() { 0 */\n",
              " 0)               |  /* } | 1.000 us */ two\nlines */\n", " 0)   ==========> |\n",
              " (Overruns: 0)\n", LEAVE(0, 2, "} /* ret=0x0 */"));
    assert_times(WITH(0), lines, "a 2000\n");
    assert_int_equal(noted(lines, ""), 0);
}

TEST(a_wrapped_line_is_noted)
{
    assert_int_equal(noted(LINES(LEAF(0, 1, "a"), " 0)   1.000 us    |\nb();\n"), "wrapped"), 1);
}

TEST(callees_that_outlast_their_caller_clamp_it)
{
    const char *const *lines = LINES(ENTER(0, "a"), LEAF(0, 5, "  b"), LEAVE(0, 3, "}"));
    assert_times(WITH(0), lines, "a;b 5000\n");
    assert_int_equal(noted(lines, "clamped"), 1);
}

TEST(a_call_with_no_exit_is_a_frame_with_no_time)
{
    const char *const *lines =
        LINES(ENTER(0, "a"), ENTER(0, "  b"), LEAF(0, 1, "    c"), LEAVE(0, 9, "}"), ENTER(0, "d"));
    assert_times(WITH(0), lines, "a 8000\na;b;c 1000\n");
    assert_int_equal(noted(lines, "no exit"), 2);
}

TEST(a_trace_that_begins_in_mid_call_has_one_unknown_frame)
{
    const char *const *lines = LINES(LEAF(0, 1, "      a"), LEAVE(0, 5, "    } /* b */"),
                                     LEAF(0, 2, "    c"), LEAVE(0, 9, "  }"), LEAF(0, 3, "  d"));
    assert_times(WITH(0), lines, "[unknown];a 1000\n[unknown];c 2000\n[unknown];d 3000\n");
    assert_int_equal(noted(lines, "no entry"), 2);
    assert_int_equal(noted(lines, "lost callers"), 3);
}

TEST(an_exit_of_another_name_closes_nothing)
{
    assert_times(WITH(0), LINES(ENTER(0, "a"), LEAVE(0, 5, "} /* b */")), "");
}

TEST(a_loss_ends_only_its_own_cpus_calls)
{
    assert_times(WITH(0),
                 LINES(ENTER(0, "a"), ENTER(1, "b"), "CPU:0 [LOST 9 EVENTS]\n", LEAF(0, 1, "  c"),
                       LEAVE(0, 5, "}"), LEAVE(1, 7, "}")),
                 "[unknown];c 1000\nb 7000\n");
}

TEST(an_interrupt_may_be_one_level_too_deep)
{
    const char *const *lines =
        LINES(ENTER(0, "a"), ENTER(0, "    irq"), LEAF(0, 1, "        soft"), LEAVE(0, 3, "    }"),
              LEAF(0, 1, "  b"), LEAVE(0, 9, "}"), LEAF(0, 2, "  irq"));
    const char *expected = "a 5000\na;b 1000\na;irq 2000\na;irq;soft 1000\nirq 2000\n";
    assert_times(WITH(0), lines, expected);
    assert_times(WITH(.min_latency = 1), lines, expected);
    assert_int_equal(noted(lines, ""), 0);
}

TEST(a_lost_entry_is_not_taken_for_an_interrupt)
{
    assert_times(WITH(0),
                 LINES(ENTER(0, "a"), LEAF(0, 1, "    c"), LEAVE(0, 3, "  }"), LEAVE(0, 9, "}"),
                       LEAF(0, 2, "  d"), LEAVE(0, 4, "}")),
                 "[unknown];c 1000\n[unknown];d 2000\na 8000\n");
}

TEST(a_later_banner_names_the_first_task)
{
    assert_times(WITH(.process_name = true, .cpu = true),
                 LINES(ENTER(0, "a"), SWITCH(1, "<idle>-0", "x=>y-7"), LEAVE(1, 5, "} /* a */"),
                       SWITCH(0, "x=>y-7", "<idle>-0")),
                 "CPU#0;x=>y-7;a 5000\n");
}

TEST(an_unnamed_cpu_takes_over_calls_by_name_and_depth)
{
    assert_times(WITH(0),
                 LINES(ENTER(0, "a"), ENTER(0, "  schedule"), LEAF(1, 1, "    finish"),
                       LEAVE(1, 5, "  } /* schedule */"), LEAVE(1, 9, "} /* a */")),
                 "a 4000\na;schedule 4000\na;schedule;finish 1000\n");
}

TEST(it_takes_over_no_idle_task_and_a_named_cpu_none_at_all)
{
    assert_times(WITH(0),
                 LINES(SWITCH(0, "x-1", "<idle>-0"), ENTER(0, "a"), LEAVE(1, 5, "} /* a */")), "");
    assert_times(WITH(0), LINES(ENTER(0, "a"), LEAVE(1, 5, "} /* a */"), SWITCH(1, "x-1", "y-2")),
                 "");
}

TEST(of_like_tasks_it_takes_the_one_that_wakes_nowhere_else)
{
    assert_times(WITH(.process_name = true),
                 LINES(ENTER(0, "a"), SWITCH(0, "x-1", "y-2"), ENTER(0, "a"),
                       LEAVE(1, 5, "} /* a */"), SWITCH(0, "y-2", "x-1"), LEAVE(0, 7, "}")),
                 "x-1;a 7000\ny-2;a 5000\n");
}

TEST(a_banner_too_far_ahead_still_hands_the_calls_over)
{
    struct buffer filler = {0};
    for (size_t events = 0; events <= (size_t)1 << 19; events++)
        buffer_add(&filler, STR("CPU:9 [LOST 1 EVENTS]\n"));
    assert_times(WITH(0),
                 LINES(ENTER(0, "a"), buffer_cstr(&filler), SWITCH(0, "x-1", "y-2"),
                       SWITCH(1, "z-3", "x-1"), LEAVE(1, 5, "}")),
                 "a 5000\n");
    buffer_deinit(&filler);
}

TEST(exits_alone_are_rebuilt_from_their_depths)
{
    const char *const *lines = LINES(LEAVE(0, 1, "    } /* c */"), LEAVE(0, 3, "  } /* b */"),
                                     LEAVE(0, 2, "  } /* d */"), LEAVE(0, 9, "} /* a */"),
                                     LEAVE(0, 1, "      } /* f */"), LEAVE(0, 4, "    } /* e */"));
    assert_times(WITH(0), lines,
                 "[unknown];e 3000\n[unknown];e;f 1000\na 4000\na;b 2000\na;b;c 1000\na;d 2000\n");
    assert_int_equal(noted(LINES(LEAVE(0, 1, "  }"), LEAVE(0, 2, "}")), "no name"), 2);
}

TEST(a_long_call_is_merged_while_it_waits)
{
    struct buffer exits = {0};
    struct buffer whole = {0};
    for (int i = 0; i < 1000; i++) {
        buffer_add(&exits, STR(LEAVE(0, 1, "    } /* c */") LEAVE(0, 2, "    } /* d */")));
        buffer_add(&exits, STR(LEAVE(0, 7, "  } /* b */") LEAVE(0, 1, "  } /* c */")));
        buffer_add(&whole, STR(ENTER(0, "  b") LEAF(0, 1, "    c") LEAF(0, 2, "    d")));
        buffer_add(&whole, STR(LEAVE(0, 7, "  }") LEAF(0, 1, "  c")));
    }
    const char *last = LEAVE(0, 8001, "} /* a */");
    const char *expected = "a 1000\na;b 4000000\na;b;c 1000000\na;b;d 2000000\na;c 1000000\n";
    assert_times(WITH(0), LINES(buffer_cstr(&exits), last), expected);
    assert_times(WITH(.min_latency = 1), LINES(ENTER(0, "a"), buffer_cstr(&whole), last), expected);
    buffer_deinit(&exits);
    buffer_deinit(&whole);
}

TEST(min_latency_judges_whole_outermost_calls)
{
    assert_times(WITH(.min_latency = 5000),
                 LINES(ENTER(0, "a"), LEAF(0, 1, "  b"), LEAVE(0, 5, "}"), ENTER(0, "a"),
                       LEAF(0, 2, "  b"), LEAVE(0, 4, "}"), ENTER(0, "hung"), LEAF(0, 6, "  b")),
                 "a 4000\na;b 1000\nhung;b 6000\n");
}

TEST(the_timeline_keeps_each_outermost_call_together)
{
    assert_times(WITH(.timeline = true),
                 LINES(ENTER(0, "z"), LEAF(0, 1, "  y"), LEAF(1, 7, "m"), LEAF(0, 1, "  x"),
                       LEAF(0, 1, "  y"), LEAVE(0, 5, "}")),
                 "m 7000\nz;y 1000\nz;x 1000\nz;y 1000\nz 2000\n");
}

#define STATS_HEAD "function calls total_us self_us avg_us min_us max_us max_at\n"

TEST(stats_count_recursion_once_in_the_total)
{
    const char *expected =
        "text: functions by total time\n" STATS_HEAD "a 2 9.000 6.000 5.500 2.000 9.000 -\n"
        "b 1 5.000 3.000 5.000 5.000 5.000 -\n";
    assert_report(TABLES(.orders = 1U << STATS_BY_TIME),
                  LINES(ENTER(0, "a"), ENTER(0, "  b"), LEAF(0, 2, "    a"), LEAVE(0, 5, "  }"),
                        LEAVE(0, 9, "}")),
                  expected);
    assert_report(
        TABLES(.orders = 1U << STATS_BY_TIME),
        LINES(LEAVE(0, 2, "    } /* a */"), LEAVE(0, 5, "  } /* b */"), LEAVE(0, 9, "} /* a */")),
        expected);
}

TEST(stats_count_a_call_within_its_unfinished_self)
{
    assert_report(TABLES(.orders = 1U << STATS_BY_COUNT), LINES(ENTER(0, "a"), LEAF(0, 2, "  a")),
                  "text: functions by count\n" STATS_HEAD "a 1 2.000 2.000 2.000 2.000 2.000 -\n");
}

TEST(the_slowest_are_outermost_and_located_by_their_entry)
{
    assert_report(TABLES(.slowest_count = 2),
                  LINES("1.5 | 3) x\ty-7 |  |  a() {\n", "1.6 | 3) x\ty-7 | 8.000 us |    b();\n",
                        "1.7 | 2) x\ty-7 | 9.000 us |  }\n", "1.8 | 2) z-8 | 1.000 us |  c();\n",
                        "1.9 | 2) z-8 | 2.000 us |  d();\n"),
                  "function duration_us task cpu timestamp line\n"
                  "a 9.000 x y-7 3 1.5 text:1\n"
                  "d 2.000 z-8 2 1.9 text:5\n");
}

TEST(a_task_name_may_hold_the_separators)
{
    assert_times(WITH(.process_name = true),
                 LINES(" 0)   a-1 | b-7   |   1.000 us    |  f();\n",
                       " 0)     |x(-8     |   2.000 us    |  f();\n", LEAF(1, 3, "f"),
                       SWITCH(1, "a-1=>b-9", "a-2=>b-10"), LEAF(1, 4, "f")),
                 "a-1 | b-7;f 1000\na-1=>b-9;f 3000\na-2=>b-10;f 4000\n|x(-8;f 2000\n");
}

TEST(missing_durations_are_named_whatever_trails_the_calls)
{
    static const char *const traces[] = {" 1)   f(); /* ret=0x0 */\n", " 1)   } /* f */\n",
                                         " 7.5 |   1)   f();\n"};
    for (size_t i = 0; i < COUNT_OF(traces); i++) {
        struct sink sink;
        sink_init(&sink);
        format_parse_text(&funcgraph_format, WITH(0), &sink, str_from(traces[i]));
        assert_true(str_contains(buffer_str(&sink.failure.text), STR("funcgraph-duration")));
        sink_deinit(&sink);
    }
}

TEST(an_interrupt_may_come_before_a_tasks_first_call)
{
    const char *const *lines = LINES(LEAF(0, 2, "  irq"), LEAF(0, 1, "a"));
    assert_times(WITH(0), lines, "a 1000\nirq 2000\n");
    assert_int_equal(noted(lines, ""), 0);
}

TEST(joined_captures_fold_as_if_apart)
{
    assert_times(WITH(.process_name = true),
                 LINES("# tracer: function_graph\n", SWITCH(0, "x-1", "y-2"), ENTER(0, "a"),
                       "# tracer: function_graph\n", LEAF(0, 1, "  b"), LEAVE(0, 5, "}"),
                       SWITCH(0, "z-3", "y-2"), "cpus=1\n", LEAVE(0, 2, "} /* c */")),
                 "[unknown task];c 2000\nz-3;[unknown];b 1000\n");
}

TEST(a_banner_that_contradicts_the_last_is_noted)
{
    assert_int_equal(noted(LINES(SWITCH(0, "x-1", "y-2"), LEAF(0, 1, "a"), SWITCH(0, "z-3", "x-1"),
                                 LEAF(0, 1, "a"), SWITCH(0, "x-1", "y-2"), SWITCH(0, "z-3", "x-1")),
                           "missing"),
                     1);
}

TEST(a_task_that_turns_up_in_mid_call_is_not_in_an_interrupt)
{
    assert_times(WITH(0), LINES(LEAVE(0, 5, "  }"), LEAF(0, 2, "  b"), LEAF(0, 1, "a")),
                 "[unknown];b 2000\na 1000\n");
}

TEST(a_function_with_no_symbol_keeps_its_callees)
{
    const char *const *lines =
        LINES(ENTER(0, "a"), " 0)               |    ) {\n", LEAF(0, 1, "    c"),
              LEAVE(0, 3, "  } /* ffffffffc0001000 */"), LEAVE(0, 7, "}"));
    assert_times(WITH(0), lines, "a 4000\na;[unknown] 2000\na;[unknown];c 1000\n");
}

TEST(no_irq_takes_an_interrupt_off_every_call_that_it_struck)
{
    const char *const *lines =
        LINES(ENTER(0, "a"), ENTER(0, "  b"), LEAF(0, 1, "    irq_enter_rcu"),
              ENTER(0, "    __sysvec_apic_timer_interrupt"), LEAF(0, 5, "      tick"),
              LEAVE(0, 6, "    }"), ENTER(0, "    irq_exit_rcu"),
              LEAF(0, 1, "      gic_handle_irq"), LEAVE(0, 2, "    }"), LEAVE(0, 12, "  }"),
              LEAF(0, 1, "  _raw_spin_lock_irq"), LEAVE(0, 15, "}"), LEAF(0, 50, "do_IRQ"));
    const char *rest = "a 2000\na;_raw_spin_lock_irq 1000\na;b 3000\n";
    assert_times(WITH(.no_irq = true), lines, rest);
    assert_times(WITH(.no_irq = true, .min_latency = 6000), lines, rest);
    assert_times(WITH(.no_irq = true, .min_latency = 6001), lines, "");
}

TEST(no_irq_knows_an_interrupt_by_its_exit_alone)
{
    const char *const *lines =
        LINES(LEAVE(0, 5, "      } /* tick */"), LEAVE(0, 6, "    } /* __common_interrupt */"),
              LEAVE(0, 9, "  } /* b */"), LEAVE(0, 11, "} /* a */"));
    assert_times(WITH(.no_irq = true), lines, "a 2000\na;b 3000\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_stage_takes_events_that_were_never_text),
        cmocka_unit_test(durations_are_exact_in_every_spelling),
        cmocka_unit_test(comments_are_no_calls),
        cmocka_unit_test(a_wrapped_line_is_noted),
        cmocka_unit_test(callees_that_outlast_their_caller_clamp_it),
        cmocka_unit_test(a_call_with_no_exit_is_a_frame_with_no_time),
        cmocka_unit_test(a_trace_that_begins_in_mid_call_has_one_unknown_frame),
        cmocka_unit_test(an_exit_of_another_name_closes_nothing),
        cmocka_unit_test(a_loss_ends_only_its_own_cpus_calls),
        cmocka_unit_test(an_interrupt_may_be_one_level_too_deep),
        cmocka_unit_test(a_lost_entry_is_not_taken_for_an_interrupt),
        cmocka_unit_test(a_later_banner_names_the_first_task),
        cmocka_unit_test(an_unnamed_cpu_takes_over_calls_by_name_and_depth),
        cmocka_unit_test(it_takes_over_no_idle_task_and_a_named_cpu_none_at_all),
        cmocka_unit_test(of_like_tasks_it_takes_the_one_that_wakes_nowhere_else),
        cmocka_unit_test(a_banner_too_far_ahead_still_hands_the_calls_over),
        cmocka_unit_test(exits_alone_are_rebuilt_from_their_depths),
        cmocka_unit_test(a_long_call_is_merged_while_it_waits),
        cmocka_unit_test(min_latency_judges_whole_outermost_calls),
        cmocka_unit_test(the_timeline_keeps_each_outermost_call_together),
        cmocka_unit_test(stats_count_recursion_once_in_the_total),
        cmocka_unit_test(stats_count_a_call_within_its_unfinished_self),
        cmocka_unit_test(the_slowest_are_outermost_and_located_by_their_entry),
        cmocka_unit_test(a_task_name_may_hold_the_separators),
        cmocka_unit_test(missing_durations_are_named_whatever_trails_the_calls),
        cmocka_unit_test(an_interrupt_may_come_before_a_tasks_first_call),
        cmocka_unit_test(joined_captures_fold_as_if_apart),
        cmocka_unit_test(a_banner_that_contradicts_the_last_is_noted),
        cmocka_unit_test(a_task_that_turns_up_in_mid_call_is_not_in_an_interrupt),
        cmocka_unit_test(a_function_with_no_symbol_keeps_its_callees),
        cmocka_unit_test(no_irq_takes_an_interrupt_off_every_call_that_it_struck),
        cmocka_unit_test(no_irq_knows_an_interrupt_by_its_exit_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
