#!/usr/bin/env bats

load common

setup_file() {
    cc -O1 -g -fno-omit-frame-pointer "$CASES/recipes/wordcount.c" -o "$BATS_FILE_TMPDIR/wordcount"
}

WORDCOUNT=$BATS_FILE_TMPDIR/wordcount

# Puts perf-to-svg in ./bin with the text filters, and a perf that writes its
# arguments to ./perf.log. Its recordings are `perf script` text, and $EVENT renames their event.
install_alone() {
    mkdir bin tmp
    cp "$BIN/perf-to-svg" bin
    ln -s "$BIN/collapse-perf" "$BIN/flamegraph" bin
    cat >bin/perf <<'END'
#!/bin/sh
printf '<%s>' "$@" >>perf.log
[ "$1" = script ] && exec cat "$3"
[ -n "$REFUSE" ] && exit 255
while [ "$1" != -o ]; do shift; done
printf 'job 1 1.5: 7 %s:\n\t10 f (/bin/job)\n\n' "${EVENT:-cycles:P}" >"$2"
END
    chmod +x bin/perf
    export PATH=$PWD/bin:${PATH//"$BIN:"/} TMPDIR=$PWD/tmp
    ! command -v collapse-live || skip "an installed collapse-live would record in place of our perf"
}

# No test may record the whole machine, so -a goes only here, where it reaches the perf above.
all_cpus_with_mock() {
    [ "$(command -v perf)" = "$PWD/bin/perf" ] || return 99
    perf-to-svg --perf -a "$@" # to the mock
}

files_left() {
    find . -path ./bin -prune -o -type f -print | LC_ALL=C sort | paste -sd ' '
}

# usage: mock_perfdata STATUS MESSAGE
mock_perfdata() {
    printf '#!/bin/sh\necho "direct 5"; echo "%s" >&2; exit %s\n' "$2" "$1" >bin/collapse-perfdata
    chmod +x bin/collapse-perfdata
}

@test "it records a command, and leaves nothing but the graph" {
    require_perf
    mkdir tmp "my graphs"
    TMPDIR=$PWD/tmp run -0 perf-to-svg -o "my graphs/a b.svg" -e cpu-clock --title "Word count" \
        -- "$WORDCOUNT" 300000 64
    assert_contains "$(cat "my graphs/a b.svg")" "<title>count_word ("
    assert_contains "$(cat "my graphs/a b.svg")" " ns, 100%)"
    assert_contains "$(cat "my graphs/a b.svg")" ">Word count<"
    assert_equal "$(files_left)" "./my graphs/a b.svg"
}

@test "a failed command is still drawn, and a kept recording gives the same graph" {
    require_perf
    for recorder in --dwarf --perf; do
        run -3 perf-to-svg -o 1.svg $recorder --keep "my data" -- sh -c '"$0" 200000 64; exit 3' "$WORDCOUNT"
        assert_contains "$(cat 1.svg)" "<title>find_entry ("
        assert_equal "$(stat -c %a "my data")" 600
        perf-to-svg "my data" 2.svg
        diff <(grep -o '<title>[^<]*' 1.svg) <(grep -o '<title>[^<]*' 2.svg)
    done
}

@test "the command meets a file size limit as it would alone" {
    require_perf
    for recorder in --dwarf --perf; do
        run -153 perf-to-svg $recorder -o x.svg -- sh -c 'ulimit -c 0; kill -XFSZ $$'
    done
}

@test "Ctrl-C ends the recording, and it still draws" {
    require_perf
    mkfifo progress
    for recorder in --dwarf --perf; do
        perf-to-svg $recorder -o x.svg -- sh -c '"$0" 200000; exec "$0" 1000000000' "$WORDCOUNT" >progress 3>&- &
        exec 5<progress
        read -r -u 5
        kill -INT $!
        wait $!
        exec 5<&-
        assert_contains "$(cat x.svg)" "<title>count_word ("
        rm x.svg
    done
}

@test "--max-size ends the recording, which is no failure" {
    require_perf
    for recorder in --dwarf --perf; do
        run -0 perf-to-svg -o x.svg $recorder --max-size=30K -- "$WORDCOUNT" 1000000000 64
        assert_contains "$(cat x.svg)" "<title>wordcount ("
        rm x.svg
    done
}

@test "collapse-live records, but for what only perf can do" {
    install_alone
    cat >bin/collapse-live <<'END'
#!/bin/sh
echo "$@" >live.log
for word; do
    case $word in --output=*) printf '%b' "${STACKS-live 5\\n}" >"${word#*=}" ;; esac
done
exit "${STATUS:-0}"
END
    chmod +x bin/collapse-live
    perf-to-svg -o x.svg --dwarf -e page-faults -c 9 --no-runtime --tid --symfs=/ -p 7 8 --count ticks -- a -b
    assert_contains "$(cat x.svg)" "<title>live (5 ticks"
    assert_contains "$(cat live.log)" "--tid --timestamps --symfs=/ --no-runtime -e page-faults -c 9 -p 7,8 --output="
    assert_contains "$(cat live.log)" " -- a -b"
    perf-to-svg -o chart.svg --flamechart -- a
    assert_contains "$(cat live.log)" "--tid --timestamps"
    for flags in --perf "-e cpu/event=60/" "-e cycles,instructions" -Fmax --call-graph=lbr --event-filter=cycles; do
        # shellcheck disable=SC2086 # several words
        assert_contains "$(perf-to-svg -o - $flags -- true)" "<title>job ("
    done

    STATUS=2 run -2 perf-to-svg -o failed.svg -- true
    assert_contains "$(cat failed.svg)" "<title>live ("
    echo precious >x.svg
    STACKS='' STATUS=1 run -1 perf-to-svg -o x.svg -- true
    STACKS='# flamefold 2 unit=ns\n' run -2 perf-to-svg -o x.svg -- true
    assert_equal "$(cat x.svg)" precious
}

