#!/usr/bin/env bats
# Timed folded text: writing it, selecting from it, and what becomes of it in a pipe.

load common

setup() {
    enter_empty_folder
    cat >timed <<'END'
# flamefold unit=ns clock=uptime
app;read;@11~2000000000 2000000000
app;work;@10=5,+1,+0.5=7,+8.5 24
END
}

# usage: sample TIME PERIOD FUNCTION
sample() {
    printf 'app 7 %s: %s cycles:\n\t10 %s (/bin/app)\n\n' "$@"
}

# The plain lines that the filter's options leave of the file `timed`.
selected() {
    folded-filter -q "$@" --no-timestamps timed
}

@test "a stack's times follow it once, in order, with the weight only where it changes" {
    { sample 12.501 1000 f && sample 12.5 1000 f && sample 13.0 9 g && sample 12.503000001 5 f; } >in
    run -0 collapse-perf --timestamps in
    assert_equal "$output" "# flamefold unit=cycles clock=uptime period=503.5
# flamefold program=app
# flamefold event=cycles
# flamefold duration=0.5
app;f;@12.5=1000,+0.001,+0.002000001=5 2005
app;g;@13=9 9"
}

@test "without its times, timed output is the plain output, at any thread count" {
    for _ in {1..40}; do cat "$SAMPLES/perf-script.txt"; done >in
    collapse-perf --timestamps -n1 in >one
    collapse-perf --timestamps -n3 in | cmp - one
    collapse-guess --timestamps in | cmp - one
    folded-filter one | cmp - one
    folded-filter --no-timestamps one | cmp - <(collapse-perf in)
}

@test "a sample with no time keeps its weight, with a note" {
    printf 'app 7 3 cycles:\n\t10 f (/bin/app)\n' >in
    run -0 --separate-stderr collapse-perf --timestamps in
    assert_equal "$(folded-filter --no-timestamps <<<"$output")" "$(collapse-perf in)"
    assert_contains "$stderr" "1 sample kept with no time"
}

@test "a range holds its start and not its end, and cuts a span" {
    assert_equal "$(selected --since=11 --until=11.5)" $'app;read 500000000\napp;work 5'
    assert_equal "$(selected --since=12.25)" $'app;read 750000000\napp;work 7'
    assert_equal "$(selected --until=10)" ""
}

@test "bounds count from the input's ends, whatever came before them" {
    assert_equal "$(selected --since=+1s --until=+1500ms)" $'app;read 500000000\napp;work 5'
    assert_equal "$(selected --keep=read --until=+2s)" "app;read 1000000000"
    assert_equal "$(selected --since=-1s)" "app;work 7"
    assert_equal "$(selected --since=15% --until=20%)" $'app;read 500000000\napp;work 7'
    assert_equal "$(selected --since=0% --until=100%)" "$(selected)"
}

@test "a date needs the calendar" {
    run -2 folded-filter --since=2026-03-01 timed
    assert_contains "$output" "clock is uptime"
    printf '# flamefold clock=calendar\na;@1772373900=1,+60=2 3\n' >timed
    assert_equal "$(selected --since='2026-03-01 14:05:30')" "a 2"
    assert_equal "$(selected --until=2026-03-01T15:06+01:00)" "a 1"
    run -2 folded-filter --since=2026-02-30 timed
    assert_contains "$output" "wants seconds"
}

@test "a range of plain text is refused" {
    run -2 folded-filter --since=+1s "$SAMPLES/after.folded"
    assert_contains "$output" "collapse it with --timestamps"
}

@test "transforms and joined files keep the times" {
    run -0 folded-filter --max-depth=1 timed - <<<'app;@10.5=1 1'
    assert_equal "${lines[1]}" "app;@10=5,+0.5=1,+0.5=5,+0~2000000000,+0.5=7,+8.5 2000000025"
    run -0 folded-filter -q --reverse --keep=work timed
    assert_equal "${lines[1]}" "work;app;@10=5,+1,+0.5=7,+8.5 24"
}

@test "--timeline puts timed input in the order of time" {
    assert_equal "$(selected --timeline)" $'app;work 10\napp;read 2000000000\napp;work 14'
}

@test "times at odds with the weight are dropped, and the weight stays" {
    run -0 --separate-stderr folded-filter <<<$'a;@1=2,+1 8\nb;@1=2,, 2\nc;@1=2;d 2\ne;@1 3'
    assert_equal "$output" $'a 8\nb 2\nc;d 2\ne;@1 3'
    assert_contains "$stderr" "3 lines kept without times"
}

@test "plain lines among timed lines get a note" {
    run -0 --separate-stderr folded-filter timed - <<<'app;work 6'
    assert_equal "$(grep work <<<"$output")" $'app;work;@10=5,+1,+0.5=7,+8.5 24\napp;work 6'
    assert_contains "$stderr" "1 line kept with no times, among timed lines (at stdin:1)"
}

@test "times on different clocks are dropped with a note, and the weights stay" {
    run -0 --separate-stderr folded-filter timed - <<<$'# flamefold clock=calendar\napp;work;@5=6 6'
    assert_equal "$output" $'# flamefold unit=ns\napp;read 2000000000\napp;work 30'
    assert_contains "$stderr" "different clocks, such as uptime and calendar"
}

@test "a long list goes on in further lines" {
    seq 300000 | awk '{ print "a;@" $1 * 3 "." $1 "=1 1" }' | folded-filter >timed
    [ "$(wc -l <timed)" -gt 1 ]
    [ "$(wc -L <timed)" -le 1048600 ]
    folded-filter timed | cmp - timed
    assert_equal "$(selected)" "a 300000"
}

@test "no tool shows the times as a frame" {
    folded-filter --no-timestamps --header timed >plain
    for tool in folded-top folded-callgrind; do
        assert_equal "$("$tool" <timed)" "$("$tool" <plain)"
    done
    assert_equal "$(folded-diff timed timed)" "$(folded-diff plain plain)"
    assert_equal "$(flamegraph timed | grep -o '<title>[^<]*')" "$(flamegraph plain | grep -o '<title>[^<]*')"
}
