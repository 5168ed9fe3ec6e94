#!/usr/bin/env bats
# Time in ftrace's text: --timestamps in both collapsers, and the waits of --off-cpu.

load common

# usage: event TASK CPU TIME TEXT
event() {
    printf '%20s [%03d] d..2. %s: %s\n' "$@"
}

# usage: stack TASK CPU TIME FUNCTION...
stack() {
    event "$1" "$2" "$3" '<stack trace>'
    printf ' => %s\n' "${@:4}"
}

# usage: switch TASK CPU TIME STATE NEXT
switch() {
    event "$1" "$2" "$3" "sched_switch: prev_comm=${1%-*} prev_pid=${1##*-} prev_prio=120 \
prev_state=$4 ==> next_comm=${5%-*} next_pid=${5##*-} next_prio=120"
}

# usage: call TIME DURATION TEXT
call() {
    printf '%14s |   0)  app-7  | %12s |  %s\n' "$1" "${2:+$2 us}" "$3"
}

# db sleeps for 0.3 s and moves to the other CPU; web is preempted for the last 0.5 s.
two_tasks() {
    switch db-7 0 10.000000 D idle-0
    event web-8 1 10.000001 'kmalloc: bytes_alloc=8'
    stack db-7 0 10.000002 schedule fsync
    event web-8 1 10.250000 'sched_waking: comm=db pid=7 prio=120 target_cpu=001'
    stack web-8 1 10.250001 try_to_wake_up write
    switch web-8 1 10.300000 R+ db-7
    stack web-8 1 10.300001 schedule write
    event idle-0 0 10.800000 'cpu_idle: state=1'
}

@test "a stack falls at the time of its event" {
    {
        event a-1 0 5.000001 'kmalloc: bytes_alloc=8' && stack a-1 0 5.000009 f
        event a-1 0 7.500001 'kmalloc: bytes_alloc=64' && stack a-1 0 7.500009 f
    } >in
    run -0 collapse-tracecmd --timestamps in
    assert_equal "$output" $'# flamefold unit=stacks clock=uptime\nf;@5.000001=1,+2.5 2'
    run -0 collapse-tracecmd --timestamps --weight=bytes_alloc in
    assert_equal "$output" $'# flamefold unit=bytes clock=uptime\nf;@5.000001=8,+2.5=64 72'
}

@test "each kind of stamp names its clock, and a counter is none" {
    run -0 collapse-tracecmd --timestamps <<<$'    a-1     0d.... 1500us+: <stack trace>\n => f'
    assert_equal "$output" $'# flamefold unit=stacks clock=trace\nf;@0.0015=1 1'
    run -0 collapse-tracecmd --timestamps <(stack a-1 0 1772373900.250000 f)
    assert_equal "$output" $'# flamefold unit=stacks clock=calendar\nf;@1772373900.25=1 1'
    run -0 --separate-stderr collapse-tracecmd --timestamps <(stack a-1 0 88123456 f)
    assert_equal "${lines[1]}" "f 1"
    assert_contains "$stderr" "1 sample kept with no time"
}

@test "a call's own time lies between its callees, and around an interrupt that is left out" {
    {
        call 1.000000 '' 'a() {'
        call 1.000010 20.000 '  b();'
        call 1.000050 10.000 '  do_IRQ();'
        call 1.000100 100.000 '}'
    } >in
    local expected='# flamefold unit=ns clock=uptime
a;@1~10000,+0.00003~20000,+0.00003~40000 70000
a;b;@1.00001~20000 20000'
    assert_equal "$(collapse-ftracelat -q --timestamps --no_irq in)" "$expected"
    assert_equal "$(collapse-ftracelat -q --timestamps --no_irq --min_latency=1us in)" "$expected"
    {
        call 1.000030 20.000 '  } /* b */'
        call 1.000060 10.000 '  } /* do_IRQ */'
        call 1.000100 100.000 '} /* a */'
    } >exits
    assert_equal "$(collapse-ftracelat -q --timestamps --no_irq exits)" "$expected"
}

@test "calls within one microsecond follow each other" {
    { call 1.000000 '' 'a() {' && call 1.000000 0.300 '  b();' && call 1.000000 0.400 '  c();' &&
        call 1.000000 0.900 '}'; } >in
    run -0 collapse-ftracelat --timestamps in
    assert_equal "${lines[*]:1}" "a;@1.0000007~200 200 a;b;@1~300 300 a;c;@1.0000003~400 400"
}

@test "without its times, a real trace folds as it does plain" {
    for job in "collapse-ftracelat $SAMPLES/pread64.log" "collapse-tracecmd $SAMPLES/trace-cmd.log"; do
        $job -q --timestamps >timed
        run -0 --separate-stderr folded-filter --since=0% --no-timestamps timed
        assert_equal "$stderr" ""
        assert_equal "$output" "$($job -q)"
    done
}

