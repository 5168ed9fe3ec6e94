/* Which headers belong to which trace. */
#include "tests/unit/kernel_support.h"

TEST(headers_that_interleave_find_their_task_lines)
{
    assert_log("alpha invoked oom-killer: gfp_mask=0xd0, order=1\n"
               "beta: page allocation failure: order:2, mode:0x20\n"
               "CPU: 0 PID: 7 Comm: alpha Not tainted 4.4.0 #1\n"
               "Call Trace:\n"
               " charge+0x1/0x9\n"
               "CPU: 1 PID: 8 Comm: beta Not tainted 4.4.0 #1\n"
               "Call Trace:\n"
               " refill+0x1/0x9\n",
               "4.4.0;Allocation Failure Call Trace;order 2;0x20;beta;refill 1\n"
               "4.4.0;OOM Call Trace;order 1;0xd0;alpha;charge 1\n");
}

TEST(a_header_among_frames_does_not_end_their_trace)
{
    assert_log("Call Trace:\n"
               " wait+0x1/0x9\n"
               "WARNING: CPU: 1 PID: 8 at a.c:1 check+0x1/0x9\n"
               " poll+0x1/0x9\n"
               "Call Trace:\n"
               " check+0x1/0x9\n",
               "Other Call Trace;poll;wait 1\n"
               "WARNING Call Trace;CPU#1;(8);check 1\n");
}

TEST(a_header_with_no_trace_is_reported_and_claims_no_other)
{
    assert_log_notes("INFO: task job:7 blocked for more than 120 seconds.\n"
                     "CPU: 1 PID: 8 Comm: sh Not tainted 6.1.0 #1\n"
                     "Call Trace:\n"
                     " dump_stack+0x1/0x9\n",
                     "6.1.0;Other Call Trace;CPU#1;sh(8);dump_stack 1\n", 1,
                     "having no call trace");
    assert_log_notes("[ 100.0] kernel BUG at a.c:1!\n"
                     "[ 500.0] Call Trace:\n"
                     "[ 500.0]  dump_stack+0x1/0x9\n",
                     "Other Call Trace;dump_stack 1\n", 1, "having no call trace");
}

TEST(the_cpus_that_a_panic_stops_are_not_the_panic)
{
    assert_log_notes("Kernel panic - not syncing: Fatal exception\n"
                     "CPU1: stopping\n"
                     "CPU: 1 PID: 0 Comm: swapper/1 Tainted: G      D      4.9.0 #1\n"
                     " ipi_cpu_stop from handle_IPI+0x1/0x9\n",
                     "4.9.0;Other Call Trace;CPU#1;swapper/1(0);handle_IPI;ipi_cpu_stop 1\n", 1,
                     "no call trace of its own");
}

TEST(an_rcu_report_takes_the_dumps_that_it_asks_for)
{
    assert_log("rcu: rcu_sched kthread starved for 999 jiffies! g5 f0x0\n"
               "rcu_sched       I15016    11      2 0x80004000\n"
               "Call Trace:\n"
               " schedule+0x1/0x9\n"
               "CPU: 1 PID: 7 Comm: job Not tainted 6.1.0 #1\n"
               "RIP: 0010:spin+0x1/0x9\n"
               "Call Trace:\n"
               " poll+0x1/0x9\n"
               "sysrq: Show Blocked State\n"
               "task:sync state:D stack:0 pid:9 ppid:1 flags:0x00000000\n"
               "Call Trace:\n"
               " wait+0x1/0x9\n",
               "6.1.0;RCU Stall Call Trace;CPU#1;job(7);poll;spin 1\n"
               "6.1.0;Task Dump;sync(9);wait 1\n"
               "RCU Stall Call Trace;rcu_sched(11);schedule 1\n");
}

TEST(an_rcu_report_spans_callers_but_not_pauses)
{
    assert_log("[ 100.0][    C0] rcu: INFO: rcu_sched detected stalls on CPUs/tasks:\n"
               "[ 100.0][    C1] NMI backtrace for cpu 1\n"
               "[ 100.0][    C1] Call Trace:\n"
               "[ 100.0][    C1]  spin+0x1/0x9\n"
               "[ 200.0][    C1] NMI backtrace for cpu 1\n"
               "[ 200.0][    C1] Call Trace:\n"
               "[ 200.0][    C1]  idle+0x1/0x9\n",
               "NMI Backtrace;CPU#1;idle 1\n"
               "RCU Stall Call Trace;CPU#1;spin 1\n");
}

