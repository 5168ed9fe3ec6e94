#!/usr/bin/env bats
# Neither the output nor the notes may depend on how threads split the input.

load common

# usage: samples COUNT SEPARATOR
# Several megabytes, so that there are many blocks. Every 1000th sample is of another event.
samples() {
    awk -v count="$1" -v separator="$2" 'BEGIN {
        for (i = 1; i <= count; i++) {
            printf "job%d %d %d.5: 3 %s:\n", i % 7, i, i, i % 1000 ? "cycles" : "faults"
            for (depth = 0; depth < 2; depth++)
                printf "\t%16x f%d+0x1 (/bin/job)\n", i % 89, (i + depth) % 53
            printf "%s", separator
        }
    }'
}

@test "any thread count gives the same lines and the same notes" {
    samples 40000 '\n' >in.txt
    collapse-perf -n1 in.txt >one.folded 2>one.notes
    assert_equal "$(total_weight <one.folded)" $((39960 * 3))
    assert_contains "$(cat one.notes)" "40 samples of the event faults left out (first at in.txt:3997)"

    for threads in 2 3 8; do
        collapse-perf -n$threads in.txt 2>notes | cmp - one.folded
        cmp notes one.notes
    done
}

@test "text with no blank lines splits at headers, from a pipe too" {
    samples 40000 '\n' | collapse-perf -q -n1 >expected
    samples 40000 '' | collapse-perf -q -n4 | cmp - expected
}

@test "a sample that is larger than a block stays whole" {
    {
        samples 5000 '\n'
        echo 'deep 1 1.5: 7 cycles:'
        awk 'BEGIN { for (i = 0; i < 50000; i++) print "\t1000 again (/bin/job)" }'
        samples 5000 '\n'
    } >in.txt
    collapse-perf -q -n4 in.txt | grep ^deep >deep.folded
    assert_equal "$(awk -F';' '{ print NF, $NF }' deep.folded)" "50001 again 7"
}

@test "the wrong kind of input is named alike, wherever its first block could be cut" {
    { echo && seq -f 'main;f%g 1' 40000; } >in.txt
    for threads in 1 2; do
        run -2 collapse-perf -n$threads in.txt
        assert_contains "$output" "already folded"
    done
}

@test "totals run on across files" {
    samples 20000 '\n' >in.txt
    gzip -k in.txt
    assert_equal "$(collapse-perf -q -n3 in.txt in.txt.gz | total_weight)" $((2 * 19980 * 3))
}

@test "the failure that comes first in the input is the one reported" {
    for _ in 1 2 3; do
        samples 10000 '\n'
        echo 'job 1 1.5: 99999999999999999999 cycles:'
    done >in.txt
    run -1 collapse-perf -n4 in.txt
    assert_contains "$output" "in.txt:40001: the period overflows"
}

# usage: waits COUNT
# In each second, one of four threads runs for 3 ms and leaves the CPU. The first clock is
# cpu-clock, though most blocks begin with cycles.
waits() {
    awk -v count="$1" 'function head(ms) { printf "job%d %5d [000] %d.%03d000: ", i % 4, 1 + i % 4, i, ms }
        function sample(ms, event, leaf) {
            head(ms)
            printf "1 %s:\n\t10 %s (/bin/job)\n\t20 main (/bin/job)\n\n", event, leaf
        }
        BEGIN {
            for (i = 1; i <= count; i++) {
                head(0); print "PERF_RECORD_SWITCH IN"
                sample(1, i % 1000 < 5 ? "cpu-clock" : "cycles", "work")
                sample(3, "context-switches", "read")
                head(3); print "PERF_RECORD_SWITCH OUT"
            }
        }'
}

