/* What mail, web pages, loggers and pstore do to the lines of a log. */
#include "tests/unit/kernel_support.h"

TEST(a_web_page_may_have_eaten_addresses_and_blanks)
{
    assert_log("RIP: 0010:[] [] peek+0x1/0x9\n"
               "Call Trace:\n"
               "[] poll+0x1/0x9[drv]\n"
               "submit+0x1/0x9[drv]\n",
               "Other Call Trace;submit;poll;peek 1\n");
    assert_log("[&lt;c01&gt;] (peek) from [&lt;c02&gt;] (poll+0x1/0x9)\n"
               "[<c02>](poll+0x0/0x9) from [<c03>](submit+0x1/0x9)\n",
               "Other Call Trace;submit;poll;peek 1\n");
}

TEST(a_log_that_has_every_line_twice_keeps_its_recursion)
{
    assert_log("job invoked oom-killer: gfp_mask=0xd0, order=-1\n"
               "job invoked oom-killer: gfp_mask=0xd0, order=-1\n"
               "Call Trace:\n"
               "Call Trace:\n"
               " walk+0x1/0x9\n"
               " walk+0x1/0x9\n"
               " walk+0x1/0x9\n"
               " walk+0x1/0x9\n",
               "OOM Call Trace;order -1;0xd0;job;walk;walk 1\n");
}

TEST(an_unknown_prefix_is_reported)
{
    assert_log_notes("17,web01,\"Call Trace:\"\n", "", 1, "unknown line prefix");
}

TEST(frames_may_share_a_line_with_the_title_and_each_other)
{
    assert_log("Call Trace: [<10>] wait+0x1/0x9 [drv] [<20>] ? stale+0x1/0x9 [<30>] poll+0x1/0x9\n"
               "Call Trace: <IRQ> tick+0x1/0x9 </IRQ> idle+0x1/0x9\n",
               "Other Call Trace;idle;<IRQ stack ↑>;tick 1\n"
               "Other Call Trace;poll;wait 1\n");
    assert_log("[ 1.000001] Call Trace:\n"
               "[ 1.000002]  wait+0x1/0x9 [ 1.000003]  poll+0x1/0x9\n",
               "Other Call Trace;poll;wait 1\n");
}

TEST(mail_may_wrap_a_guess_or_a_register_line)
{
    assert_log("Jan  1 00:00:00 a kernel: [ 1.0] Oops: 0000 [#1] SMP\n"
               "Jan  1 00:00:00 a kernel: [ 1.0] RIP:\n"
               "0010:peek+0x1/0x9\n"
               "Jan  1 00:00:00 a kernel: [ 1.0] Call Trace:\n"
               "Jan  1 00:00:00 a kernel: [ 1.0]  ?\n"
               "stale+0x1/0x9\n"
               "Jan  1 00:00:00 a kernel: [ 1.0]\n"
               "poll+0x1/0x9\n",
               "Oops Call Trace;poll;peek 1\n");
    assert_log("[ 1.0] RIP: 0010:[<10>]  [<10>]\n"
               "peek+0x1/0x9\n"
               "[ 1.0] Call Trace:\n"
               "[ 1.0]  [<20>] ?\n"
               "stale+0x1/0x9\n"
               "[ 1.0]  [<30>]\n"
               "poll+0x1/0x9\n",
               "Other Call Trace;poll;peek 1\n");
}

TEST(netconsole_may_split_register_lines)
{
    assert_log("Oops: 0000 [#1] SMP\n"
               "[ 1.0] IP:\n"
               " [<ffffffff81000010>] peek+0x1/0x9\n"
               "RIP: 0010:[<ffffffff81000010>]\n"
               " [<ffffffff81000010>] peek+0x1/0x9\n"
               "Call Trace:\n"
               " [<ffffffff81000020>] poll+0x1/0x9\n"
               "[ 1.0] RIP\n"
               " [<ffffffff81000010>] peek+0x1/0x9\n",
               "Oops Call Trace;poll;peek 1\n");
}

