#!/usr/bin/env bats
# collapse-kernel on when a report came, in which boot, who holds its lock, and how much it leaks.

load common

TRIAGE=$CASES/kernel/triage
BOOTS=$TRIAGE/three-boots.log

# usage: cells FIELDS [ARGUMENT...]
# Those cells of each row of the long table, parted by bars.
cells() {
    collapse-kernel -q --list=long "${@:2}" | tail -n +2 | cut -f"$1" | tr '\t' '|'
}

# usage: kept [FLAG...]
# The line numbers of the traces that the flags keep.
kept() {
    collapse-kernel -q --list "$@" | tail -n +2 | cut -f2 | paste -sd' '
}

# usage: hung PREFIX COMM
hung() {
    printf '%s %s\n' "$1" "INFO: task $2:7 blocked for more than 120 seconds." \
        "$1" 'Call Trace:' "$1" ' schedule+0x1/0x9'
}

# usage: time_of COMM
# The seconds since 1970 at which the task hung in kern.log.
time_of() {
    collapse-kernel --timestamps kern.log | sed -n "s/.*;$1(7);.*@\([0-9]*\).*/\1/p"
}

has_lines() {
    [ "$(wc -l <"$2")" -eq "$1" ]
}

@test "the long table has the time, the boot, the header, and the faults with no trace" {
    collapse-kernel --list=long "$BOOTS" | cut -f2,3,7,10-14 | tr '\t' '|' >table
    diff -u - table <<'END'
line|kind|comm|time|uptime|boot|header|owner
4|warning|job|2026-03-01T09:00:00+01:00|3600.250000|1|WARNING: CPU: 1 PID: 7 at mm/ring.c:18 check_ring+0x1d/0x40|-
7|panic|-|2026-03-01T09:30:00+01:00|5400.000000|1|Kernel panic - not syncing: Fatal machine check|-
11|oom|java|2026-03-01T09:41:40+01:00|100.000000|2|java invoked oom-killer: gfp_mask=0xcc0(GFP_KERNEL), order=0, oom_score_adj=0|-
14|oom|postgres|2026-03-01T09:41:41+01:00|101.000000|2|Out of memory: Killed process 30 (postgres) total-vm:9kB|-
17|warning|job|2026-03-02T10:00:00+01:00|50.000000|3|WARNING: CPU: 1 PID: 7 at mm/ring.c:18 check_ring+0x1d/0x40|-
END
    assert_equal "$(kept "$BOOTS")" "4 11 17"
}

@test "a time is given as far as the log tells" {
    while IFS='|' read -r prefix expected; do
        assert_equal "$(cells 10,11 <<<"$prefix Kernel panic - not syncing: x")" "$expected"
    done <<'END'
Mar  1 14:05:09 db1 kernel: [   12.500000]|--03-01T14:05:09|12.500000
мар 01 14:05:09 db1 kernel:|--03-01T14:05:09|-
3月 01 14:05:09 db1 kernel:|--03-01T14:05:09|-
[Sun Mar  1 14:05:09 2026]|2026-03-01T14:05:09|-
2026-03-01T14:05:09,250000-05:00|2026-03-01T14:05:09.250000-05:00|-
1772373909.500000 db1 kernel:|2026-03-01T14:05:09.500000+00:00|-
14:05:09 kernel:|T14:05:09|-
0,425,12500000,-;|-|12.500000
|-|-
END
    assert_equal "$(cells 10 "$TRIAGE/dmesg-H.log" | paste -sd' ')" "--03-08T17:07:00 --03-18T17:09:00"
    assert_equal "$(cells 9-11 "$TRIAGE/dmesg.json")" "check_ring|-|11.500000"
    assert_equal "$(cells 9,10 "$TRIAGE/logcat.log")" "check_ring|--07-14T09:30:02.118000"
}

@test "--boot counts from the first or from the last, for each host" {
    assert_equal "$(kept --boot=2 "$BOOTS")" 11
    assert_equal "$(kept --boot=0 "$BOOTS")" 17
    assert_equal "$(kept --boot -2 "$BOOTS")" 4
    head -n 13 "$BOOTS" | sed s/db1/db2/ >db2.log
    assert_equal "$(cells 3,4 --boot=0 "$BOOTS" db2.log | paste -sd' ')" "warning|db1 oom|db2"

    run --separate-stderr -0 collapse-kernel --boot=4 "$BOOTS"
    assert_equal "$output" ""
    assert_contains "$stderr" "3 call traces of other boots left out"
    run -2 collapse-kernel --boot=last "$BOOTS"
}

