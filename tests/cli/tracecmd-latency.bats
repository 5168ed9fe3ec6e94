#!/usr/bin/env bats

load common

# usage: event TASK CPU SECONDS TEXT [FRAME]
event() {
    printf '%s [%03d] ..... %s: %s\n' "$1" "$2" "$3" "$4"
    [ $# -eq 4 ] || printf '%s [%03d] ..... %s: <stack trace>\n => %s\n' "$1" "$2" "$3" "$5"
}

@test "a system call follows its task across CPUs, and keeps the stack of its entry" {
    {
        event a-1 0 1.000001 'sys_read(fd: 3)' entry
        event b-2 1 1.000002 'sys_enter: NR 35 (0, 0)' raw
        event b-2 0 1.000005 'sys_exit: NR 35 = 0' exit
        event a-1 1 1.000008 'sys_read -> 0x1' exit
    } >trace
    run -0 collapse-tracecmd --latency --no_pid trace
    assert_equal "$output" $'a;entry;sys_enter_read 7000\nb;raw;syscall 35 3000'
    run -0 collapse-tracecmd -q --latency --timestamps --event-filter=sys_enter_read trace
    assert_contains "$output" 'entry;sys_enter_read;@1.000001'
    assert_lacks "$output" raw
}

@test "a mutex that begins twice is one wait, and another lock may be awaited within it" {
    {
        event a-1 0 1.000001 'contention_begin: 00000000aa (flags=SPIN|MUTEX)' mutex
        event a-1 0 1.000002 'contention_begin: 00000000bb (flags=SPIN)' spin
        event a-1 0 1.000004 'contention_end: 00000000bb (ret=0)' end
        event a-1 0 1.000005 'contention_begin: 00000000aa (flags=MUTEX)' again
        event a-1 0 1.000009 'contention_end: 00000000aa (ret=0)' end
    } >trace
    run -0 collapse-tracecmd --latency trace
    assert_equal "$output" $'mutex;contention_begin 8000\nspin;contention_begin 2000'
}

@test "block requests pair by device and sector, in any task and order" {
    {
        event a-1 0 1.000001 'block_rq_issue: 8,0 W 4096 () 64 + 8 [a]' first
        event a-1 0 1.000002 'block_rq_issue: 8,16 W 4096 () 64 + 8 [a]' second
        event a-1 0 1.000003 'block_rq_issue: 8,0 FF 0 () 0 + 0 [a]' flush
        event b-2 1 1.000004 'block_rq_complete: 8,16 W () 64 + 8 [0]'
        event b-2 1 1.000006 'block_rq_complete: 8,0 FF () 18446744073709551615 + 0 [0]'
        event b-2 1 1.000009 'block_rq_complete: 8,0 W () 64 + 8 [0]'
    } >trace
    run -0 collapse-tracecmd --latency trace
    assert_equal "$output" \
        $'first;block_rq_issue 8000\nflush;block_rq_issue 3000\nsecond;block_rq_issue 2000'
}

@test "an open request outlasts thousands of others" {
    awk 'BEGIN {
        print "a-1 [000] 1.000000: block_rq_issue: 8,0 R 512 () 9999 + 1 [a]"
        for (i = 0; i < 3000; i++) {
            print "a-1 [000] 2.000000: block_rq_issue: 8,0 R 512 () " i " + 1 [a]"
            print "a-1 [000] 2.000000: block_rq_complete: 8,0 R () " i " + 1 [0]"
        }
        print "a-1 [000] 3.000000: block_rq_complete: 8,0 R () 9999 + 1 [0]"
    }' >trace
    run -0 collapse-tracecmd -q --latency trace
    assert_equal "$output" '[no stack];block_rq_issue 2000000000'
}

