#!/usr/bin/env bats

load common

DAT=$CASES/tracedat

require_trace_cmd() {
    command -v trace-cmd >/dev/null || skip "trace-cmd is not installed"
}

# usage: convert NAME VERSION
# Writes an uncompressed VERSION.dat.
convert() {
    trace-cmd convert --file-version "$2" --compression none -i "$DAT/$1.dat" -o "$2.dat" >/dev/null
}

# usage: assert_as_text NAME PROGRAM FLAGS...
# In each version, and with each set of flags, the file must give what its report gives.
assert_as_text() {
    local text flags file
    require_trace_cmd
    convert "$1" 6
    convert "$1" 7
    trace-cmd report -t -O offset -i "$DAT/$1.dat" >report.txt
    for text in "${@:3}"; do
        read -ra flags <<<"$text"
        "$2" -q "${flags[@]}" <report.txt | sed 's/stdin:[0-9]*$/stdin/' >expected
        [ -s expected ]
        for file in "$DAT/$1.dat" 6.dat 7.dat; do
            "$2" -q "${flags[@]}" <"$file" | diff -u expected -
        done
    done
}

# usage: poke FILE OFFSET BYTES
poke() {
    printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# usage: assert_damaged COMMAND...
assert_damaged() {
    run -1 --separate-stderr timeout 60 "$@"
    assert_contains "$stderr" "is cut or damaged"
}

@test "instances give what their report gives" {
    assert_as_text instances collapse-tracecmd "" --offset --timestamps \
        "--page_order --page_type --process_name" "--event_name --no_pid --trace_func_name=end" \
        "--weight=bytes_alloc --event-filter=kmem:kmalloc" "--off-cpu --wakers --process_name"
}

@test "lost events are counted, and end what was open" {
    run -0 --separate-stderr collapse-tracecmd "$DAT/lost.dat"
    assert_contains "$stderr" "354 events lost"
    assert_as_text lost collapse-tracecmd --page_order "--off-cpu --no_pid"
}

@test "calls give what their report gives" {
    assert_as_text graph-lost collapse-ftracelat "" "--process_name --cpu --by_file" --timeline \
        "--no_pid --no_irq" --timestamps --min_latency=200us --stats=max --slowest=3
}

@test "the function tracer, user stacks and latencies give what their report gives" {
    assert_as_text function collapse-tracecmd --event-filter=vfs_write --event_name
    assert_as_text latency collapse-tracecmd --user_stack "--latency --process_name --timestamps"
}

@test "the clock is the file's own" {
    run -2 --separate-stderr collapse-tracecmd --off-cpu "$DAT/counter.dat"
    assert_contains "$stderr" "trace-cmd record -C local"
    assert_as_text counter collapse-tracecmd --timestamps
    assert_as_text date collapse-tracecmd --timestamps
}

@test "byte order, word size and the layout of calls are the file's own" {
    run -0 collapse-ftracelat "$DAT/big-endian-32.dat"
    assert_equal "$output" $'vfs_read 800\nvfs_read;pipe_read 4000\nvfs_read;rw_verify_area 200'
}

@test "a pipe, gzip data and several files add up" {
    local one
    one=$(collapse-tracecmd "$DAT/instances.dat" | total_weight)
    gzip -c "$DAT/instances.dat" >trace.dat.gz
    printf 'a-1 [000] 1.0: <stack trace>\n => f\n' >trace.txt
    run -0 collapse-tracecmd trace.dat.gz trace.txt <(cat "$DAT/instances.dat")
    assert_equal "$(total_weight <<<"$output")" $((2 * one + 1))
}

@test "collapse-guess chooses by the events, and the wrong collapser names the right one" {
    collapse-guess -q "$DAT/graph-lost.dat" | diff <(collapse-ftracelat -q "$DAT/graph-lost.dat") -
    gzip -c "$DAT/lost.dat" | collapse-guess -q | diff <(collapse-tracecmd -q "$DAT/lost.dat") -
    run -2 collapse-tracecmd "$DAT/graph-lost.dat"
    assert_contains "$output" "use collapse-ftracelat"
    run -2 collapse-ftracelat "$DAT/lost.dat"
    assert_contains "$output" "use collapse-tracecmd"
    run -2 collapse-kernel "$DAT/lost.dat"
    assert_contains "$output" "this is trace.dat"
}

@test "planted waits come out on their stacks, within 3% of the program's own times" {
    collapse-tracecmd -q --latency "$DAT/latency.dat" >folded
    while read -r wait pattern; do
        planted=$(awk -v wait="$wait" '$1 == wait { print $2 }' "$DAT/latency.times")
        found=$(grep "$pattern " folded | total_weight)
        ((found * 100 > planted * 97 && found * 100 < planted * 103))
    done <<'END'
system_call ;do_syscall_64;.*;sys_enter_pselect6
system_call ;do_syscall_64;.*;syscall 270
lock ;n_tty_read;__mutex_lock.*;contention_begin
block ;blkdev_read_iter;.*;block_rq_issue
END
}

@test "a file that is cut anywhere exits 1" {
    for size in 11 20 40 5000 12000; do
        head -c "$size" "$DAT/instances.dat" >cut.dat
        assert_damaged collapse-tracecmd cut.dat
        assert_damaged collapse-guess cut.dat
    done
}

@test "files that cat has joined are refused" {
    for first in instances big-endian-32; do
        cat "$DAT/$first.dat" "$DAT/lost.dat" >joined.dat
        run -2 collapse-guess joined.dat
        assert_contains "$output" "several trace.dat files are joined here"
    done
}

@test "a cut file of version 6 gives its whole pages" {
    require_trace_cmd
    convert instances 6
    head -c -5000 6.dat >cut.dat
    assert_damaged collapse-tracecmd cut.dat
    part=$(total_weight <<<"$output")
    whole=$(collapse-tracecmd 6.dat | total_weight)
    ((part > whole / 2 && part < whole))

    convert lost 6
    head -c -24000 6.dat >cut.dat
    assert_damaged collapse-tracecmd --off-cpu cut.dat
}

@test "a damaged page is skipped" {
    require_trace_cmd
    convert instances 6
    whole=$(collapse-tracecmd 6.dat | total_weight)
    poke 6.dat $(($(stat -c %s 6.dat) - 2 * 4096 + 8)) '\xff\xff\x01' # the size of its contents
    assert_damaged collapse-tracecmd 6.dat
    part=$(total_weight <<<"$output")
    ((part > whole / 2 && part < whole))
}

@test "a crash inside the libraries is reported as damage" {
    # The options of version 7 are a chain. This one is a section at byte 4096 that leads to itself.
    cp "$DAT/lost.dat" loop.dat
    poke loop.dat 29 '\0\x10\0\0\0\0\0\0'
    poke loop.dat 4096 '\0\0\0\0\0\0\0\0\x0e\0\0\0\0\0\0\0\0\0\x08\0\0\0\0\x10\0\0\0\0\0\0'
    assert_damaged collapse-tracecmd loop.dat

    require_trace_cmd
    convert instances 6
    LC_ALL=C sed 's|REC->order, REC->migratetype|REC->order, REC->pfn / 0    |' 6.dat >zero.dat
    assert_damaged collapse-tracecmd --page_type zero.dat
}

@test "another version is refused" {
    cp "$DAT/lost.dat" new.dat
    poke new.dat 10 8
    run -2 collapse-tracecmd new.dat
    assert_contains "$output" "not of version 6 or 7"
}
