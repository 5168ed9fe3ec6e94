#!/usr/bin/env bats
# collapse-kernel on what people do to a trace as they paste it: it loses no frame in silence, and
# joins no two dumps.

load common

HEADER='INFO: task job:7 blocked for more than 120 seconds.'
ROOTS='Hung Task Call Trace;job(7)'

# usage: fold_trace LINE...
# Folds a hung task's report with these lines below its title.
fold_trace() {
    printf '%s\n' "$HEADER" 'Call Trace:' "$@" >paste.log
    run -0 --separate-stderr collapse-kernel --no_offset --all_calltrace paste.log
}

@test "a frame is read whatever marks it or closes its line" {
    while read -r line; do
        fold_trace ' inner+0x10/0x90' "$line" ' outer+0x10/0x90'
        assert_equal "$output|$stderr" "$ROOTS;outer;middle;inner 1|"
    done <<'END'
**middle+0x10/0x90**
--> middle+0x10/0x90
middle+0x10/0x90 [xfs],
middle+0x10/0x90</p>
middle+0x10/0x90│
middle+0xA0/0xB0
middle&#43;0x10&#x2F;0x90
middle\+0x10\/0x90
[  240.] middle+0x10/0x90
END
    fold_trace 'inner+0x10/0x90 [xfs], middle+0x10/0x90 | outer+0x10/0x90'
    assert_equal "$output|$stderr" "$ROOTS;outer;middle;inner 1|"
}

@test "a frame that cannot be read is counted" {
    while read -r line; do
        fold_trace ' inner+0x10/0x90' "$line" ' outer+0x10/0x90'
        assert_equal "$output" "$ROOTS;outer;inner 1"
        assert_contains "$stderr" "(at paste.log:4)"
    done <<END
Mar  1 10:00:00 db1 qemu[12]: [  100.000007]  middle+0x10/0x90 [xfs]
job[7]: middle+0x10/0x90
console noise middle+0x0/0x90
$(printf 'noise %.0s' {1..500}) middle+0x10/0x90 and more
END
}

@test "the frames of a second dump do not go on from the first" {
    for gap in '```' '' '[...]'; do
        fold_trace ' schedule+0x10/0x90' ' first+0x10/0x90' "$gap" 'And another:' \
            ' schedule+0x10/0x90' ' second+0x10/0x90'
        assert_equal "$output" "$ROOTS;first;schedule 1"
        assert_contains "$stderr" "2 frames left out for belonging to no call trace"
    done
    fold_trace '[ 9.000001] a+0x1/0x9' '[ 9.000002] b+0x1/0x9' '' '[12.000001] c+0x1/0x9'
    assert_equal "$output" "$ROOTS;b;a 1"

    fold_trace ' <TASK>' ' first+0x10/0x90' ' <TASK>' ' second+0x10/0x90'
    assert_equal "$output" "$ROOTS;first 1"$'\n'"Other Call Trace;second 1"
}

@test "a prompt within a trace does not end it" {
    fold_trace ' inner+0x10/0x90' ' middle+0x10/0x90' '' 'db1 login:' ' outer+0x10/0x90'
    assert_equal "$output|$stderr" "$ROOTS;outer;middle;inner 1|"
}

@test "hosts that print by turns stay apart behind any common label" {
    for label in '%s:' 'root@%s:' '[%s]' '%s'; do
        for line in "$HEADER" 'Call Trace:' ' on_HOST+0x1/0x9'; do
            for host in n1 n2; do
                echo "${label/\%s/$host} [  100.000001] ${line/HOST/$host}"
            done
        done >hosts.log
        run -0 collapse-kernel --host --no_offset hosts.log
        assert_equal "$output" "n1;$ROOTS;on_n1 1"$'\n'"n2;$ROOTS;on_n2 1"
    done
}

@test "a reversed log is refused where traces have no title, too" {
    printf '%s\n' "$HEADER" ' inner from middle+0x1/0x9' ' middle from outer+0x1/0x9' \
        ' outer from kthread+0x1/0x9' >arm.log
    run -0 collapse-kernel arm.log
    run -2 collapse-kernel <(tac arm.log)
    assert_contains "$output" "pipe it through tac"
}

@test "a file name or a JSON key keeps hosts apart" {
    while read -r shape; do
        for line in "$HEADER" 'Call Trace:' ' on_HOST+0x1/0x9'; do
            for host in n1 n2; do
                text=${shape/TEXT/$line}
                echo "${text//HOST/$host}"
            done
        done >hosts.log
        run -0 --separate-stderr collapse-kernel --no_offset hosts.log
        assert_equal "$output|$stderr" "$ROOTS;on_n1 1"$'\n'"$ROOTS;on_n2 1|"
    done <<'END'
logs/HOST/dmesg:[  100.000001] TEXT
HOST.log-[  100.000001] TEXT
HOST.log:12:[Sun Mar  1 10:00:00 2026] TEXT
{"host":"HOST","time":100.000001,"msg":"TEXT"}
{"msg":"TEXT","hostname":"HOST"}
{"MESSAGE":"TEXT","host":"HOST"}
END
}

@test "a word before the time of some lines is no host" {
    for noisy in 1 2 3; do
        printf '[  100.000001] %s\n' "$HEADER" 'Call Trace:' ' inner+0x1/0x9' ' outer+0x1/0x9' |
            sed "${noisy}s/^/done /" >noise.log
        run -0 --separate-stderr collapse-kernel --host --no_offset noise.log
        assert_equal "$output|$stderr" "$ROOTS;outer;inner 1|"
    done
}

@test "an omission within a trace gets a note" {
    for mark in '[...]' ' ...' '<snip>' '> --- SNIP ---' '(12 frames omitted)' '[…]' '--'; do
        fold_trace ' inner+0x10/0x90' "$mark" ' outer+0x10/0x90'
        assert_equal "$output" "$ROOTS;outer;inner 1"
        assert_contains "$stderr" "1 omission within a call trace"
    done
    fold_trace ' inner+0x10/0x90' 'eth0: link removed' ' outer+0x10/0x90' '[...]'
    assert_equal "$output|$stderr" "$ROOTS;outer;inner 1|"
}

@test "a task line is read wherever a line feed has broken it" {
    local line='CPU: 2 PID: 40312 Comm: sketchd Kdump: loaded Not tainted 5.10.0-40-amd64 #1'
    for ((at = 4; at < ${#line} - 3; at++)); do
        printf '%s\n' 'Oops: 0000 [#1] SMP' "${line:0:at}" "${line:at}" 'Call Trace:' ' f+0x1/0x9' >paste.log
        assert_equal "$at $(collapse-kernel paste.log 2>&1)" \
            "$at 5.10.0-40-amd64;Oops Call Trace;CPU#2;sketchd(40312);f+0x1 1"
    done
}
