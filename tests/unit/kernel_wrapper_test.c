#include "tests/unit/support.h"

#include "collapse/kernel/classify/classifier.h"
#include "collapse/kernel/classify/rules.h"
#include "collapse/kernel/unwrap/restorer.h"
#include "collapse/kernel/unwrap/wrapper.h"
#include "common/base/pattern.h"

static const struct {
    const char *prefix;
    const char *host;
} wrappers[] = {
    {"", ""},
    {"[   11.755176] ", ""},
    {"[Fri Dec 25 10:37:04 2026] ", ""},
    {"[Fri Dec 25 10:37:04 UTC 2026] ", ""},
    {"<4>[   11.755176] ", ""},
    {"[   11.755176] <4>", ""},
    {"kern  :warn  : [   11.755176] ", ""},
    {"[  +0,000317] ", ""},
    {"[  -0.000439] ", ""},
    {"[Dec25 10:37] ", ""},
    {"[   11.755176 <    0.000317>] ", ""},
    {"[<    0.000317>] ", ""},
    {"2026-12-25T10:37:04,755176+00:00 ", ""},
    {"4,425,11755176,-;", ""},
    {"4,425,11755176,-;\\x0a", ""},
    {"6.4.0,4,425,11755176,c,caller=T7;", ""},
    {"Dec 25 10:37:05 web01 kernel: [   11.755176] ", "web01"},
    {"<3>Dec  5 10:37:05 web01 kernel: #012", "web01"},
    {"<4>1 2026-12-25T10:37:05Z web01 kernel - - - [   11.755176] ", "web01"},
    {"2026-12-25T10:37:05.198350+00:00 web01.example.org kernel: ", "web01.example.org"},
    {"[   11.755176] web01 kernel: ", "web01"},
    {"1709848746.001407 web01 kernel: ", "web01"},
    {"Fri 2026-12-25 10:37:05 CET web01 kernel: ", "web01"},
    {"12月 25 10:37:05.205878 web01 kernel: ", "web01"},
    {"10:37:05 kernel: ", ""},
    {"Dec 25 10:37:05 web01 kernel[0]: ", "web01"},
    {"Dec 25 10:37:05 <redacted> kernel: ", "<redacted>"},
    {"Dec 25 10:37:05 192.0.2.7 [   11.755176] ", "192.0.2.7"},
    {"Dec 25 10:37:05 192.0.2.7  ", "192.0.2.7"},
    {"2026-12-25T10:37:05+00:00 192.0.2.7 ", "192.0.2.7"},
    {"Sat Mar  7 19:37:44 2020 kern.warn kernel: [57014.496473] ", ""},
    {"Mar  7 19:37:44 router kern.warn kernel: ", "router"},
    {"192.0.2.21: kern: warning: [2025-03-08T02:22:06.363307417Z]: ", "192.0.2.21"},
    {"> > [   11.755176] ", ""},
    {"2026-12-25T10:37:05+01:00 web01 <kern.err> kernel: ", "web01"},
    {"2026-12-25T10:37:05+01:00 web01 warning kernel: ", "web01"},
    {"Dec 25 10:37:05.123456 web01 WARNING kernel: [   11.755176] ", "web01"},
    {"Dec 25 10:37:05 web01 [kern.info] kernel: ", "web01"},
    {"Dec 25 10:37:05 kern.info web01 kernel: ", "web01"},
    {"Dec 25 10:37:05 err kernel: ", ""},
    {"cn01: [   11.755176] ", "cn01"},
    {"cn01: [Fri Dec 25 10:37:04 2026] ", "cn01"},
    {"cn01\t[   11.755176] ", "cn01"},
    {"MESSAGE=", ""},
    {"[2-11.7551] ", ""},
    {"[   11.755176]   WARN: ", ""},
    {"25.12.26 10:37\tkernel\t", ""},
    {"Dec 25 10:37:05 web01 4,425,11755176,-;", "web01"},
    {"```[   11.755176] ", ""},
    {"[code]", ""},
    {" * ", ""},
    {"# [   11.755176] ", ""},
    {":", ""},
    {"[   11.755176@2] ", ""},
    {"[   11.755176] -(3)[812:adbd]", ""},
    {"[   11.755176]  [3:           adbd:  812] ", ""},
    {"[   11.755176 / 09-26 13:22:37.707][3][812][adbd] ", ""},
    {"[   11.755176] c3    812 ", ""},
    {"[   11.755176][5 T1     d.] ", ""},
    {"1.755176] ", ""},
    {"ri Dec 25 10:37:04 2026] ", ""},
    {"kern.log.1:Dec 25 10:37:05 web01 kernel: ", "web01"},
    {"kern.log:2026-12-25T10:37:05+00:00 web01 kernel: ", "web01"},
};

