#!/usr/bin/env bats

load common

# usage: build_spin OUTPUT [FLAG...]
build_spin() {
    cc -O1 -g -fno-omit-frame-pointer "$CASES/perf/spin.c" -o "$@"
}

# usage: inlined_sample BINARY
# A sample whose address lies in `mix`, but is printed as a run-time address would be.
inlined_sample() {
    local start offset
    start=$((0x$(nm "$1" | awk '$3 == "scan" { print $1 }')))
    for ((offset = 0; offset < 100; offset++)); do
        [ "$(addr2line -f -e "$1" "$(printf %x $((start + offset)))" | head -n 1)" != mix ] || break
    done
    printf 'spin 1 1.0: 5 cycles:\n\t7f0000001000 scan+0x%x (%s)\n' "$offset" "$PWD/$1"
}

@test "every case gives its known answer" {
    assert_cases collapse-perf perf perf
}

@test "clean input prints no note, and -v adds totals" {
    run --separate-stderr -0 collapse-perf "$CASES/perf/baseline.perf"
    assert_equal "$stderr" ""
    run --separate-stderr -0 collapse-perf -v "$CASES/perf/baseline.perf"
    assert_contains "$stderr" "read 6 samples in 28 lines"
    assert_contains "$stderr" "wrote 5 lines with a total weight of 6000000036"
}

@test "other events are reported with the flag that keeps them, unless -q" {
    run --separate-stderr -0 collapse-perf <"$CASES/perf/first-event-only.perf"
    assert_contains "$stderr" \
        "1 sample of the event instructions:u left out (at stdin:5); --event-filter=instructions:u"
    run --separate-stderr -0 collapse-perf -q <"$CASES/perf/first-event-only.perf"
    assert_equal "$stderr" ""
}

@test "a filter that matches nothing says so and names the events" {
    run --separate-stderr -0 collapse-perf --event-filter=cycles "$CASES/perf/baseline.perf"
    assert_equal "$output" ""
    assert_contains "$stderr" "no sample is of the event cycles"
    assert_contains "$stderr" "--event-filter=cpu-clock"
}

@test "lines that are no samples are counted" {
    run --separate-stderr -0 collapse-perf <"$CASES/perf/noise-lines.perf"
    assert_contains "$stderr" "3 lines left out for being neither a sample nor a frame (first at stdin:1)"
}

@test "a profile with few symbols says how to get them" {
    run --separate-stderr -0 collapse-perf "$CASES/perf/fields-no-sym-no-event.perf"
    assert_contains "$stderr" "100% of the weight ends in frames with no symbol; install the debug"
}

@test "--samples weighs each sample 1" {
    assert_equal "$(collapse-perf --samples "$CASES/perf/baseline.perf" | total_weight)" 6
}

@test "the Node recipe keeps paths whole" {
    printf '%s\n' 'node 1 1.0: 4 cycles:' \
        $'\t10 LazyCompile:*render /srv/(shop)/a.js:12+0x1 (/tmp/perf-1.map)' \
        $'\t20 Builtin:Call+0x2 (/tmp/perf-1.map)' \
        $'\t30 LazyCompile:~ /srv/b.js:1+0x3 (/tmp/perf-1.map)' \
        $'\t40 v8::internal::Run+0x4 (/bin/node)' $'\t50 [unknown] ([unknown])' |
        grep -Ev '( __libc_start| v8::internal::| Builtin:|\[unknown\])' |
        sed 's/ LazyCompile:[*~]\?/ /' | collapse-perf >out
    assert_equal "$(cat out)" "node;/srv/b.js:1;render /srv/(shop)/a.js:12 4"
}

@test "deferred chains find their samples across the blocks of threads" {
    awk 'function sample(tid, cookie) {
            printf "app %d 1.0: 1 cycles:\n\t10 sys (k)\n\t%x (cookie) ([unknown])\n\n", tid, cookie
        }
        function chain(tid, cookie, name) {
            printf "app %d 1.0: DEFERRED CALLCHAIN [cookie: %x]\n\t20 %s (/app)\n\n", tid, cookie, name
        }
        BEGIN {
            for (i = 2; i < 40002; i++) { sample(1, 1); sample(2, i); chain(2, i, "often") }
            chain(1, 1, "once")
        }' >in.txt
    for threads in 1 3; do
        run -0 collapse-perf -n $threads in.txt
        assert_equal "$output" $'app;often;sys 40000\napp;once;sys 40000'
    done
}

@test "a cut line is reported" {
    run --separate-stderr -0 collapse-perf <<<$'a 1 1.0: e:\n\t10 main (/usr/bi'
    assert_contains "$stderr" "1 line cut short"
}

