#!/usr/bin/env bats

load common

# The durations of the calls at depth 0 in trace-cmd's text, in ns.
outermost_ns() {
    awk '/ us +\|  [^ ]/ { sub(/ us .*/, ""); sub(/\./, "", $NF); sum += $NF } END { print sum }' "$1"
}

@test "the cases give their folded lines" {
    assert_cases collapse-ftracelat funcgraph log
}

@test "self times add up to the outermost calls, with no note" {
    run --separate-stderr collapse-ftracelat "$SAMPLES/pread64.log"
    assert_equal "$(total_weight <<<"$output")" "$(outermost_ns "$SAMPLES/pread64.log")"
    assert_equal "$stderr" ""
}

@test "the sample draws with the flags of the old recipe" {
    collapse-ftracelat "$SAMPLES/pread64.log" |
        flamegraph --count ns --hash --bgcolor "#c3c7c7" --title pread64 >pread64.svg
    assert_contains "$(cat pread64.svg)" "<title>__x64_sys_pread64 (25,271,451 ns, 100.00%)"
}

@test "tasks are followed across CPUs with no task column" {
    collapse-ftracelat "$CASES/funcgraph/pread.all-columns.gz" >named
    collapse-ftracelat "$CASES/funcgraph/pread.trace.gz" | diff -u named -
    assert_equal "$(total_weight <named)" 88937505
}

@test "all that a trace lost is counted" {
    run -0 --separate-stderr collapse-ftracelat "$CASES/funcgraph/lost.pipe.gz"
    assert_equal "$(total_weight <<<"$output")" 2494378
    assert_contains "$stderr" "16151 events lost"
    assert_contains "$stderr" "48 exits with no entry"
    assert_contains "$stderr" "34 calls with no exit"
    assert_contains "$stderr" "with lost callers put under [unknown]"
    assert_lacks "$output" ";[unknown]"
}

@test "a trace of exits alone becomes a tree" {
    run collapse-ftracelat -q "$CASES/funcgraph/thresh.trace.gz"
    assert_contains "$output" $'\nx64_sys_call;__x64_sys_munmap 79297\n'
}

@test "missing columns are named" {
    run -2 collapse-ftracelat "$CASES/funcgraph/no-duration.trace.gz"
    assert_contains "$output" funcgraph-duration
    run -0 --separate-stderr collapse-ftracelat <<<'# 1009.635 us |  f();'
    assert_equal "$output" "f 1009635"
    assert_contains "$stderr" funcgraph-proc
}

@test "other input names the right program" {
    run -2 collapse-ftracelat "$SAMPLES/trace-cmd.log"
    assert_contains "$output" "use collapse-tracecmd"
    run -2 collapse-ftracelat "$SAMPLES/perf-script.txt"
    assert_contains "$output" "use collapse-perf"
    run -2 collapse-ftracelat <<<"Dear list,"
    assert_contains "$output" collapse-guess
    run -0 collapse-ftracelat <<<"# tracer: function_graph"
    assert_contains "$output" "no calls in the input"
}

