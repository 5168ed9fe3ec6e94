#!/usr/bin/env bats
# Waits in fresh recordings of a program that measures its own times.

load common

WAITS=$BATS_FILE_TMPDIR/waits

setup_file() {
    export HOME=$BATS_FILE_TMPDIR # for perf's build-id cache
    cc -O1 -g -fno-omit-frame-pointer -pthread -D_GNU_SOURCE -o "$WAITS" "$ROOT/tests/workloads/waits.c"
}

teardown() {
    [ -z "$PID" ] || kill "$PID"
    [ -z "$OPEN_FOLDER" ] || rm -r "$OPEN_FOLDER"
}

# usage: require_event EVENT
require_event() {
    [ -x "$BIN/collapse-perfdata" ] || skip "collapse-perfdata is not built"
    record_with_perf -e "$1" -o "$BATS_TEST_TMPDIR/probe.data" true >/dev/null 2>&1 ||
        skip "perf cannot record $1 here"
}

# usage: weight_of REGEX
# Of the lines of ./folded.
weight_of() {
    grep -E "$1" folded | total_weight
}

# usage: assert_within PERCENT ACTUAL EXPECTED
assert_within() {
    (($3 > 0 && 100 * $2 >= (100 - $1) * $3 && 100 * $2 <= (100 + $1) * $3)) && return
    echo "$2 is not within $1% of $3" >&2
    return 1
}

# usage: measured THREAD FUNCTION
measured() {
    awk -v key="$1 $2" '$1 " " $2 == key { print $3 }' measured
}

# usage: lifetime THREAD
# From its fork to its exit, as perf has them in ./data.
lifetime() {
    perf script -i data --ns --show-task-events -F comm,time | awk -F '[():]+' -v thread="$1" '
        { split($1, head, " "); sub(/\./, "", head[2]) }
        /PERF_RECORD_FORK/ { born[$4] = head[2] }
        /PERF_RECORD_EXIT/ && head[1] == thread { printf "%.0f\n", head[2] - born[$4] }'
}

@test "work, sleep and a lock are each within 3%, and a thread's lifetime within 1%" {
    require_event cs:k
    perf-to-svg --wall -o x.svg --keep data -- "$WAITS" >measured
    collapse-perfdata --wall data >folded
    assert_within 3 "$(weight_of '^waiter;.*;work[; ]')" "$(measured waiter work)"
    assert_within 3 "$(weight_of '^holder;.*;nap[; ]')" "$(measured holder nap)"
    assert_within 3 "$(weight_of '^waiter;.*;take_lock[; ]')" "$(measured waiter take_lock)"
    assert_within 3 "$(weight_of '^holder;.*;nap;.*\[blocked\]')" "$(measured holder nap)"
    for thread in holder waiter; do
        assert_within 1 "$(weight_of "^$thread;")" "$(lifetime $thread)"
    done
    assert_contains "$(cat x.svg)" "<title>take_lock ("
}

@test "perf script's text gives the same, on any number of threads" {
    require_event cs:k
    record_with_perf -e cpu-clock/freq=997/ -e context-switches/period=1/ --switch-events -g "$WAITS" 2
    perf script --ns --show-switch-events --show-task-events --show-lost-events >text
    states() { folded-filter --hide='^(?!(waits|holder|waiter|\[blocked\]|\[preempted\])$)' --recursive; }
    for flag in --wall --off-cpu; do
        collapse-perf -n1 $flag text >folded
        collapse-perf -n4 $flag text | cmp - folded
        diff <(states <folded | grep '\]') <(collapse-perfdata $flag | states | grep '\]')
        assert_equal "$(collapse-perfdata $flag | total_weight)" "$(total_weight <folded)"
    done
}

@test "a range of time cuts the waits that reach out of it" {
    require_event cpu-clock
    perf-to-svg -q --wall -o x.svg --keep data -- "$WAITS" 2
    start=$(perf script -i data --show-task-events -F time | awk '/EXIT/ && !seen++ { printf "%.3f", $1 - 0.2 }')
    end=$(awk -v start="$start" 'BEGIN { printf "%.3f", start + 0.1 }')
    collapse-perfdata --wall --time="$start,$end" data >folded
    assert_equal "$(weight_of '^holder;')" 100000000
    collapse-perfdata --off-cpu --timestamps data |
        folded-filter --since="$start" --until="$end" --no-timestamps --header | grep -v '^# flamefold duration=' |
        diff - <(collapse-perfdata --off-cpu --time="$start,$end" data)
}