@test "no test, recipe or benchmark records the whole machine" {
    run -0 grep -rhE -e '"-a\s' -e 'perf-to-svg\s[^|#]*--all\b[^-]' -e '(perf-to-svg|collapse-live|perf record|\.svg)\b[^|#]* (-a|--all-cpus)\b' \
        "$ROOT/tests/cli" "$ROOT/tests/bench" "$ROOT/docs/recipes.md"
    assert_equal "${#lines[@]}" 1
    assert_contains "$output" "# to the mock"
}

@test "perf gets the options, and what follows -- as it is" {
    install_alone
    all_cpus_with_mock -o x.svg -- true -o y.svg --title '$(date) *;'
    assert_contains "$(cat perf.log)" "<record><-q><-a><--call-graph><dwarf,32768><-F><997>"
    assert_contains "$(cat perf.log)" '<--><true><-o><y.svg><--title><$(date) *;><script>'
    assert_equal "$(files_left)" "./perf.log ./x.svg"

    perf-to-svg -o x.svg -e page-faults -F 101 --dwarf -p $$ --max-size 5M -- true
    perf-to-svg -o x.svg --call-graph dwarf,65528 --mmap-pages=64 -- true
    assert_contains "$(cat perf.log)" "<--call-graph><dwarf,65528><-F><997><--mmap-pages=64>"
    assert_contains "$(cat perf.log)" "<dwarf,32768><-e><page-faults><-F><101>"
    assert_contains "$(cat perf.log)" "<-p><$$><--max-size><5M>"
    perf-to-svg -o x.svg -e page-faults -p "$$ $$" $$ --no-children -- true
    assert_contains "$(cat perf.log)" "<--no-inherit><-e><page-faults><-c><1>"
    assert_contains "$(cat perf.log)" "<-p><$$,$$,$$>"
}

@test "a tracepoint is recorded at every hit, unless -F is given" {
    install_alone
    for event in syscalls:sys_enter_write 'cycles:u,sched:*' mem:0x1000; do
        perf-to-svg -o x.svg -e "$event" -- true
    done
    assert_lacks "$(cat perf.log)" "<-F>"
    perf-to-svg -o x.svg -e sched:sched_switch -F 9 -- true
    perf-to-svg -o x.svg -e cycles:uP -- true
    assert_contains "$(cat perf.log)" "<sched:sched_switch><-F><9>"
    assert_contains "$(cat perf.log)" "<cycles:uP><-F><997>"
}

