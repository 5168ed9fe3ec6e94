#!/usr/bin/env bats
# collapse-perfdata beside perf script, on fresh recordings.

load common

# perf loses the callers of a sample in an epilogue, which a few percent of DWARF samples are.
WITH_EPILOGUES=90

setup_file() {
    export HOME=$BATS_FILE_TMPDIR # for perf's build-id cache
    export TASKS=$BATS_FILE_TMPDIR/tasks
    build "$TASKS"
}

# usage: build OUTPUT [FLAG...]
build() {
    cc -O2 -g -fno-omit-frame-pointer -pthread -o "$@" "$ROOT/tests/workloads/tasks.c"
}

record() {
    require_perf
    record_with_perf -e cpu-clock -F 1999 "$@"
}

# The percentage of two folded files' weight that is on the same stacks.
shared_weight() {
    folded-diff "$1" "$2" | awk '{ total += $NF; shared += $NF < $(NF - 1) ? $NF : $(NF - 1) }
        END { printf "%d\n", 100 * shared / total }'
}

# usage: assert_agrees PERCENT [FLAG...]
# Each thread must weigh the same.
assert_agrees() {
    local wanted=$1
    shift
    [[ $(perf --version) == *" 6.1."* ]] || skip "only perf 6.1 is known to name frames as we do"
    # perf 6.1 lets _init, which has no size, cover the PLT. We leave the PLT's header unnamed.
    local plt='--replace=s/^_init$|.*@plt$|^\[(tasks|fixed|templates)\]$/PLT/'
    perf script --no-inline --max-stack=1024 -F +pid | collapse-perf -q --tid --all "$@" |
        folded-filter "$plt" >theirs
    collapse-perfdata -q --no-inline --tid --all "$@" | folded-filter "$plt" >ours
    [ -s ours ]
    diff <(folded-filter --max-depth=1 theirs) <(folded-filter --max-depth=1 ours)
    [ "$(shared_weight theirs ours)" -ge "$wanted" ] || diff theirs ours
}

@test "C with threads, a fork and signals, by frame pointers" {
    record -g "$TASKS"
    assert_agrees 100
    assert_contains "$(cat ours)" "second_shift-"
}

@test "the same by DWARF, not position-independent, and with no frame pointers" {
    build fixed -no-pie -fomit-frame-pointer
    record --call-graph dwarf ./fixed
    assert_agrees "$WITH_EPILOGUES"
    assert_contains "$(cat ours)" ";main;work"
}

@test "a compressed DWARF recording reaches folded-callgrind with names" {
    record --call-graph dwarf,8192 -z --aio --sample-cpu "$TASKS"
    collapse-perfdata | folded-callgrind >callgrind.out
    grep -q ') sort_numbers$' callgrind.out
    grep -q ') scramble$' callgrind.out
}

@test "C++, both ways" {
    g++ -O0 -pthread -o templates "$ROOT/tests/workloads/templates.cc"
    record -g ./templates 1
    assert_agrees 100
    assert_contains "$(cat ours)" "shop::trade;shop::Ledger<unsigned int>::add;"
    record --call-graph dwarf ./templates 1
    assert_agrees "$WITH_EPILOGUES"
}

@test "Node with its map" {
    command -v node >/dev/null || skip "there is no node"
    record -g node --perf-basic-prof \
        -e 'function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2) } fib(34)'
    assert_agrees 99
    assert_contains "$(cat ours)" "fib [eval]:1"
    rm "/tmp/perf-$(sed -n '1s|^[^/]*-\([0-9]*\)/.*|\1|p' ours).map"
}

@test "a shell pipeline, in pipe mode" {
    record -g -o - sh -c 'seq 200000 | sort | gzip | wc -c >/dev/null' >perf.data
    assert_agrees 100 --addrs
}