/* Some of these start as a wrapper does. */
static const char *const messages[] = {
    "Call Trace:",
    "<IRQ>  [<ffffffff81000010>] poll+0x1/0x9",
    "[c000000000001000] [c000000000002000] poll+0x1/0x9",
    "CPU: 0 PID: 7 Comm: runc:[2:INIT] Not tainted 6.1.0 #1",
    "kernel BUG at mm/slub.c:9!",
};

static bool is_foreign(struct str text)
{
    struct line_glance glance;
    glance_at_line(text, &glance);
    return glance.is_foreign;
}

TEST(a_glance_skips_no_message)
{
    struct line_glance glance;
    glance_at_line(STR("Dec 25 10:37:05 db1 kernel: [   12.345678] eth0: up"), &glance);
    assert_int_equal(glance.seconds_up, 12);
    assert_true(str_equal(glance.host, STR("db1")));
    assert_int_equal(glance.prefix_len, strlen("Dec 25 10:37:05 db1 kernel: [   12.345678"));

    const char *lines[] = {
        "Call Trace: Dec 25 10:37:05 db1 kernel: [   12.345678] f+0x1/0x9",
        "Dec 25 10:37:05 db1 kernel: Call Trace: Dec 25 10:37:05 db1 kernel: [   12.345678] f",
        "Call Trace: [   12.345678] f+0x1/0x9",
    };
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        glance_at_line(str_from(lines[i]), &glance);
        assert_int_equal(glance.prefix_len, 0);
    }
}

TEST(every_wrapper_leaves_the_message_and_tells_the_host)
{
    struct unwrapper *unwrapper = unwrapper_create();
    struct buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(wrappers); i++) {
        for (size_t j = 0; j < COUNT_OF(messages); j++) {
            buffer_set(&text, str_from(wrappers[i].prefix));
            buffer_add(&text, str_from(messages[j]));
            struct log_line line;
            assert_false(is_foreign(buffer_str(&text)));
            assert_true(unwrapper_strip(unwrapper, buffer_str(&text), &line));
            if (!str_equal(line.message, str_from(messages[j])) ||
                !str_equal(line.host, str_from(wrappers[i].host)))
                fail_msg("'%s' gave '%.*s' from '%.*s'", buffer_cstr(&text), STR_ARG(line.message),
                         STR_ARG(line.host));
        }
    }
    buffer_deinit(&text);
    unwrapper_destroy(unwrapper);
}

TEST(other_programs_lines_are_not_the_kernels)
{
    const char *lines[] = {
        "Dec 25 10:37:05 web01 php-fpm[812]: Call Trace:",
        "2026-12-25T10:37:05+00:00 web01 watcher[9]: saw kernel: Call Trace:",
        "node1: user: warning: [2025-03-08T02:22:06.3Z]: Call Trace:",
    };
    struct unwrapper *unwrapper = unwrapper_create();
    struct log_line line;
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        assert_false(unwrapper_strip(unwrapper, str_from(lines[i]), &line));
    assert_true(is_foreign(str_from(lines[0])));
    assert_false(is_foreign(STR("Dec 25 10:37:05 a kernel: job[1]: page allocation")));
    unwrapper_destroy(unwrapper);
}

