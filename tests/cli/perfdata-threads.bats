#!/usr/bin/env bats
# Neither collapse-perfdata's output, its messages nor its exit status may depend on --nthreads.

load common

# Several megabytes, so that there are several batches.
setup_file() {
    export MADE=$BATS_FILE_TMPDIR/made.data
    "$ROOT/tests/generate-perfdata.sh" forks 25000 >"$MADE"
}

# usage: assert_alike STATUS ARGUMENT...
# Leaves all that was printed in the file "one".
assert_alike() {
    local wanted=$1 threads status
    shift
    for threads in 1 2 8; do
        status=0
        collapse-perfdata -v -n$threads "$@" >printed 2>&1 || status=$?
        assert_equal "$status" "$wanted"
        [ $threads != 1 ] || cp printed one
        cmp printed one
    done
}

# usage: change_sample FILE NUMBER OFFSET BYTES
# Finds a sample by its header: the type 9, user mode, and a size of 64.
change_sample() {
    local start
    start=$(LC_ALL=C grep -obUaP '\x09\x00\x00\x00\x02\x00\x40\x00' "$1" | sed -n "$2s/:.*//p")
    printf '%b' "$4" | dd of="$1" bs=1 seek=$((start + $3)) conv=notrunc status=none
}

@test "samples, their order, their times and waits" {
    assert_alike 0 --tid --timeline "$MADE"
    assert_contains "$(cat one)" "wrote 25000 lines with a total weight of 25000000"
    assert_alike 0 --wall --timestamps "$MADE"
    collapse-perfdata -q -n2 - <"$MADE" | cmp - <(gzip -1 <"$MADE" | collapse-perfdata -q -n2 -)
}

@test "samples that are summed by symbol come to what they do one by one" {
    "$ROOT/tests/generate-perfdata.sh" tasks 45000 >tasks.data
    assert_alike 0 --tid tasks.data
    assert_contains "$(tail -n 9 one)" "wrote 45000 lines with a total weight of 45000000"
    collapse-perfdata -q --tid --timeline tasks.data | LC_ALL=C sort |
        cmp - <(collapse-perfdata -q --tid tasks.data)
    assert_equal "$(collapse-perfdata -q tasks.data)" "job;[job];[job] 45000000"
}

@test "a corrupt sample, with a cut that the thread has already met or not" {
    cp "$MADE" bad.data
    change_sample bad.data 9001 40 '\377' # the length of the chain
    for size in 3000001 5000001 7000001; do
        head -c $size bad.data >cut.data
        assert_alike 1 cut.data
        assert_contains "$(cat one)" "1 record left out for being corrupt"
    done
}

@test "a sample that is declined while the thread reads on" {
    cp "$MADE" guest.data
    change_sample guest.data 9001 4 '\5' # the mode
    assert_alike 2 guest.data
    assert_contains "$(cat one)" "virtual machine's guest"
}

@test "compressed DWARF stacks and kernel frames, also in a folder" {
    require_perf
    cc -O2 -g -pthread -o tasks "$ROOT/tests/workloads/tasks.c"
    for layout in --aio --threads; do
        record_with_perf -N -e cpu-clock -F 4999 --call-graph dwarf,32768 -z -m 4M $layout ./tasks
        assert_alike 0 --tid --timeline
        assert_alike 0 --no-inline
        assert_alike 0 --timestamps
        assert_contains "$(cat one)" ";main;work"
    done
}

@test "where memory is short, it fails and loses no names" {
    [ -z "${SANITIZED:-}" ] || skip "a sanitizer needs more address space"
    require_perf
    cc -O2 -g -pthread -o tasks "$ROOT/tests/workloads/tasks.c"
    record_with_perf -N -e cpu-clock:u -g ./tasks
    collapse-perfdata -q >expected
    for limit in $(seq 10000 500 40000) 400000; do
        status=0
        (ulimit -v "$limit" && collapse-perfdata -q >limited) || status=$?
        [ "$status" != 0 ] || cmp limited expected
    done
    assert_equal "$status" 0
}