TEST(a_hard_lockup_may_come_as_a_warning_or_by_nmi)
{
    assert_log(
        "WARNING: CPU: 3 PID: 7 at kernel/watchdog.c:9 watchdog_overflow_callback+0x1/0x9()\n"
        "Watchdog detected hard LOCKUP on cpu 3\n"
        "Call Trace:\n"
        " spin+0x1/0x9\n"
        "watchdog: CPU5: Watchdog detected hard LOCKUP on cpu 6\n"
        "NMI backtrace for cpu 6\n"
        "Call trace:\n"
        " spin+0x1/0x9\n",
        "Hardlockup Call Trace;CPU#3;(7);spin 1\n"
        "Hardlockup Call Trace;CPU#6;spin 1\n");
    assert_log("Watchdog CPU:12 Hard LOCKUP\n"
               "Call Trace:\n"
               "[c0000010] [c0000020] spin+0x1/0x9\n",
               "Hardlockup Call Trace;CPU#12;spin 1\n");
}

TEST(old_arm64_ends_a_warning_before_its_trace)
{
    assert_log("WARNING: at a.c:1\n"
               "CPU: 0 PID: 7 Comm: job Not tainted 4.4.0 #1\n"
               "PC is at check+0x1/0x9\n"
               "---[ end trace 0000000000000000 ]---\n"
               "Call trace:\n"
               "[<ffffff8000000010>] check+0x1/0x9\n",
               "4.4.0;WARNING Call Trace;CPU#0;job(7);check 1\n");
}

TEST(a_trace_after_the_code_line_repeats_only_in_old_kernels)
{
    assert_log("RIP: 0010:spin+0x1/0x9\n"
               "Call Trace:\n"
               " poll+0x1/0x9\n"
               "Code: 48 89\n"
               "Call Trace:\n"
               " wait+0x1/0x9\n",
               "Other Call Trace;poll;spin 1\n"
               "Other Call Trace;wait 1\n");
}

TEST(a_task_line_may_lack_the_taint)
{
    assert_log("Pid: 7, comm: io worker 3.10.0-957.el7 #1 SMP\n"
               "Call Trace:\n"
               " poll+0x1/0x9\n",
               "3.10.0-957.el7;Other Call Trace;io worker(7);poll 1\n");
}

TEST(a_vmalloc_failure_has_no_order)
{
    assert_log("job: vmalloc error: size 4096, exceeds total pages, mode:0xcc0(GFP_KERNEL), "
               "nodemask=(null)\n"
               "Call Trace:\n"
               " grow+0x1/0x9\n",
               "Allocation Failure Call Trace;0xcc0(GFP_KERNEL);job;grow 1\n");
}

TEST(saved_stacks_stand_apart_from_their_report)
{
    assert_log("BUG kmalloc-64 (Not tainted): Poison overwritten\n"
               "Freed in release+0x1/0x9 age=5 cpu=0 pid=3\n"
               " kfree+0x1/0x9\n"
               "CPU: 0 PID: 7 Comm: job Not tainted 6.1.0 #1\n"
               "Call Trace:\n"
               " check+0x1/0x9\n",
               "6.1.0;BUG Call Trace;CPU#0;job(7);check 1\n"
               "Other Call Trace;(3);kfree 1\n");
}

TEST(a_release_lasts_for_one_boot_of_one_host)
{
    assert_log("Jan  1 00:00:00 a kernel: [ 900.0]       Not tainted 6.1.0 #1\n"
               "Jan  1 00:00:00 b kernel: [ 900.0] Call Trace:\n"
               "Jan  1 00:00:00 b kernel: [ 900.0]  other_host+0x1/0x9\n"
               "Jan  1 00:00:00 a kernel: [ 900.0] Call Trace:\n"
               "Jan  1 00:00:00 a kernel: [ 900.0]  same_boot+0x1/0x9\n"
               "Jan  1 00:09:00 a kernel: [  50.0] Call Trace:\n"
               "Jan  1 00:09:00 a kernel: [  50.0]  next_boot+0x1/0x9\n",
               "6.1.0;Other Call Trace;same_boot 1\n"
               "Other Call Trace;next_boot 1\n"
               "Other Call Trace;other_host 1\n");
    assert_log("Linux version 6.1.0 (builder) #1\n"
               "Call Trace:\n"
               " same_boot+0x1/0x9\n"
               "-- Reboot --\n"
               "Call Trace:\n"
               " next_boot+0x1/0x9\n",
               "6.1.0;Other Call Trace;same_boot 1\n"
               "Other Call Trace;next_boot 1\n");
}