@test "calls with no stamps keep their weight, and the note names the option" {
    run -0 --separate-stderr collapse-ftracelat --timestamps <<<' 0)   1.000 us    |  f();'
    assert_equal "${lines[1]}" "f 1000"
    assert_contains "$stderr" funcgraph-abstime
    run -0 --separate-stderr collapse-ftracelat --timestamps <(call 88123456 1.000 'f();')
    assert_contains "$stderr" "set trace_clock to local"
    assert_lacks "$stderr" funcgraph-abstime
}

@test "a wait runs from switch to switch, on the stack with which the task left" {
    two_tasks >in
    run -0 --separate-stderr collapse-tracecmd --off-cpu --process_name in
    assert_equal "$output" "# flamefold unit=ns
db-7;fsync;schedule;[blocked] 300000000
web-8;write;schedule;[preempted] 500000000"
    assert_equal "$stderr" ""
    run -0 collapse-tracecmd --off-cpu --wakers --no_pid --timestamps in
    assert_equal "${lines[1]}" \
        "db;fsync;schedule;[blocked];--;try_to_wake_up_[w];write_[w];web_[w];@10~300000000 300000000"
}

@test "trace-cmd's short form of a switch, with no stack, counts under [unknown]" {
    {
        event 'db:1-7' 0 1.0 'sched_switch:   db:1:7 [120] S ==> swapper/0:0 [120]'
        event '<idle>-0' 0 1.5 'sched_switch:   swapper/0:0 [120] R ==> db:1:7 [120]'
    } >in
    run -0 collapse-tracecmd -q --off-cpu --no_pid in
    assert_equal "${lines[*]:1}" "db:1;[unknown];[blocked] 500000000"
}

@test "switches with no stack on a quiet CPU hold up none of the others" {
    awk -v first="$(switch quiet-9 1 1.0 S idle-0)" -v leave="$(switch db-7 0 %d.0 S idle-0)" \
        -v stack="$(event db-7 0 %d.0 '<stack trace>')" -v come="$(switch idle-0 0 %d.5 R db-7)" '
        BEGIN {
            print first
            for (i = 1; i <= 10000; i++) printf leave "\n" stack "\n => f\n" come "\n", i, i, i
        }' >in
    run -0 collapse-tracecmd -q --off-cpu --no_pid in
    assert_equal "${lines[*]:1}" "db;f;[blocked] 5000000000000 quiet;[unknown];[blocked] 9999500000000"
}

@test "no wait spans lost events, or the seam of two traces" {
    two_tasks | sed '/sched_waking/i CPU:0 [LOST 5 EVENTS]' >lossy
    run -0 --separate-stderr collapse-tracecmd --off-cpu lossy
    assert_equal "${lines[*]:1}" "write;schedule;[preempted] 500000000"
    assert_contains "$stderr" "because records were lost"

    { two_tasks && echo '# tracer: nop' && two_tasks | sed 's/ 10\./ 90./'; } >joined
    run -0 collapse-tracecmd --off-cpu joined
    assert_equal "${lines[*]:1}" \
        "fsync;schedule;[blocked] 600000000 write;schedule;[preempted] 1000000000"
}

@test "--off-cpu refuses a trace with no switches or no clock, and flags that weigh otherwise" {
    run -2 collapse-tracecmd --off-cpu "$SAMPLES/trace-cmd.log"
    assert_contains "$output" "-e sched:sched_switch -T"
    run -2 collapse-tracecmd --off-cpu <(switch db-7 0 88123456 S idle-0)
    assert_contains "$output" trace_clock
    run -2 collapse-tracecmd --off-cpu --page_order "$SAMPLES/trace-cmd.log"
    assert_contains "$output" "does not go with --page_order"
}

@test "switches whose fields cannot be read are refused for that, and not as missing" {
    event db-7 0 1.0 'sched_switch: prev_comm=db prev_pid=7 prev_state=1 next_comm=a next_pid=0' >in
    run -2 collapse-tracecmd --off-cpu in
    assert_contains "$output" "print without trace-cmd report -R"
    assert_lacks "$output" "trace-cmd record"
}

@test "the latency tracers' display-graph has times from the start of the trace" {
    call '1500 us' 2.000 'f();' >in
    run -0 collapse-ftracelat --timestamps in
    assert_equal "$output" $'# flamefold unit=ns clock=trace\nf;@0.0015~2000 2000'
    assert_contains "$(collapse-ftracelat --slowest=1 in)" " 1500us "
}
