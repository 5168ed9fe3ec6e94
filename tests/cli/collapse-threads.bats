#!/usr/bin/env bats
# The dumps in real/ and the sample are the tools' own. The C++ server has a main thread in a signal
# handler, 1 thread in restock, 3 in reserve and 2 in next_job.

load common

GDB=$SAMPLES/gdb.txt
REAL=$CASES/threads/real

# usage: weight_of PATTERN ARGUMENT...
weight_of() {
    collapse-threads -q "${@:2}" | grep -E -- "$1" | total_weight
}

@test "every case gives its known answer" {
    assert_cases collapse-threads threads txt
}

@test "gdb and eu-stack find the server's threads where they are, with no note" {
    for dump in "$GDB" "$REAL"/eu-stack*.txt; do
        run -0 --separate-stderr collapse-threads "$dump"
        assert_equal "$stderr ${#lines[@]} $(total_weight <<<"$output")" " 4 7"
        assert_equal "$(weight_of ';shop::Cart<int>::reserve;' "$dump")" 3
        assert_equal "$(weight_of 'next_job;' "$dump")" 2
    done
    assert_contains "$(collapse-threads "$GDB")" ";<signal handler called>;shop::on_signal;"
    assert_contains "$(collapse-threads "$GDB")" ";shop::restock;shop::flush_journal;__GI___poll 1"
}

@test "bt full, and lines that a mailer wrapped or spaced, change nothing" {
    sed -n '/^Thread 2 /,$p' "$GDB" | collapse-threads --srcline >expected
    collapse-threads --srcline "$REAL/gdb-full.txt" | cmp - expected

    collapse-threads --srcline "$GDB" >expected
    fold -s -w 76 "$GDB" | collapse-threads --srcline | cmp - expected
    sed 's/^/> /; G' "$GDB" | collapse-threads --srcline | cmp - expected
    sed 's/ /\xc2\xa0/g' "$GDB" | collapse-threads --srcline | cmp - expected
}

@test "dumps in one file add up, with or without headings" {
    assert_equal "$(weight_of reserve <(cat "$GDB" "$GDB" "$GDB"))" 9
    assert_equal "$(weight_of reserve <(grep -h '^#' "$GDB" "$GDB"))" 6
    assert_equal "$(weight_of . <(cat "$GDB" "$REAL"/{jstack,go-panic,py-spy,proc-cat}.txt))" 48
}

@test "--process_name, --pid, --tid and --srcline" {
    assert_equal "$(weight_of '^pool worker;clone3;' --process_name "$GDB")" 2
    assert_equal "$(weight_of '^PID=13073;TID=13075;' --pid --tid "$REAL/eu-stack.txt")" 1
    assert_equal "$(weight_of ';shop::restock:server.cc:18;' --srcline "$GDB")" 1
    assert_equal "$(weight_of ';main:/srv/shop/server.cc:27;' --srcline "$REAL/eu-stack-v.txt")" 1
    assert_equal "$(weight_of ';time.Sleep:runtime/time.go:363 ' --srcline "$REAL/go-panic.txt")" 1
    assert_equal "$(weight_of ';Shop.nap:Shop.java:4;java.lang.Thread.sleep ' --srcline "$REAL/jstack.txt")" 1
}

@test "jstack: a deadlock's threads count once, and --state reports the others" {
    assert_equal "$(weight_of . "$REAL/jstack.txt")" "$(grep -c ' nid=' "$REAL/jstack.txt")"
    run -0 --separate-stderr collapse-threads --state=BLOCKED --process_name "$REAL/jstack.txt"
    assert_equal "$(cut -d';' -f1 <<<"$output" | xargs)" "checkout-1 checkout-2"
    assert_contains "$stderr" "23 threads left out for being in another state"
    run -2 collapse-threads --state='(' "$REAL/jstack.txt"
    assert_contains "$output" "--state: missing closing parenthesis"
}

