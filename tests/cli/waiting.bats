#!/usr/bin/env bats
# The waiting stage, through small scripts of perf's text whose times can be added up by hand.

load common

# Makes perf script's text of lines such as "15 a cs main read": the time in ms, the thread, what
# happened, and the stack from its root. The threads a, b and c have the ids 1, 2 and 3. A time
# such as "15@1" is on that CPU, and others are on CPU 0.
perf_text() {
    awk 'function id(name) { return name == "idle" ? 0 : index("abc", name) }
        function record(text) { print head "PERF_RECORD_" text }
        function sample(text, first) {
            print head text
            for (i = NF; i >= first; i--)
                print "\t10 " $i " (/bin/job)"
            print ""
        }
        { split($1, when, "@") }
        { head = sprintf("%s %5d [%03d] %.6f: ", $2, id($2), when[2], $1 == "-" ? 0 : 100 + when[1] / 1000) }
        $3 == "in" { record("SWITCH IN         ") }
        $3 == "out" { record("SWITCH OUT " $4) }
        $3 == "lost" { record("LOST lost 12") }
        $3 == "exists" { record("COMM: " $2 ":1/" id($2)) }
        $3 == "fork" { record("FORK(1:" id($4) "):(1:" id($2) ")") }
        $3 == "exit" { record("EXIT(1:" id($2) "):(0:0)") }
        $3 == "exec" { record("COMM exec: " $2 ":1/" id($2)) }
        $3 == "cs" { sample("1 context-switches/period=1/:", 4) }
        $3 ~ /^((cycles|cpu-clock)(:u)?|context-switches|page-faults|offcpu-time)$/ { sample($4 " " $3 ":", 5) }
        $3 == "wake" { sample("sched:sched_waking: comm=" $4 " pid=" id($4) " prio=120 target_cpu=000", 5) }
        $3 == "switch" {
            sample("sched:sched_switch: prev_comm=" $2 " prev_pid=" id($2) " prev_prio=120 prev_state=" \
                $4 " ==> next_comm=" $5 " next_pid=" id($5) " next_prio=120", 6)
        }'
}

# usage: weigh FLAGS EVENT...
# Sets $output to the folded lines, in ms and with commas between them, and $stderr.
weigh() {
    local flags=$1
    shift
    printf '%s\n' "$@" | perf_text >in.txt
    # shellcheck disable=SC2086 # several words
    run -0 --separate-stderr collapse-perf $flags in.txt
    output=$(awk '/^[^#]/ { $NF /= 1e6; printf "%s%s", count++ ? ", " : "", $0 }' <<<"$output")
}

@test "a wait counts on the stack with which the thread left, as blocked or preempted" {
    weigh --off-cpu "0 a cpu-clock 1000 main" "2 a cs main read" "2 a out" "12 a in" \
        "13 a cs main" "13 a out preempt" "16 a in" "17 a out" "22 a in"
    assert_equal "$output" "a;[unknown];[blocked] 5, a;main;[preempted] 3, a;main;read;[blocked] 10"
    assert_equal "$stderr" ""
    assert_contains "$(collapse-perf --off-cpu in.txt | flamegraph)" "all (18,000,000 ns, 100%)"
}

@test "--wall shares the time on the CPU by period, in ns even from cycles" {
    weigh --wall "0 a cycles 300 main f" "4 a out" "14 a in" "16 a cycles 100 main g" "18 a exit" \
        "18 b cycles 5 main"
    assert_equal "$output" "a;[unknown];[blocked] 10, a;main;f 6, a;main;g 2, b;main 18"
}

@test "rounding loses no nanosecond" {
    weigh --wall "0 a cycles 1 f" "0 a cycles 1 g" "0 a cycles 1 h" "1 a out"
    assert_equal "$(collapse-perf --wall in.txt | grep -v '^#' | total_weight)" 1000000
}

