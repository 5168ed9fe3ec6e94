#!/usr/bin/env bats
# collapse-live as an ordinary user: with the kernel's events confined to user code, and with none.
# The margins allow for a machine on which every thread waits for a CPU.

load common

setup_file() {
    OPEN=$(mktemp -d)
    export OPEN
    chmod 777 "$OPEN"
    cp "$BIN/collapse-live" "$OPEN"
    build() { cc -g -pthread -D_GNU_SOURCE "${@:3}" -o "$OPEN/$1" "$ROOT/tests/workloads/$2.c"; }
    build confine confine
    build planted planted -O2 -static || build planted planted -O2
    build framed planted -O0 -fno-omit-frame-pointer
    build waits waits -O1 -fno-omit-frame-pointer
}

teardown_file() {
    rm -r "$OPEN"
}

setup() {
    [ "$(uname -m)" = x86_64 ] || skip "only on x86-64 is a command stopped with no flag"
    cd "$(mktemp -d "$OPEN/XXXXXX")" && chmod 777 .
    PATH=$OPEN:$PATH
    AS_USER=(env)
    ((EUID)) || AS_USER=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    BOXED=("${AS_USER[@]}" confine perf)
    "${BOXED[@]}" collapse-live -q -- true >/dev/null || skip "ptrace is not allowed here"
}

teardown() {
    [ -z "$PID" ] || kill -KILL "$PID" 2>/dev/null || true
}

# usage: for_each_sampler FUNCTION
# Calls it with the words that run collapse-live in $LIVE.
for_each_sampler() {
    LIVE=("${BOXED[@]}" collapse-live)
    echo "-- through ptrace"
    "$1"
    LIVE=("${AS_USER[@]}" collapse-live)
    if "${LIVE[@]}" -q -e page-faults -- true >/dev/null 2>&1; then
        echo "-- beside the kernel's events"
        "$1"
    fi
}

# usage: record ARGUMENT...
record() {
    rm -f folded
    timeout 60 "${LIVE[@]}" -o folded "$@" >measured 2>notes
}

weight_of() {
    { grep -v '^#' folded | grep -E "$1" || true; } | total_weight
}

measured() {
    grep "^$1 " measured | total_weight
}

# usage: assert_percent LEAST PART WHOLE MOST
assert_percent() {
    (($3 > 0 && $1 * $3 <= 100 * $2 && 100 * $2 <= $4 * $3)) && return
    echo "$2 is not between $1 and $4% of $3" >&2
    cat folded notes >&2
    return 1
}

has_state() {
    [[ $(cut -d ' ' -f 3 "/proc/$1/stat") == "$2" ]]
}

is_deadlocked() {
    [ "$(cat "/proc/$PID"/task/*/stat | grep -c ') S ')" = 2 ]
}

start_deadlock() {
    "${AS_USER[@]}" waits deadlock 3>&- &
    PID=$!
    disown
    wait_for is_deadlocked
}

require_attaching() {
    ! grep -qs '[1-9]' /proc/sys/kernel/yama/ptrace_scope || skip "Yama hides running processes"
}

@test "three callers get their shares, and the sum is the time on the CPU" {
    LIVE=("${BOXED[@]}" collapse-live)
    record -- planted callers 1000
    assert_percent 35 "$(weight_of ';main;.*;large;')" "$(weight_of '')" 85
    assert_percent 10 "$(weight_of ';main;.*;medium;')" "$(weight_of '')" 55
    assert_percent 1 "$(weight_of ';main;.*;small;')" "$(weight_of '')" 28
    assert_percent 80 "$(weight_of '')" 1000000000 130
    assert_contains "$(<notes)" "sampled through ptrace"
    assert_contains "$(<folded)" "missing=kernel frames"
}

check_kernel_time() {
    for flag in --header --wall; do
        record "$flag" -- planted kernel 400
        grep -v '\[preempted\]\|\[blocked\]' folded >running && mv running folded
        assert_percent 50 "$(weight_of ';main;.*;reader;')" "$(weight_of '')" 100
        assert_percent 0 "$(weight_of ';compute;')" "$(weight_of '')" 25
    done
}

@test "time in the kernel counts on the stack that entered it" {
    for_each_sampler check_kernel_time
}

check_waits() {
    record --wall -- framed naps 1000
    assert_percent 70 "$(weight_of ';main;naps;slumber;')" "$(measured slumber)" 130
    for name in blink doze; do
        assert_percent 10 "$(weight_of ";main;naps;$name;")" "$(measured $name)" 300
    done
}

@test "waits, long and short, count on their own functions, though /proc gives no frame pointer" {
    for_each_sampler check_waits
}

@test "a kept recording folds as the live one did" {
    LIVE=("${BOXED[@]}" collapse-live)
    record --wall --keep data -- waits 3
    live=$(weight_of '^holder;.*;nap;.*\[blocked\]')
    collapse-perfdata -q --wall data >folded
    assert_percent 90 "$(weight_of '^holder;.*;nap;.*\[blocked\]')" "$live" 110
}