TEST(a_journal_entry_is_unescaped)
{
    struct restorer restorer;
    restorer_init(&restorer);
    struct str line = STR("{ \"MESSAGE\" : \"\\n\\u003cIRQ> \\\"a\\\\\", \"_HOSTNAME\" : \"h\" }");
    assert_true(restorer_restore(&restorer, &line));
    assert_str(line, "h kernel:  <IRQ> \"a\\");

    line = STR("{\"SYSLOG_IDENTIFIER\":\"php\",\"MESSAGE\":\"Call Trace:\"}");
    assert_false(restorer_restore(&restorer, &line));
    restorer_deinit(&restorer);
}

TEST(a_task_and_a_cpu_of_one_number_are_two_callers)
{
    struct unwrapper *unwrapper = unwrapper_create();
    struct log_line task;
    struct log_line cpu;
    unwrapper_strip(unwrapper, STR("[ 7.5][    T0] x"), &task);
    unwrapper_strip(unwrapper, STR("4,1,7500000,-,caller=C0;x"), &cpu);
    assert_true(task.caller && cpu.caller && task.caller != cpu.caller);
    assert_int_equal(task.time.uptime, 7500000000);
    assert_int_equal(cpu.time.uptime, 7500000000);
    unwrapper_destroy(unwrapper);
}

TEST(midnight_is_no_pause)
{
    struct log_time before = {NO_TIME, 86399};
    assert_false(log_time_is_apart(before, (struct log_time){NO_TIME, 1}, false));
    assert_true(log_time_is_apart(before, (struct log_time){NO_TIME, 100}, false));
}

static row_set rules_by_plain_search(struct str line)
{
    row_set rules = 0;
    for (size_t rule = 0; rule < log_rule_count; rule++) {
        for (struct str keywords = str_from(log_rules[rule].keywords); keywords.len;) {
            if (str_contains(line, str_take_until(&keywords, '|')))
                rules |= ROW_BIT(rule);
        }
    }
    return rules;
}

TEST(the_prefilter_finds_each_keyword_at_any_offset)
{
    struct unwrapper *unwrapper = unwrapper_create();
    struct classifier *classifier = classifier_create(unwrapper);
    struct buffer line = {0};
    for (size_t rule = 0; rule < log_rule_count; rule++) {
        for (struct str keywords = str_from(log_rules[rule].keywords); keywords.len;) {
            struct str keyword = str_take_until(&keywords, '|');
            for (int padding = 0; padding < 9; padding++) {
                line.len = 0;
                buffer_printf(&line, "%.*s%.*s%.*s", padding / 3, "~~", STR_ARG(keyword),
                              padding % 3, "~~");
                struct log_match match;
                classifier_first(classifier, buffer_str(&line), 0, &match);
                assert_true(match.candidates == rules_by_plain_search(buffer_str(&line)));
            }
        }
    }
    buffer_deinit(&line);
    classifier_destroy(classifier);
    unwrapper_destroy(unwrapper);
}

TEST(every_rule_compiles)
{
    for (size_t i = 0; i < log_rule_count; i++) {
        struct buffer error = {0};
        struct pattern *pattern = pattern_compile(str_from(log_rules[i].pattern), &error);
        if (!pattern)
            fail_msg("%s in %s", buffer_cstr(&error), log_rules[i].pattern);
        pattern_destroy(pattern);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_wrapper_leaves_the_message_and_tells_the_host),
        cmocka_unit_test(other_programs_lines_are_not_the_kernels),
        cmocka_unit_test(a_glance_skips_no_message),
        cmocka_unit_test(a_journal_entry_is_unescaped),
        cmocka_unit_test(a_task_and_a_cpu_of_one_number_are_two_callers),
        cmocka_unit_test(midnight_is_no_pause),
        cmocka_unit_test(the_prefilter_finds_each_keyword_at_any_offset),
        cmocka_unit_test(every_rule_compiles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