@test "a thread's lines add up to its lifetime, from its fork or the start to its exit or the end" {
    weigh "--wall --tid" "- a exists" "- c exists" "0 a cpu-clock 1 main" "5 a fork b" "7 b in" \
        "10 b exit" "11 a cs main join" "11 a out" "11 b out" "20 idle cpu-clock 1 halt"
    assert_equal "$output" "a-?/1;main 11, a-?/1;main;join;[blocked] 9, b-?/2;[unknown] 3, \
b-?/2;[unknown];[preempted] 2, c-?/3;[unknown];[blocked] 20"
    assert_equal "$stderr" ""
}

@test "a thread's id may be used again" {
    weigh --wall "0 a fork b" "0 b in" "2 b exit" "10 a fork b" "10 b in" "13 b exit"
    assert_equal "$output" "b;[unknown] 5"
}

@test "a thread that calls exec goes on under its process's id alone" {
    weigh --wall "0 a fork b" "0 a out" "0 b in" "3 a in" "3 a exit" "4 a exec" "5 a out" "100 a in"
    assert_equal "$output" "a;[unknown] 1, a;[unknown];[blocked] 98, b;[unknown] 4"
}

@test "children that are not recorded get no wait" {
    weigh --off-cpu "0 a fork b" "1 a cs f" "1 a out" "50 a in"
    assert_equal "$output" "a;f;[blocked] 49"
    assert_contains "$stderr" "1 new thread left out because none is seen to run"

    weigh --off-cpu "0 a fork b" "0 b in" "1 b exit" "2 a fork c" "5 a exit"
    assert_equal "$output" "a;[unknown];[preempted] 3"
}

@test "time in the kernel is not shared among user stacks" {
    weigh --wall "0 a in" "10 a cpu-clock:u 10000000 f" "70 a cpu-clock:u 10000000 g" "100 a exit"
    assert_equal "$output" "a;[kernel] 80, a;f 10, a;g 10"
    weigh --wall "0 a cpu-clock:u 25000000 f" "100 a exit" "100 a out"
    assert_equal "$output" "a;[kernel] 75, a;f 25"
    assert_contains "$stderr" "about 75% of the running time was in the kernel"
    weigh --wall "0 a cpu-clock:u 95000000 f" "100 a exit" "100 a out"
    assert_equal "$stderr" ""
}

@test "cycles in user code share no time, unless they are asked for" {
    recording=("0 a in" "10 a cycles:u 1000 f" "70 a cycles:u 3000 g" "80 a out" "90 a in" "100 a exit")
    weigh --wall "${recording[@]}"
    assert_equal "$output" "a;[unknown] 90, a;[unknown];[blocked] 10"
    assert_contains "$stderr" "2 samples left out because cycles in user code"
    weigh "--wall --event-filter=cycles" "${recording[@]}"
    assert_equal "$output" "a;[unknown];[blocked] 10, a;f 22.5, a;g 67.5"
    weigh --wall "${recording[@]:0:3}" "75 a cpu-clock:u 90000000 h" "${recording[@]:3}"
    assert_equal "$output" "a;[unknown];[blocked] 10, a;h 90"
}

@test "with no task events, a thread counts from its first switch, and running ends at the thread's last record" {
    weigh --wall "0 a cpu-clock 1 main" "4 b in" "6 b cpu-clock 1 job" "20 a out"
    assert_equal "$output" "a;main 20, b;job 2"
    assert_contains "$stderr" "1 thread counted only from the first switch"
    assert_contains "$stderr" "--show-task-events"
}

@test "with no task events, a thread that leaves the CPU for good does not wait" {
    weigh --off-cpu "0 a cs do_exit do_task_dead" "0 a out" "1 b cs nap" "1 b out" "9 c cycles 1 f"
    assert_equal "$output" "b;nap;[blocked] 8"
}

@test "samples that perf prints late, with their deferred chains, keep their own waits" {
    weigh "--off-cpu --wakers" "- a exists" "0 a out" "50 a in" "0 a cs main slow" "49 b wake a main late" \
        "51 a out" "53 a in" "54 a out" "57 a in" "51 a cs main quick" "54 a cs main again"
    assert_equal "$output" "a;main;again;[blocked] 3, a;main;quick;[blocked] 2, \
a;main;slow;[blocked];--;late_[w];main_[w];b_[w] 50"
    assert_equal "$stderr" ""

    weigh --off-cpu "0 idle switch R a" "9 idle switch R a" "2 a switch S idle read" "10 a switch X idle"
    assert_equal "$output" "a;read;[blocked] 7"
}