TEST(netconsole_may_continue_a_line_with_no_kernel_time)
{
    assert_log("2026-12-25T10:37:05+00:00 web01 [ 1.000001] Call Trace:\n"
               "2026-12-25T10:37:05+00:00 web01 [ 1.000002]  <IRQ>\n"
               "2026-12-25T10:37:05+00:00 web01  [<10>] tick+0x1/0x9\n"
               "2026-12-25T10:37:05+00:00 web01 [ 1.000003]  [<20>] poll+0x1/0x9\n",
               "Other Call Trace;poll;tick 1\n");
}

TEST(line_ends_may_be_spelt_out)
{
    assert_log(
        "Call Trace:^M\n a+0x1/0x9^M\n b+0x1/0x9\r c+0x1/0x9\\n d+0x1/0x9#012 e+0x1/0x9<br>\n",
        "Other Call Trace;e;d;c;b;a 1\n");
}

TEST(a_time_in_mid_line_starts_a_message)
{
    assert_log("board login: [ 1.000001] kernel BUG at a.c:1! [ 1.000002] Call Trace:\n"
               "Password: [ 1.000003]  wait+0x1/0x9\n"
               "[ 1.000004] eth0: link[ 1.000005]  poll+0x1/0x9\n",
               "BUG Call Trace;poll;wait 1\n");
}

TEST(logcat_and_json_take_messages_apart)
{
    const char *folded = "6.1.0;WARNING Call Trace;CPU#1;job(7);poll;check 1\n";
    assert_log("07-14 09:30:02.118     0     0 W WARNING : CPU: 1 PID: 7 at a.c:1 check+0x1/0x9\n"
               "07-14 09:30:02.118 W/CPU     (    0): 1 PID: 7 Comm: job Not tainted 6.1.0 #1\n"
               "07-14 09:30:02.118  root     0     0 W pc      : check+0x1/0x9\n"
               "07-14 09:30:02.118     0     0 W Call trace:\n"
               "07-14 09:30:02.118     0     0 W         : poll+0x1/0x9\n",
               folded);
    assert_log("{\n \"dmesg\": [\n  {\n   \"pri\": 4,\n   \"time\":   1.500000,\n"
               "   \"msg\": \"WARNING: CPU: 1 PID: 7 at a.c:1 check+0x1/0x9\"\n  },{\n"
               "   \"msg\": \"CPU: 1 PID: 7 Comm: job Not tainted 6.1.0 #1\"\n  },\n"
               "{\"time\":1.5,\"msg\":\"Call Trace:\"},{\"time\":1.5,\"msg\":\" check+0x1\\/0x9\"},"
               "{\"time\":1.5,\"msg\":\" poll+0x1/0x9\"}]}\n",
               folded);
}

TEST(quotes_and_escapes_of_a_web_page_change_nothing)
{
    const char *folded = "Other Call Trace;poll;<IRQ stack ↑>;do_irq 1\n";
    assert_log("`Call Trace:`\n`<IRQ>`\n`do_irq+0x1/0x9`\n`</IRQ>`\n`poll+0x1/0x9`\n", folded);
    assert_log("\"[ 1.5] Call Trace:\",\n\"[ 1.5] do_irq+0x1/0x9\",\n\"[ 1.5] </IRQ>\",\n"
               "\"[ 1.5] poll+0x1/0x9 [net]\"\n",
               folded);
    assert_log("\\[ 1.5\\] Call\u00a0Trace:␍␊\n\u00a0do\\_irq+0x1/0x9␍␊\n&lt;/IRQ&gt;\n"
               "&nbsp;poll+0x1/0x9[/code]\n",
               folded);
    assert_log("  1\t[ 1.500000] Call Trace:\n  2\t[ 1.500000] do_irq+0x1/0x9\n"
               "  3\t[ 1.500000] </IRQ>\n  4\t[ 1.500000] poll+0x1/0x9\n",
               folded);
}