@test "boots are numbered by their dates, wherever the files are cut and in whatever order" {
    cells 7,10,12 "$BOOTS" | sort >expected
    for cut in 7 8 13 14; do
        head -n "$cut" "$BOOTS" >kern.log.1
        tail -n +$((cut + 1)) "$BOOTS" >kern.log
        cat kern.log kern.log.1 >joined
        for files in 'kern.log.1 kern.log' 'kern.log kern.log.1' joined; do
            # shellcheck disable=SC2086 # a list of files
            cells 7,10,12 $files | sort | diff -u expected -
        done
        assert_equal "$(cells 10 --boot=0 kern.log*)" 2026-03-02T10:00:00+01:00
        assert_equal "$(cat kern.log* | cells 10 --boot=1 | head -n 1)" 2026-03-01T09:00:00+01:00
    done
}

@test "a boot spans rotated files that have no banner, no year or no report" {
    hung 'Dec 28 10:00:00 h kernel: [ 5000.000000]' old >kern.log.3
    echo 'Dec 29 10:00:00 h kernel: [   40.000000] eth0: up' >kern.log.2
    hung 'Dec 31 10:00:00 h kernel: [172840.000000]' first | gzip >kern.log.1.gz
    hung 'Jan  1 10:00:00 h kernel: [259240.000000]' second >kern.log
    assert_equal "$(cells 7,12 kern.log* | paste -sd' ')" "second|2 first|2 old|1"
    assert_equal "$(cells 7 --boot=0 kern.log* | paste -sd' ')" "second first"

    run --separate-stderr -0 bash -c 'zcat -f kern.log* | collapse-kernel --list=long'
    assert_contains "$stderr" "name the files"
}

@test "a clock that is set late in each boot does not reorder the boots" {
    for day in 3 4; do
        echo 'Jan  5 00:00:03 h kernel: [    0.000000] Linux version 6.1.0 #1'
        echo "Mar  $day 09:00:00 h kernel: [  600.000000] eth0: up"
        [ "$day" = 4 ] || hung "Mar  $day 10:00:00 h kernel: [ 4200.000000]" job
    done >kern.log
    assert_equal "$(cells 7 --boot=-1 kern.log)" job
}

@test "dates with no year stay as far apart as they are, and none is in the future" {
    for days in '-1 3' '3 -1' '-40 10' '-20 -2'; do
        read -r first second <<<"$days"
        for day in "$first" "$second"; do
            hung "$(LC_ALL=C date -u -d "$day days" '+%b %e 10:00:00') h kernel:" "job$day"
        done >kern.log
        # A leap day between the two may be in only one of the years.
        local apart=$((($(time_of "job$second") - $(time_of "job$first")) / 86400 - (second - first)))
        [ "${apart#-}" -le 1 ]
        [ "$(time_of "job$first")" -lt "$(date +%s)" ]
        [ "$(time_of "job$second")" -lt "$(date +%s)" ]
    done
}

@test "a log with February 29 and no year is of a leap year" {
    for day in 'Feb 28' 'Feb 29' 'Mar  1'; do
        hung "$day 10:00:00 h kernel:" "job${day##* }"
    done >kern.log
    assert_equal "$(date -u -d "@$(time_of job29)" +%m-%d)" 02-29
    assert_equal $(($(time_of job1) - $(time_of job28))) $((2 * 86400))
}

@test "a date with no zone selects the same in collapse-kernel and in folded-filter" {
    local range=(--since='2026-03-01 08:30' --until='2026-03-01 09:00')
    run --separate-stderr -0 collapse-kernel "${range[@]}" "$BOOTS"
    assert_contains "$output" "OOM Call Trace"
    assert_equal "$(collapse-kernel --timestamps "$BOOTS" |
        folded-filter -q "${range[@]}" --no-timestamps | grep -v '^# ')" "$output"
    assert_contains "$stderr" "add its zone, as in 2026-03-01T09:00:00+01:00"
    assert_equal "$(kept --since=2026-03-01T09:00:00+01:00 "$BOOTS")" "4 11 17"
}

@test "a range between two times of day may cross midnight" {
    for clock in 22:59 23:30 00:30 01:00; do
        hung "Mar  1 $clock:00 h kernel:" "at$clock"
    done >kern.log
    assert_equal "$(cells 7 --since=23:00 --until=01:00 kern.log | paste -sd' ')" "at23:30 at00:30"
}

@test "the advice on a trace with no such time names a kind of time that the trace has" {
    assert_contains "$(hung '[ 5.000000]' job | collapse-kernel --since=14:05 2>&1)" "in seconds of uptime"
    assert_contains "$(hung '10:00:00 kernel:' job | collapse-kernel --since=5 2>&1)" "like 14:05"
    assert_lacks "$(hung '' job | collapse-kernel --since=5 2>&1)" "give --since"
}

