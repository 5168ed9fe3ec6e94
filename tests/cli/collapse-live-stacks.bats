#!/usr/bin/env bats
# The first command, `perf-to-svg -o FILE -- COMMAND`, with no other flag and no perf, on programs
# whose hot paths are known.
# shellcheck disable=SC2030,SC2031 # each test has its own STARTED

load common

SOURCES=$ROOT/tests/workloads/languages

setup() {
    enter_empty_folder
    collapse-live -q -e page-faults -- true >/dev/null || skip "perf_event_open is not allowed here"
    mkdir tools
    printf '#!/bin/sh\nexit 127\n' >tools/perf
    chmod +x tools/perf
    PATH=$PWD/tools:$PATH
    STARTED=()
}

teardown() {
    [ ${#STARTED[@]} = 0 ] || kill -KILL "${STARTED[@]}" || true
}

require() {
    command -v "$1" >/dev/null || skip "there is no $1"
}

# usage: draw ARGUMENT...
# Leaves what the picture shows in ./folded, and the notes in ./notes.
draw() {
    [ -x "$BIN/collapse-svg" ] || skip "collapse-svg is not built"
    perf-to-svg -o graph.svg "$@" >/dev/null 2>notes
    collapse-svg -q graph.svg | grep -v '^#' >folded
}

weight_of() {
    { grep -E "$1" folded || true; } | total_weight
}

# usage: assert_share LEAST MOST REGEX WHOLE_REGEX
assert_share() {
    local part whole
    part=$(weight_of "$3")
    whole=$(weight_of "$4")
    ((whole > 0 && 100 * part >= $1 * whole && 100 * part <= $2 * whole)) && return
    echo "$3 has $part of $whole, and not $1 to $2%:" >&2
    sort -k2 -nr folded | head -20 >&2
    return 1
}

# usage: assert_callers PATH_REGEX
# In the path, CALLER stands for the function between the root and the leaf.
assert_callers() {
    assert_share 95 100 "${1/CALLER/(large|medium|small)}" leaf
    assert_share 45 90 "${1/CALLER/large}" leaf
    assert_share 5 45 "${1/CALLER/medium}" leaf
    assert_share 1 35 "${1/CALLER/small}" leaf
}

# usage: start COMMAND...
# Runs it until the test ends, and waits for its first line.
start() {
    "$@" >started 3>&- &
    STARTED+=("$!")
    disown
    wait_for test -s started
}

@test "C keeps the caller of a leaf that has no frame: with frame pointers, tables or both" {
    for flags in -fomit-frame-pointer -fno-omit-frame-pointer \
        "-fno-omit-frame-pointer -fno-asynchronous-unwind-tables"; do
        # shellcheck disable=SC2086 # several words
        cc -O2 $flags -o callers "$SOURCES/callers.c"
        draw -- ./callers
        assert_callers '^callers;_start;.*;main;descend;CALLER;leaf'
    done
}

@test "samples in prologues and epilogues have their callers" {
    echo 'int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
        int main(void) { return !fib(37); }' >fib.c
    cc -O0 -o fib fib.c
    draw -- ./fib
    assert_share 99 100 '^fib;_start;.*;main;fib' ';fib'
}

@test "21 KB of stack reach main, with no frame pointers" {
    cc -O2 -fomit-frame-pointer -o callers "$SOURCES/callers.c"
    draw -- ./callers 21
    assert_callers '^callers;_start;.*;main;(descend;){22}CALLER;leaf'
}

@test "beyond the copy frame pointers lead on, and without them the stack stands on [unknown]" {
    cc -O2 -fno-omit-frame-pointer -o callers "$SOURCES/callers.c"
    draw -- ./callers 100
    assert_callers '^callers;[^[].*;main;(descend;){101}CALLER;leaf'
    cc -O2 -fomit-frame-pointer -o callers "$SOURCES/callers.c"
    draw -- ./callers 100
    assert_callers '^callers;\[unknown\];(descend;)+CALLER;leaf'
    assert_contains "$(cat notes)" "samples with more stack than was copied"
    assert_contains "$(cat graph.svg)" "cut stacks"
}

@test "a program keeps its names when cp writes over it, and the next one gets its own" {
    cc -O2 -Wl,--build-id=none -o app "$SOURCES/callers.c"
    cc -O2 -Wl,--build-id=none -Dleaf=second -o next "$SOURCES/callers.c"
    # shellcheck disable=SC2094 # the command waits until the recorder has opened the program
    timeout 20 collapse-live -q --interval=50ms -- sh -c 'seen() { until grep -q "$1" folded; do sleep 0.02; done; }
        ./app; seen leaf; ./app; cp next app; ./app; seen second' >folded
    assert_share 10 70 ';main;descend;.*;second' '^app;.*;main;'
    assert_share 30 90 ';main;descend;.*;leaf' '^app;.*;main;'
}

@test "every page fault counts" {
    cat >faults.c <<'END'
#include <sys/mman.h>
static void touch(void)
{
    char *pages = mmap(0, 4000L << 16, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, 4000L << 16, MADV_NOHUGEPAGE);
    for (long i = 0; i < 4000; i++)
        pages[i << 16] = 1;
}
static void first(void) { touch(); }
static void second(void) { touch(); }
int main(void) { first(); second(); }
END
    cc -O0 -o faults faults.c
    draw -e page-faults -- ./faults
    ! grep -q lost notes || skip "the machine is too busy to record every fault"
    assert_equal "$(weight_of ';first;touch ') $(weight_of ';second;touch ')" "4000 4000"
}

@test "-p on a master shows its workers" {
    cc -O2 -o callers "$SOURCES/callers.c"
    start setsid sh -c 'while ./callers; do echo; done & while ./callers; do :; done & wait'
    STARTED+=("-${STARTED[0]}")
    draw -p "${STARTED[0]}" -- sh -c 'n=$(wc -l <started); until [ $(wc -l <started) -gt $((n + 1)) ]; do sleep 0.05; done'
    assert_share 50 100 ';main;descend;' .
}

@test "Go" {
    require go
    GOCACHE=${GOCACHE:-$BATS_FILE_TMPDIR/cache} go build -o callers "$SOURCES/callers.go"
    draw -- ./callers
    assert_callers '^callers;runtime.goexit.*;main.main;main.CALLER;main.leaf'
    collapse-live -q --wall -- ./callers >waits
    grep -q '^callers;runtime.mstart.abi0;.*;runtime.sysmon;' waits
    assert_lacks "$(<waits)" "[unknown];runtime.mcall"
}

@test "Rust" {
    require rustc
    rustc -O -o callers "$SOURCES/callers.rs" || skip "rustc cannot build here"
    draw -- ./callers
    assert_callers '^callers;_start;.*;callers::main;callers::CALLER;callers::leaf'
}

@test "a node script has its names and its callers, and leaves no files" {
    require node
    printf '#!/usr/bin/env node\nfs = require("fs"); fs.writeFileSync("pid", `${process.pid}`);\n' >app
    tail -n +2 "$SOURCES/callers.js" >>app
    chmod +x app
    draw -- ./app
    assert_callers '^node[^;]*;_start;.*;JS:.CALLER [^;]*;JS:.leaf '
    assert_contains "$(cat notes)" "set NODE_OPTIONS"
    [ ! -e "/tmp/perf-$(cat pid).map" ]
    assert_equal "$(find . -name '*v8.log')" ""

    draw --keep=data -- ./app
    assert_contains "$(collapse-perfdata -q data)" "leaf $PWD/app"
    rm "/tmp/perf-$(cat pid).map"
    draw --no-runtime -- ./app
    assert_equal "$(weight_of JS:)" 0
    assert_contains "$(cat notes)" "run node with --perf-basic-prof"
}

@test "Python 3.12 and later have their functions, and an older one gets advice" {
    require python3
    draw -- "$SOURCES/callers.py"
    if python3 -c 'import sys; sys.exit(sys.version_info < (3, 12))'; then
        assert_callers '^[^;]*;_start;.*;py::<module>:.*;py::CALLER:.*;py::leaf:'
    else
        assert_share 90 100 '^[^;]*;_start;.*;_PyEval_EvalFrameDefault' _PyEval_EvalFrameDefault
        assert_contains "$(cat notes)" "py-spy"
    fi
}

require_java() {
    require javac
    (($(javac -version 2>&1 | grep -oE '[0-9]+' | head -1) >= 17)) || skip "a perf map needs Java 17"
}

@test "a Java lock shows the method that waits for it" {
    require_java
    javac -d . "$SOURCES/Lock.java"
    draw --wall -- java -Xbatch Lock 1000
    assert_share 30 100 '^worker;.*start_thread;.*;void Lock\..*ObjectMonitor::enter;.*\[blocked\]' \
        '^worker;.*ObjectMonitor::enter;.*\[blocked\]'
}

@test "a running JVM is asked for its names, and runs on" {
    require_java
    javac -d . "$SOURCES/Lock.java"
    start java -Xbatch Lock 100000
    draw -p "${STARTED[0]}" -- sleep 0.5
    assert_share 50 100 '^worker;.*void Lock\.' '^worker;'
    [ ! -e "/tmp/perf-${STARTED[0]}.map" ]
    kill -0 "${STARTED[0]}"
}

@test "a JVM whose container ends with it has its names" {
    require_java
    unshare --mount --pid --fork true || skip "namespaces are not allowed here"
    javac -d . "$SOURCES/Lock.java"
    draw -- unshare --mount --pid --fork --mount-proc sh -c 'exec 5<Lock.class; mount -t tmpfs none /tmp
        cd /tmp; cat <&5 >Lock.class; exec java -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit Lock 700'
    assert_share 30 100 '^worker;.*void Lock\.' '^worker;'
}
