#!/usr/bin/env bats
# Every program against every fault: the exit status, and a message with the cause and the cure.

load common
load programs

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    head -c 100000000 /dev/zero | tr '\0' x >long-line
    gzip -1 <long-line >long-line.gz
}

# usage: assert_fails STATUS INPUT WORDS...
# Also with -o, where the file that was there must survive, and no other may stay behind.
assert_fails() {
    local wanted=$1 input=$2 words
    shift 2
    run --separate-stderr "-$wanted" launch "$input"
    # perf-to-svg adds nothing to its collapser's message.
    [[ $stderr == *"$program: "* || $program$stderr == perf-to-svgcollapse-perfdata:* ]]
    for words in "$@"; do
        assert_contains "$stderr" "$words"
    done

    rm -rf out && mkdir out && echo precious >out/result
    run "-$wanted" launch "$input" -o out/result
    assert_equal "$(ls -A out) $(cat out/result)" "result precious"
}

@test "a missing file" {
    check() { assert_fails 1 nothing.txt "nothing.txt: No such file" "check the path"; }
    for_each_program check
}

@test "a directory" {
    check() { [ "$program" = folded-compare ] || assert_fails 1 . "Is a directory" "name the files in it"; }
    for_each_program check
}

@test "empty input" {
    check() {
        run --separate-stderr launch /dev/null
        if [ "$program" = flamegraph ] || [ "$program" = perf-to-svg ]; then
            assert_equal "$status" 2
            assert_contains "$output" "ERROR: No"
            [[ $stderr == "ERROR: No stack counts found"* || $stderr == *"no samples to draw"* ]]
            xmllint --noout - <<<"$output"
            echo precious >result
            run -2 launch /dev/null -o result
            assert_equal "$(ls -A) $(cat result)" "result precious"
        elif [ "$program" = folded-compare ]; then # A broken job must not pass.
            assert_equal "$status" 2
        else
            assert_equal "$status" 0
            assert_contains "$stderr" "$program: "
        fi
    }
    for_each_program check
}

@test "each other program's format" {
    check() {
        local other other_program other_format other_sample
        for other in "${PROGRAMS[@]}"; do
            read -r other_program other_format other_sample _ <<<"$other"
            case $other_program in collapse-guess | folded-* | perf-to-svg) continue ;; esac
            [ "$program" != collapse-guess ] || continue
            [ "$other_format" = "$format" ] || assert_fails 2 "$SAMPLES/$other_sample" "use $other_program"
        done
    }
    for_each_program check
}

@test "xz and zstd" {
    check() {
        xz <"$sample" >in.xz
        assert_fails 2 in.xz "this is xz data; pipe it through xz -dc"
        zstd -q <"$sample" >in.zst
        assert_fails 2 in.zst "this is zstd data; pipe it through zstd -dc"
    }
    for_each_program check
}

@test "UTF-16, with a byte order mark or none" {
    check() {
        for encoding in UTF-16 UTF-16LE UTF-16BE; do
            iconv -f LATIN1 -t "$encoding" "$sample" >in.txt
            assert_fails 2 in.txt "this is UTF-16; convert it with iconv"
        done
    }
    for_each_program check
}

@test "lines that end in CR alone" {
    check() {
        tr '\n' '\r' <"$sample" >in.txt
        assert_fails 2 in.txt "the lines end in CR alone; convert them with tr"
    }
    for_each_program check "perfdata pprof json svg" # To JSON and XML, a CR is white space.
}

@test "cut gzip: what zlib gave still goes to standard output" {
    check() {
        gzip <"$sample" | head -c -8 >in.gz
        assert_fails 1 in.gz "in.gz: the gzip data is cut short" "again"
        [ "$program" != perf-to-svg ] || return 0 # It draws only what is whole.
        run --separate-stderr -1 launch - <in.gz
        if [[ $program =~ ^folded-(diff|compare)$ ]]; then # Half a profile would pass for a speed-up.
            assert_equal "$output" ""
            return
        fi
        assert_equal "$output" "$(launch -q - <"$sample")"
    }
    for_each_program check
}

@test "corrupt gzip" {
    check() {
        { gzip <"$sample" | head -c -8 && printf 'checksum'; } >in.gz
        assert_fails 1 in.gz "in.gz: the gzip data is corrupt" "again"
    }
    for_each_program check
}

@test "a line of 100 MB, plain and gzipped" {
    check() {
        assert_fails 1 "$BATS_FILE_TMPDIR/long-line" "long-line:1: " "limit of 16 MiB" "remove it"
        assert_fails 1 "$BATS_FILE_TMPDIR/long-line.gz" "long-line.gz:1: " "limit of 16 MiB"
    }
    for_each_program check "perfdata pprof json svg" # JSON and XML may be all on one line.
    [ ! -e "$BIN/collapse-perfdata" ] || program=collapse-perfdata \
        assert_fails 2 "$BATS_FILE_TMPDIR/long-line.gz" "this is not perf.data"
}

