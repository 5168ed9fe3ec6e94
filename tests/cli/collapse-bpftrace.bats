#!/usr/bin/env bats
# The sample and the files in real/ are the tracers' own. The traced program, kiln, reads 100 bytes
# three times and 4096 once, in each of 200 rounds.

load common

CPU=$SAMPLES/bpftrace.txt
REAL=$CASES/bpftrace/real

# usage: weight_of PATTERN ARGUMENT...
weight_of() {
    collapse-bpftrace -q "${@:2}" | grep -E -- "$1" | total_weight
}

@test "every case gives its known answer" {
    assert_cases collapse-bpftrace bpftrace txt
}

@test "a profile keeps every count, with the task, the user stack and the kernel's in that order" {
    run -0 --separate-stderr collapse-bpftrace "$CPU"
    assert_equal "$stderr $(total_weight <<<"$output")" " $(grep '\]: ' "$CPU" | total_weight)"
    assert_equal "$(weight_of '^kiln;.*;main;bake;fire ' "$CPU")" 143
    assert_contains "$output" ";bake;clock_nanosleep;entry_SYSCALL_64_after_hwframe;do_syscall_64;"
    assert_contains "$(collapse-bpftrace --offset "$CPU")" ";main+60;bake+24;fire+45"
}

@test "the first map with a stack is folded, and the others are reported" {
    run -0 --separate-stderr collapse-bpftrace "$REAL/maps.txt"
    assert_equal "$(total_weight <<<"$output")" $((200 * 4396))
    assert_contains "$stderr" "1 key of the map @began left out"
    assert_contains "$stderr" "--map=@reads folds those"
    run -2 collapse-bpftrace --map=writes "$REAL/maps.txt"
    assert_contains "$output" "there is no map writes; the input has: @began @bytes"
}

@test "either order of the stacks, the perf mode, histograms and stats" {
    assert_equal "$(weight_of '^kiln;0x401705;.*;vfs_read ' --map=reads "$REAL/maps.txt")" 800
    assert_equal "$(weight_of '^0x401705;.*;vfs_read ' --map=@perf "$REAL/maps.txt")" 800
    assert_equal "$(weight_of . --map=sizes "$REAL/maps.txt")" 800
    assert_equal "$(weight_of . --map=stats "$REAL/maps.txt")" $((200 * 4396))
    assert_equal "$(printf '@[\n    read+1\n    main+2\n, \n    vfs_read+1\n]: 3\n' | collapse-bpftrace)" \
        "main;read;vfs_read 3"
}

@test "prints at intervals add up, and a map that only grows gets a note" {
    run -0 --separate-stderr collapse-bpftrace --map=cleared "$REAL/intervals.txt"
    assert_equal "$(total_weight <<<"$output")" $((4 * (30 + 8 + 61 + 57 + 14)))
    assert_lacks "$stderr" "--last"
    assert_contains "$(collapse-bpftrace --map=kept "$REAL/intervals.txt" 2>&1)" "use --last"
    assert_equal "$(weight_of . --map=kept --last "$REAL/intervals.txt")" 800
}

@test "keys that are printed again and again keep their maps, values, losses and line numbers" {
    for value in {1..9}; do
        printf '@a[\n    read+1\n    main+2\n, job]: %d\n' $((10 - value))
        printf '@a[\n    write+1\nLost 2 events\n    main+2\n, job]: 20\n'
        printf '@b[\n    read+1\n    main+2\n, job]: 100\n'
    done >in.txt
    printf '@a[\n    read+1\n    main+2\n, job]: -1\n' >>in.txt
    run -0 --separate-stderr collapse-bpftrace in.txt
    assert_equal "$output" $'job;main;read 45\njob;main;write 180'
    assert_contains "$stderr" "18 events lost by the tracer"
    assert_contains "$stderr" "9 stacks of the map @b left out"
    assert_contains "$stderr" "negative or no number (at in.txt:118)"
    assert_equal "$(collapse-bpftrace -q --last in.txt)" $'job;main;read 1\njob;main;write 20'
}

@test "bcc's offcputime passes its unit on" {
    run -0 collapse-bpftrace "$REAL/offcputime.txt"
    assert_equal "${lines[0]} $(total_weight <<<"$output")" "# flamefold unit=us $((4480 + 1490558))"
    assert_contains "${lines[1]}" "kiln;__libc_start_call_main;main;bake;"
}

