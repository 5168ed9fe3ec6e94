/* Which lines are frames, on each architecture. */
#include "tests/unit/kernel_support.h"

TEST(addresses_may_be_blanked_out_and_names_demangled)
{
    assert_log("Call Trace:\n"
               " [<>] queue::push+0x1/0x9 [queue]\n"
               " [<...>] ? stale+0x1/0x9\n"
               " [<(ptrval)>] submit+0x1/0x9\n",
               "Other Call Trace;submit;queue::push 1\n");
}

TEST(frames_of_an_unknown_shape_are_reported_within_a_trace_only)
{
    assert_log_notes("Call Trace:\n"
                     " at poll+0x1/0x9\n",
                     "Other Call Trace;[no stack] 1\n", 1, "unknown shape");
    assert_log_notes("Call Trace:\n"
                     " [<ffffffff81000010>] poll\n",
                     "Other Call Trace;[no stack] 1\n", 1, "unknown shape");
    assert_log_notes("eth0: handler is work+0x0/0x9\n"
                     "Call Trace:\n"
                     " wait+0x1/0x9\n"
                     "eth0: link up lock+0x1/0x9\n"
                     "lr : stale+0x1/0x9\n"
                     " ret_from_fork+0x1/0x9\n"
                     "eth0: handler is work+0x0/0x9\n",
                     "Other Call Trace;ret_from_fork;wait 1\n", 1, "unknown shape");
}

TEST(the_ip_line_stands_in_for_rip_and_counts_once_with_it)
{
    assert_log("IP: [<ffffffff81000010>] peek+0x1/0x9\n"
               "Call Trace:\n"
               " [<ffffffff81000020>] poll+0x1/0x9\n",
               "Other Call Trace;poll;peek 1\n");
    assert_log("BUG: unable to handle kernel NULL pointer dereference at 00000004\n"
               "IP: peek+0x1/0x9\n"
               "Oops: 0000 [#1] SMP\n"
               "EIP: peek+0x1/0x9\n"
               "Call Trace:\n"
               " poll+0x1/0x9\n"
               "EIP: peek+0x1/0x9 SS:ESP: 0068:f5001e00\n",
               "Oops Call Trace;poll;peek 1\n");
}

TEST(on_x86_the_function_of_rip_may_be_its_own_caller)
{
    assert_log("RIP: 0010:walk+0x1/0x9\n"
               "Call Trace:\n"
               " walk+0x5/0x9\n",
               "Other Call Trace;walk;walk 1\n");
}

TEST(only_irq_and_nmi_stacks_with_frames_get_a_marker)
{
    assert_log("Call Trace:\n"
               " <#DF>  [<10>] double_fault+0x1/0x9\n"
               " <<EOE>>  <NMI>  [<20>] do_nmi+0x1/0x9\n"
               " <<EOE>>  <IRQ>  [<30>] ? stale+0x1/0x9\n"
               " <EOI>  [<40>] idle+0x1/0x9\n",
               "Other Call Trace;idle;<NMI stack ↑>;do_nmi;double_fault 1\n");
    assert_log("Call Trace:\n"
               " <IRQ>\n"
               " tick+0x1/0x9\n"
               "RIP: 0033:0x401000\n"
               " </IRQ>\n",
               "Other Call Trace;<IRQ stack ↑>;tick 1\n");
}

TEST(arm32_has_every_caller_and_each_callee_that_is_new)
{
    assert_log("Backtrace:\n"
               "[<c01>] (handle_IRQ) from [<c02>] (__irq_svc+0x1/0x9)\n"
               "Exception stack(0xc0901f40 to 0xc0901f88)\n"
               "[<c03>] (spin [drv]) from [<c04>] (poll+0x1/0x9 [drv])\n"
               "[<c04>] (poll+0x0/0x9 [drv]) from [<0a0>] (0xa0)\n",
               "Other Call Trace;poll;spin;__irq_svc;handle_IRQ 1\n");
}

TEST(arm32_registers_above_the_printers_own_stack_count_once)
{
    assert_log("CPU: 1 PID: 7 Comm: job Not tainted 4.19.0 #1\n"
               "PC is at spin+0x1/0x9\n"
               "CPU: 1 PID: 7 Comm: job Not tainted 4.19.0 #1\n"
               " unwind_backtrace from __irq_svc+0x1/0x9\n"
               " __irq_svc from spin+0x1/0x9\n",
               "4.19.0;Other Call Trace;CPU#1;job(7);spin;__irq_svc;unwind_backtrace 1\n");
}

TEST(old_powerpc_names_an_exception_once)
{
    assert_log("Call Trace:\n"
               "[C0000010] [C0000020] .timer_interrupt+0x1/0x9\n"
               "--- Exception: 901 at .spin+0x1/0x9\n"
               "    LR = .poll+0x1/0x9\n"
               "[C0000030] [C0000040] .spin+0x5/0x9 (unreliable)\n"
               "[C0000050] [C0000060] .poll+0x1/0x9\n"
               "--- Exception: c01 at 0x10000400\n",
               "Other Call Trace;.poll;.spin;.timer_interrupt 1\n");
}