@test "a stack 100,000 deep is no fault, even with a small process stack" {
    check() {
        local depth=100000
        [ "$format" != funcgraph ] || depth=4000
        "$ROOT/tests/generate.sh" "$format" depth "$depth" >in.txt
        rm -f result # Text does not replace a pprof profile.
        (ulimit -s 512 && launch in.txt -o result)
        case $program in
        collapse-* | folded-filter | folded-diff)
            assert_equal "$(grep -o again result | wc -l)" $((depth - 1))
            ;;
        folded-compare) grep -q "\[total\]" result ;;
        folded-pprof) zgrep -q again result ;;
        *) grep -q again result ;;
        esac
    }
    for_each_text_program check
}

@test "a stack of over 16 MiB" {
    check() {
        # Depth is indentation in function_graph text, so there the size comes from the names.
        local depth=36000 width=500
        [ "$format" != funcgraph ] || depth=2000 width=9000
        "$ROOT/tests/generate.sh" "$format" depth "$depth" |
            sed "s/again/$(head -c "$width" /dev/zero | tr '\0' n)/g" >in.txt
        assert_fails 1 in.txt "limit of 16 MiB"
    }
    for_each_text_program check
}

@test "a sum past 2^64" {
    most=18446744073709551615
    check() {
        case $format in
        perf) printf 'job 1 1.5: %s cycles:\n\t10 f (/bin/job)\n\n' "$most" "$most" >in.txt ;;
        bpftrace) printf '@[\n    f+1\n]: %s\n' "$most" "$most" >in.txt ;;
        threads) printf '%s @ 0x10\n#\t0x10\tf+0x1\tf.go:1\n' "$most" "$most" >in.txt ;;
        folded) printf 'job;f %s\n' "$most" "$most" >in.txt ;;
        funcgraph) printf 'job-1 [001] 1.5: funcgraph_entry: %s us |  f();\n' "${most%???}" "${most%???}" >in.txt ;;
        heap) printf 'Direct leak of %s byte(s) in 1 object(s) allocated from:\n' "$most" "$most" >in.txt ;;
        json) printf '{"nodes":[{"callFrame":{},"selfSize":%s},{"selfSize":1}]}' "$most" >in.txt ;;
        svg) printf '<svg id="a"><title>all (%s0 ns, 100%%)</title><rect/></svg>' "$most" >in.txt ;;
        *) return 0 ;; # Each stack weighs 1.
        esac
        assert_fails 1 in.txt "overflows the limit of 2^64 - 1"
    }
    for_each_text_program check

    printf 'job-1 [001] 1.5: kmalloc: bytes=%s\njob-1 [001] 1.5: <stack trace>\n => f\n' "$most" "$most" >in.txt
    run -1 collapse-tracecmd --weight=bytes in.txt
    assert_contains "$output" "overflows the limit of 2^64 - 1"
}

@test "a full disk" {
    to_full_disk() { launch "$sample" >/dev/full; }
    under_size_limit() (ulimit -f 0 && launch "$sample" -o out/result)
    check() {
        run -1 to_full_disk
        assert_contains "$output" "No space left on device; free some space"

        rm -rf out && mkdir out && echo precious >out/result
        run -1 under_size_limit
        assert_contains "$output" "File too large; free some space"
        assert_equal "$(ls -A out) $(cat out/result)" "result precious"
    }
    for_each_program check
}

@test "an output folder that does not exist" {
    check() {
        run -1 launch "$sample" -o no/such/result
        assert_contains "$output" "cannot write no/such/result: No such file"
    }
    for_each_program check
}

@test "a closed pipe ends a program quietly, whether or not SIGPIPE is ignored" {
    mkfifo pipe
    exec 7<>pipe
    exec 8>pipe 7<&-
    with_signal() { launch -q "$sample" >&8; }
    without_signal() (trap '' PIPE && launch -q "$sample" >&8)
    check() {
        run with_signal
        [[ $status == 0 || $status == 141 ]]
        assert_equal "$output" ""
        run -0 without_signal
        assert_equal "$output" ""
    }
    for_each_program check
}

@test "memory running out" {
    [ -z "$SANITIZED" ] || skip "the sanitizers need more address space than the cap"
    check() {
        [ -e "$format.txt" ] || "$ROOT/tests/generate.sh" "$format" siblings 500000 >"$format.txt"
        MEMORY_KB=25000 assert_fails 1 "$format.txt" "out of memory; raise the limit"
    }
    for_each_text_program check
}

@test "a mistyped flag gets the nearest right one" {
    check() {
        run -2 launch --verbsoe "$sample"
        assert_contains "$output" "did you mean --verbose?"
    }
    for_each_program check
}

