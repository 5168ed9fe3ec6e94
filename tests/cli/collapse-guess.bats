#!/usr/bin/env bats

load common
load programs

TRACE='kernel: INFO: task dd:12 blocked for more than 120 seconds.
kernel: Call Trace:
kernel:  schedule+0x1/0x2'

TASK='PID: 7      TASK: ffff888100a00000  CPU: 1    COMMAND: "dd"
 #0 [ffffc90000013e00] schedule at ffffffff81a00010'

# usage: assert_as_by COLLAPSER FILE...
assert_as_by() {
    "$1" -q "${@:2}" >expected
    [ -s expected ]
    collapse-guess -q "${@:2}" | cmp - expected
}

# usage: chatter LINES [PREFIX]
chatter() {
    seq -f "${2-Mar  3 10:00:01 web nginx[7]: }GET /page/%g from the cache" "$1"
}

@test "each sample, from a file, from a gzipped pipe and twice over" {
    check() {
        [[ $program == collapse-* && $program != collapse-guess ]] || return 0
        assert_as_by "$program" "$sample"
        gzip <"$sample" | collapse-guess -v 2>notes | cmp - expected
        assert_contains "$(cat notes)" "stdin: folded as by $program"
        assert_as_by "$program" "$sample" /dev/null "$sample"
    }
    for_each_text_program check
}

@test "frames like a kernel log's are a dump of threads only by the lines around them" {
    assert_as_by collapse-threads "$CASES"/threads/{proc-old,drgn-symbols}.txt
    { echo '$ cat /proc/7/stack' && sed 's/^/    /' "$CASES/threads/proc-old.txt"; } >pasted
    assert_as_by collapse-threads pasted
    for heading in 1p 1,2p; do
        sed -n "s/^kernel: //; $heading" <<<"$TRACE" >log
        head -2 "$CASES/threads/proc-old.txt" >>log
        assert_as_by collapse-kernel log
    done
}

@test "DTrace output that has lost its indent" {
    printf '%s\n' 'kiln`fire+0x6' 'kiln`main+0xa7' 12 >pasted
    assert_as_by collapse-bpftrace pasted
}