@test "an event with no partner is counted, and is no wait" {
    {
        event a-1 0 1.0 'sys_read -> 0x1' early
        event a-1 0 2.0 'sys_read(fd: 3)' replaced
        event a-1 0 3.0 'sys_read(fd: 3)' lost
        echo 'CPU:1 [LOST 9 EVENTS]'
        event a-1 1 4.0 'sys_read -> 0x1' late
        event a-1 1 5.0 'sys_read(fd: 3)' open
        event b-2 0 6.0 'sys_read -> 0x1' other_task
        event a-1 1 7.0 'sys_write -> 0x1' other_call
        event a-1 1 8.0 'contention_begin: (____ptrval____) (flags=SPIN)' hidden
    } >trace
    run -0 --separate-stderr collapse-tracecmd --latency trace
    assert_equal "$output" ""
    assert_contains "$stderr" "3 events left out for having no event that ends it"
    assert_contains "$stderr" "4 events left out for having no event that begins it"
    assert_contains "$stderr" "1 event left out for not telling which"
}

@test "two calls are not joined across a loss that another CPU shows only later" {
    {
        event a-1 0 1.0 'sys_read(fd: 3)' before
        event a-1 0 1.5 'sys_read -> 0x1'
        event a-1 0 2.0 'sys_read(fd: 3)' joined
        event b-2 1 3.0 'sys_write -> 0x1'
        event a-1 0 4.0 'sys_read -> 0x1'
        echo 'CPU:1 [LOST 9 EVENTS]'
        event b-2 1 5.0 'sys_write(fd: 3)' after
        event b-2 1 6.0 'sys_write -> 0x1'
    } >trace
    run -0 --separate-stderr collapse-tracecmd --latency trace
    assert_equal "$output" $'after;sys_enter_write 1000000000\nbefore;sys_enter_read 500000000'
    assert_contains "$stderr" "1 pair of events left out since others were lost between them"

    sed 's/^CPU:1/pages: CPU:1/' trace >other-instance
    run -0 collapse-tracecmd -q --latency other-instance
    assert_contains "$output" 'joined;sys_enter_read 2000000000'
}

@test "nor are two waits, under --off-cpu" {
    switch() {
        event "$1-$2" "$5" "$6" "sched_switch: prev_comm=$1 prev_pid=$2 prev_prio=120 prev_state=S \
==> next_comm=$3 next_pid=$4 next_prio=120" "${@:7}"
    }
    {
        switch a 1 swapper 0 0 1.0 before
        switch swapper 0 a 1 0 1.5
        switch a 1 swapper 0 0 2.0 joined
        event b-2 1 3.0 'sys_write -> 0x1'
        switch swapper 0 a 1 0 4.0
        echo 'CPU:1 [LOST 9 EVENTS]'
        switch a 1 swapper 0 0 5.0 after
        switch swapper 0 a 1 0 6.0
    } >trace
    run -0 --separate-stderr collapse-tracecmd --off-cpu trace
    assert_equal "$output" \
        $'# flamefold unit=ns\nafter;[blocked] 1000000000\nbefore;[blocked] 500000000'
    assert_contains "$stderr" "1 wait left out because records were lost meanwhile"

    sed 's/^CPU:1/pages: CPU:1/' trace >other-instance
    run -0 collapse-tracecmd -q --off-cpu other-instance
    assert_contains "$output" 'joined;[blocked] 2000000000'
}

@test "a joined call is found among more short ones than can be held" {
    awk 'BEGIN {
        print "a-1 [000] 1.000000: sys_read(fd: 3)"
        for (i = 0; i < 70000; i++) {
            printf "b-2 [001] 2.%06d: sys_write(fd: 3)\n", 2 * i
            printf "b-2 [001] 2.%06d: sys_write -> 0x1\n", 2 * i + 1
        }
        print "a-1 [000] 3.000000: sys_read -> 0x1"
        print "CPU:1 [LOST 9 EVENTS]"
    }' >trace
    run -0 collapse-tracecmd -q --latency trace
    assert_equal "$output" '[no stack];sys_enter_write 70000000'
}

@test "--latency needs times, and goes with no other weight" {
    event a-1 0 12345 'sys_read(fd: 3)' entry >trace
    run -2 collapse-tracecmd --latency trace
    assert_contains "$output" "cannot be measured with no time"
    run -2 collapse-tracecmd --latency --off-cpu trace
    assert_contains "$output" "does not go with"
}