@test "Go: the creator is no frame, and elided frames are reported" {
    for dump in "$REAL"/go-*.txt; do
        assert_equal "$(weight_of '^main.main.func2;main.\(\*Cart\[...\]\).Reserve;' "$dump")" 3
    done
    run -0 --separate-stderr collapse-threads --state='^chan receive' "$REAL/go-panic.txt"
    assert_contains "$output" "main.deep;[unknown];main.deep"
    assert_contains "$stderr" "1 stack with frames that the dump leaves out"
}

@test "Python: faulthandler and py-spy agree" {
    for dump in faulthandler py-spy; do
        assert_equal "$(collapse-threads "$REAL/$dump.txt" 2>&1)" "<module> 1
_bootstrap;_bootstrap_inner;run;reserve 2
_bootstrap;_bootstrap_inner;run;restock 1"
    done
}

@test "/proc: cat runs the stacks together, and they come apart as grep has them" {
    collapse-threads "$REAL/proc-cat.txt" | cmp - <(collapse-threads "$REAL/proc-grep.txt")
    assert_equal "$(weight_of ';do_futex;' "$REAL/proc-cat.txt")" 5
    assert_equal "$(collapse-threads --tid "$REAL/proc-grep.txt" | wc -l)" 7
}

@test "frames with no thread, and a backtrace that is shown twice, are reported" {
    assert_contains "$(collapse-threads "$CASES/threads/java.txt" 2>&1)" "1 frame left out for belonging to no"
    assert_contains "$(collapse-threads "$CASES/threads/core.txt" 2>&1)" "1 backtrace left out, since"
}

@test "collapse-guess knows every dump, and flamegraph names this program" {
    for dump in "$REAL"/*.txt "$CASES"/threads/{core,markdown,drgn,java,java-console,proc,sanitizer}.txt; do
        echo "$dump"
        collapse-guess -q "$dump" | cmp - <(collapse-threads -q "$dump")
        run -2 flamegraph "$dump"
        assert_contains "$output" "use collapse-threads"
    done
}

@test "--as keeps the scripts' choice of threads and their names" {
    assert_equal "$(weight_of ';start_thread;\?\?;' --as=stackcollapse-gdb.pl "$GDB")" 6
    assert_equal "$(weight_of 'next_job\(int\);pthread_cond_wait@@GLIBC_2.3.2;' \
        --as=stackcollapse-elfutils.pl "$REAL/eu-stack.txt")" 2

    jstack=(--as=stackcollapse-jstack.pl --include-tname "$REAL/jstack.txt")
    assert_equal "$(collapse-threads -q "${jstack[@]}" | sed 's/;.*//; s/ 1$//' | paste -sd,)" \
        'Monitor Deflation Thread,Notification Thread,Reference Handler,Sweeper thread,acceptor,pricer "fast"'
    assert_equal "$(weight_of '^checkout;j.l.Thread.run;' "${jstack[@]}" --state=BLOCKED --shorten-pkgs)" 2
    assert_equal "$(weight_of '^checkout-1;' "${jstack[@]}" --state=BLOCKED --include-tid)" 1
    assert_equal "$(weight_of '^java' "${jstack[@]}" --no-include-tname)" 3
}

@test "a quoted dump of Go below py-spy's is not taken for a local" {
    printf '%s\n' 'Thread 1 (idle): "MainThread"' '    run (a.py:3)' '        n: 3' \
        'level: msg="goroutine 1 [running]:\nmain.main()\n\t/a.go:3 +0x1\n"' >in.txt
    assert_equal "$(collapse-threads -q in.txt)" $'main.main 1\nrun 1'
}

@test "lldb: the frame that it shows when a process stops is no backtrace" {
    run -0 --separate-stderr collapse-threads --process_name "$REAL/lldb.txt"
    assert_equal "$stderr $(total_weight <<<"$output")" " 3"
    assert_equal "$(weight_of '^boil er;.*;kettle::boil;warm;kettle::Coil<int>::wait;__sleep;' \
        --process_name "$REAL/lldb.txt")" 2
    assert_equal "$(weight_of ';main:k.cc:7;' --srcline "$REAL/lldb.txt")" 1
}