@test "bcc's profile, offwaketime, stackcount and memleak" {
    assert_equal "$(weight_of '^kiln;.*;--;.*;swapper/. [0-9]+$' "$REAL/offwaketime.txt")" $((2319 + 12498))
    assert_equal "$(weight_of ';--;\[unknown\] ' "$REAL/offwaketime.txt")" 158191
    assert_equal "$(weight_of '^kiln;.*;bake;fire[ ;]' "$REAL/profile.txt")" 15
    assert_contains "$(collapse-bpftrace "$REAL/profile.txt")" ";fire;-;asm_sysvec_"
    assert_equal "$(weight_of ';bake;__read;.*;vfs_read ' "$REAL/stackcount.txt")" $((4 * 177))
    run -0 collapse-bpftrace "$REAL/memleak.txt"
    assert_contains "$output" $'unit=bytes\n__libc_start_call_main;main;bake;cool '$((443 * 64))
    assert_contains "$output" "1 earlier report left out"
}

@test "what has no weight is reported" {
    assert_contains "$(collapse-bpftrace "$REAL/printf.txt" 2>&1)" "3 stacks left out for having no count"
    assert_contains "$(head -n 20 "$CPU" | collapse-bpftrace 2>&1)" "1 stack left out for being cut off"
    assert_contains "$(collapse-bpftrace 2>&1 <<<$'@owner[7]: \n    f+1\n')" " 1 stack left out"
    run -0 collapse-bpftrace <<<$'Lost 12 events\n@[\n    f+1\n]: -4'
    assert_contains "$output" "12 events lost by the tracer"
    assert_contains "$output" "1 stack left out for a value that is negative"
}

@test "a long run of blanks in a frame does not hang" {
    printf '@[\n    f%2000000s\n]: 3\n' g >in
    assert_equal "$(timeout 60 collapse-bpftrace in | tr -s ' ')" "f g 3"
}

@test "a paste that is quoted, or has lost its indent or its plain blanks, changes nothing" {
    collapse-bpftrace "$CPU" >expected
    sed 's/^/> /' "$CPU" | collapse-bpftrace | cmp - expected
    sed 's/^ *//' "$CPU" | collapse-bpftrace | cmp - expected
    sed 's/ /\xc2\xa0/g' "$CPU" | collapse-bpftrace | cmp - expected
}

@test "collapse-guess knows every tracer, and flamegraph names this program" {
    for input in "$REAL"/*.txt "$CASES"/bpftrace/*.txt; do
        echo "$input"
        collapse-guess -q "$input" | cmp - <(collapse-bpftrace -q "$input")
        run -2 flamegraph "$input"
        assert_contains "$output" "use collapse-bpftrace"
    done
    run -2 collapse-bpftrace <<<'{"type": "attached_probes", "data": {"probes": 1}}'
    assert_contains "$output" "run bpftrace without -f json"
}

@test "--as keeps the scripts' frames" {
    assert_equal "$(printf '@a[\n    g+1\n]: 1\n@[\n    f+1\n    main+2\n, sshd, 812]: 3\n' |
        collapse-bpftrace -q --as=stackcollapse-bpftrace.pl)" "sshd, 812;main+2;f+1 3"
    assert_contains "$(collapse-bpftrace --as=stackcollapse-stap.pl "$CASES/bpftrace/stap.txt")" "Oven::fire(int);"
    assert_equal "$(printf '    f\n    -                dd (7)\n        3\n' |
        collapse-bpftrace --as=stackcollapse.pl)" "-                dd (7);f 3"
}

@test "bcc's text that ends within a stack gets a note that says so" {
    assert_contains "$(collapse-bpftrace "$CASES/bpftrace/bcc-cut-entry.txt" 2>&1)" \
        "1 stack left out for being cut off before the count"
    assert_contains "$(printf '    f\n        3\n\n    g\n    -                dd (7)\n' |
        collapse-bpftrace 2>&1)" "1 stack left out for being cut off before the count"
}

@test "quoted-printable mail is refused with the cure" {
    run -2 collapse-bpftrace "$CASES/bpftrace/quoted-printable.mail"
    assert_contains "$output" "decode it with python3 -m quopri -d"
    run -2 collapse-bpftrace <<<"$(printf '@[\n    f%070d=\nong+1\n]: 3' 0)"
    assert_contains "$output" "quoted-printable"
}