TEST(a_report_with_no_trace_takes_no_frames_from_the_next)
{
    assert_log_notes("BUG: soft lockup - CPU#0 stuck for 22s! [job:7]\n"
                     "CPU: 0 PID: 7 Comm: job Not tainted 4.4.0 #1\n"
                     "PC is at spin+0x1/0x9\n"
                     "Kernel panic - not syncing: softlockup: hung tasks\n"
                     "CPU: 0 PID: 7 Comm: job Not tainted 4.4.0 #1\n"
                     "Call trace:\n"
                     "[<10>] panic+0x1/0x9\n"
                     "[<20>] spin+0x1/0x9\n",
                     "4.4.0;Panic Call Trace;CPU#0;job(7);spin;panic 1\n", 1,
                     "having no call trace");
    assert_log_notes("BUG: soft lockup - CPU#0 stuck for 22s! [job:7]\n"
                     "CPU: 0 PID: 7 Comm: job Not tainted 5.4.0 #1\n"
                     "RIP: 0033:0x401000\n"
                     "CPU: 1 PID: 8 Comm: sh Not tainted 5.4.0 #1\n"
                     "Call Trace:\n"
                     " page_fault+0x1/0x9\n"
                     "RIP: 0010:copy+0x1/0x9\n"
                     " read+0x1/0x9\n",
                     "5.4.0;Other Call Trace;CPU#1;sh(8);read;copy;page_fault 1\n", 1,
                     "having no call trace");
}

TEST(a_backtrace_that_is_cut_after_its_registers_is_reported)
{
    assert_log_notes("NMI backtrace for cpu 1\n"
                     "CPU: 1 PID: 7 Comm: job Not tainted 5.4.0 #1\n"
                     "RIP: 0010:spin+0x1/0x9\n",
                     "", 1, "having no call trace");
}

TEST(a_slow_logger_does_not_cut_a_trace)
{
    assert_log("Jan  1 00:00:00 a kernel: job invoked oom-killer: gfp_mask=0xd0, order=0\n"
               "Jan  1 00:01:00 a kernel: Call Trace:\n"
               "Jan  1 00:01:00 a kernel: [<10>] charge+0x1/0x9\n"
               "Jan  1 00:03:00 a kernel: [<20>] fault+0x1/0x9\n"
               "Jan  1 01:00:00 a kernel: [<30>] much_later+0x1/0x9\n",
               "OOM Call Trace;order 0;0xd0;job;fault;charge 1\n"
               "Other Call Trace;much_later 1\n");
}

TEST(a_name_may_end_in_a_blank)
{
    assert_log("Compositor for  invoked oom-killer: gfp_mask=0xd0, order=1\n"
               "CPU: 0 PID: 7 Comm: Compositor for  Not tainted 6.1.0 #1\n"
               "Call Trace:\n"
               " charge+0x1/0x9\n",
               "6.1.0;OOM Call Trace;order 1;0xd0;Compositor for;charge 1\n");
}

TEST(stalls_and_lockups_are_read_in_the_words_of_2_6_32)
{
    assert_log("INFO: RCU detected CPU 1 stall (t=10000 jiffies)\n"
               "NMI backtrace for cpu 1\n"
               "Call Trace:\n"
               " [<10>] spin+0x1/0x9\n"
               "BUG: NMI Watchdog detected LOCKUP on CPU2, ip ffffffff81000010, registers:\n"
               "Call Trace:\n"
               " [<10>] spin+0x1/0x9\n",
               "Hardlockup Call Trace;CPU#2;spin 1\n"
               "RCU Stall Call Trace;CPU#1;spin 1\n");
}