@test "beside the scheduler's tracepoints, the event has a frequency of its own" {
    install_alone
    while read -r given recorded; do
        run perf-to-svg --wall --wakers -o x.svg -e "$given" -F 99 -- true
        assert_contains "$(cat perf.log)" "<$recorded><-e><sched:sched_switch><-e><sched:sched_waking>"
    done <<'END'
cycles cycles/freq=99/
cycles:u cycles/freq=99/u
cpu/event=60/k cpu/event=60,freq=99/k
cpu/event=60,umask=1/,cpu-clock:u cpu/event=60,umask=1,freq=99/,cpu-clock/freq=99/u
cpu-clock,page-faults/period=1/ cpu-clock/freq=99/,page-faults/period=1/
{cycles,instructions}:u {cycles/freq=99/,instructions/freq=99/}:u
END
    assert_lacks "$(cat perf.log)" "<-F>"
}

@test "it takes every option of collapse-perfdata that it does not give itself" {
    [ -x "$BIN/collapse-perfdata" ] || skip "collapse-perfdata is not built"
    options_of() { "$1" --help=zsh | grep -oP "^ +'\*--\K[a-z-]+" | sort; }
    assert_equal "$(comm -23 <(options_of collapse-perfdata) <(options_of perf-to-svg) | xargs)" \
        "all header input timeline"
    assert_equal "$(comm -23 <(options_of flamegraph) <(options_of perf-to-svg))" ""
    assert_equal "$(options_of perf-to-svg | uniq -d)" ""
}

@test "--help lists a dozen options and says where the rest are, and the man page has them all" {
    run -0 perf-to-svg --help
    assert_equal "$(grep -cE '^  (-., |    )--' <<<"$output")" 12
    assert_contains "$output" "options of collapse-perfdata"
    assert_lacks "$output" "--skip-after"
    assert_contains "$(perf-to-svg --help=man)" 'skip\-after'
    assert_contains "$(perf-to-svg --help=bash)" "--skip-after"
}

@test "a closed standard stream does not spoil the graph" {
    [ -x "$BIN/collapse-perfdata" ] || skip "collapse-perfdata is not built"
    perf-to-svg "$SAMPLES/perf.data" open.svg
    perf-to-svg "$SAMPLES/perf.data" 0.svg <&-
    perf-to-svg "$SAMPLES/perf.data" 1.svg >&-
    perf-to-svg "$SAMPLES/perf.data" 2.svg 2>&-
    for closed in 0 1 2; do
        cmp open.svg $closed.svg
    done
}

@test "a collapser's options reach it, and perf script where they are its own" {
    install_alone
    mkdir root && touch k
    run -0 perf-to-svg -o - --tid --symfs=root -- true
    assert_contains "$output" "<title>job-?/1 ("
    assert_contains "$(cat perf.log)" "<--symfs=root><--fields=+pid,"

    printf '#!/bin/sh\necho "$@" >collapser.log; echo "direct 5"\n' >bin/collapse-perfdata
    chmod +x bin/collapse-perfdata
    perf-to-svg -o x.svg --show-pid --skip-after f --skip-after g --srcl --kallsyms k -- true
    assert_contains "$(cat collapser.log)" \
        "--skip-after=f --skip-after=g --srcline --pid --timestamps --kallsyms=k"
    perf-to-svg -o x.svg --no-timestamps -- true
    assert_lacks "$(cat collapser.log)" "--timestamps"
}

@test "--since and --until draw a range" {
    install_alone
    ln -s "$BIN/folded-filter" bin
    printf 'job 1 %s.0: 7 cycles:\n\t10 %s (/bin/job)\n\n' 1 early 2 middle 3 late >data
    for flags in --since=+0.5s "--since=1.5 --no-timestamps"; do
        # shellcheck disable=SC2086 # several words
        run -0 perf-to-svg data - $flags --until=3
        assert_contains "$output" "<title>middle (7 cycles, 100.00%)"
    done
    run -2 perf-to-svg data x.svg --since=9
    assert_contains "$output" "check --since and --until"
    run -2 perf-to-svg -o x.svg --since=soon -- true
}

@test "of a cut recording, what is whole is drawn" {
    [ -x "$BIN/collapse-perfdata" ] || skip "collapse-perfdata is not built"
    head -c 7000 "$SAMPLES/perf.data" >cut.data
    run -1 perf-to-svg cut.data x.svg
    assert_contains "$output" "only what is whole"
    assert_contains "$(cat x.svg)" "all ($(collapse-perfdata cut.data 2>/dev/null | total_weight |
        sed -E ':a; s/([0-9])([0-9]{3})\b/\1,\2/; ta') "
}