TEST(a_mips_oops_starts_at_epc)
{
    assert_log("CPU 0 Unable to handle kernel paging request at virtual address 00000004, epc == "
               "80000010\n"
               "Oops[#1]:\n"
               "epc   : 80000010 peek+0x1/0x9\n"
               "ra    : 80000020 stale+0x1/0x9\n"
               "Call Trace:\n"
               "[<80000010>] peek+0x1/0x9\n"
               "[<80000030>] poll+0x1/0x9\n",
               "Oops Call Trace;poll;peek 1\n");
}

TEST(inlined_frames_of_a_symbolised_report_are_kept)
{
    assert_log("CPU: 0 PID: 7 Comm: job Not tainted 6.1.0 #1\n"
               "RIP: 0010:test_bit include/linux/bitops.h:9 [inline]\n"
               "RIP: 0010:peek+0x1/0x9 fs/peek.c:20\n"
               "Call Trace:\n"
               " do_poll fs/select.c:5 [inline]\n"
               " poll+0x1/0x9 fs/select.c:30\n",
               "6.1.0;Other Call Trace;CPU#0;job(7);poll;do_poll;peek;test_bit 1\n");
}

TEST(where_preemption_was_disabled_is_no_frame)
{
    assert_log("BUG: sleeping function called from invalid context at mm/slab.h:9\n"
               "Preemption disabled at:\n"
               "[<ffffffff81000010>] lock+0x1/0x9\n"
               "Call Trace:\n"
               " poll+0x1/0x9\n",
               "BUG Call Trace;poll 1\n");
}

TEST(a_title_alone_has_no_stack)
{
    assert_log("Call Trace:\n", "Other Call Trace;[no stack] 1\n");
}

TEST(stacks_from_proc_need_no_title)
{
    assert_log("[<0>] wait+0x1/0x9\n"
               "[<0>] ret_from_fork+0x1/0x9\n"
               "[<0>] ret_from_fork_asm+0x1/0x9\n"
               "[<0>] poll+0x1/0x9\n",
               "Other Call Trace;poll 1\n"
               "Other Call Trace;ret_from_fork_asm;ret_from_fork;wait 1\n");
}

TEST(frames_after_the_end_of_a_trace_are_reported)
{
    assert_log_notes("Call Trace:\n"
                     " [<10>] poll+0x1/0x9\n"
                     "---[ end trace 0000000000000000 ]---\n"
                     " [<20>] stray+0x1/0x9\n",
                     "Other Call Trace;poll 1\n", 1, "no call trace");
    assert_log_notes("Call Trace:\n"
                     " el0t_64_sync+0x1/0x9\n"
                     " stray+0x1/0x9\n"
                     " stray+0x1/0x9\n",
                     "Other Call Trace;el0t_64_sync 1\n", 2, "no call trace");
}

TEST(a_damaged_frame_in_mid_trace_is_reported)
{
    assert_log_notes("[ 1.000001] Call Trace:\n"
                     "[ 1.000002]  wait+0x1/0x9\n"
                     "[ 1.00 lock+0x1/0x9\n"
                     "[ 1.000004] ffff81000010>] walk+0x1/0x9\n"
                     "[ 1.000005]  read+0x1/0x9eth0: link up\n"
                     "message repeated 2 times: [ walk+0x1/0x9]\n"
                     "[ 1.000006]  poll+0x1/0x9\n",
                     "Other Call Trace;poll;wait 1\n", 4, "damaged frames");
    assert_log_notes("Call Trace: wait+0x1/0x9 next task: a+0x1/0x9 b+0x1/0x9 c+0x1/0x9\n",
                     "Other Call Trace;wait 1\n", 1, "damaged frames");
}

TEST(the_owner_of_the_memory_in_a_kasan_report_is_no_frame)
{
    assert_log("BUG: KASAN: stack-out-of-bounds in peek+0x1/0x9\n"
               "Call trace:\n"
               " peek+0x1/0x9\n"
               " and is located at offset 32 in frame:\n"
               " owner+0x0/0x9\n"
               "The buggy address belongs to the variable:\n"
               " table+0x20/0x40\n"
               " [ffff800000010000, ffff800000019000) created by:\n"
               " kernel_clone+0x1/0x9\n",
               "BUG Call Trace;peek 1\n");
}

TEST(a_decoded_frame_may_lack_its_line_number)
{
    assert_log("Call Trace:\n"
               "peek (peek.c:?)\n"
               "blob_call (blob.o:?) drv\n"
               "poll (fs/select.c:30)\n",
               "Other Call Trace;poll;blob_call;peek 1\n");
}