# perf itself fails here: it takes the shell's libc, which the exec replaced, for the program's.
@test "DWARF stacks reach main after a fork and an exec" {
    record --call-graph dwarf sh -c "'$TASKS'; true"
    collapse-perfdata -q | folded-filter --keep='^compare$' >sorting
    folded-filter --keep='^work$' sorting >whole
    [ "$(shared_weight whole sorting)" -ge 98 ]
}

@test "a file that has lost its build ids keeps its names, also the kernel's" {
    grep -qm1 '^f' /proc/kallsyms || skip "the kernel's addresses are hidden"
    record -g "$TASKS"
    collapse-perfdata -q >whole
    read -r start size < <(od -An -t u8 -j 40 -N 16 perf.data)
    truncate -s $((start + size)) perf.data
    run --separate-stderr -1 collapse-perfdata
    assert_equal "$output" "$(cat whole)"
}

@test "two events, and no call chains" {
    record -e page-faults "$TASKS"
    assert_agrees 100 --event-filter=page-faults
    assert_agrees 100 --event-filter=cpu-clock
}

@test "with no build id to go by, a binary that is newer than the recording gives no names" {
    cp "$TASKS" tasks
    record -g -o - ./tasks >perf.data
    sleep 0.1 # files are dated by a clock that ticks only every few ms
    touch -d tomorrow tasks
    run -0 collapse-perfdata
    assert_contains "$output" "/tasks has changed since the recording"
    assert_lacks "$output" ";compare "
}

@test "nor does one that was replaced, whatever its date" {
    cp "$TASKS" tasks
    record -g -o - ./tasks >perf.data
    run -0 collapse-perfdata
    assert_contains "$output" ";compare "

    identity=$(stat -c '%Hd %Ld %i' tasks | xargs printf '%02x:%02x %d')
    [[ $(perf script --show-mmap-events -F comm) == *"$identity"* ]] ||
        skip "this file system shows perf another inode"
    sleep 0.1
    cp -p "$TASKS" other && mv other tasks
    run -0 collapse-perfdata - <perf.data
    assert_contains "$output" "/tasks has changed since the recording"
    assert_lacks "$output" ";compare "
    assert_contains "$(collapse-perfdata --symfs=/)" ";compare "
}

@test "samples in a PLT with no unwind tables keep their callers" {
    [ "$(uname -m)" = x86_64 ] || skip "the stubs of other machines push nothing"
    cat >calls.c <<'C'
#include <stdlib.h>
int main(void) { int sum = 0; for (int i = 0; i < 50000000; i++) sum ^= abs(i); return sum == -1; }
C
    cc -O1 -fno-builtin -fcf-protection=none -Wl,--no-ld-generated-unwind-info -o calls calls.c
    record --call-graph dwarf ./calls
    collapse-perfdata -q | grep -E ';abs@plt [0-9]+$' >in-stub || skip "no sample fell in a stub"
    assert_equal "$(grep -c '^calls;[^;]*$' in-stub)" 0
}

@test "a debug link with no build id is checked by its checksum" {
    build tasks -Wl,--build-id=none
    objcopy --only-keep-debug tasks tasks.debug
    objcopy --strip-all --add-gnu-debuglink=tasks.debug tasks
    record -g ./tasks
    run -0 collapse-perfdata
    assert_contains "$output" ";compare "
    echo >>tasks.debug
    run -0 collapse-perfdata
    assert_lacks "$output" ";compare "
}

@test "a caller is the function and the line of its call, whatever follows that" {
    cc -O0 -g -o calls "$ROOT/tests/workloads/calls.c"
    record -g ./calls
    run -0 collapse-perfdata -q --inline
    assert_contains "$output" ";main;expensive "
    assert_contains "$output" ";main;give_up;finish;expensive "
    line=$(grep -n -B1 '^    cheap_log();' "$ROOT/tests/workloads/calls.c" | sed -n '1s/-.*//p')
    run -0 collapse-perfdata -q --srcline
    assert_contains "$output" ";main:calls.c:$line;expensive:"
}

