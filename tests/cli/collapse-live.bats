#!/usr/bin/env bats
# collapse-live's events, targets, endings and limits, on a program whose counts are known.

load common

# Where an ordinary user can reach them.
setup_file() {
    OPEN=$(mktemp -d)
    export OPEN CROWD=$OPEN/crowd
    chmod 755 "$OPEN"
    cp "$BIN/collapse-live" "$OPEN"
    cc -O0 -g -fomit-frame-pointer -pthread -D_GNU_SOURCE -o "$CROWD" "$ROOT/tests/workloads/crowd.c"
}

teardown_file() {
    rm -r "$OPEN"
}

setup() {
    enter_empty_folder
    collapse-live -q -e page-faults -- true >/dev/null || skip "perf_event_open is not allowed here"
}

teardown() {
    touch go
}

require_event() {
    collapse-live -q -e "$1" -- true >/dev/null || skip "$1 cannot be recorded here"
}

# usage: weight_of REGEX [FILE]
weight_of() {
    { grep -v '^#' "${2:-folded}" || true; } | { grep -E "$1" || true; } | total_weight
}

# usage: assert_between LEAST ACTUAL MOST
assert_between() {
    (($1 <= $2 && $2 <= $3)) && return
    echo "$2 is not between $1 and $3" >&2
    return 1
}

lost_samples() {
    sed -n 's/^# flamefold missing=lost samples (\(.*\))/\1/p' folded | total_weight
}

# usage: start_crowd ARGUMENT...
# Sets PID.
start_crowd() {
    "$CROWD" "$@" 3>&- &
    PID=$!
    for _ in {1..2000}; do
        [ ! -e ready ] || return 0
        sleep 0.005
    done
    false
}

# usage: record_crowd FLAG...
# Lets the crowd go once it is being recorded. The recording ends with the crowd.
record_crowd() {
    collapse-live -o folded "$@" -- sh -c 'touch go; exec sleep 60'
}

is_gone() {
    [[ $(ps -o state= -p "$1") != [RSD]* ]]
}

# Copies of the stack so small that the buffers hold all of a test's samples, however busy we are.
SMALL=--call-graph=dwarf,512

@test "a command's CPU time is on its own stacks, with no perf and no frame pointers" {
    PATH=$BIN collapse-live -o folded -- "$CROWD" burn 300
    assert_equal "$(head -n3 folded)" "# flamefold unit=ns period=1003009
# flamefold program=crowd
# flamefold event=cpu-clock"
    assert_between 200 $(($(weight_of '^crowd;.*;main;burn[; ]') / 1000000 + $(lost_samples))) 450
}

@test "every page fault counts, and -c takes one in so many" {
    collapse-live -e page-faults $SMALL -- "$CROWD" faults >folded
    assert_equal "$(weight_of 'main;first_half;fault;touch ')" 4000
    assert_equal "$(weight_of 'main;second_half;fault;touch ')" 4000
    collapse-live -e faults -c 100 --samples -- "$CROWD" faults >folded
    assert_between 70 "$(weight_of ';touch ')" 90
}

# At 50 Hz, each of these programs ends long before its first sample.
@test "the time of processes that are too short for a sample is shown as such" {
    collapse-live -F 50 -o folded --keep data -- \
        sh -c 'for i in $(seq 100); do "$0" burn 5; done' "$CROWD" 2>notes
    assert_contains "$(cat notes)" "of the CPU time is [unsampled]"
    assert_between 400 $(($(weight_of ';\[unsampled\] ') / 1000000)) 5000
    assert_equal "$(weight_of unsampled <(collapse-perfdata -q data))" "$(weight_of unsampled)"
}

@test "-F sets the rate" {
    collapse-live -F 100 --samples -- "$CROWD" burn 300 >folded
    assert_between 20 "$(weight_of .)" 45
}

@test "every hit of a tracepoint counts, and perf reads its kept file" {
    require_event syscalls:sys_enter_getppid
    collapse-live -e syscalls:sys_enter_getppid --keep=data -- "$CROWD" calls >folded
    assert_equal "$(weight_of '^crowd;.*main;')" 500
    run -2 collapse-live -e syscalls:sys_enter_nothing -- touch ran
    assert_contains "$output" "there is no tracepoint syscalls:sys_enter_nothing"
    [ ! -e ran ]
    require_perf
    assert_equal "$(perf script -i data -F event -G | grep -c sys_enter_getppid)" 500
}

@test "samples that overflow the buffers are counted, and the rest are not scaled up" {
    # shellcheck disable=SC2016 # the recorder is the shell's parent
    run -0 collapse-live -o folded -e page-faults --mmap-pages=64K -- \
        sh -c 'kill -STOP $PPID; "$0" faults; kill -CONT $PPID; "$0" burn 100' "$CROWD"
    assert_contains "$output" "$(lost_samples) samples lost because a buffer was full"
    assert_between 7000 "$(lost_samples)" 9000
    assert_between 8000 $(($(lost_samples) + $(weight_of .))) 9000
}

