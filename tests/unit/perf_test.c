#include "collapse/perf/text/parser.h"

#include "tests/unit/support.h"

#define HEADER "shop  2201  4100.010101:         10 cpu-clock: \n"
#define SCAN "\t            1134 scan+0xb (/opt/shop)\n"
#define MAIN "\t            1168 main+0x12 (/opt/shop)\n"

static const struct perf_settings plain = {0};

static void assert_plain(const char *text, const char *expected)
{
    assert_folds(&perf_format, &plain, text, expected);
}

TEST(only_a_functions_own_arguments_go)
{
    static const char *const pairs[][2] = {
        {"A::f() const::{lambda()#1}::operator()() const",
         "A::f() const::{lambda()#1}::operator()"},
        {"std::operator<< <char>(std::ostream&, char)", "std::operator<< <char>"},
        {"sort<&Key::operator> >(int)", "sort<&Key::operator> >"},
        {"pick<(1>2)>(int)", "pick<(1>2)>"},
        {"Table::operator[](int)", "Table::operator[]"},
        {"name[abi:cxx11](int) [clone .cold]", "name[abi:cxx11]"},
        {"cooperator(int)", "cooperator"},
        {"Lorg/Cut;.call(Lorg/Co", "Lorg/Cut;.call"},
        {"less<(int)", "less<"},
        {"go:(*struct { io.Closer }).Close", "go:(*struct { io.Closer }).Close"},
        {"t.Table(u32,t.Hash(u32)).grow", "t.Table(u32,t.Hash(u32)).grow"},
        {"decltype(auto) visit<Draw>(Draw&&)", "decltype(auto) visit<Draw>"},
        {"decltype ({parm#1}()) call<F>(F)", "decltype ({parm#1}()) call<F>"},
        {"my_decltype(int)", "my_decltype"},
        {"shortened(int)...", "shortened"},
        {"main.(*T).run.func1", "main.(*T).run.func1"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        assert_str(symbol_without_arguments(str_from(pairs[i][0])), pairs[i][1]);
}

TEST(any_selection_of_header_columns_reads)
{
    static const char *const pairs[][2] = {
        {"db flush \n", "db_flush;scan 1\n"},
        {"dd  2201 \n", "dd;scan 1\n"},
        {"tmux: server  2201 cycles: \n", "tmux:_server;scan 1\n"},
        {"shop        500 cycles: \n", "shop;scan 500\n"},
        {"shop  2201/2203         500 cycles: \n", "shop;scan 500\n"},
        {"    shop  2201   3  4100.010101:   7 cycles: \n", "shop;scan 7\n"},
        {"pool 20001   301  4100.010101:   7 cycles: \n", "pool_20001;scan 7\n"},
        {"dd raw_syscalls:sys_enter: NR 12 (0, 1)\n", "dd;scan 1\n"},
        {"shop  2201 [001]          5 prev_comm=shop prev_pid=2201\n", "shop;scan 5\n"},
        {"pool 20001 io  2201 \n", "pool_20001_io;scan 1\n"},
        {"shop [003] \n", "shop;scan 1\n"},
        {"       500 \n", "scan 500\n"},
        {"cpu-clock: \n", "scan 1\n"},
        {" 2201  4100.010101: \n", "scan 1\n"},
        {"shop  2201 [001] U      4100.010101:   7 cycles: \n", "shop;scan 7\n"},
        {"shop  2201 [001] 2026-06-04 17:21:03.123456  4100.010101: 7 cycles: \n", "shop;scan 7\n"},
    };
    struct buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        buffer_set(&text, str_from(pairs[i][0]));
        buffer_add(&text, STR(SCAN));
        assert_plain(buffer_cstr(&text), pairs[i][1]);
    }
    buffer_deinit(&text);
}

TEST(samples_with_no_chain_read_in_any_selection)
{
    assert_plain("     558ca681319a scan\n     558ca6813190 main\n", "main 1\nscan 1\n");
    assert_plain(
        "              dd            401234 scan\n              dd            401234 scan\n",
        "dd;scan 2\n");
    assert_plain("w 1 1.5: 3 faults:      558ca681319a scan       1f2e3d4c0 4K\n", "w;scan 3\n");
    assert_plain("    250000            401234\n", "[unknown] 250000\n");
    assert_plain(
        "w 1 1.5: 3 faults:     7f10aa001000 t (//anon)     558ca681319a f+0x2 (/w) insn: 90\n",
        "w;f 3\n");
}

TEST(pasted_text_may_lose_its_tabs_or_indentation)
{
    assert_plain(HEADER "                    1134 scan (/opt/shop)\n"
                        "                    1168 main (/opt/shop)\n",
                 "shop;main;scan 10\n");
    assert_plain("dd 7 cycles:\n1134 scan (/opt/shop)\n1168 main (/opt/shop)\n"
                 "dd 7 cycles:\n1168 main (/opt/shop)\n",
                 "dd;main 1\ndd;main;scan 1\n");
}

TEST(a_field_after_the_chain_is_no_frame)
{
    assert_plain(HEADER SCAN "        1f2e3d4c\n" HEADER SCAN "               0\n",
                 "shop;scan 20\n");
}

/* As assert_folds(), and with nothing to report. */
static void assert_clean(const struct perf_settings *settings, const char *text,
                         const char *expected)
{
    struct sink sink;
    sink_init(&sink);
    format_parse_text(&perf_format, settings, &sink, str_from(text));
    assert_tree(&sink.tree, expected);
    assert_int_equal(sink.notes.counted.count + sink.notes.remarks.len, 0);
    sink_deinit(&sink);
}

TEST(instruction_bytes_are_no_event)
{
    assert_clean(&plain, "shop 1\n" SCAN " ilen: 2 insn: 0f 05\nshop 1\n" SCAN, "shop;scan 2\n");
    assert_clean(&plain, HEADER " ilen: 0\n" HEADER " ABI:2    AX:0x0\n", "shop 20\n");

    struct perf_settings settings = {.sample.source_lines = true};
    assert_clean(&settings, "w 1 1.5: 3 e:      558ca681319a f (/w)\n  w.c:7 ilen: 1 insn: 90\n",
                 "w;f:w.c:7 3\n");
}

TEST(side_band_records_are_no_samples_with_or_without_a_time)
{
    assert_clean(&plain,
                 "shop 1 PERF_RECORD_MMAP2 1/1: [0x1000(0x10) @ 0 fe:00 11 34]: r-xp /opt/shop\n"
                 "shop PERF_RECORD_COMM exec: shop:1/1\n"
                 "PERF_RECORD_FINISHED_ROUND\n"
                 "shop 1 0.000000: PERF_RECORD_NAMESPACES 1/1 - nr_namespaces: 7\n"
                 "\t\t[0/net: 7/0xeffffff9, 1/uts: 7/0xeffffffe, \n"
                 "\t\t 4/user: 7/0xeffffffd]\n"
                 "shop 1\n" SCAN,
                 "shop;scan 1\n");
}

TEST(frames_cut_from_their_header_do_not_choose_the_event)
{
    assert_plain(MAIN "\n" HEADER SCAN, "shop;scan 10\n");
}

TEST(the_same_line_is_cleaned_for_java_only_in_java)
{
    assert_plain("java 1 1.0: e:\n\t1 La/B;::f (/tmp/perf-1.map)\n\n"
                 "node 1 1.0: e:\n\t1 La/B;::f (/tmp/perf-1.map)\n",
                 "java;a/B:::f 1\nnode;La/B:::f 1\n");
}

TEST(an_array_return_type_does_not_hide_an_inline_chain)
{
    assert_plain("java 1 1.0: e:\n\t1 La/B;.f(I)[B->La/C;.g()V (/tmp/perf-1.map)\n",
                 "java;a/B:.f;a/C:.g_[i] 1\n");
}

TEST(skip_after_makes_the_innermost_match_the_root)
{
    const char *names[] = {"scan"};
    struct perf_settings settings = {.sample.skip_after = {names, 1}};
    assert_folds(&perf_format, &settings, HEADER "\t1 leaf (/a)\n" SCAN SCAN MAIN "\n" HEADER MAIN,
                 "scan;leaf 10\nshop;main 10\n");
}

TEST(a_timeline_merges_neighbours_across_other_events)
{
    struct perf_settings settings = {.sample.timeline = true};
    assert_folds(&perf_format, &settings,
                 HEADER SCAN "shop 1 1.0: 5 faults:\n" MAIN HEADER SCAN HEADER MAIN HEADER SCAN,
                 "shop;scan 20\nshop;main 10\nshop;scan 10\n");
}

TEST(an_exact_event_name_wins_over_its_modified_forms)
{
    const char *text = "a 1 1.0: 1 cycles:u:\n\nb 1 1.0: 2 cycles:\n\nc 1 1.0: 4 cycles:k:\n";
    struct perf_settings settings = {.sample.event_filter = "cycles"};
    assert_folds(&perf_format, &settings, text, "b 2\n");
    settings.sample.event_filter = "cycles:k";
    assert_folds(&perf_format, &settings, text, "c 4\n");
}

TEST(an_event_is_known_by_its_counter)
{
    static const char *const cases[][4] = {
        /* the filter, the events of a and b, and the result */
        {"", "armv8_cortex_a55/cycles/P", "armv8_cortex_a76/cycles/P", "a 1\nb 1\n"},
        {"", "apple_icestorm_pmu/cycles:u/", "apple_firestorm_pmu/cycles/u", "a 1\nb 1\n"},
        {"", "cpu/event=0x3c,umask=0/", "cpu/event=0x3c,umask=1/", "a 1\n"},
        {"", "uncore_imc/read/", "uncore_imc/write/", "a 1\n"},
        {"cycles", "cpu/instructions/P", "cpu/cycles/P", "b 1\n"},
        {"cycles", "cpu-clock/freq=997/", "cpu/cycles,period=9/u", "b 1\n"},
        {"cpu-clock", "cpu/cycles/", "cpu-clock/freq=997/", "b 1\n"},
        {"cs", "cpu-clock", "cs/period=1/u", "b 1\n"},
        {"cycles:u", "cycles:kP", "cpu/cycles/uP", "b 1\n"},
        {"cpu/cycles/", "instructions", "cycles:P", "b 1\n"},
        {"cpu_atom/cycles/", "cpu_core/cycles/P", "cpu_atom/cycles/P", "b 1\n"},
        {"sched:sched_switch", "sched:sched_waking", "sched:sched_switch/max-stack=4/", "b 1\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer text = {0};
        buffer_printf(&text, "a 1 1.0: 1 %s:\n\nb 1 1.0: 1 %s:\n", cases[i][1], cases[i][2]);
        struct perf_settings settings = {.sample.event_filter = cases[i][0]};
        assert_folds(&perf_format, &settings, buffer_cstr(&text), cases[i][3]);
        buffer_deinit(&text);
    }
}

TEST(a_line_cut_in_its_module_keeps_its_function)
{
    assert_plain(HEADER SCAN "\t1168 main (/usr/bi", "shop;main;scan 10\n");
    assert_plain(HEADER SCAN "\t1168 main+0x12 ([kern", "shop;main;scan 10\n");
    assert_plain(HEADER SCAN "\t1168 main+0x12 (", "shop;main;scan 10\n");
    assert_plain(HEADER SCAN "\t1168 [unknown] (/usr/bi", "shop;[unknown];scan 10\n");
}

TEST(a_line_feed_in_a_tracepoints_fields_does_not_end_its_sample)
{
    assert_plain("shop 1 1.0: syscalls:sys_enter_write: count=3 buf=hi\n\n" SCAN MAIN,
                 "shop;main;scan 1\n");
}

#define COOKIE(n)                                                                                  \
    "\tffffffff81001000 vfs_write+0x20 ([kernel.kallsyms])\n\t" #n " (cookie) ([unknown])\n\n"
#define CHAIN(n) "shop  2201  4100.020202: DEFERRED CALLCHAIN [cookie: " #n "]\n"

TEST(a_deferred_chain_completes_every_sample_with_its_cookie)
{
    assert_plain(HEADER COOKIE(a1) HEADER COOKIE(b2) HEADER COOKIE(a1) HEADER COOKIE(c3) CHAIN(b2)
                     MAIN "\n" CHAIN(a1) SCAN MAIN,
                 "shop;[unknown];vfs_write 10\nshop;main;scan;vfs_write 20\n"
                 "shop;main;vfs_write 10\n");
}

/* The second chain is foreseen from the first, and differs only where its key does not. */
TEST(a_foreseen_frame_is_still_read_whole)
{
    static const char *const cases[][3] = {
        {"            1168 f+0x1 (/a)", "          7f1168 f+0x1c2 (/a)", "c;f;g 2\n"},
        {"            1168 f+0x1 (/a)", "            1168 f+0xz (/a)", "c;f+0xz;g 1\nc;f;g 1\n"},
        {"            1168 f+0x1 (/a)", "         a   1168 f+0x1 (/a)", "c;1168 f;g 1\nc;f;g 1\n"},
        {"            1168 f", "            1168 f2", "c;f2;g 1\nc;f;g 1\n"},
        {"            1168 f+0x1 (inlined)", "ffffffff81001168 f+0x1 (inlined)",
         "c;f;g 1\nc;f_[k];g 1\n"},
        {"            1168 [unknown] (/a)", "            1170 [unknown] (/a)",
         "c;[a <1168>];g 1\nc;[a <1170>];g 1\n"},
    };
    struct perf_settings settings = {.sample = {.marks_kernel = true, .addresses = true}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer text = {0};
        for (size_t chain = 0; chain < 2; chain++)
            buffer_printf(&text, "c 1 1.0: 1 e:\n\t            1000 g+0x1 (/a)\n\t%s\n\n",
                          cases[i][chain]);
        buffer_add(&text, STR("# a line is foreseen only well before the end of the text\n"));
        assert_folds(&perf_format, &settings, buffer_cstr(&text), cases[i][2]);
        buffer_deinit(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_functions_own_arguments_go),
        cmocka_unit_test(any_selection_of_header_columns_reads),
        cmocka_unit_test(samples_with_no_chain_read_in_any_selection),
        cmocka_unit_test(pasted_text_may_lose_its_tabs_or_indentation),
        cmocka_unit_test(a_field_after_the_chain_is_no_frame),
        cmocka_unit_test(instruction_bytes_are_no_event),
        cmocka_unit_test(side_band_records_are_no_samples_with_or_without_a_time),
        cmocka_unit_test(frames_cut_from_their_header_do_not_choose_the_event),
        cmocka_unit_test(the_same_line_is_cleaned_for_java_only_in_java),
        cmocka_unit_test(an_array_return_type_does_not_hide_an_inline_chain),
        cmocka_unit_test(skip_after_makes_the_innermost_match_the_root),
        cmocka_unit_test(a_timeline_merges_neighbours_across_other_events),
        cmocka_unit_test(an_exact_event_name_wins_over_its_modified_forms),
        cmocka_unit_test(an_event_is_known_by_its_counter),
        cmocka_unit_test(a_line_cut_in_its_module_keeps_its_function),
        cmocka_unit_test(a_line_feed_in_a_tracepoints_fields_does_not_end_its_sample),
        cmocka_unit_test(a_deferred_chain_completes_every_sample_with_its_cookie),
        cmocka_unit_test(a_foreseen_frame_is_still_read_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