@test "a journal's host may be named like a log level" {
    local members='"__REALTIME_TIMESTAMP":"1772373900000000","_HOSTNAME":"debug"'
    hung '' job | sed "s/.*/{$members,\"MESSAGE\":\"&\"}/" >log.json
    assert_equal "$(cells 4,7,10 log.json)" "debug|job|2026-03-01T14:05:00+00:00"
}

@test "a JSON log's host is found behind a value that is spelled like its key" {
    hung '' job | sed 's/.*/{"type":"host","host":"a","MESSAGE":"&"}/' >log.json
    assert_equal "$(cells 4,7 log.json)" "a|job"
}

@test "--since and --until take a date or an uptime, and leave the end out" {
    assert_equal "$(kept --since='2026-03-01 09:41:40+01:00' "$BOOTS")" "11 17"
    assert_equal "$(kept --until='2026-03-01 08:41:40' "$BOOTS")" 4
    assert_equal "$(kept --since=2026-03-01T08:30Z --until=2026-03-02 "$BOOTS")" 11
    assert_equal "$(kept --since='Mar 2' "$BOOTS")" 17
    assert_equal "$(kept --since=09:30+01:00 --until=09:00 "$BOOTS")" 11
    assert_equal "$(kept --since=60 --until=3600.25 "$BOOTS")" 11
    assert_equal "$(kept --since='2019-12-25 10:37:53' "$SAMPLES/kern.log" | wc -w)" 5

    run --separate-stderr -0 collapse-kernel --since=2026-03-01 "$TRIAGE/held-locks.log"
    assert_contains "$stderr" "2 call traces left out for having no date"
    run -2 collapse-kernel --since=yesterday "$BOOTS"
}

@test "--no_release lets two kernels share stacks" {
    run -0 collapse-kernel -q --no_release --kind=warning "$BOOTS"
    assert_equal "$output" "WARNING Call Trace;CPU#1;job(7);ret_from_fork+0x22;check_ring+0x1d 2"
}

@test "--timestamps keeps dates, or else uptimes" {
    collapse-kernel --timestamps "$BOOTS" >timed
    folded-filter --no-timestamps timed | grep -v '^# ' | diff -u <(collapse-kernel "$BOOTS") -
    run -0 folded-filter -q --since=2026-03-01T08:41:40Z --until=2026-03-01T08:41:41Z \
        --no-timestamps timed
    assert_contains "$output" ";OOM Call Trace;"
    assert_lacks "$output" WARNING

    sed 's/.*kernel: //' "$BOOTS" >dmesg
    run --separate-stderr -0 collapse-kernel --timestamps dmesg
    assert_contains "$stderr" "2 call traces of later boots"
    run -0 folded-filter -q --since=3600.25 --no-timestamps <<<"$output"
    assert_equal "$(grep -v '^# ' <<<"$output" | cut -d';' -f1,2)" "6.1.0-9-amd64;WARNING Call Trace"
}

@test "the owner of a lock is the one that the kernel names, or that lockdep shows to hold it" {
    assert_contains "$(cells 7,14 "$CASES/kernel/v7-io-wait-and-mutex-owner.log")" \
        "netprobe|kworker/u64:5(388)"
    assert_equal "$(cells 7,14 "$TRIAGE/held-locks.log" | paste -sd' ')" "reader|flush(12) flush|-"
    collapse-kernel --owners --no_offset "$TRIAGE/held-locks.log" >folded
    diff -u - folded <<'END'
Hung Task Call Trace;flush(12);cfg_write;io_schedule 1
Hung Task Call Trace;reader(11);cfg_read;__mutex_lock;--;io_schedule_[w];cfg_write_[w];flush(12)_[w] 1
END
}

@test "two tasks that wait for one lock do not own it" {
    sed s/io_schedule/__mutex_lock/ "$TRIAGE/held-locks.log" >waiters.log
    assert_equal "$(cells 14 waiters.log | paste -sd' ')" "- -"
}

@test "--bytes weighs by the size that a record states" {
    run --separate-stderr -0 collapse-kernel --bytes --no_offset "$TRIAGE"/{kmemleak,page-owner}.log "$BOOTS"
    assert_contains "${lines[0]}" bytes
    assert_equal "${lines[*]:1}" "Other Call Trace;job(7);ring_create;alloc_pages 16384 \
Other Call Trace;job(7);ring_create;kmalloc_trace 576 Other Call Trace;pipe_write;alloc_pages 24576"
    assert_contains "$stderr" "3 call traces left out for stating no size"
    assert_equal "$(collapse-kernel --bytes --page_size=64 "$TRIAGE/page-owner.log" | total_weight)" \
        $((10 * 65536))
}