@test "forked workers are found, and so are orphans" {
    LIVE=("${BOXED[@]}" collapse-live)
    record -- sh -c '(planted forks 400 &) | cat'
    assert_percent 10 "$(weight_of '^planted;.*;main;.*;job;')" "$(measured job)" 250
}

check_deadlock() {
    record --ptrace --wall -p "$PID" -- sleep 0.2
    assert_percent 30 "$(weight_of '^stuck;.*;take_lock;.*\[blocked\]')" "$(weight_of '')" 70
}

@test "a thread that sleeps throughout has its user frames, with any rights" {
    require_attaching
    start_deadlock
    for_each_sampler check_deadlock
    LIVE=(collapse-live)
    check_deadlock
}

@test "no wait fails or ends early, no transfer is short, and no signal is lost" {
    LIVE=("${BOXED[@]}" collapse-live -F 5000)
    for mode in timeouts transfers signals; do
        record -- planted $mode "${DISTURB_MS:-700}"
        assert_equal "$mode: $(<measured)" "$mode: faults 0"
    done
}

check_status() {
    assert_equal "$(record -- sh -c 'planted callers 30; exit 7' || echo $?)" 7
    assert_equal "$(record -- sh -c 'kill -USR1 $$' || echo $?)" 138
}

@test "the exit status is the command's" {
    for_each_sampler check_status
}

# usage: start_job ARGUMENT...
# Records planted in a process group of its own, as a shell's job. Sets JOB and PID.
start_job() {
    set -m
    "${BOXED[@]}" collapse-live -q -F 3000 -o folded -- sh -c 'echo $$ >pid; exec planted "$@"' \
        sh "$@" >measured 3>&- &
    JOB=$!
    set +m
    wait_for test -s pid
    PID=$(<pid)
}

@test "a job that is suspended stops, and goes on" {
    start_job callers 100000
    kill -TSTP -- "-$JOB"
    wait_for has_state "$PID" T
    wait_for has_state "$JOB" T
    kill -CONT -- "-$JOB"
    wait_for has_state "$PID" R
    kill -TERM "$JOB"
    wait_for test -s folded
    assert_contains "$(<folded)" "# flamefold"
}

@test "after kill -9 of the profiler, the program runs on and loses no byte" {
    start_job transfers 700
    sleep 0.2
    kill -KILL "$JOB"
    wait_for test -s measured
    assert_equal "$(<measured)" "faults 0"
}

@test "a running process is stopped only under --ptrace, which the message names" {
    require_attaching
    start_deadlock
    run "${BOXED[@]}" collapse-live -p "$PID" -- true
    assert_equal "$status" 1
    assert_contains "$output" "add --ptrace"
}

@test "where ptrace is refused too, the message names the cause" {
    # LeakSanitizer itself needs ptrace.
    ASAN_OPTIONS=exitcode=99:detect_leaks=0 run "${AS_USER[@]}" confine all collapse-live -- true
    assert_equal "$status" 1
    assert_contains "$output" "a seccomp filter forbids ptrace"

    require_attaching
    "${AS_USER[@]}" confine tracer sleep 100 >pid 3>&- &
    wait_for test -s pid
    PID=$(<pid)
    run "${BOXED[@]}" collapse-live --ptrace -p "$PID" -- true
    assert_contains "$output" "has a debugger or tracer, process $!; detach that"
}

@test "a program that may not be traced counts under [unknown], with the cause" {
    ((EUID == 0)) || skip "only root can make a program that its user may not read"
    install -m 711 "$OPEN/planted" hidden
    LIVE=("${BOXED[@]}" collapse-live)
    record -- ./hidden callers 300
    assert_percent 70 "$(weight_of '^hidden;\[unknown\] ')" 300000000 130
    assert_contains "$(<notes)" "(hidden) is setuid or another user's; run as root"
}

# Every stop is one interval, so they are counted and not weighed.
@test "the sampler's own stops do not show as the program's waits" {
    LIVE=("${AS_USER[@]}" collapse-live)
    "${LIVE[@]}" -q -e page-faults -- true >/dev/null || skip "perf_event_open is not allowed here"
    record --wall --timestamps -- dd if=/dev/zero of=/dev/null bs=1 count=1000000
    intervals() { { grep -F "$1" folded || true; } | tr -cd '~' | wc -c; }
    (($(intervals '[unknown];[blocked]') <= 20 + $(intervals '[preempted]') / 8))
}

@test "processes that come and go between two samples count, with -p too" {
    "${AS_USER[@]}" bash -c 'touch ready; until [ -e go ]; do sleep 0.01; done
        for _ in {1..2500}; do /bin/true; done; times >used; touch over; exec sleep 60' 3>&- &
    PID=$!
    wait_for test -e ready
    LIVE=("${BOXED[@]}" collapse-live)
    "${LIVE[@]}" -q --ptrace -p "$PID" -- true >/dev/null || skip "running processes may not be traced here"
    record --ptrace -p "$PID" -- sh -c 'touch go; until [ -e over ]; do sleep 0.05; done'
    used=$(tr ms '  ' <used | awk '{ sum += $2 + $4 } END { printf "%.0f", sum * 1e9 }')
    assert_percent 80 "$(weight_of .)" "$used" 200
}
