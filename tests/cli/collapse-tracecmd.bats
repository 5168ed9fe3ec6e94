#!/usr/bin/env bats

load common

@test "the cases give their folded lines" {
    assert_cases collapse-tracecmd ftrace log
}

@test "one buffer folds alike however it was printed" {
    for input in "$CASES"/ftrace/*.gz; do
        collapse-tracecmd -q "$input" | diff -u <(LC_ALL=C sort "${input%.*.gz}.folded") -
    done
}

@test "--page_order weighs in KiB in every layout" {
    for input in "$CASES"/ftrace/pages.*.gz; do
        run --separate-stderr collapse-tracecmd --page_order "$input"
        assert_equal "$(total_weight <<<"$output")" 5168
        assert_equal "$stderr" ""
    done
    assert_equal "$(collapse-tracecmd --page_order --page_size=64 "$input" | total_weight)" 82688
}

@test "the allocation sample draws by order, type and task" {
    collapse-tracecmd --process_name --page_type --page_order "$SAMPLES/trace-cmd.log" |
        flamegraph --countname kb >pages.svg
    assert_contains "$(cat pages.svg)" "<title>all (4,792 kb, 100%)</title>"
    assert_contains "$(cat pages.svg)" "<title>order 9 ("
    assert_contains "$(cat pages.svg)" "<title>MIGRATE_MOVABLE, GFP_"
}

@test "--weight takes any numeric field" {
    run collapse-tracecmd --weight=bytes_alloc "$CASES/ftrace/kmalloc.log"
    assert_equal "$(total_weight <<<"$output")" 10960
    run -0 --separate-stderr collapse-tracecmd --weight=bytes "$CASES/ftrace/kmalloc.log"
    assert_equal "$output" ""
    assert_contains "$stderr" "38 stacks left out for an event with no such number"
}

@test "tasks keep their odd names, less any semicolon" {
    for input in "$CASES"/ftrace/odd-names.*.gz; do
        tasks=$(collapse-tracecmd --no_pid "$input" | cut -d';' -f1 | uniq | paste -sd ,)
        assert_equal "$tasks" '7) #-9,a-1 [002] b,k/1:2 => {,x:y|z'
    done
}

@test "events of two instances are told apart" {
    input=$CASES/ftrace/instance.report.gz
    assert_equal "$(collapse-tracecmd -q --page_order "$input" | total_weight)" 3204
    assert_equal "$(collapse-tracecmd --event_name "$input" | cut -d';' -f1 | uniq | xargs)" \
        "mm_page_alloc sched_switch"
    run --separate-stderr collapse-tracecmd --event-filter=sched:sched_switch "$input"
    assert_equal "$(total_weight <<<"$output")" 67
    assert_contains "$stderr" "271 stacks of other events left out"
}

@test "stacks whose event was lost are reported" {
    run -0 --separate-stderr collapse-tracecmd --page_order "$CASES/ftrace/lost.pipe.gz"
    assert_equal "$(total_weight <<<"$output")" 19440
    assert_contains "$stderr" "10 stacks left out for having no event"
    assert_contains "$stderr" "events lost in the recording (first at $CASES/ftrace/lost.pipe.gz:1)"
}

@test "user stacks are kept only on request" {
    run --separate-stderr collapse-tracecmd "$CASES/ftrace/user-stacks.log"
    assert_contains "$stderr" "8 user stacks left out"
    run collapse-tracecmd --user_stack --trace_func_name=nap "$CASES/ftrace/user-stacks.log"
    assert_contains "$output" "/bin/loadgen[+0x36459];entry_SYSCALL_64_after_hwframe;"
    assert_contains "$output" ";ftrace_syscall_enter;nap "
    assert_equal "$(total_weight <<<"$output")" 8
}

@test "a flag that the trace cannot serve says what to record" {
    run --separate-stderr collapse-tracecmd --offset --user_stack "$SAMPLES/trace-cmd.log"
    assert_contains "$stderr" "options/sym-offset"
    assert_contains "$stderr" "options/userstacktrace"
    run collapse-tracecmd --offset "$CASES/ftrace/pages.offset-addr.gz"
    assert_contains "$output" ";do_syscall_64+0x"
}

@test "an event does not pair with a stack in the next file" {
    echo ' sh-5 [000] 1.0: mm_page_alloc: order=1' >event
    printf ' sh-5 [000] 1.1: <stack trace>\n => f\n' >stack
    assert_equal "$(cat event stack | collapse-tracecmd --page_order)" "order 1;f 8"
    assert_equal "$(collapse-tracecmd -q --page_order event stack)" ""
}

@test "an order that overflows fails" {
    printf ' sh-5 [000] 1.0: %s\n' 'mm_page_alloc: order=62' '<stack trace>' >huge
    run -1 collapse-tracecmd --page_order huge
    assert_contains "$output" overflows
}

@test "a trace with no stacks is no error, but other input is" {
    run -0 collapse-tracecmd <(grep mm_page_alloc: "$SAMPLES/trace-cmd.log")
    assert_contains "$output" "trace-cmd record -T"
    run -2 collapse-tracecmd "$SAMPLES/pread64.log"
    assert_contains "$output" "use collapse-ftracelat"
    run -2 collapse-tracecmd "$SAMPLES/perf-script.txt"
    assert_contains "$output" "use collapse-perf"
    run -2 collapse-tracecmd <<<"Dear list,"
    assert_contains "$output" collapse-guess
}

@test "a stack may be very deep" {
    { echo '<stack trace>'; seq -f ' => f%g' 200000; } >deep
    assert_equal "$(collapse-tracecmd deep | tr -cd ';' | wc -c)" 199999
}

@test "an overwritten buffer gets one note, with or without its heading" {
    printf '%s\n' '# entries-in-buffer/entries-written: 5/9' '##### CPU 1 buffer started ####' \
        ' sh-5 [001] 1.1: <stack trace>' ' => f' >in
    run -0 --separate-stderr collapse-tracecmd in
    assert_equal "${stderr%%;*}" "collapse-tracecmd: 4 events lost in the recording (first at in:1)"
    assert_lacks "$stderr" "unknown number"
    run -0 collapse-tracecmd <(tail -n +2 in)
    assert_contains "$output" "1 gap with an unknown number"
}

@test "missing stacks are advised on once" {
    grep mm_page_alloc: "$SAMPLES/trace-cmd.log" >events
    for flag in --no_pid --page_order; do
        assert_equal "$(collapse-tracecmd $flag events 2>&1 | grep -c 'record -T')" 1
    done
}

@test "the raw stacks of trace-cmd report -R are refused by name" {
    run -2 collapse-tracecmd <<<' sh-5 [001] 1.1: kernel_stack:  size=1 caller=ARRAY[99, 93, ca, 86]'
    assert_contains "$output" "without -R"
}

@test "the offsets of trace-cmd report -O offset are kept" {
    printf '%s\n' ' sh-5 [001] 1.1: kernel_stack: <stack trace >' '=> f+0x89  (ffffffff86ca9399)' >in
    assert_equal "$(collapse-tracecmd --offset in 2>&1)" "f+0x89 1"
    assert_contains "$(collapse-tracecmd --offset <(sed 's/+0x89//' in) 2>&1)" "report -O offset"
}
