#!/usr/bin/env bats

load common

LOG=$SAMPLES/kern.log

# usage: assert_facts LOG FACTS
# A release that the facts lack may have been carried over from an earlier report.
assert_facts() {
    collapse-kernel --all_calltrace --list "$1" 2>notes |
        awk -F'\t' -v OFS='\t' 'NR > 1 { print $3, $7, $8, $9, $5 }' | LC_ALL=C sort >listed
    awk -F'\t' -v OFS='\t' '{ print $1, $2, $3, $5, $4 }' "$2" | LC_ALL=C sort >known
    diff -u <(cut -f1-4 known) <(cut -f1-4 listed) || return
    assert_equal "$(awk -F'\t' '$5 != "-"' known | LC_ALL=C comm -23 - listed)" "" || return
    assert_equal "$(sed '/kernel panic left out/d' notes)" ""
}

# usage: heading FRAMES [FLAG...]
# The first frames of the sample's lines.
heading() {
    collapse-kernel -q "${@:2}" "$LOG" | cut -d';' -f"1-$1"
}

@test "every case gives its known answer, with no note but of a final panic" {
    for log in "$CASES"/kernel/*.log; do
        echo "$log"
        assert_facts "$log" "${log%.log}.facts"
    done
    assert_facts "$LOG" "$CASES/kernel/sample.facts"
}

@test "a line is release, heading, details and frames" {
    run --separate-stderr -0 collapse-kernel --kind=soft-lockup "$LOG"
    assert_equal "$output" "6.1.0-59-cloud-amd64;Softlockup Call Trace;CPU#1;spinner(148);\
entry_SYSCALL_64_after_hwframe+0x6e;do_syscall_64+0x5d;ksys_write+0x6b;vfs_write+0xc7;\
proc_reg_write+0x56;demo_write+0xd6;demo_dispatch+0x2c6;demo_wait_ready+0x11;demo_poll_status+0x32 1"
}

@test "each flag changes its own part of the line" {
    local entry=entry_SYSCALL_64_after_hwframe
    assert_contains "$(heading 5)" ";OOM Call Trace;order 2;0x40cc0(GFP_KERNEL|__GFP_COMP);php-fpm8.2"
    assert_contains "$(heading 4 --no_page_order)" "Trace;0x40cc0(GFP_KERNEL|__GFP_COMP);php-fpm8.2"
    assert_contains "$(heading 4 --no_page_type)" "Trace;order 2;php-fpm8.2"
    assert_contains "$(heading 4 --no_process_name)" ";Softlockup Call Trace;CPU#1;$entry+0x6e"
    assert_contains "$(heading 4 --no_cpu --no_pid)" ";Softlockup Call Trace;spinner;$entry+0x6e"
    assert_contains "$(heading 4 --block_seconds)" ";spinner(148) stuck for 5s"
    assert_contains "$(heading 3 --block_seconds)" ";cfg-reader(140) blocks for 3 seconds"
    assert_contains "$(heading 99 --module)" ";proc_reg_write+0x56;demo_write+0xd6 [demo_drv];"
    assert_contains "$(heading 99 --module --no_offset)" ";proc_reg_write;demo_write [demo_drv];"
    assert_equal "$(heading 2 --host | uniq)" "web01;6.1.0-59-cloud-amd64"
}

@test "with no reliable frame, a trace keeps its guesses or addresses" {
    run -0 collapse-kernel --no_offset "$CASES/kernel/rhel6-alloc-failure-no-reliable-frame.log"
    assert_contains "$output" ";order 1;0x20;swapper;? start_secondary;? cpu_idle;"
    assert_lacks "$output" "IRQ stack"
    run -0 collapse-kernel "$CASES/kernel/arm64-no-kallsyms.log"
    assert_contains "$output" ";kworker/u8:1(37);0xffffffc080015a70;0xffffffc080062e14;"
}

@test "traces that are left out are reported with the flag that keeps them" {
    run --separate-stderr -0 collapse-kernel <"$LOG"
    assert_equal "$(total_weight <<<"$output")" 30
    assert_contains "$stderr" "11 call traces left out"
    assert_contains "$stderr" "(first at stdin:369); collapse-kernel --all_calltrace keeps them"

    run --separate-stderr -0 collapse-kernel --kind=oom,task-dump --kind bug "$LOG"
    assert_equal "$(total_weight <<<"$output")" 13
    assert_contains "$stderr" "28 call traces of other kinds left out"
}

@test "the note on traces of no known fault gives the line above each distinct one" {
    for queue in 1 2; do
        printf '%s\n' "[ 5.0] ring$queue: stuck at 0x1f$queue" '[ 5.0] ------------[ cut here ]------------' \
            '[ 5.0] CPU: 0 PID: 7 Comm: job Not tainted 6.1.0 #1' '[ 5.0] Call Trace:' '[ 5.0]  f+0x1/0x9'
    done >odd.log
    printf '%s\n' '[ 6.0] disk: lost a write' '[ 6.0] Call Trace:' '[ 6.0]  g+0x1/0x9' >>odd.log
    run --separate-stderr -0 collapse-kernel odd.log
    assert_contains "$stderr" '2 traces left out after the line "ring1: stuck at 0x1f1" (first at odd.log:4)'
    assert_contains "$stderr" '1 trace left out after the line "disk: lost a write" (at odd.log:12)'
}

@test "a paste that has lost its line feeds gives the same stacks" {
    sed -n '619,835p;2060,2160p' "$LOG" >whole
    collapse-kernel whole >expected
    for prefix in '^$' '^.*kernel: ' '^[^]]*\] '; do
        sed "s/$prefix//" whole | paste -sd' ' | collapse-kernel | diff -u expected -
    done
}

@test "a reversed log and quoted-printable mail are refused, with the cure" {
    for log in "$LOG" "$CASES"/kernel/{arm64-612-oops,rhel7-oom-dmesg-T}.log; do
        run --separate-stderr -2 collapse-kernel <(tac "$log")
        assert_contains "$stderr" "pipe it through tac"
    done
    run --separate-stderr -2 collapse-kernel <(sed -E 's/^(.{75})(.)/\1=\n\2/' "$LOG")
    assert_contains "$stderr" "quoted-printable"
    run --separate-stderr -2 collapse-kernel <(sed 's/$/=20/' "$LOG")
    assert_contains "$stderr" "quoted-printable"
}

@test "a mistyped kind gets the nearest one" {
    run --separate-stderr -2 collapse-kernel --kind=oom,hung-tsak "$LOG"
    assert_contains "$stderr" "hung-task"
}

@test "--list is in the order of the input, with a dash for what is unknown" {
    cp "$CASES/kernel/syslog-two-hosts-interleaved.log" two.log
    collapse-kernel --list two.log | cut -f1-8 | tr '\t' ' ' >table
    diff -u - table <<'END'
file line kind host release cpu comm pid
two.log 4 oom web-a 5.4.0-67-generic 11 php-fpm7.4 2710
two.log 14 hung-task files-b 5.4.0-29-generic - z_wr_iss 571
END
}

@test "a trace cut by rotation counts, and the rest of it is reported" {
    grep -m 1 -A 10 'INFO: task' "$LOG" >report
    head -n 8 report | gzip >kern.log.1.gz
    tail -n 3 report >kern.log
    run --separate-stderr -0 collapse-kernel --no_offset kern.log.1.gz kern.log
    assert_contains "$output" "Hung Task Call Trace;log writer(135);"
    assert_contains "$output" ";schedule;__schedule 1"
    assert_contains "$stderr" "3 frames left out for belonging to no call trace (first at kern.log:1)"
}

@test "a log with no trace is no error, but another kind of input is" {
    head -n 300 "$LOG" >boot.log
    run --separate-stderr -0 collapse-kernel boot.log
    assert_equal "$output" ""
    assert_contains "$stderr" "no call traces in the input"
    run --separate-stderr -2 collapse-kernel "$SAMPLES/foreach-UN-bt.log"
    assert_contains "$stderr" "use collapse-crashbt"
}

@test "very many callers take bounded memory, and make one tower" {
    awk 'BEGIN {
        for (pid = 1; pid <= 100000; pid++) {
            prefix = "[ 5.0][T" pid "] "
            print prefix "INFO: task job:" pid " blocked for more than 120 seconds."
            print prefix "Call trace:\n" prefix " wait+0x1/0x9\n" prefix " ret_from_fork+0x1/0x9"
        }
    }' >many.log
    [ -n "${SANITIZED:-}" ] || ulimit -v 48000
    run -0 collapse-kernel --no_pid --no_offset many.log
    assert_equal "$output" "Hung Task Call Trace;job;ret_from_fork;wait 100000"
}

@test "traces that are closed to save memory still count, and are reported if they go on" {
    seq 20000 | sed 's/.*/[ 5.0][T&] Call trace:/' >many.log
    run --separate-stderr -0 collapse-kernel --all_calltrace many.log
    assert_equal "$output" "Other Call Trace;[no stack] 20000"
    assert_equal "$stderr" ""

    echo '[ 5.0][T1]  late+0x1/0x9' >>many.log
    run --separate-stderr -0 collapse-kernel --all_calltrace many.log
    assert_contains "$stderr" "1 call trace cut short"
}

@test "the benchmark's syslog has the traces that it says" {
    "$ROOT/tests/bench/make-syslog.sh" syslog 3
    run --separate-stderr -0 collapse-kernel --all_calltrace syslog
    assert_equal "$stderr" ""
    assert_equal "$(total_weight <<<"$output")" "$(grep -c 'Call Trace:' syslog)"
}