@test "COMMAND keeps its input, its status and its limits, and its output stays out of the stacks" {
    ulimit -Sn 300
    run --separate-stderr -7 collapse-live -q -- sh -c 'cat; ulimit -n; exit 7' <<<typed
    # shellcheck disable=SC2154 # run sets it
    assert_equal "$stderr" $'typed\n300'
    assert_contains "${lines[0]}" "# flamefold unit=ns"
    assert_equal "$(collapse-live -q -o folded -- echo printed)" printed
    assert_lacks "$(collapse-live -q -o /dev/stdout -- echo printed)" printed
    # shellcheck disable=SC2016
    run -139 collapse-live -o folded -- sh -c 'ulimit -c 0; kill -SEGV $$'
}

@test "mistakes are reported before anything runs, and replace no file" {
    echo old >folded
    echo mine >notes
    echo 'touch ran' >script
    run -127 collapse-live -o folded -- no-such-program
    assert_contains "$output" "cannot run no-such-program: no such program"
    run -1 collapse-live -o missing/folded -- touch ran
    run -1 collapse-live -o folded -p 2147483647 -- touch ran
    assert_contains "$output" "no process has the pid"
    for flags in "-e cpu/event=60/" "-e cycles,faults" "-F 9 -c 9" -c9 "-p $$,x" "--wall -e faults" \
        --call-graph=lbr --interval=0 --keep=script --keep=./folded "-o new --keep=./new" "-o script" \
        "--kallsyms=notes --keep=notes" "--kallsyms=notes -o notes"; do
        # shellcheck disable=SC2086 # several words
        run -2 collapse-live -o folded $flags -- sh script
    done
    run -2 collapse-live sh script
    assert_equal "$(cat ./*)" $'old\nmine\ntouch ran'
    assert_equal "$(ls -A)" $'folded\nnotes\nscript'
}

@test "SIGINT, SIGTERM and SIGHUP end the recording and COMMAND, and the stacks are written" {
    for signal in INT TERM HUP; do
        # shellcheck disable=SC2016
        env --default-signal collapse-live -o folded -- \
            sh -c 'echo $$ >pid; "$0" burn 50; kill -"$1" $PPID; exec sleep 60' "$CROWD" $signal
        (($(weight_of ';burn[; ]') > 0))
        wait_for is_gone "$(cat pid)"
    done
}

@test "-p covers descendants, present and future, and ends when they do" {
    start_crowd family
    record_crowd -e page-faults $SMALL --pid -p "$PID"
    assert_equal "$(grep -c 'main;start_family;fault;touch 100$' folded)" 4
    wait "$PID"
}

@test "--no-children leaves descendants out, and -p takes pids as pgrep prints them" {
    start_crowd family
    # shellcheck disable=SC2046 # a word for each
    record_crowd -e page-faults $SMALL --no-children -p "$PID" $(pgrep -P "$PID") -p "$PID"$'\n'"$PID"
    assert_equal "$(weight_of ';touch ')" 200
}

@test "each of 2,000 threads counts once, though they start while we attach" {
    (($(ulimit -Hn) > 2100 * $(getconf _NPROCESSORS_ONLN))) || skip "ulimit -n is too low"
    start_crowd threads 2000
    ulimit -Sn 64
    record_crowd -e page-faults --call-graph=dwarf,256 -p "$PID"
    assert_equal "$(weight_of 'pass_gate;fault;touch ')" 4000
    wait "$PID"
}

@test "with too few descriptors it names the limit, and the target runs on" {
    start_crowd threads 100
    has_threads() { (($(find "/proc/$PID/task" -maxdepth 1 | wc -l) > 100)); }
    wait_for has_threads
    run -1 prlimit --nofile=64 collapse-live -p "$PID" -- true
    assert_contains "$output" "the limit is 64; raise ulimit -n"
    touch go
    wait "$PID"
}

@test "Ctrl-C leaves the process of -p running" {
    start_crowd family
    # shellcheck disable=SC2016
    collapse-live -o folded -p "$PID" -- sh -c 'kill -INT $PPID; exec sleep 60'
    touch go
    wait "$PID"
}

@test "an ordinary user with no locked memory gets whole stacks from small buffers" {
    # All recordings of a user share one allowance, so this test has a user of its own.
    ((EUID == 0)) || skip "only root can become another user"
    user=(setpriv --reuid=65533 --regid=65533 --clear-groups)
    "${user[@]}" "$OPEN/collapse-live" -e page-faults -- true >/dev/null || skip "users may not record"
    prlimit --memlock=0 "${user[@]}" "$OPEN/collapse-live" -- "$CROWD" burn 200 >folded
    (($(weight_of ';main;burn[; ]') > $(weight_of .) / 2))
    run -1 "${user[@]}" "$OPEN/collapse-live" -p 1 -- true
    assert_contains "$output" "root"
}

@test "a program that gains rights is counted as missing" {
    ((EUID == 0)) || skip "only root can give a program away"
    install -o 65534 -m 4755 "$(type -P id)" id
    [ "$(./id -u)" = 65534 ] || skip "setuid has no effect here"
    run -0 collapse-live -o folded -- sh -c './id; id'
    assert_contains "$output" "1 program left out for gaining rights"
    grep -q 'missing=setuid programs (1)' folded
}