TEST(rust_names_keep_their_blanks_and_brackets)
{
    assert_log("Call Trace:\n"
               " <TASK> <a::B<fn() -> u8> as c::D>::get+0x1/0x9 [drv]\n"
               "core::ptr::drop_in_place::<a::B<u8>> (core/ptr/mod.rs:5)\n"
               "a::run::{closure#0} (a.rs:9) drv\n",
               "Other Call Trace;a::run::{closure#0};core::ptr::drop_in_place::<a::B<u8>>;"
               "<a::B<fn() -> u8> as c::D>::get 1\n");
}

TEST(stacks_from_proc_end_at_any_other_line)
{
    const char *both = "Other Call Trace;b;a 1\nOther Call Trace;d;c 1\n";
    assert_log("[<0>] a+0x1/0x9\n[<0>] b+0x1/0x9\n\n[<0>] c+0x1/0x9\n[<0>] d+0x1/0x9\n", both);
    assert_log("[<0>] a+0x1/0x9\n\n[<0>] b+0x1/0x9\n\n8\n\n[<0>] c+0x1/0x9\n\n[<0>] d+0x1/0x9\n",
               both);
    assert_log("[<10>] a+0x1/0x9\n[<20>] b+0x1/0x9\n[<ffffffffffffffff>] 0xffffffffffffffff\n"
               "[<30>] c+0x1/0x9\n[<40>] d+0x1/0x9\n",
               both);
    assert_log("/proc/7/stack:[<0>] a+0x1/0x9\n/proc/7/stack:[<0>] b+0x1/0x9\n"
               "/proc/7/task/8/stack:[<0>] c+0x1/0x9\n/proc/7/task/8/stack:[<0>] d+0x1/0x9\n",
               both);
    assert_log("[<0>] a+0x1/0x9\n==> /proc/8/stack <==\n[<0>] c+0x1/0x9\n",
               "Other Call Trace;a 1\nOther Call Trace;c 1\n");
}

TEST(a_message_that_names_a_handler_or_dumps_the_stack_is_no_frame)
{
    assert_log("Call Trace:\n"
               " wait+0x1/0x9\n"
               "eth0: handler is work+0x0/0x9 [net]\n"
               "0000000068cc25bc: ffffffff99117c36 (stale+0x1f/0x2e [net])\n"
               " poll+0x1/0x9\n",
               "Other Call Trace;poll;wait 1\n");
}

TEST(under_a_faults_header_the_name_of_a_stack_stands_for_the_title)
{
    assert_log("INFO: task job:7 blocked for more than 120 seconds.\n"
               " <TASK>\n"
               " wait+0x1/0x9\n"
               " </TASK>\n",
               "Hung Task Call Trace;job(7);wait 1\n");
    assert_log_notes(" <TASK>\n wait+0x1/0x9\n </TASK>\n", "", 1, "belonging to no call trace");
}

TEST(old_zfs_puts_the_place_before_its_assertion)
{
    assert_log("SPLError: 7:0:(zap.c:4:lock()) VERIFY3(a == b) failed (0 == 4)\n"
               "SPLError: 7:0:(zap.c:4:lock()) SPL PANIC\n"
               "Pid: 7, comm: zfs Tainted: G O 3.7.4 #8\n"
               "Call Trace:\n"
               " lock+0x1/0x9\n",
               "3.7.4;BUG Call Trace;zfs(7);lock 1\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(addresses_may_be_blanked_out_and_names_demangled),
        cmocka_unit_test(frames_of_an_unknown_shape_are_reported_within_a_trace_only),
        cmocka_unit_test(the_ip_line_stands_in_for_rip_and_counts_once_with_it),
        cmocka_unit_test(on_x86_the_function_of_rip_may_be_its_own_caller),
        cmocka_unit_test(only_irq_and_nmi_stacks_with_frames_get_a_marker),
        cmocka_unit_test(arm32_has_every_caller_and_each_callee_that_is_new),
        cmocka_unit_test(arm32_registers_above_the_printers_own_stack_count_once),
        cmocka_unit_test(old_powerpc_names_an_exception_once),
        cmocka_unit_test(a_mips_oops_starts_at_epc),
        cmocka_unit_test(inlined_frames_of_a_symbolised_report_are_kept),
        cmocka_unit_test(where_preemption_was_disabled_is_no_frame),
        cmocka_unit_test(a_title_alone_has_no_stack),
        cmocka_unit_test(stacks_from_proc_need_no_title),
        cmocka_unit_test(frames_after_the_end_of_a_trace_are_reported),
        cmocka_unit_test(a_damaged_frame_in_mid_trace_is_reported),
        cmocka_unit_test(the_owner_of_the_memory_in_a_kasan_report_is_no_frame),
        cmocka_unit_test(a_decoded_frame_may_lack_its_line_number),
        cmocka_unit_test(rust_names_keep_their_blanks_and_brackets),
        cmocka_unit_test(stacks_from_proc_end_at_any_other_line),
        cmocka_unit_test(a_message_that_names_a_handler_or_dumps_the_stack_is_no_frame),
        cmocka_unit_test(under_a_faults_header_the_name_of_a_stack_stands_for_the_title),
        cmocka_unit_test(old_zfs_puts_the_place_before_its_assertion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