@test "Rust: a panic's backtrace, short or full" {
    assert_equal "$(weight_of '^baker;.*p::main::\{\{closure\}\};p::Kiln<T>::fire;' \
        --process_name "$REAL/rust.txt")" 2
    assert_equal "$(weight_of 'p::main:./p.rs:3;p::Kiln<T>::fire:./p.rs:2;' --srcline "$REAL/rust.txt")" 1
    run -2 collapse-threads <<<$'[ 1.5] stack backtrace:\n[ 1.5] Call Trace:\nstack backtrace:'
}

@test "jcmd's JSON has names, ids and states, and on one line it is refused with the cure" {
    json=$REAL/jcmd-json.txt
    assert_equal "$(weight_of . "$json")" "$(grep -c '"tid"' "$json")"
    assert_equal "$(weight_of '^TID=27;picker/"0";.*;Press.nap;' --tid --process_name "$json")" 1
    assert_equal "$(collapse-threads -q --state=BLOCKED --srcline "$json" | cut -d';' -f2)" \
        "Press.lambda\$main\$0:Press.java:6 1"
    run -2 collapse-threads <(tr -d ' \n' <"$json")
    assert_contains "$output" "use jq . FILE | collapse-threads"
    run -2 collapse-threads <<<$'{\n  "tid": "1",\n  "name": "paint",\n  "ph": "X"\n}'
}

@test "a paste that starts within a thread has its first frames reported" {
    assert_contains "$(collapse-threads "$CASES/threads/headless-frames.txt" 2>&1)" \
        "2 frames left out for belonging to no thread"
    assert_contains "$(collapse-threads 2>&1 <<<$'    get (q.py:1)\nThread 1 (idle)\n    run (a.py:3)')" \
        "1 frame left out for belonging to no thread"
}

@test "prose that ends in brackets is no frame of py-spy" {
    assert_equal "$(printf '%s\n' 'Thread 1 (idle)' '    run (a.py:3)' 'Aborted (core dumped)' \
        'the job failed (see log.txt:12)' '' 'Killed (timeout)' | collapse-threads)" "run 1"
}

@test "quoted-printable mail is refused with the cure" {
    run -2 collapse-threads <<<'#0  0x00007f20aa08e9fc in wait (lock=3D0x1) at a.c:3'
    assert_contains "$output" "decode it with python3 -m quopri -d"
}

@test "--stuck keeps the threads that have one stack in every dump" {
    # usage: dump ID:FUNCTION...
    dump() {
        for thread; do
            printf 'Thread 1 (LWP %s "job"):\n#0  0x0000000000401000 in %s () at a.c:1\n' "${thread%:*}" "${thread#*:}"
        done
    }
    dump 1:lock 2:read 3:poll 4:lock 6:read >first
    { dump 1:lock 2:write 3:poll 4:lock 5:late 6:write && dump 1:lock 2:read 4:lock 5:late 6:write; } >rest
    run -0 --separate-stderr collapse-threads --stuck first rest
    assert_equal "$output" "lock 2"
    assert_contains "$stderr" "2 of 6 threads had one stack in all 3 dumps"
    run -2 collapse-threads --stuck first
    assert_contains "$output" "give several dumps"
}

@test "--stuck follows the threads of each tool that gives ids" {
    for tool in eu-stack faulthandler gdb-full go-panic jcmd-json lldb proc-grep py-spy; do
        dump=$CASES/threads/real/$tool.txt
        collapse-threads -q --stuck "$dump" "$dump" | diff <(collapse-threads -q "$dump") -
    done
    dump=$CASES/threads/real/jstack.txt
    collapse-threads -q --stuck --state=BLOCKED "$dump" "$dump" | diff <(collapse-threads -q --state=BLOCKED "$dump") -
}