@test "--wakers tells who held the lock" {
    require_event sched:sched_waking
    perf-to-svg --off-cpu --wakers -o x.svg --keep data -- "$WAITS" 3
    collapse-perfdata --off-cpu --wakers data >folded
    assert_within 3 "$(weight_of '^waiter;.*;take_lock;.*;--;.*;release_lock_\[w\];.*holder_\[w\] ')" \
        "$(weight_of '^waiter;.*;take_lock;.*\[blocked\]')"
    assert_contains "$(cat x.svg)" "<title>release_lock ("
}

@test "a deadlock shows for the whole duration, also from the kept recording" {
    require_event cpu-clock
    "$WAITS" deadlock 3>&- &
    PID=$!
    both_sleep() { [ "$(cat "/proc/$PID"/task/*/stat | grep -cE '\((waits|stuck)\) S')" = 2 ]; }
    wait_for both_sleep

    before=$(date +%s%N)
    run -0 perf-to-svg --perf --wall -o 1.svg --keep data -p $PID -- sleep 0.3
    elapsed=$(($(date +%s%N) - before))
    assert_lacks "$output" "no samples"
    collapse-perfdata --wall --sleepers=data.sleepers data >folded
    collapse-perfdata --wall data | cmp - folded
    perf script -i data --show-task-events | grep -q stuck
    head -c -3 data >cut.data
    run -1 collapse-perfdata --wall cut.data
    assert_contains "$output" "the file is cut"
    stuck=$(weight_of '^stuck;.*;\[blocked\] ')
    ((stuck >= 300000000 && stuck < elapsed))
    assert_equal "$(total_weight <folded)" $((2 * stuck))
    if grep -qs futex /proc/$PID/stack; then
        assert_equal "$(weight_of '^stuck;.*futex')" "$stuck"
    fi

    perf-to-svg --wall data 2.svg
    cmp 1.svg 2.svg
}

@test "at perf_event_paranoid 2, perf's waits have their length but no stack" {
    require_event cpu-clock
    [ "$(cat /proc/sys/kernel/perf_event_paranoid)" = 2 ] || skip "perf_event_paranoid is not 2"
    OPEN_FOLDER=$(mktemp -d /tmp/waits.XXXXXX)
    cd "$OPEN_FOLDER"
    cp "$WAITS" "$BIN"/{perf-to-svg,collapse-perfdata,flamegraph} .
    as_user=(env "HOME=$PWD" "TMPDIR=$PWD")
    if [ "$(id -u)" = 0 ]; then
        chown 65533 . # not nobody, whose locked memory another file of tests may be using
        as_user+=(setpriv --reuid=65533 --regid=65533 --clear-groups)
    fi

    "${as_user[@]}" ./perf-to-svg --perf --wall --wakers -o x.svg --keep data -- ./waits 2 >measured 2>notes
    assert_contains "$(cat notes)" "their length but no stack"
    assert_contains "$(cat notes)" "waits will have no wakers"
    assert_contains "$(cat x.svg)" "<title>work ("
    collapse-perfdata --wall data >folded
    assert_equal "$(weight_of '\[blocked\]')" "$(weight_of '^\w+;\[unknown\];\[blocked\]')"
    (($(weight_of '^holder;.*\[blocked\]') >= 120000000))
}

@test "a recording with no switches exits 2, with the line to record" {
    [ -x "$BIN/collapse-perfdata" ] || skip "collapse-perfdata is not built"
    run -2 collapse-perfdata --wall "$SAMPLES/perf.data"
    assert_contains "$output" "perf record -e cpu-clock/freq=997/ -e context-switches/period=1/ --switch-events"
    run -2 perf-to-svg --off-cpu "$SAMPLES/perf.data" x.svg
    assert_contains "$output" "there are no switches"
    [ ! -e x.svg ]
}

@test "deferred call chains keep the wakers of waits" {
    require_event sched:sched_waking
    cc -shared -fPIC -o defer.so "$ROOT/tests/workloads/defer.c"
    LD_PRELOAD=$PWD/defer.so record_with_perf -B -g --switch-events -e cs/period=1/ \
        -e sched:sched_waking -o data "$WAITS" 2 >measured || skip "this kernel defers no call chains"
    collapse-perfdata --off-cpu --wakers data >folded
    assert_within 3 "$(weight_of '^waiter;.*\[blocked\];--;.*;holder_\[w\] ')" \
        "$(weight_of '^waiter;.*\[blocked\]')"
    assert_within 10 "$(weight_of '^waiter;.*\[blocked\];--;')" "$(measured waiter take_lock)"
}