@test "waits are weighed in order, whichever thread reads them" {
    waits 20000 >in.txt
    collapse-perf -n1 --wall in.txt >one.folded 2>one.notes
    assert_contains "$(cat one.folded)" "job0;main;read;[blocked] $((4999 * 3997))000000"
    assert_contains "$(cat one.folded)" "job0;main;work $((5000 * 3))000000"
    assert_contains "$(cat one.notes)" "19900 samples left out for being of an event that"
    collapse-perf -q -n1 --wall --timestamps in.txt in.txt >timed.folded

    for threads in 2 3 8; do
        collapse-perf -n$threads --wall in.txt 2>notes | cmp - one.folded
        cmp notes one.notes
        collapse-perf -q -n$threads --wall --timestamps in.txt in.txt | cmp - timed.folded
    done
}

@test "a failure among waits is not hidden by the lack of switches" {
    { samples 9000 '\n' && echo 'job 1 1.5: 99999999999999999999 cycles:' && samples 2000 '\n'; } >in.txt
    for threads in 1 4; do
        run -1 collapse-perf -n$threads --wall in.txt
        assert_contains "$output" "in.txt:36001: the period overflows"
    done
}

# usage: draws_alike FILE
# flamegraph takes as many threads as it has processors.
draws_alike() {
    [ "$(nproc)" -gt 1 ] || skip "there is one processor"
    local first
    first=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
    taskset -c "$first" flamegraph "$1" >one.svg 2>one.notes
    flamegraph "$1" 2>notes | cmp - one.svg
    cmp notes one.notes
}

@test "flamegraph draws times and reads headers alike on threads" {
    seq 90000 | awk '$1 % 30000 == 1 { print "# flamefold unit=" ($1 == 30001 ? "us" : "ms") }
        $1 % 30001 == 0 { print "plain 1" }
        { printf "main;f%d;gé%d;@%d.5=2 2\n", $1 % 89, $1 % 53, $1 }' >in.folded
    draws_alike in.folded
    # 60,000 lines of 2 ms, 30,000 of 2 us, and a plain line in each unit.
    assert_contains "$(cat one.svg)" "<title>all (120,061,001 us, 100%)"
    assert_contains "$(cat notes)" "2 lines kept with no times, among timed lines (first at in.folded:30003)"
}

@test "flamegraph tells a differential from names that end in numbers on threads" {
    seq -f 'main;a_rather_long_name;worker %g 1' 40000 >two.folded
    draws_alike two.folded
    assert_contains "$(cat one.svg)" "<title>worker (40,000 samples, 100.00%; -"
    { seq -f 'main;f%g 1' 40000 && cat two.folded; } >mixed.folded
    draws_alike mixed.folded
    assert_contains "$(cat one.svg)" "<title>all (80,000 samples, 100%)"
}

@test "flamegraph's file does not depend on the order in which it meets names" {
    seq -f 'main;f<%g>:a.c:7 1' 50 >in.folded
    tac in.folded | flamegraph | cmp - <(flamegraph in.folded)
}

# usage: calls COUNT
calls() {
    seq "$1" | awk '{ printf " 0)  job-7  |               |  outer() {\n"
        printf " 0)  job-7  |   1.000 us    |    f%d();\n", $1 % 2
        printf " 0)  job-7  |   3.000 us    |  }\n" }'
}

@test "a file that is read ahead loses no line, before a very long one or after it" {
    { calls 30000 && printf '# %2000000s\n' x && calls 30000 && echo ' 0)  job-7  |   1.0 us  |  }'; } >in.txt
    collapse-ftracelat in.txt >out.folded 2>notes
    assert_equal "$(cat out.folded)" $'outer 120000000\nouter;f0 30000000\nouter;f1 30000000'
    assert_contains "$(cat notes)" "1 exit with no entry left out (at in.txt:180002)"
}

@test "a failure stops the thread that reads ahead" {
    { calls 9000 && echo ' 0)  job-7  | 99999999999999999999 us |  f();' && calls 30000; } >in.txt
    run -1 collapse-ftracelat in.txt
    assert_contains "$output" "in.txt:27001: the duration overflows"
}