static const struct {
    const char *lines;
    const char *heading;
} wordings[] = {
    {"job: page allocation stall for 31 secs: order:0, mode:0xcc0",
     "Allocation Failure Call Trace;order 0;0xcc0;job"},
    {"Internal error: Oops - BTI: 0000000036000003 [#1]  SMP", "Oops Call Trace"},
    {"BUG: scheduling while atomic: kworker/0:1/7/0x00000002", "BUG Call Trace;kworker/0:1(7)"},
    {"irq 19: nobody cared (try booting with the \"irqpoll\" option)", "WARNING Call Trace"},
    {"VERIFY0(error) failed (0 == 5)\nPANIC at tree.c:2:remove()", "BUG Call Trace"},
    {"INFO: trying to register non-static key.", "WARNING Call Trace"},
    {"Lustre: mdt00_001: service thread pid 7 was inactive for 200.1 seconds. The thread might be "
     "hung, or it might only be slow\nPid: 7, comm: mdt00_001 4.18.0 #1 SMP",
     "4.18.0;Hung Task Call Trace;mdt00_001(7)"},
    {"percpu: allocation failed, size=8 align=8 atomic=1", "Allocation Failure Call Trace"},
    {"PANIC: early exception 0x0e IP 10:ffffffff81000010", "Oops Call Trace"},
    {"traps: PANIC: double fault, error_code: 0x0\ndouble fault: 0000 [#1] SMP", "Oops Call Trace"},
    {"Division by zero in kernel.", "WARNING Call Trace"},
    {"gfs2: fsid=a:b.0: fatal: assertion \"held\" failed", "WARNING Call Trace"},
    {"sysfs: cannot create duplicate filename '/class/a'", "WARNING Call Trace"},
    {"WARNING: CPU: 1 PID: 7 at fs/sysfs/dir.c:31 sysfs_warn_dup+0x1/0x9\n"
     "sysfs: cannot create duplicate filename '/class/a'",
     "WARNING Call Trace;CPU#1;(7)"},
    {"eth0: hw csum failure", "WARNING Call Trace"},
    {"XFS (sda1): Internal error xfs_trans_cancel at line 9 of file a.c.", "WARNING Call Trace"},
    {"PANIC: zfs: adding existent segment to range tree", "BUG Call Trace"},
    {"LustreError: 7:0:(a.c:1:get()) ASSERTION( n > 0 ) failed:\n"
     "LustreError: 7:0:(a.c:1:get()) LBUG",
     "BUG Call Trace"},
};

TEST(each_wording_of_a_fault_gives_its_kind)
{
    struct buffer log = {0};
    struct buffer folded = {0};
    for (size_t i = 0; i < COUNT_OF(wordings); i++) {
        log.len = folded.len = 0;
        buffer_printf(&log, "%s\nCall Trace:\n poll+0x1/0x9\n", wordings[i].lines);
        buffer_printf(&folded, "%s;poll 1\n", wordings[i].heading);
        assert_log(buffer_cstr(&log), buffer_cstr(&folded));
    }
    buffer_deinit(&log);
    buffer_deinit(&folded);
}

TEST(sanitizers_name_the_task_after_the_stack_or_in_it)
{
    assert_log("BUG: KFENCE: use-after-free read in peek+0x1/0x9\n"
               " peek+0x1/0x9\n"
               "freed by task 3 on cpu 2 at 8.3s:\n"
               " release+0x1/0x9\n"
               "CPU: 1 PID: 7 Comm: job Not tainted 6.1.0 #1\n",
               "6.1.0;BUG Call Trace;CPU#1;job(7);peek 1\n"
               "Other Call Trace;(3);release 1\n");
    assert_log("BUG: KCSAN: data-race in peek / poke\n"
               "write to 0xffff0010 of 4 bytes by task 7 on cpu 1:\n"
               " poke+0x1/0x9\n"
               "read to 0xffff0010 of 4 bytes by interrupt on cpu 2:\n"
               " peek+0x1/0x9\n",
               "BUG Call Trace;CPU#1;(7);poke 1\n"
               "BUG Call Trace;CPU#2;peek 1\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(headers_that_interleave_find_their_task_lines),
        cmocka_unit_test(a_header_among_frames_does_not_end_their_trace),
        cmocka_unit_test(a_header_with_no_trace_is_reported_and_claims_no_other),
        cmocka_unit_test(the_cpus_that_a_panic_stops_are_not_the_panic),
        cmocka_unit_test(an_rcu_report_takes_the_dumps_that_it_asks_for),
        cmocka_unit_test(an_rcu_report_spans_callers_but_not_pauses),
        cmocka_unit_test(a_hard_lockup_may_come_as_a_warning_or_by_nmi),
        cmocka_unit_test(old_arm64_ends_a_warning_before_its_trace),
        cmocka_unit_test(a_trace_after_the_code_line_repeats_only_in_old_kernels),
        cmocka_unit_test(a_task_line_may_lack_the_taint),
        cmocka_unit_test(a_vmalloc_failure_has_no_order),
        cmocka_unit_test(saved_stacks_stand_apart_from_their_report),
        cmocka_unit_test(a_release_lasts_for_one_boot_of_one_host),
        cmocka_unit_test(a_report_with_no_trace_takes_no_frames_from_the_next),
        cmocka_unit_test(a_backtrace_that_is_cut_after_its_registers_is_reported),
        cmocka_unit_test(a_slow_logger_does_not_cut_a_trace),
        cmocka_unit_test(a_name_may_end_in_a_blank),
        cmocka_unit_test(stalls_and_lockups_are_read_in_the_words_of_2_6_32),
        cmocka_unit_test(each_wording_of_a_fault_gives_its_kind),
        cmocka_unit_test(sanitizers_name_the_task_after_the_stack_or_in_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