@test "--slowest lists the outermost calls with their lines" {
    cp "$SAMPLES/pread64.log" .
    run collapse-ftracelat --slowest=2 pread64.log
    assert_equal "$(tr -s ' ' <<<"$output" | cut -d: -f1,2)" "function duration_us task cpu timestamp line
__x64_sys_pread64 9465.918 tmux: server-267 2 39.035548 pread64.log
__x64_sys_pread64 7289.187 web worker-1-265 1 39.038852 pread64.log:${output##*:}"
    assert_contains "$(sed -n "${output##*:}p" pread64.log)" "39.038852: funcgraph_entry:"
}

@test "a task's name in wide characters keeps a table's columns" {
    sed 's/tmux: server/終端機/' "$SAMPLES/pread64.log" >wide.log
    sed 's/tmux: server/narrow/' "$SAMPLES/pread64.log" >narrow.log
    collapse-ftracelat --slowest=2 wide.log | sed 's/終端機/narrow/; s/wide.log/narrow.log/' |
        diff - <(collapse-ftracelat --slowest=2 narrow.log)
}

@test "--min_latency keeps the outliers, in any unit" {
    for time in 7289187ns 7289.187us 7.289187ms .007289187s; do
        run --separate-stderr collapse-ftracelat --min_latency=$time "$SAMPLES/pread64.log"
        assert_equal "$(total_weight <<<"$output")" $((9465918 + 7289187))
        assert_contains "$stderr" "4 outermost calls faster than --min_latency"
    done
    run -2 collapse-ftracelat --min_latency=200 "$SAMPLES/pread64.log"
    assert_contains "$output" "such as 200us"
}

@test "--stats sorts by the chosen column, and follows --min_latency" {
    column=2
    for order in count time self avg - max; do
        [ $order = - ] || collapse-ftracelat --stats=$order "$SAMPLES/pread64.log" | tail -n +3 |
            awk -v column=$column '{ print $column }' | LC_ALL=C sort -crn
        column=$((column + 1))
    done
    run collapse-ftracelat -q --stats --min_latency=7.2ms "$SAMPLES/pread64.log"
    assert_equal "$(awk 'NR == 3 { print $1, $2, $3, $5, $6, $7, $8 }' <<<"$output")" \
        "__x64_sys_pread64 2 16755.105 8377.552 7289.187 9465.918 39.035548"
}

@test "-f writes a file for each input, and -m one for all" {
    mkdir runs
    echo ' 0) 1.000 us |  f();' >test.log
    echo ' 0) 2.000 us |  f();' | gzip >runs/test1.log.gz
    collapse-ftracelat test.log runs/test1.log.gz -f >analysis.log
    assert_equal "$(cat test_flamegraph.log)" "test;f 1000"
    assert_equal "$(cat runs/test1_flamegraph.log)" "runs/test1;f 2000"
    assert_equal "$(sed -n 's/^test.log: functions by //p' analysis.log | paste -sd ,)" \
        "count,total time,average time"

    rm test_flamegraph.log
    collapse-ftracelat test.log runs/test1.log.gz -f -m | diff analysis.log -
    assert_equal "$(cat merged_flamegraph.log)" $'runs/test1;f 2000\ntest;f 1000'
    [ ! -e test_flamegraph.log ]

    run -2 collapse-ftracelat -f test.log test.txt
    assert_contains "$output" "one name"
}

@test "calls end with their file" {
    echo ' 0)          |  f() {' >a
    printf ' 0) 2.000 us |  }\n 0) 1.000 us |  g();\n' >b
    assert_equal "$(collapse-ftracelat -q --by_file a b)" "b;g 1000"
}

@test "the Perl script's flags are accepted" {
    run --separate-stderr collapse-ftracelat --all --block_seconds --no_offset --no_page_order \
        --no_page_type --no_process_name --debug <<<' 0) 1.000 us |  f();'
    assert_equal "$output" "f 1000"
    assert_contains "$stderr" "read 1 call in 1 line"
}

@test "times that overflow fail" {
    run -1 collapse-ftracelat <<<' 0) 18446744073709552 us |  f();'
    assert_contains "$output" overflows
    printf ' 0) 18446744073709551 us |  f();\n%.0s' 1 2 >twice
    for flag in -q --stats --min_latency=1us; do
        run -1 collapse-ftracelat $flag twice
        assert_contains "$output" overflows
    done
}

@test "very many tasks may be in a call at once" {
    seq -f ' t-%g [000] 1.0: funcgraph_entry: |  f() {' 50000 >many
    seq -f ' t-%g [001] 1.1: funcgraph_exit: 0.001 us |  }' 50000 >>many
    assert_equal "$(collapse-ftracelat many)" "f 50000"
}

@test "calls may be very deep" {
    seq -f ' t-1 [000] 1.0: funcgraph_entry: func=f depth=%g' 0 99999 >deep
    seq -f ' t-1 [000] 1.0: funcgraph_exit: func=f depth=%g calltime=0 rettime=7' 99999 -1 0 >>deep
    assert_equal "$(collapse-ftracelat deep | tr -s 'f;' x)" "x 7"
}

@test "-f and -m never replace an input" {
    for name in a.log a_flamegraph.log merged_flamegraph.log; do cp "$SAMPLES/pread64.log" $name; done
    run -2 collapse-ftracelat -f a.log ./a_flamegraph.log
    assert_contains "$output" "a_flamegraph.log is an input"
    run -2 collapse-ftracelat -m a.log merged_flamegraph.log
    run -2 collapse-ftracelat -m <merged_flamegraph.log
    cmp a.log a_flamegraph.log
    cmp a.log merged_flamegraph.log
    run -0 collapse-ftracelat -f a.log
}
