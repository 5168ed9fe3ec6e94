#!/usr/bin/env bats
# collapse-perfdata on the stored recordings. perfdata-live.bats compares it with perf itself.

load common

DATA=$CASES/perfdata

fold() {
    collapse-perfdata --symfs="$DATA/symfs" "$@"
}

# usage: overwrite FILE OFFSET BYTES
overwrite() {
    printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# usage: header_word FILE OFFSET
header_word() {
    od -An -t u8 -j "$2" -N 8 "$1" | tr -d ' '
}

@test "each stored recording folds as it does through perf script" {
    for recording in "$DATA"/*.data; do
        fold "$recording" | diff -u "${recording%.data}.folded" -
    done
}

@test "a clean recording prints no note, and -v the totals" {
    run --separate-stderr -0 fold "$DATA/dwarf.data"
    assert_equal "$stderr" ""
    run --separate-stderr -0 fold -v "$DATA/fp.data"
    assert_contains "$stderr" "read 34 samples"
}

@test "the input is an operand, -i, standard input or perf.data; plain or gzip" {
    for name in fp pipe; do
        cp "$DATA/$name.data" perf.data
        gzip <perf.data >packed
        fold | cmp - "$DATA/$name.folded"
        fold -i packed | cmp - "$DATA/$name.folded"
        fold - <perf.data | cmp - "$DATA/$name.folded"
        gzip -dc packed | fold -i - | cmp - "$DATA/$name.folded"
    done
}

@test "a recording on standard input comes before ./perf.data, and other input is left alone" {
    cp "$DATA/fp.data" perf.data
    fold <"$DATA/group.data" | cmp - "$DATA/group.folded"

    mkfifo pipe
    exec 7<>pipe
    head -c 100 "$DATA/group.data" >&7
    exec 8<pipe 7>&-
    run -1 collapse-perfdata <&8
    assert_contains "$output" "stdin: the file is cut"

    echo 'the next line of a loop' >list
    { fold | cmp - "$DATA/fp.folded"; read -r line; } <list
    assert_equal "$line" 'the next line of a loop'
}

@test "a pipe that is not read, for want of a -, is reported" {
    cp "$DATA/fp.data" perf.data
    mkfifo pipe
    exec 7<>pipe
    echo PERFILE2 >&7
    run -0 collapse-perfdata <&7
    assert_contains "$output" "reading ./perf.data and not standard input; give -"
}

@test "recordings that cat has joined are not taken for one" {
    cat "$DATA/fp.data" "$DATA/group.data" >joined.data
    run -1 collapse-perfdata joined.data
    assert_contains "$output" "several recordings are joined here"
}

@test "several recordings add up" {
    assert_equal "$(fold --samples "$DATA/fp.data" "$DATA/pipe.data" | total_weight)" 69
}

@test "--no-inline leaves inlined functions out, and --inline adds them to recorded chains" {
    run -0 fold --no-inline "$DATA/dwarf.data"
    assert_contains "$output" "checkout;price 30060120"
    run -0 fold --inline "$DATA/fp.data"
    assert_contains "$output" "checkout;price;add_tax 32064128"
}

@test "--srcline gives a caller the line of its call" {
    run -0 fold --srcline "$DATA/dwarf.data"
    assert_contains "$output" ";checkout:shop.c:36;price:shop.c:23;add_tax:shop.c:17 20040080"
}

@test "--tid, --skip-after and --timeline" {
    run -0 fold --tid "$DATA/dwarf.data"
    assert_contains "$output" "shop-16312/16312;_start;open_shop;restock;scan 20040080"
    run -0 fold --skip-after=checkout "$DATA/fp.data"
    assert_equal "${output%%$'\n'*}" "checkout;price 32064128"
    fold --timeline "$DATA/fp.data" >timeline
    [ "$(wc -l <timeline)" -gt 3 ]
    folded-filter timeline | cmp - "$DATA/fp.folded"
}

@test "a group's members weigh by how far their counters moved" {
    run --separate-stderr -0 fold --event-filter=task-clock "$DATA/group.data"
    assert_contains "$output" "checkout;price 32075047"
    assert_contains "$stderr" "26 samples of the event cpu-clock:u left out"
}

@test "--time keeps a stretch, and reports the rest" {
    run --separate-stderr -0 fold --samples --time=,3803.531906 "$DATA/fp.data"
    assert_equal "$(total_weight <<<"$output")" 10
    assert_contains "$stderr" "24 samples left out for being outside --time"
    assert_equal "$(fold -q --samples --time=3803.531906, "$DATA/fp.data" | total_weight)" 24
    run -2 fold --time=9,8 "$DATA/fp.data"
}

@test "--time takes several ranges, and percentages" {
    count() { fold -q --samples --time="$1" "${2:-$DATA/fp.data}" | total_weight; }
    assert_equal "$(count ',3803.531906 3803.531906,')" 34
    assert_equal "$(count 25%)" "$(count 0%-25%)"
    assert_equal "$(count 25%/2,25%/4)" "$(count 25%-50%,75%-100%)"
    assert_equal "$(($(count 50%/1) + $(count 50%/2)))" 34
    [ "$(count 50%/2)" -lt 25 ]
    # Pipe mode does not say when it starts and ends.
    first=$(count 50%/1 - <"$DATA/pipe.data")
    assert_equal "$((first + $(gzip <"$DATA/pipe.data" | count 50%/2 -)))" 35
    [ "$first" -lt 25 ]
    for wrong in 10%/11 10%/0 0% 50%-40% 0%-101% 10%-20 %; do
        run -2 fold --time=$wrong "$DATA/fp.data"
    done
}

@test "a fork shares its parent's mappings" {
    [ -z "${SANITIZED:-}" ] || skip "the sanitizers reserve more than the limit"
    "$ROOT/tests/generate-perfdata.sh" forks 5000 >forks.data
    ulimit -v 100000 # copies would take 300 MB
    assert_equal "$(collapse-perfdata -q -n1 forks.data)" "job;[job];[job] 5000000"
}

@test "a missing binary gives [module] frames and a note" {
    run --separate-stderr -0 collapse-perfdata --symfs=. "$DATA/fp.data"
    assert_equal "$output" "shop;[shop];[shop];[shop];[shop] 68136272"
    assert_contains "$stderr" "/tmp/demo/shop is missing"
}

@test "a binary with another build id gives no names" {
    mkdir -p tmp/demo
    cp "$BIN/collapse-perfdata" tmp/demo/shop
    run --separate-stderr -0 collapse-perfdata --symfs=. "$DATA/fp.data"
    assert_equal "$output" "shop;[shop];[shop];[shop];[shop] 68136272"
    assert_contains "$stderr" "/tmp/demo/shop has another build id"
}

@test "the build-id cache stands in for the binary" {
    id=$(readelf -n "$DATA/symfs/tmp/demo/shop" | sed -n 's/.*Build ID: //p')
    install -D "$DATA/symfs/tmp/demo/shop" ".debug/.build-id/${id:0:2}/${id:2}/elf"
    HOME=$PWD collapse-perfdata "$DATA/dwarf.data" | cmp - "$DATA/dwarf.folded"
}

@test "a stripped binary takes its names from a debug file, by link or by build id" {
    [ "$(uname -m)" = x86_64 ] || skip "objcopy knows only this machine's binaries"
    id=$(readelf -n "$DATA/symfs/tmp/demo/shop" | sed -n 's/.*Build ID: //p')
    mkdir -p tmp/demo "usr/lib/debug/.build-id/${id:0:2}"
    objcopy --only-keep-debug --compress-debug-sections "$DATA/symfs/tmp/demo/shop" tmp/demo/shop.dbg
    objcopy --strip-all --add-gnu-debuglink=tmp/demo/shop.dbg "$DATA/symfs/tmp/demo/shop" tmp/demo/shop
    collapse-perfdata --symfs=. "$DATA/dwarf.data" | cmp - "$DATA/dwarf.folded"

    mv tmp/demo/shop.dbg "usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
    collapse-perfdata --symfs=. "$DATA/dwarf.data" | cmp - "$DATA/dwarf.folded"

    rm -r usr
    run -0 collapse-perfdata --symfs=. "$DATA/dwarf.data"
    assert_contains "$output" "shop;[shop];[shop];[shop];[shop] 70140280"
}

@test "a cut file folds what is whole, names the offset and spares an -o file" {
    end=$(($(header_word "$DATA/fp.data" 40) + $(header_word "$DATA/fp.data" 48)))
    head -c $((end - 1000)) "$DATA/fp.data" >cut.data
    run --separate-stderr -1 fold cut.data
    assert_contains "$stderr" "cut.data: the file is cut at offset $((end - 1000))"
    assert_contains "$output" "shop;_start;open_shop;checkout;price "

    head -c -1 "$DATA/fp.data" >cut.data
    run --separate-stderr -1 fold cut.data
    assert_equal "$output" "$(cat "$DATA/fp.folded")"
    run -1 fold cut.data -o result
    [ ! -e result ]
}

@test "a cut anywhere is noticed" {
    for name in fp compressed pipe; do
        for size in 3 15 101 203 1001 2001 3001 5001 6001; do
            head -c $size "$DATA/$name.data" >cut.data
            run -1 fold cut.data
            assert_contains "$output" " offset "
        done
    done
}

@test "a recording that perf did not finish has no size, and still folds" {
    end=$(($(header_word "$DATA/fp.data" 40) + $(header_word "$DATA/fp.data" 48)))
    head -c $end "$DATA/fp.data" >killed.data
    overwrite killed.data 48 '\0\0\0\0\0\0\0\0'
    run --separate-stderr -1 fold killed.data
    assert_contains "$stderr" "perf record was killed"
    assert_equal "$output" "$(cat "$DATA/fp.folded")"
}

@test "a corrupt record is named by its offset" {
    start=$(header_word "$DATA/fp.data" 40)
    cat "$DATA/fp.data" >bad.data
    overwrite bad.data "$start" '\377\377\377\377'
    run -1 fold bad.data
    assert_contains "$output" "the record at offset $start is corrupt"
}

@test "other input is refused with the cure" {
    run -2 fold "$SAMPLES/perf-script.txt"
    assert_contains "$output" "this is perf script output; use collapse-perf"
    mkdir threads.data
    cp "$SAMPLES/perf.data" threads.data/data
    # Bit 24 of the header's features marks a directory recording.
    printf '\1' | dd of=threads.data/data bs=1 seek=75 conv=notrunc status=none
    run -2 fold threads.data
    assert_contains "$output" "name the folder that has them all"
    cat "$DATA/fp.data" >android.data
    overwrite android.data 88 '\2' # feature 129
    run -2 fold android.data
    assert_contains "$output" "this is a simpleperf recording"
    overwrite android.data 0 PERFFILE
    run -2 fold android.data
    assert_contains "$output" "this is version 1 of perf.data"
    run -1 fold
    assert_contains "$output" "cannot read perf.data"
    run -1 fold --kallsyms=nothing "$DATA/fp.data"
    assert_contains "$output" "cannot read nothing"
    run -0 fold /dev/null
    assert_contains "$output" "no samples in the input"
}

@test "--sleepers takes the file that version 1.0 wrote, but not with another process or a later recording" {
    old=$CASES/kept
    run -0 collapse-perfdata --wall --sleepers="$old/asleep-1.data.sleepers" "$old/asleep-1.data"
    assert_contains "$output" ";[blocked] $((1186352227309 - 1186048816453))"
    for pair in 1:2 2:3 3:2; do
        run -2 collapse-perfdata --wall --sleepers="$old/asleep-${pair%:*}.data.sleepers" "$old/asleep-${pair#*:}.data"
        assert_contains "$output" "was written for another recording"
    done
}

@test "the header says what was recorded, and folded-top shows it on its first line" {
    collapse-perfdata -q --header --tid --symfs="$CASES/perfdata/symfs" "$CASES/perfdata/dwarf.data" >out
    assert_equal "$(grep '^# ' out)" "$(printf '# flamefold %s\n' 'unit=ns period=2004008' program=shop \
        event=cpu-clock duration=0.200414169 'missing=kernel samples')"
    run -0 folded-top out
    assert_contains "${lines[0]}" " stacks | shop: cpu-clock | 35 samples in 200.4 ms | Missing: kernel samples"
}

@test "a stored recording of collapse-live keeps its weight: sleep 0.2 under --wall" {
    run -0 collapse-perfdata -q --wall "$CASES/kept/live.data"
    blocked=$(grep '^sleep;.*;\[blocked\] ' <<<"$output" | total_weight)
    ((blocked >= 200000000 && blocked < 201000000))
}