@test "every case of perf script text" {
    for input in "$CASES"/perf/*.perf; do
        assert_as_by collapse-perf "$input"
    done
}

@test "perf text with no call chains, whichever columns start and end its lines" {
    while IFS= read -r line; do
        echo "$line" >in.txt
        assert_as_by collapse-perf in.txt
    done <<'END'
[001]  4027.790912: sched:sched_switch:  ffffffff823e9b3e __schedule+0xbae
              dd 27124 K      4024.132664: cpu-clock:  ffffffff823f1fb8 _raw_spin_lock ilen: 0
27124 [000]     250000      55b51446717c scan (/opt/shop) insn: 89 90
              dd      55b51446717c scan
END
}

@test "perf report's text is refused, though some lines pass for samples" {
    printf '%s\n' "# Samples: 121  of event 'cpu-clock'" '# Children      Self  Command' \
        '     0.83%     0.00%  dd       [unknown]             [.] 0000000000000000' \
        '            |' '            ---main' >report
    for reader in collapse-perf collapse-guess folded-top; do
        run -2 "$reader" report
        assert_contains "$output" "this is perf report output; use perf script"
    done
}

@test "perf text in which every name is long" {
    { echo 'job 1 1.5: 7 cycles:' && printf '\t%16x f<%0900d> (/bin/job)\n' 1 1 2 2 3 3; } >long
    assert_as_by collapse-perf long
}

@test "perf text gives the same on threads, and behind a long header" {
    { seq -f '# CPU %g: Core ID 0, Socket ID 0' 5000 &&
        for _ in {1..8}; do cat "$SAMPLES/perf-script.txt"; done; } >long
    assert_as_by collapse-perf --nthreads=3 long
}

@test "a first trace deep in a syslog keeps the release from its start, in bounded memory" {
    deep_log() {
        echo "Mar  3 10:00:00 web kernel: Linux version 6.1.0-9-amd64 (a@b) #1 SMP"
        chatter "$1"
        echo "Mar  3 10:00:02 web ${TRACE//$'\n'/$'\n'Mar  3 10:00:02 web }"
    }
    depth=1200000
    [ -z "$SANITIZED" ] || depth=50000
    program=collapse-guess MEMORY_KB=60000 run -0 launch < <(deep_log $depth)
    assert_equal "$output" "6.1.0-9-amd64;Hung Task Call Trace;dd(12);schedule+0x1 1"
}

@test "each kind is found behind text that gives no clue" {
    check() {
        [[ $program == collapse-* && $format != @(perf|json|svg) ]] || return 0
        { chatter 10000 "" && cat "$sample"; } >late
        assert_as_by "$program" late
    }
    for_each_text_program check
}

@test "lines that end in numbers above perf text do not make it folded" {
    { seq -f 'nr_free_pages %g' 30 && cat "$SAMPLES/perf-script.txt"; } >in.txt
    assert_as_by collapse-perf in.txt
    assert_equal "$(total_weight <expected)" "$(collapse-perf "$SAMPLES/perf-script.txt" | total_weight)"
}

@test "a line like perf's does not make a log perf's" {
    { chatter 5 && echo "  7f12 handler (/usr/bin/app)" && chatter 3000 && echo "$TRACE"; } >log
    assert_as_by collapse-kernel log
}

@test "a crash session that shows the log is a crash session, and says what else it has" {
    printf 'crash> log\n%s\n%s\ncrash> bt\n%s\n' "$TRACE" "$TRACE" "$TASK" >session
    assert_as_by collapse-crashbt session
    run -0 collapse-guess session
    assert_contains "$output" "call traces of another kind left out; collapse-kernel folds"
}

@test "files of several kinds are merged, with a note" {
    run -0 --separate-stderr collapse-guess <(echo "$TRACE") <(echo "$TASK") "$CASES/perf/crlf.perf"
    assert_equal "$(wc -l <<<"$output")" 4
    assert_contains "$stderr" "of 3 kinds"
}

@test "it says so when it cannot tell" {
    run -2 collapse-guess "$CASES/recipes/wordcount.c"
    assert_contains "$output" "wordcount.c: cannot tell"
    run -0 collapse-guess "$CASES/recipes/wordcount.c" <(echo "$TRACE")
    assert_contains "$output" "wordcount.c: cannot tell"
}

@test "a log with no trace is no error" {
    run -0 collapse-guess <(chatter 10)
    assert_contains "$output" "no stacks in the input"
}

@test "folded text passes through, with its order, header, times and second weights" {
    for text in $'b;c 1\na 2.5\nb;c 3' $'a 1 2\nb 0 3' \
        $'# flamefold unit=ns clock=uptime\na;@12.6~70000 70000'; do
        assert_equal "$(collapse-guess 2>&1 <<<"$text")" "$text"
    done
    assert_equal "$(collapse-guess -q <(echo 'z 1') <(echo "$TRACE") | total_weight)" 2
    run -2 collapse-guess <(echo 'a 1 2') <(echo "$TRACE")
    assert_contains "$output" "a differential cannot be merged"
}

@test "text of which under half ends in numbers is not called folded" {
    { seq -f 'retry %g' 4 && chatter 3 "" && chatter 3; } >mixed
    assert_lacks "$(collapse-perf mixed 2>&1)" "already folded"
    assert_lacks "$(collapse-guess mixed 2>&1)" "retry"
}

@test "formats that no program reads are refused by name, in every program" {
    printf 'version: 1\ncreator: xdebug 3.3\ncmd: a.php\n\nevents: Time\n\nfn=(1) f\n1 5\n2 7\n3 9\n' >xdebug.out
    printf '# callgrind format\nevents: Ir\nfn=(1) f\n1 5\n2 7\n3 9\n' >callgrind.out
    printf 'FLR\0\0\2\0\1 1\n' >a.jfr
    { head -c 8 /dev/zero && printf '\3' && head -c 15 /dev/zero && printf '\20\47 1\n'; } >cpu.prof
    printf 'v 10400 3\nX ls\nI 1000 5\nc 1\n+ 0\n' | gzip >own.gz
    printf '\50\265\57\375' >heaptrack.ls.7.zst
    printf '\373)\3\372\10<string>\351\1\0\0\0' >python.prof
    check() {
        while read -r file name; do
            run -2 launch "$file"
            assert_contains "$output" "$name"
        done <<'END'
xdebug.out this is callgrind output
callgrind.out this is callgrind output
a.jfr jfrconv
cpu.prof this is a CPU profile of gperftools
own.gz heaptrack_print
heaptrack.ls.7.zst heaptrack_print
python.prof this is the output of cProfile
END
    }
    for_each_program check
}

@test "a log is read for its dumps of threads where it has no trace, and else gets a note" {
    for log in "$CASES"/threads/{coredump-in-dmesg,coredump-rsyslog-012,go-string-late}.txt; do
        assert_as_by collapse-threads "$log"
    done
    run -0 collapse-guess <(cat "$CASES/threads/coredump-in-dmesg.txt" - <<<"$TRACE")
    assert_contains "$output" "threads of another kind left out; collapse-threads folds that kind"
}

@test "advice that names an option names the program that takes it" {
    run -0 collapse-guess "$CASES/bpftrace/real/maps.txt"
    assert_contains "$output" "--map=@reads folds those (run collapse-bpftrace to give options)"
}

@test "advice on a recorder's option does not send the user to a collapser" {
    run -0 collapse-guess <<<$'sh-5 [001] 7.8: kmalloc: x=1\nsh-5 [001] 7.9: kmalloc: x=1'
    assert_contains "$output" $'--func-stack) or set options/stacktrace (func_stack_trace)\n'

    run -0 collapse-guess <<<$'node 7 1.5: 1 cycles:\n\t7f00 [unknown] (/tmp/perf-7.map)'
    assert_contains "$output" "(node --perf-basic-prof)"
    [[ $output != *"to give options"* ]]
}

@test "one file's unit and period are not stated for another's weight" {
    printf '# flamefold unit=ms period=10\na 50\n' >sampled
    run -0 collapse-guess -q sampled <(echo "$TRACE")
    [[ $output != *unit=* && $output != *period=* ]]
    run -0 collapse-guess -q sampled "$CASES/tracedat/graph-lost.dat"
    assert_equal "${lines[0]}" "# flamefold unit=ns"
}

@test "a collapser's refusal is passed on" {
    run -2 collapse-guess <<<$'# tracer: function_graph\n 0)  f() {\n 0)    g();\n 0)  }'
    assert_contains "$output" "funcgraph-duration"
}