TEST(a_paste_may_start_after_the_first_prefix)
{
    assert_log("INFO: task job:7 blocked for more than 120 seconds.\n"
               "Jan  1 00:00:00 a kernel: Call Trace:\n"
               "Jan  1 00:00:00 a kernel:  wait+0x1/0x9\n"
               "And later on the other machine:\n"
               "kernel BUG at a.c:1!\n"
               "Jan  1 05:00:00 b kernel: Call Trace:\n"
               "Jan  1 05:00:00 b kernel:  poll+0x1/0x9\n",
               "BUG Call Trace;poll 1\n"
               "Hung Task Call Trace;job(7);wait 1\n");
}

TEST(mail_may_wrap_a_header_at_any_blank)
{
    assert_log("Jan  1 00:00:00 archive-02 kernel: [  812.000000] watchdog: BUG: soft\n"
               "lockup - CPU#3 stuck for 22s! [job:7]\n"
               "Jan  1 00:00:00 archive-02 kernel: [  812.000000] CPU: 3 PID: 7 Comm: job Not\n"
               "tainted 6.1.0 #1\n"
               "Jan  1 00:00:00 archive-02 kernel: [  812.000000] Call Trace:\n"
               "Jan  1 00:00:00 archive-02 kernel: [  812.000000]  spin+0x1/0x9\n",
               "6.1.0;Softlockup Call Trace;CPU#3;job(7);spin 1\n");
}

TEST(pstore_parts_come_in_any_order_and_dumps_stay_apart)
{
    assert_log("Panic#1 Part2\n"
               "Call Trace:\n"
               " first+0x1/0x9\n"
               "Panic#1 Part1\n"
               " second+0x1/0x9\n"
               "Panic#1 Part1\n"
               " fourth+0x1/0x9\n"
               "Panic#1 Part2\n"
               "Call Trace:\n"
               " third+0x1/0x9\n",
               "Other Call Trace;fourth;third 1\n"
               "Other Call Trace;second;first 1\n");
}

TEST(the_parts_of_two_pstore_dumps_may_alternate)
{
    assert_log_notes("Oops#1 Part1\n"
                     " second+0x1/0x9\n"
                     "Panic#2 Part1\n"
                     " fourth+0x1/0x9\n"
                     "Oops#1 Part2\n"
                     "Call Trace:\n"
                     " first+0x1/0x9\n"
                     "Panic#2 Part2\n"
                     " cut_off+0x1/0x9\n"
                     "Call Trace:\n"
                     " third+0x1/0x9\n",
                     "Other Call Trace;fourth;third 1\n"
                     "Other Call Trace;second;first 1\n",
                     1, "no call trace");
}

TEST(the_later_lines_of_a_journal_message_keep_their_host)
{
    assert_log("Jan 01 00:00:00 a kernel: 6.1.0 #1 Not tainted\n"
               "                          stack backtrace:\n"
               "Jan 01 00:00:00 a kernel: Call Trace:\n"
               "Jan 01 00:00:00 a kernel:  lock+0x1/0x9\n",
               "6.1.0;WARNING Call Trace;lock 1\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_web_page_may_have_eaten_addresses_and_blanks),
        cmocka_unit_test(a_log_that_has_every_line_twice_keeps_its_recursion),
        cmocka_unit_test(an_unknown_prefix_is_reported),
        cmocka_unit_test(frames_may_share_a_line_with_the_title_and_each_other),
        cmocka_unit_test(mail_may_wrap_a_guess_or_a_register_line),
        cmocka_unit_test(netconsole_may_split_register_lines),
        cmocka_unit_test(netconsole_may_continue_a_line_with_no_kernel_time),
        cmocka_unit_test(line_ends_may_be_spelt_out),
        cmocka_unit_test(a_time_in_mid_line_starts_a_message),
        cmocka_unit_test(logcat_and_json_take_messages_apart),
        cmocka_unit_test(quotes_and_escapes_of_a_web_page_change_nothing),
        cmocka_unit_test(a_paste_may_start_after_the_first_prefix),
        cmocka_unit_test(mail_may_wrap_a_header_at_any_blank),
        cmocka_unit_test(pstore_parts_come_in_any_order_and_dumps_stay_apart),
        cmocka_unit_test(the_parts_of_two_pstore_dumps_may_alternate),
        cmocka_unit_test(the_later_lines_of_a_journal_message_keep_their_host),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