@test "a tracepoint with no chains gets a note, whose advice brings them back" {
    run --separate-stderr -0 collapse-perf <<<'a 1/1 [000] 1.0: sched:sched_switch: prev_comm=a'
    assert_contains "$stderr" "no sample of sched:sched_switch has a call chain"
    local fields=${stderr##*-F }
    require_perf
    record_with_perf -g -e syscalls:sys_enter_getppid -o perf.data sh -c : || skip "no tracepoints"
    perf script -F "$fields" | collapse-perf --pid >out
    grep -qE '^sh-[0-9]+;.*getppid' out
}

@test "--inline asks addr2line, and no shell sees the path" {
    build_spin 'my $(spin); x'
    inlined_sample 'my $(spin); x' >in.txt
    assert_equal "$(collapse-perf --inline in.txt)" "spin;scan;mix 5"
    run -0 collapse-perf --inline --context in.txt
    [[ $output =~ ^spin\;scan:spin.c:15\;mix:spin.c:[67]\ 5$ ]]
}

@test "--inline starts one addr2line for a module" {
    build_spin spin
    mkdir tools
    printf '#!/bin/sh\necho started >>starts\nexec %s "$@"\n' "$(command -v addr2line)" >tools/addr2line
    chmod +x tools/addr2line
    for address in 1 2 3; do
        printf 'spin 1 1.0: cycles:\n\t%s main+0x%s (%s)\n' $address $address "$PWD/spin"
    done >in.txt
    assert_equal "$(PATH=tools:$PATH collapse-perf --inline in.txt)" "spin;main 3"
    assert_equal "$(cat starts)" started
}

@test "a caller is named by its call, however the program was linked and printed" {
    require_perf
    local main='main:call\.c:18'
    for link in -pie -no-pie -fuse-ld=lld; do
        cc -O0 -g $link "$CASES/perf/call.c" -o call || skip "cc cannot link with $link"
        record_with_perf -g -e cpu-clock:u -o perf.data ./call
        for print in --inline --no-inline; do
            perf script $print -F +srcline >in.txt
            collapse-perf --inline in.txt | grep -q ';main;expensive [0-9]*$'
            sed 's/+0x[0-9a-f]* / /' in.txt | collapse-perf --inline | grep -q ';main;expensive [0-9]*$'
            for flags in --srcline '--inline --context' '--inline --srcline'; do
                # shellcheck disable=SC2086
                collapse-perf $flags in.txt | grep -qE ";$main;expensive:call\.c:1[23] [0-9]+$"
            done
        done
        collapse-perf --inline --context --full-paths in.txt | grep -qF "main:$CASES/perf/call.c:18;"
    done
}

@test "perf's inlined frames give way, and its lines stay where the binary is another" {
    cc -O0 -g "$CASES/perf/call.c" -o call
    local offset
    for ((offset = 0; offset < 100; offset++)); do
        printf 'call 1 1.0: e:\n\t7f00 main+0x%x (%s)\n' $offset "$PWD/call" >in.txt
        [ "$(collapse-perf --inline in.txt)" != "call;main;cheap_log 1" ] || break
    done
    printf '%b\n' 'call 1 1.0: e:' '\t10 leaf+0x1 ([vdso])' '\t7f00 cheap_log+0x4 (inlined)' \
        '  call.c:7 (inlined)' "\t7f00 main+0x$(printf %x $offset) ($PWD/call)" '  call.c:19' >in.txt
    assert_equal "$(collapse-perf --inline in.txt)" "call;main;leaf 1"
    assert_equal "$(collapse-perf --srcline in.txt)" "call;main:call.c:18;leaf 1"
    assert_equal "$(sed s/:19/:99/ in.txt | collapse-perf --srcline)" \
        "call;main:call.c:99;cheap_log:call.c:7;leaf 1"
    run -0 env PATH="$BIN" collapse-perf --srcline in.txt
    assert_equal "$output" "call;main:call.c:19;cheap_log:call.c:7;leaf 1"
}

@test "--inline reads more modules than it may open files" {
    build_spin spin
    inlined_sample spin >sample
    for i in {1..24} 1; do
        ln -f spin "spin$i"
        sed "s|spin)|spin$i)|; s/7f0000001000/7f000000$RANDOM/" sample
    done >in.txt
    run -0 bash -c 'ulimit -n 16; collapse-perf --inline in.txt'
    assert_equal "$output" "spin;scan;mix 125"
}

@test "--inline keeps the frames of a module that it cannot read, and says so" {
    echo text >notes
    printf 'a 1 1.0: e:\n\t10 f+0x1 (/no/such/file)\n\t20 g+0x1 (%s)\n' "$PWD/notes" >in.txt
    run --separate-stderr -0 collapse-perf --inline in.txt
    assert_equal "$output" "a;g;f 1"
    assert_contains "$stderr" "2 modules that addr2line cannot read"
}

@test "--inline with no addr2line names the package" {
    printf 'a 1 1.0: e:\n\t10 f+0x1 (/bin/sh)\n' >in.txt
    run -1 env PATH="$BIN" collapse-perf --inline in.txt
    assert_contains "$output" binutils
}

@test "a real recording keeps every sample under any selection of fields" {
    require_perf
    build_spin spin
    for chains in -g --no-inherit; do
        record_with_perf $chains -e cpu-clock -o perf.data ./spin
        count=$(perf script -F tid -G | wc -l)
        for fields in +pid ip,sym comm,ip,sym comm,tid,event,ip,sym,dso period,ip,sym +srcline; do
            perf script --no-inline -F $fields | collapse-perf --samples >out 2>notes
            assert_equal "$fields $(total_weight <out) $(cat notes)" "$fields $count "
            grep -qE '(^|;)scan [0-9]+$' out
        done
    done
}

@test "--header names the unit, and flamegraph counts in it" {
    printf 'app 7 1.0: 300 cpu_core/cycles/u:\n\t10 main (/bin/app)\n' >cycles.txt
    assert_equal "$(collapse-perf --header cycles.txt)" "$(printf '# flamefold %s\n' \
        'unit=cycles period=300' program=app event=cycles 'missing=kernel samples')
app;main 300"
    assert_contains "$(collapse-perf --header cycles.txt | flamegraph)" "main (300 cycles, 100.00%)"
    collapse-perf --header --samples cycles.txt >samples.folded
    run -2 flamegraph samples.folded <(collapse-perf --header cycles.txt) -o x.svg
    assert_contains "$output" "mixes the units samples and cycles"
}

@test "lines with junk after the module do not lend each other their names" {
    printf 'job 1 1.0: 1 cycles:\n\t%16x f+0x%s (/bin/job) junk\n\n' 16 ce 16 100 16 ce >in.txt
    assert_equal "$(collapse-perf -q in.txt | awk '{ print $1, $NF }')" $'job;f+0x100 1\njob;f+0xce 2'
}