@test "so it is after perf was killed, also over an older graph" {
    require_perf
    [ -x "$BIN/collapse-perfdata" ] || skip "collapse-perfdata is not built"
    echo old >x.svg
    run -1 perf-to-svg -o x.svg --perf --mmap-pages=256 -- sh -c '"$0" 1000000 64; kill -KILL $PPID' "$WORDCOUNT"
    assert_contains "$(cat x.svg)" "<title>wordcount ("
}

@test "a hang-up, of it alone or of its process group, ends the recording and loses nothing" {
    require_perf
    mkfifo progress
    for way in --dwarf:{,-} --perf:{,-}; do
        rm -f x.svg data
        setsid env --default-signal=HUP perf-to-svg "${way%:*}" -o x.svg --keep data -- \
            sh -c '"$0" 200000; exec "$0" 1000000000' "$WORDCOUNT" >progress 3>&- &
        exec 5<progress
        read -r -u 5
        kill -HUP -- "${way#*:}$!"
        wait $!
        exec 5<&-
        assert_contains "$(cat x.svg)" "<title>count_word ("
        perf-to-svg data y.svg
    done
}

@test "the count is named after the event, unless the user names it" {
    install_alone
    for pair in cycles:P=cycles cpu_core/cycles/u=cycles cpu_atom/cycles:u/=cycles task-clock=ns \
        cpu-clock:pppH=ns cpu-clock/freq=9/=ns sched:sched_switch=sched:sched_switch; do
        EVENT=${pair%=*} run -0 --separate-stderr perf-to-svg -o - -- true
        assert_contains "$output" "<title>all (7 ${pair##*=}, 100%)"
        assert_equal "$stderr" ""
    done
    assert_contains "$(perf-to-svg -o - --count ticks -- true)" "(7 ticks, 100%)"
}

@test "the collapser's notes are passed on" {
    install_alone
    printf 'job 1 1.5: 7 %s:\n\t10 f (/bin/job)\n\n' cycles faults >data
    run -0 perf-to-svg data x.svg
    assert_contains "$output" "1 sample of the event faults left out"
    run -0 perf-to-svg data -o x.svg -q --event-filter=faults
    assert_equal "$output" ""
    assert_contains "$(cat x.svg)" "(7 faults, 100%)"
}