@test "a late sample finds its wait after any number of other events" {
    { echo "0 a out" && seq -f '%g b cycles 1 f' 2000 && echo "2001 a in" && echo "0 a cs main read"; } |
        perf_text >in.txt
    run -0 collapse-perf --off-cpu in.txt
    assert_equal "${lines[-1]}" "a;main;read;[blocked] 2001000000"
}

@test "a switch with no partner makes no wait" {
    weigh --off-cpu "0 a cs f" "0 a out" "10 a cs g" "10 a out" "12 a in" "30 a in"
    assert_equal "$output" "a;g;[blocked] 2"
    assert_contains "$stderr" "2 intervals left out because a switch has no partner (first at in.txt:5)"

    weigh --off-cpu "0 a out" "5 a cpu-clock 1 f" "10 a in" "11 a out" "20 a exit"
    assert_equal "$output" ""
    assert_contains "$stderr" "2 intervals left out"
}

@test "a sample in the midst of a switch is no missing switch" {
    weigh --wall "0 a out" "0.002 a cycles 1 schedule" "9.998 a cycles 1 schedule" "10 a in" "11 a exit"
    assert_equal "$output" "a;[unknown];[blocked] 10, a;schedule 1"
    assert_lacks "$stderr" "partner"
}

@test "switches with no stacks, or with stacks for only some, are noted" {
    weigh --off-cpu "0 a out" "5 a in"
    assert_contains "$stderr" "no switch has a stack"
    assert_lacks "$stderr" "no samples"
    weigh --off-cpu "0 a context-switches 7 f" "0 a out" "5 a in"
    assert_contains "$stderr" "1 sample of the scheduler standing for several events"
}

@test "a wait across lost records is left out" {
    weigh --off-cpu "0 a cs f" "0 a out" "5 b lost" "10 a in" "11 a cs g" "11 a out" "14 a in"
    assert_equal "$output" "a;g;[blocked] 3"
    assert_contains "$stderr" "1 wait left out because records were lost meanwhile"
    assert_lacks "$stderr" "partner"
}

@test "so is one that ends on another CPU before the loss is reported" {
    weigh --off-cpu "0 a cs f" "0 a out" "2 a in" "3@1 b in" "4 a cs g" "4 a out" "8 a in" \
        "9@1 b lost" "11 a cs h" "11 a out" "14 a in"
    assert_equal "$output" "a;f;[blocked] 2, a;h;[blocked] 3"
    assert_contains "$stderr" "1 wait left out because records were lost meanwhile"
}

@test "sched_switch alone serves where it is of the whole system, and idle counts nothing" {
    weigh --wall "0 idle switch R a" "1 a cpu-clock 1 f" "3 a switch D b f read" \
        "4 b switch R+ idle g" "6 idle switch R b" "7 b switch X a exit" "9 a switch S idle f poll" \
        "20 idle cpu-clock 1 halt"
    assert_equal "$output" "a;f 5, a;f;poll;[blocked] 11, a;f;read;[blocked] 4, b;[unknown] 2, \
b;g;[preempted] 2"
}

@test "beside switch records, sched_switch gives the stack and brings in no other task" {
    weigh --off-cpu "0 a switch S c f" "0 a out" "5 a in" "6 a switch R c g" "6 a out preempt" "8 a in"
    assert_equal "$output" "a;f;[blocked] 5, a;g;[preempted] 2"
    assert_equal "$stderr" ""
}

@test "--wakers goes on with the waker's stack, innermost first" {
    weigh "--off-cpu --wakers" "0 b wake a stale" "0 a cs main lock" "0 a out" \
        "4 b wake a main unlock" "5 a in" "6 a cs main nap" "6 a out" "9 a in"
    assert_equal "$output" "a;main;lock;[blocked];--;unlock_[w];main_[w];b_[w] 5, a;main;nap;[blocked] 3"

    weigh "--off-cpu --wakers" "0 a out" "5 a in"
    assert_contains "$stderr" "add -e sched:sched_waking"
}