@test "--event-filter finds an event whatever its terms" {
    require_perf
    record_with_perf -e cpu-clock/freq=997/ -e context-switches/period=1/ sh -c 'sleep 0.01; sleep 0.01'
    switches=$(perf script -F event | grep -c context-switches) || skip "perf may not see switches here"
    assert_equal "$(collapse-perfdata -q --event-filter=context-switches | total_weight)" "$switches"
}

@test "a tracepoint weighs its period" {
    cc -O0 -o calls "$ROOT/tests/workloads/calls.c"
    record_with_perf -e syscalls:sys_enter_write -F 999 -g ./calls ||
        skip "perf may not record tracepoints here"
    count=$(perf report --stdio 2>/dev/null | sed -n 's/^# Event count (approx.): //p')
    assert_equal "$(collapse-perfdata -q | total_weight)" "$count"
    [ "$(collapse-perfdata -q --samples | total_weight)" -lt "$count" ]
}

@test "a folder from --threads, compressed or not, and one with a part that is cut" {
    record -g --threads -z "$TASKS"
    assert_agrees 100
    record -g --threads "$TASKS"
    assert_agrees 100
    collapse-perfdata -q perf.data/data | cmp - <(collapse-perfdata -q)
    largest=$(find perf.data -name 'data.*' -printf '%s %p\n' | sort -n | sed -n '$s/.* //p')
    truncate -s -3 "$largest"
    run -1 collapse-perfdata
    assert_contains "$output" "$largest: the file is cut at offset"
}

@test "--time selects the samples that perf script does" {
    record -g "$TASKS"
    mapfile -t times < <(perf script -G -F time | tr -d ' :')
    for ranges in 10% 10%/2,10%/7 0%-12.5%,30%-100% ",${times[5]} ${times[20]},${times[40]}"; do
        assert_equal "$(collapse-perfdata -q --samples --time="$ranges" | total_weight)" \
            "$(perf script -G -F time --time "$ranges" | wc -l)"
    done
}

@test "deferred call chains rejoin their samples" {
    cc -O0 -o calls "$ROOT/tests/workloads/calls.c"
    cc -shared -fPIC -o defer.so "$ROOT/tests/workloads/defer.c"
    LD_PRELOAD=$PWD/defer.so record_with_perf -B -e page-faults -c 1 -e cpu-clock -g ./calls ||
        skip "this kernel defers no call chains"
    assert_contains "$(perf script -D 2>&1)" "event: 22"
    run -0 collapse-perfdata -q --event-filter=cpu-clock
    assert_contains "$output" ";main;give_up;finish;expensive "
    run -0 collapse-perfdata -q --event-filter=page-faults
    assert_contains "$output" ";dl_main;"
}

@test "code with no frame pointers gets a note that names DWARF" {
    cc -O2 -fomit-frame-pointer -o calls "$ROOT/tests/workloads/calls.c"
    record -g ./calls
    run -0 collapse-perfdata
    assert_contains "$output" "built without frame pointers; record with --call-graph=dwarf"
    cc -O0 -o calls "$ROOT/tests/workloads/calls.c"
    record -g ./calls
    run -0 collapse-perfdata
    assert_lacks "$output" "frame pointers"
}

@test "DWARF stacks pass through a .debug_frame, a debug file's, and code with no tables" {
    untabled=(cc -O0 -fno-asynchronous-unwind-tables -o calls "$ROOT/tests/workloads/calls.c")
    assert_whole() {
        record --call-graph dwarf ./calls
        assert_contains "$(collapse-perfdata -q)" ";main;give_up;finish;expensive "
    }
    "${untabled[@]}"
    assert_whole
    "${untabled[@]}" -g -fomit-frame-pointer
    assert_whole
    objcopy --only-keep-debug calls calls.debug
    objcopy --strip-all --add-gnu-debuglink=calls.debug calls
    HOME=$PWD assert_whole # the cache has the binary from before
}