@test "%p and %t stand for the pid and the time" {
    install_alone
    run -0 perf-to-svg -o '%p_%t_100%%.svg' -p $$ -- true
    [[ $(echo ./*.svg) =~ ^./$$_[0-9]{8}-[0-9]{6}_100%.svg$ ]]
    assert_contains "$output" "wrote $$_"
}

@test "collapse-perfdata comes first, and perf script where it declines" {
    install_alone
    mock_perfdata 0 ""
    assert_contains "$(perf-to-svg -o - -- true)" "<title>direct ("
    mock_perfdata 2 "this has LBR stacks; use perf script"
    run -0 perf-to-svg -o - -- true
    assert_contains "$output" "<title>job ("
    assert_lacks "$output" "LBR"
}

@test "perf script's text is the wrong kind of input" {
    require_perf
    [ -x "$BIN/collapse-perfdata" ] || skip "collapse-perfdata is not built"
    run -2 perf-to-svg "$SAMPLES/perf-script.txt" x.svg
    assert_contains "$output" "use collapse-perf"
    [ ! -e x.svg ]
}

@test "no failure damages the graph or the recording that was there" {
    install_alone
    echo precious | tee x.svg >old.data
    REFUSE=1 run -1 all_cpus_with_mock -o x.svg --keep old.data
    assert_contains "$output" "sysctl kernel.perf_event_paranoid=0"
    run -127 perf-to-svg -o x.svg -- no-such-command
    run -2 perf-to-svg /dev/null x.svg
    assert_contains "$output" "no samples"
    run -1 perf-to-svg nothing.data x.svg
    run -1 perf-to-svg -o x.svg --nameattr nothing -- true
    run -2 perf-to-svg old.data ./old.data
    mock_perfdata 1 "the file is cut short"
    run -1 perf-to-svg -q old.data x.svg
    assert_contains "$output" "cut short"
    assert_equal "$(cat x.svg old.data | xargs)" "precious precious"
    assert_equal "$(files_left)" "./old.data ./perf.log ./x.svg"
}

@test "a kept recording is not replaced by its own graph" {
    install_alone
    run -2 perf-to-svg --keep new -o ./new -- true
    assert_contains "$(cat new)" "job 1 1.5"
}

@test "notes do not name the scratch file, and tell why an option has no effect" {
    install_alone
    printf '#!/bin/bash\necho "direct 5"; echo "lost (in ${*: -1})" >&2\n' >bin/collapse-perfdata
    chmod +x bin/collapse-perfdata
    run -0 perf-to-svg -o x.svg -- true
    assert_equal "$output" "lost (in the recording)"
    mock_perfdata 2 "this has AUX data"
    run -0 perf-to-svg -o x.svg --instructions -- true
    assert_contains "$output" "AUX data
perf-to-svg: --instructions has no effect"
}

@test "under --wall, the time is shared by a clock in place of cycles, and by a list's first event" {
    require_perf
    run -0 perf-to-svg --perf --wall -e cycles -o x.svg -- "$WORDCOUNT" 300000 64
    assert_lacks "$output" "does not measure time"
    assert_contains "$(cat x.svg)" "<title>count_word ("

    install_alone
    printf '#!/bin/sh\necho "$@" >collapser.log; echo "direct 5"\n' >bin/collapse-perfdata
    chmod +x bin/collapse-perfdata
    for pair in "task-clock,page-faults task-clock" "cpu/event=60,umask=1/,cs cpu/event=60,umask=1/" \
        "cpu/event=60,name=mine/ mine"; do
        perf-to-svg --wall -e "${pair% *}" -o x.svg -- true
        assert_contains "$(cat collapser.log)" "--event-filter=${pair#* } "
    done
}

@test "without perf it names the package" {
    install_alone
    rm bin/perf
    run -1 env PATH=/nowhere bin/perf-to-svg -o x.svg -- /bin/true
    assert_contains "$output" "install linux-perf"
    run -1 env PATH=/nowhere bin/perf-to-svg /dev/null x.svg
    assert_contains "$output" "install linux-perf"
}

@test "mistakes are found before anything is recorded" {
    install_alone
    run -2 perf-to-svg -o x.svg --colors jaba -- true
    assert_contains "$output" "java"
    run -1 perf-to-svg -o no/such/x.svg -- true
    run -1 perf-to-svg -o x.svg -p 2147483647
    run -1 perf-to-svg -o x.svg --symfs no/such -- true
    for arguments in "" "-- data x.svg" "-o x.svg" "data" "data x.svg -- true" "data x.svg --dwarf" \
        "-o x.svg -p me"; do
        # shellcheck disable=SC2086 # several words
        run -2 perf-to-svg $arguments
    done
    for flags in "-p $$" "-F 0" "--max-size 5" --wakers "--wall --samples" "--wall --off-cpu" \
        --time=soon --process-root=1 --sleepers=/dev/null; do
        # shellcheck disable=SC2086 # several words
        run -2 all_cpus_with_mock -o x.svg $flags
    done
    [ ! -e perf.log ]
}

@test "a file's name does not decide how it is read" {
    echo junk >"perf script.bin"
    echo junk >plain.bin
    run -2 perf-to-svg "perf script.bin" x.svg
    named=${output//perf script.bin/plain.bin}
    run -2 perf-to-svg plain.bin x.svg
    assert_equal "$named" "$output"
}

@test "a flag of perf record is not taken for one of ours, and gets advice" {
    install_alone
    for flags in "-m 1024" "-k mono" -m1024 -g -ag "-t 1" "-C 0" -z; do
        # shellcheck disable=SC2086 # several words
        run -2 perf-to-svg $flags -o x.svg -- true
        assert_contains "$output" "unknown option ${flags% *}; of perf record's flags it takes"
    done
    assert_equal "$(files_left)" ""
    run -2 perf-to-svg -o x.svg true
    assert_contains "$output" "put -- before it"
}

@test "no program writes over a recording" {
    cp "$SAMPLES/perf.data" a.data
    mkdir threads
    cp a.data threads/data
    echo samples >threads/data.0
    gzip <a.data >b.data.gz
    ln -s a.data link
    printf '2ELIFREP....' >other-endian.data
    printf '\027\010Dtracing6\0' >trace.dat
    printf 'FLR\0\0\2' >app.jfr
    printf '\n\4\10\1\20\2' | gzip >cpu.pb.gz
    echo 'main 1' >folded
    before=$(find . -type f -exec cksum {} + | sort)
    for file in a.data threads/data threads/data.0 b.data.gz link other-endian.data trace.dat \
        app.jfr cpu.pb.gz; do
        for command in "flamegraph folded" "folded-filter folded" "folded-top folded" \
            "collapse-perf $SAMPLES/perf-script.txt"; do
            # shellcheck disable=SC2086 # several words
            run -2 $command -o $file
            assert_contains "$output" "$file is "
        done
        run -2 perf-to-svg "$SAMPLES/perf.data" $file
        assert_contains "$output" "the output would replace it"
    done
    assert_equal "$(find . -type f -exec cksum {} + | sort)" "$before"

    gzip folded
    folded-filter folded.gz -o folded.gz
    [ ! -x "$BIN/folded-pprof" ] || folded-pprof folded.gz -o cpu.pb.gz
}

@test "neither the graph nor the kept recording replaces an input" {
    install_alone
    printf '#!/bin/sh\n' >bin/app
    chmod +x bin/app
    ln bin/app other-path
    echo precious | tee data data.sleepers >file
    # shellcheck disable=SC2094 # that is the mistake
    run -2 perf-to-svg - file <file
    for arguments in "data file" "data -o data.sleepers" "data -o file --kallsyms=./file" \
        "data -o file --nameattr=file" "data -o file --wall --sleepers=file" "-o bin/app -- app" "-o other-path -- bin/app" \
        "-o file -- sh file" "-o x.svg --keep=other-path -- app" \
        "-o x.svg --keep=file --kallsyms=file -- app" "-o new.sleepers --keep=new --wall -p $$ -- app"; do
        # shellcheck disable=SC2086 # several words
        run -2 perf-to-svg $arguments
    done
    assert_equal "$(cat data data.sleepers file bin/app | xargs)" "precious precious precious #!/bin/sh"
    [ ! -e perf.log ]
}

@test "a graph is drawn over an older one of any name, and with -o over any text" {
    echo text >graph
    perf-to-svg "$SAMPLES/perf.data" -o graph
    perf-to-svg "$SAMPLES/perf.data" graph --title again
    assert_contains "$(cat graph)" ">again<"
}

@test "a cut recording is drawn, but does not replace the kept one" {
    require_perf
    [ -x "$BIN/collapse-perfdata" ] || skip "collapse-perfdata is not built"
    cp "$SAMPLES/perf.data" good.data
    run -1 bash -c 'ulimit -f 1000; exec "$@"' bash \
        perf-to-svg --perf --mmap-pages=256 --keep=good.data -o x.svg -- timeout 20 "$WORDCOUNT" 3000000 64
    assert_contains "$output" "good.data stays as it was"
    cmp good.data "$SAMPLES/perf.data"
    assert_contains "$(cat x.svg)" "<title>wordcount ("
    assert_equal "$(files_left)" "./good.data ./x.svg"
}

@test "when TMPDIR fills, what is whole is drawn, even there" {
    require_perf
    [ -x "$BIN/collapse-perfdata" ] || skip "collapse-perfdata is not built"
    mkdir small
    unshare -m mount -t tmpfs none small || skip "no file system can be mounted here"
    # On one CPU, the task's name is in the same buffer as its samples, and so is written first.
    cpu=$(grep -oP '^Cpus_allowed_list:\s*\K\d+' /proc/self/status)
    run -1 taskset -c "$cpu" unshare -m sh -c 'mount -t tmpfs -o size=600k none small
        TMPDIR=small perf-to-svg --perf --mmap-pages=256 -o small/x.svg -- "$0" 3000000 64
        status=$?; cp small/x.svg .; exit $status' "$WORDCOUNT"
    assert_contains "$output" "the recording filled its disk; set TMPDIR"
    assert_contains "$(cat x.svg)" "<title>wordcount ("
}

# Version 1.0 recorded these: 1 and 2 of one sleeping process, one after the other, and 3 of
# another process at the same time as 2.
@test "a recording of version 1.0 takes its own sleepers, whatever the files' times, and no others" {
    [ -x "$BIN/collapse-perfdata" ] || skip "collapse-perfdata is not built"
    for recording in 1 2 3; do
        for sleepers in 1 2 3; do
            cp "$CASES/kept/asleep-$sleepers.data.sleepers" data.sleepers
            cp "$CASES/kept/asleep-$recording.data" data
            if [ $recording = $sleepers ]; then
                run -0 perf-to-svg --wall data -
                assert_contains "$output" "<title>hrtimer_nanosleep ($(awk '/^start/ { start = $2 }
                    /^end/ { printf "%d", ($2 - start) * 1000 }' data.sleepers),"
            else
                run -2 perf-to-svg --wall data -
                assert_contains "$output" "data.sleepers was not written with this recording"
            fi
        done
    done
}

@test "new sleepers are tied to their recording, and a FIFO in their place is not opened" {
    require_perf
    [ -x "$BIN/collapse-perfdata" ] || skip "collapse-perfdata is not built"
    sleep 60 3>&- &
    sleeper=$!
    perf-to-svg --perf --wall --keep=1.data -o 1.svg -p $sleeper -- sleep 0.2 3>&- &
    perf-to-svg --perf --wall --keep=2.data -o 2.svg -p $sleeper -- sleep 0.2
    wait $!
    kill $sleeper
    touch -d yesterday 1.data.sleepers
    perf-to-svg --wall 1.data - | cmp - 1.svg
    cp -p 1.data 2.data
    run -0 perf-to-svg --wall 2.data x.svg
    assert_contains "$output" "2.data.sleepers was not written with this recording"
    cmp x.svg 1.svg

    rm 1.data.sleepers
    mkfifo 1.data.sleepers
    timeout 20 perf-to-svg --wall 1.data - | cmp - 1.svg
    run -2 timeout 20 perf-to-svg --perf --wall --keep=1.data -o x.svg -p $$ -- true
    assert_contains "$output" "regular file"
}

@test "with --wakers, each event of a list is sampled, and the first gives the running stacks" {
    require_perf
    record_with_perf -e sched:sched_waking -o probe true >/dev/null 2>&1 || skip "no tracepoints here"
    for events in cpu-clock,page-faults software/config=0,name=mine/; do
        perf-to-svg -q --wall --wakers -e $events --keep=data -o x.svg -- "$WORDCOUNT" 300000 64
        assert_contains "$(cat x.svg)" "<title>count_word ("
        assert_contains "$(perf evlist -F -i data 2>/dev/null | head -1)" "sample_freq=997"
    done
}

@test "a refusal is told from a mistake" {
    require_perf
    [ "$(id -u)" = 0 ] || skip "it takes root to become another user"
    folder=$(mktemp -d /tmp/perf-to-svg.XXXXXX)
    chmod 777 "$folder"
    cp "$BIN/perf-to-svg" "$folder"
    as_nobody() { setpriv --reuid=65534 --regid=65534 --clear-groups "$@"; }
    as_nobody test ! -x /sys/kernel/tracing/events || skip "anyone may trace here"
    run as_nobody "$folder/perf-to-svg" --perf -o "$folder/x.svg" -e sched:sched_switch -- true
    tracepoint="$status ${lines[-1]}"
    run as_nobody "$folder/perf-to-svg" --perf -o "$folder/x.svg" -p $$ -- true
    rm -r "$folder"
    assert_equal "$tracepoint" "1 perf-to-svg: you may not use tracepoints; run as root"
    assert_equal "$status ${lines[-1]}" "1 perf-to-svg: -p names a process of another user; run as root"
    run -2 perf-to-svg -o x.svg -e no-such-event -- true
    assert_contains "$output" "\`perf list\` names its events"
}

@test "a recording with no samples gets one message, which fits it" {
    require_perf
    run -2 perf-to-svg -o x.svg -e major-faults/period=1000000/ -- true
    assert_equal "${#lines[@]}" 1
    assert_contains "$output" "there are no samples to draw"
}

@test "it works under a parent that ignores SIGCHLD" {
    [ -x "$BIN/collapse-perfdata" ] || skip "collapse-perfdata is not built"
    env --ignore-signal=CHLD perf-to-svg -q "$SAMPLES/perf.data" x.svg
    assert_contains "$(<x.svg)" "<title>all ("
}