@test "perf record --off-cpu has measured the waits itself" {
    local events=("0 a cpu-clock 2000000 f" "9 a offcpu-time 7000000 g" "18446743969000 a offcpu-time 1000000 g")
    weigh --off-cpu "${events[@]}"
    assert_equal "$output" "a;g;[blocked] 8"
    weigh --wall "${events[@]}"
    assert_equal "$output" "a;f 2, a;g;[blocked] 8"
}

@test "a loss cancels no wait that perf has measured" {
    weigh --off-cpu "3@1 b cpu-clock 1000 spin" "8 a offcpu-time 4000000 main read" "9@1 b lost"
    assert_equal "$output" "a;main;read;[blocked] 4"
}

@test "only an event that measures the CPU shares its time, unless another is named" {
    local events=("0 a page-faults 1 touch" "1 a cycles 1 spin" "4 a out")
    weigh --wall "${events[@]}"
    assert_equal "$output" "a;spin 4"
    assert_contains "$stderr" "1 sample left out for being of an event that does not measure"
    weigh "--wall --event-filter=page-faults" "${events[@]}"
    assert_equal "$output" "a;touch 4"
}

@test "--timestamps keeps waits as spans, and changes no weight" {
    weigh --wall "0 a cycles 1 f" "1 a cycles 2 g" "2 a cycles 4 f" "4 a cs read" "4 a out" \
        "4 b in" "9 b out preempt" "14 a in" "15 a exit"
    collapse-perf --wall --timestamps in.txt >timed 2>notes
    assert_equal "$(cat notes)" ""
    diff <(collapse-perf --wall in.txt) <(folded-filter --no-timestamps --header timed)
    assert_equal "$(folded-filter --since=+6ms --until=+10ms --no-timestamps timed | grep -v '^#')" \
        "a;read;[blocked] 4000000
b;[unknown] 3000000
b;[unknown];[preempted] 1000000"
}

@test "each file is a recording of its own" {
    weigh --off-cpu "0 a in" "1 a out" "5 b cycles 1 f"
    run -0 collapse-perf -q --off-cpu in.txt in.txt
    assert_equal "${lines[-1]}" "a;[unknown];[blocked] 8000000"
}

@test "with no switches it exits 2, with the line to record" {
    run -2 collapse-perf --wall "$SAMPLES/perf-script.txt"
    assert_contains "$output" "perf record -e cpu-clock/freq=997/ -e context-switches/period=1/ --switch-events"
    assert_contains "$output" "perf script --show-switch-events"

    printf '%s\n' {0,5,9}" a switch S c f" | perf_text >in.txt
    run -2 collapse-perf --off-cpu in.txt
    assert_contains "$output" "not recorded for the whole system"
    run -2 collapse-perf --off-cpu <<<"a  1 PERF_RECORD_SWITCH OUT"
    assert_contains "$output" "print time and tid"
    run -0 collapse-perf --off-cpu /dev/null
}

@test "flags that do not go together" {
    for flags in "--wakers" "--wall --off-cpu" "--wall --samples" "--off-cpu --timeline"; do
        # shellcheck disable=SC2086 # several words
        run -2 collapse-perf $flags /dev/null
    done
}

@test "--colors=wall makes a frame as blue as the share of it that waits" {
    printf '%s\n' 'a;busy 2' 'a;mixed 1' 'a;mixed;[preempted] 1' 'a;idle;[blocked];--;waker_[w] 2' >in.folded
    blue_of() { grep -A1 "<title>$1 (" out.svg | grep -om1 'rgb([0-9,]*)' | tr -d ')' | cut -d, -f3; }
    for flags in --inverted --reverse; do
        flamegraph --colors=wall "$flags" in.folded >out.svg
        assert_equal "$(blue_of idle)" 255
        (($(blue_of waker) >= 170 && $(blue_of waker) <= 200)) # a waker is green
        [ "$(blue_of busy)" -le 70 ]
    done
    flamegraph --colors=wall in.folded >out.svg
    for half in mixed a all; do
        (($(blue_of $half) >= 157 && $(blue_of $half) <= 163))
    done
}