@test "palette.map survives a failure" {
    flamegraph --cp "$SAMPLES/after.folded" >/dev/null
    cp palette.map expected
    echo 'new;names 1' | gzip | head -c -8 >cut.gz
    run -1 flamegraph --cp nothing.folded
    run -1 flamegraph --cp cut.gz
    run -2 flamegraph --cp /dev/null
    run -1 bash -c 'echo "new;names 1" | flamegraph --cp >/dev/full'
    run -1 bash -c 'ulimit -f 0; echo "new;names 1" | flamegraph --cp >/dev/null'
    cmp palette.map expected
}

@test "a trace-cmd report with no events is empty, not of the wrong kind" {
    for collapser in collapse-tracecmd collapse-ftracelat; do
        run -0 "$collapser" <<<"cpus=4"
        assert_contains "$output" "in the input"
    done
}

@test "an output that is an input, by any path" {
    check() {
        [ "$program" != folded-filter ] || return 0 # It may rewrite a file in place.
        rm -f in hard soft && cp "$sample" in && ln in hard && ln -s in soft
        for target in in ./in hard soft; do
            run -2 launch in -o "$target"
            assert_contains "$output" " would "
            cmp in "$sample"
        done
    }
    for_each_program check
}

@test "an output that is the input by default, or on standard input" {
    cp "$SAMPLES/kern.log" log
    run -2 bash -c 'collapse-kernel -o log <log'
    cmp log "$SAMPLES/kern.log"
    [ -e "$BIN/collapse-perfdata" ] || return 0
    cp "$SAMPLES/perf.data" perf.data
    run -2 collapse-perfdata -o perf.data
    cmp perf.data "$SAMPLES/perf.data"
}

@test "folded-filter rewrites a file in place" {
    printf 'a;b 1\na;c 2\n' >f
    folded-filter --max-depth=1 f -o f
    assert_equal "$(cat f)" "a 3"
}

@test "-o /dev/stdout writes where the shell left off" {
    check() {
        { echo head && launch -q "$sample" -o /dev/stdout && echo tail; } >actual
        { echo head && launch -q "$sample" && echo tail; } >expected
        cmp actual expected
    }
    for_each_program check
}

@test "-o writes to another process's pipe" {
    # shellcheck disable=SC2016 # the inner shell's pid
    run -0 sh -c 'folded-filter -o /proc/$$/fd/1; exit $?' <<<'a 1'
    assert_equal "$output" "a 1"
}

@test "-o writes through a dangling link" {
    check() {
        rm -rf out && mkdir out && ln -s made out/link
        launch -q "$sample" -o out/link
        [ -L out/link ]
        launch -q "$sample" | cmp - out/made
    }
    for_each_program check
}

@test "-o keeps a file's owner and mode" {
    [ "$(id -u)" = 0 ] || skip "only root may give a file away"
    check() {
        echo old >result && chown 1234:5678 result && chmod 640 result
        launch -q "$sample" -o result
        assert_equal "$(stat -c '%u:%g %a' result)" "1234:5678 640"
    }
    for_each_program check
}

@test "closed standard streams leave the output as it should be" {
    check() {
        rm -f expected actual # Text does not replace a pprof profile.
        launch -q "$sample" -o expected
        launch -v "$sample" -o actual 2>&-
        cmp actual expected
        launch -q "$sample" -o actual <&- >&-
        cmp actual expected
    }
    for_each_program check
}

@test "a first frame that is named like a magic number is folded text" {
    for name in 'BZh91AY&SY' PERFILE2 'KDUMP   x'; do
        echo "$name;main 3" >named.folded
        run -0 folded-filter named.folded
        assert_equal "$output" "$name;main 3"
    done
    printf 'PERFILE2h\0\0 3\n' >binary
    run ! folded-filter binary
    assert_contains "$output" "this is perf.data"
}

@test "a pprof profile that is not compressed is not replaced by text" {
    folded-pprof <<<'main;parse 3' | gzip -d >plain.pb
    cp plain.pb copy.pb
    run -2 flamegraph -o plain.pb <<<'a 1'
    assert_contains "$output" "plain.pb is binary data"
    run -2 folded-filter -o plain.pb <<<'a 1'
    cmp plain.pb copy.pb

    head -c 4096 /dev/zero >zeros
    folded-filter -o zeros <<<'a 1'
    assert_equal "$(<zeros)" "a 1"
}

@test "--keep replaces no other kind of recording" {
    cp "$CASES/tracedat/lost.dat" trace.dat
    run -2 collapse-live --keep=trace.dat -- true
    assert_contains "$output" "trace.dat is a trace.dat"
    cmp trace.dat "$CASES/tracedat/lost.dat"
}