@test "--bytes weighs a leak of per-CPU memory" {
    printf '%s\n' 'unreferenced object (percpu) 0x607f1 (size 8):' '  backtrace (crc 0):' \
        '    pcpu_alloc+0x1/0x9' >kmemleak
    assert_equal "$(collapse-kernel --bytes kmemleak | tail -1)" "Other Call Trace;pcpu_alloc+0x1 8"
}

@test "a name in a table is no formula and opens no quote" {
    for comm in '=1+1' '"q'; do
        assert_equal "$(sed "s/Comm: job/Comm: $comm/" "$BOOTS" | cells 7 --boot=1 | head -n 1)" "'$comm"
    done
}

@test "from a pipe, each row comes as its trace ends" {
    mkfifo pipe
    collapse-kernel -q --list <pipe >table 3>&- &
    exec 5>pipe
    sed -n 678,835p "$SAMPLES/kern.log" >&5
    wait_for has_lines 3 table

    # This one has no mark at its end, but has reached its outermost frame.
    head -n 6 "$BOOTS" >&5
    wait_for has_lines 4 table
    exec 5>&-
    wait $!
    assert_equal "$(cut -f3,7 table | paste -sd' ' | tr '\t' '|')" \
        "kind|comm oom|postgres oom|php-fpm8.2 warning|job"
}

@test "a slow pipe gives the table of the file, plain or gzip" {
    local log=$CASES/kernel/syslog-two-hosts-interleaved.log
    collapse-kernel --list=long <"$log" >expected
    split -b 500 "$log" piece
    for piece in piece*; do
        cat "$piece"
        sleep 0.11
    done | collapse-kernel --list=long | diff -u expected -
    gzip <"$log" | collapse-kernel --list=long | diff -u expected -
}

@test "a panic with no trace is one row, or else a note" {
    local first='Kernel panic - not syncing: Fatal exception' last
    last="---[ end $first ]---"
    printf '%s\n' "$first" "$last" >both
    assert_equal "$(cells 2,3 both)" "1|panic"
    assert_equal "$(cells 2,3 <<<"$last")" "1|panic"
    assert_contains "$(collapse-kernel both 2>&1)" "1 kernel panic left out"
    assert_lacks "$(collapse-kernel --kind=oom both 2>&1)" panic

    printf '%s\n' 'Oops: 0002 [#1] SMP' 'Call Trace:' ' f+0x1/0x9' | cat - both >oops
    assert_contains "$(collapse-kernel --list oops 2>&1)" "1 kernel panic left out"
    assert_equal "$(collapse-kernel oops 2>&1)" "Oops Call Trace;f+0x1 1"
}

@test "a journal that starts with its line for a boot starts with boot 1" {
    printf -- '-- Boot %s --\nKernel panic - not syncing: x\n' 0a 0b >journal
    assert_equal "$(cells 12 journal | paste -sd' ')" "1 2"
}

@test "a bound with a clock that cannot be read is refused" {
    for bound in '2026-03-01 25:00' '2026-03-01 5pm' '2:05 PM'; do
        run -2 collapse-kernel --since="$bound" "$BOOTS"
    done
}

@test "an old kernel's OOM kill names its victim" {
    assert_equal "$(cells 3,7,8 <<<'Out of memory: Killed process 33, UID 0, (httpd).')" "oom|httpd|33"
}

@test "a reboot that only ordinary lines show is a boot of that host alone" {
    say() { printf '%s[%5d.000000] %s\n' "${shape/HOST/$1}" "$2" "$3"; }
    report() {
        say "$1" "$2" 'INFO: task job:7 blocked for more than 120 seconds.'
        say "$1" "$2" 'Call Trace:'
        say "$1" "$2" ' schedule+0x1/0x9'
    }
    for shape in '' '<6>' 'HOST: ' 'Mar  1 10:00:00 HOST kernel: '; do
        {
            report n1 500
            say n1 0 'a CPU with no clock yet'
            [[ $shape != *HOST* ]] || say n2 7 'eth0: link up'
            report n1 600
            say n1 3 'eth0: link up'
            report n1 700
            say n1 9000 'eth0: link down'
            report n1 800
        } >boots.log
        run -0 collapse-kernel --list=long boots.log
        assert_equal "$(cut -f12 <<<"$output" | paste -sd' ')" 'boot 1 1 2 3'
    done
}

@test "a header with no prefix has the boot of the host whose lines follow it" {
    {
        printf 'Mar  1 10:00:00 n1 kernel: [    1.000000] Linux version 6.1.%d\n' {1..200}
        echo 'BUG: scheduling while atomic: job/7/0x00000002'
        echo 'Mar  1 10:00:00 n2 kernel: [    5.000000] Code: 00'
    } >boots.log
    run -0 --separate-stderr collapse-kernel --list=long boots.log
    assert_equal "$(cut -f4,12 <<<"${lines[1]}")" $'n2\t1'
}