@test "--interval writes while COMMAND runs, and the parts add up" {
    # shellcheck disable=SC2016,SC2094 # COMMAND waits for its own stacks
    timeout 60 collapse-live -e page-faults $SMALL --interval=20ms -- \
        sh -c '"$0" faults; until grep -q second_half folded; do sleep 0.05; done; "$0" faults' \
        "$CROWD" >folded
    assert_equal "$(weight_of ';touch ')" 16000
    (($(grep -c 'second_half;fault;touch ' folded) > 1))
}

@test "under --wall the parts have open waits, and add up to the kept recording" {
    require_event context-switches
    for flags in --header --timestamps; do
        # shellcheck disable=SC2016
        collapse-live --wall $flags --interval=30ms --keep=data -- sh -c '"$0" burn 100; sleep 0.2' "$CROWD" >parts
        folded-filter --no-timestamps parts >folded
        collapse-perfdata --wall data >whole
        (($(grep -c '^sleep;.*\[blocked\]' parts) > 1))
        assert_equal "$(weight_of .)" "$(weight_of . whole)"
        assert_equal "$(weight_of '\[blocked\]')" "$(weight_of '\[blocked\]' whole)"
        assert_between 150000000 "$(weight_of '^sleep;.*nanosleep.*\[blocked\]')" 20000000000
    done
}

@test "--wakers shows who ended a wait" {
    require_event sched:sched_waking
    collapse-live --off-cpu --wakers -- sh -c '(sleep 0.2; echo) | cat' >folded
    (($(weight_of '^cat;.*read.*\[blocked\];--;.*write_\[w\].*;sh_\[w\] ') > 0))
}

@test "a time namespace changes nothing, and another pid namespace's /proc is refused" {
    unshare --time --pid --fork true || skip "namespaces are not allowed here"
    for offset in -1 100000; do
        unshare --time --monotonic=$offset --fork collapse-live -q -- "$CROWD" burn 200 >folded
        assert_between 100 $(($(weight_of '^crowd;.*;main;burn[; ]') / 1000000)) 450
    done
    run -1 unshare --pid --fork collapse-live -p 1 -- true
    assert_contains "$output" "unshare --mount-proc"
}

@test "a note names a process that COMMAND leaves running" {
    # shellcheck disable=SC2016
    collapse-live -- sh -c 'sleep 100 >/dev/null 2>&1 3>&- & echo $! >pid; sleep 0.1' >folded 2>notes
    kill "$(<pid)"
    assert_contains "$(<notes)" "its process $(<pid) ("
    collapse-live -- sh -c 'sleep 0.05 & wait' >folded 2>notes
    assert_lacks "$(<notes)" "runs on"
}

@test "it ends, and ends COMMAND, when its reader has gone" {
    # shellcheck disable=SC2016
    timeout 60 collapse-live -- sh -c 'echo $$ >pid; exec sleep 100' | wait_for test -s pid
    wait_for is_gone "$(cat pid)"
}

@test "--keep's file is private, folds to the same stacks, and has perf's totals and build ids" {
    collapse-live -q --keep=data --timestamps -- "$CROWD" burn 200 >timed
    assert_equal "$(stat -c %a data)" 600
    diff <(collapse-perfdata -q --timestamps data | grep -v '^#') <(grep -v '^#' timed)

    require_perf
    folded-filter --no-timestamps timed >folded
    assert_contains "$(perf report -i data --stdio)" "Event count (approx.): $(weight_of .)"
    perf script -i data --no-inline | collapse-perf -q >perfs
    assert_equal "$(weight_of ';main;burn;step[; ]' perfs)" "$(weight_of ';main;burn;step[; ]')"
    assert_contains "$(perf buildid-list -i data)" "$(readelf -n "$CROWD" | awk '/Build ID/ { print $3 }') $CROWD"
}

@test "--keep has the kernel's frames of a sample in exec, which has no user frames" {
    collapse-live -q -F 20000 --keep=data -- sh -c 'for i in 1 2 3 4 5 6 7 8 9; do env true; done' >live
    grep -q ';load_elf_binary' live || skip "there are no kernel frames"
    diff <(collapse-perfdata -q data | grep ';load_elf_binary') <(grep ';load_elf_binary' live)
}

@test "a full disk costs the kept file and not the stacks, and --max-size ends the recording" {
    echo old >data
    run -1 prlimit --fsize=100000 collapse-live -e page-faults $SMALL -o folded --keep=data -- "$CROWD" faults
    assert_contains "$output" "cannot write data"
    assert_equal "$(weight_of ';touch ')" 8000
    assert_equal "$(cat data)" old
    assert_equal "$(ls -A)" $'data\nfolded'

    run -1 sh -c 'collapse-live -- true >/dev/full'
    assert_contains "$output" "No space left"
    timeout 60 collapse-live -o folded --keep=data --max-size=20K -- "$CROWD" burn 100000
    (($(weight_of ';burn[; ]') > 0))
}
