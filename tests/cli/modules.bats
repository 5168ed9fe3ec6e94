#!/usr/bin/env bats
# Frames with their module, line and address, from the collapsers to the graph.

load common

SAMPLE='shop 7 1.5: 3 cycles:
	ffffffff81000cb2 do_read+0x2 ([kernel.kallsyms])
	9a10 [unknown] (/usr/lib/libz.so.1)
	1134 init+0x4 (/usr/lib/libz.so.1)
	2200 add_tax+0x4 (inlined)
	2200 init+0x4 (/opt/shop [old]/shop[2])
	2724 start_impl+0x4 (inlined)
	1080 _start+0x4 (/opt/shop)'

# Records ./app, whose two libraries each have a function init.
record_libraries() {
    require_perf
    [ -e "$BIN/collapse-perfdata" ] || skip "collapse-perfdata is not built"
    export HOME=$PWD
    mkdir src
    cp "$ROOT/tests/workloads/library.c" src/
    local flags=(-O0 -g -fno-omit-frame-pointer)
    cc "${flags[@]}" -shared -fPIC -DENTRY=heavy -DROUNDS=90000000 -o libheavy.so src/library.c
    cc "${flags[@]}" -shared -fPIC -DENTRY=light -DROUNDS=30000000 -o liblight.so src/library.c
    cc "${flags[@]}" -o app -x c - -L. -lheavy -llight -Wl,-rpath,"$PWD" \
        <<<'void heavy(void), light(void); int main(void) { heavy(); light(); }'
    record_with_perf -g -e cpu-clock:u -F 1999 ./app
}

@test "--module adds each frame's module, and an inlined frame has its caller's" {
    assert_equal "$(collapse-perf --module --all <<<"$SAMPLE")" \
        "shop;_start [shop];start_impl;init [shop(2)];add_tax [shop(2)];init [libz.so.1];[libz.so.1];do_read [kernel.kallsyms]_[k] 3"
}

@test "--full-paths names a module alike with a symbol and without" {
    collapse-perf --module --full-paths <<<"$SAMPLE" | folded-filter -q --group=module >out
    assert_contains "$(cat out)" ";[/usr/lib/libz.so.1];[kernel.kallsyms] 3"
    assert_equal "$(grep -o libz out | wc -l)" 1
}

@test "a source line goes before the module, and the mark stays last" {
    printf 'shop 7 1.5: 3 cycles:\n\tffffffff81000cb2 f+0x2 ([kernel.kallsyms])\n  read.c:9\n\t10 g (/opt/shop)\n  shop[10]\n' >in
    assert_equal "$(collapse-perf --module --all --srcline in)" "shop;g [shop];f:read.c:9 [kernel.kallsyms]_[k] 3"
}

@test "the cost of each module is what perf report says" {
    record_libraries
    collapse-perfdata -q --module --samples | folded-top -q --group=module --tsv |
        awk -F '\t' 'NR > 1 && $1 { print $1, $5 }' | tr -d '[]' | sort >ours
    perf report --stdio --no-children -g none -F sample,dso 2>/dev/null |
        awk '/^ +[0-9]/ { print $1, $2 }' | tr -d '[]' | sort >theirs
    grep -q libheavy.so ours
    diff ours theirs
}

@test "--instructions gives the addresses that objdump prints, with perf's counts" {
    record_libraries
    collapse-perfdata -q --instructions --samples | folded-top --tsv |
        sed -nE 's/^([1-9][0-9]*)\t.*\tinit \[libheavy.so\] <0x(.*)>$/\2 \1/p' | sort >ours
    perf annotate --stdio -n -d libheavy.so init 2>/dev/null |
        awk '$1 ~ /^[1-9][0-9]*$/ && $2 == ":" && sub(/:$/, "", $3) { print $3, $1 }' | sort >theirs
    [ -s ours ]
    diff ours theirs
}

@test "--full-paths leads folded-top to the source from any folder" {
    record_libraries
    collapse-perfdata -q --srcline --module --full-paths >app.folded
    grep -qF "init:$PWD/src/library.c:" app.folded
    mkdir elsewhere && cd elsewhere
    run -0 folded-top --source='^init$' --source-dir=.. ../app.folded
    assert_contains "$output" "sum += i;"
}

# usage: fills PATTERN <SVG
fills() {
    grep "<title>$1" | grep -o 'rgb([0-9,]*)' | tr -c '0-9\n' ' '
}

@test "--colors=module gives each module a hue, and names them in the picture" {
    flamegraph --colors=module --no-javascript >out.svg <<<$'job;a [one];b [one] 5\njob;a [<two>] 2'
    # The heaviest is orange, the next green, and a frame with no module grey.
    assert_equal "$(fills '. \[one' <out.svg | awk '$1 > $2 && $2 > $3' | wc -l)" 2
    assert_equal "$(fills 'a \[&lt;two' <out.svg | awk '$2 > $1 && $2 > $3' | wc -l)" 1
    assert_equal "$(fills job <out.svg | awk '$1 == $2 && $2 == $3' | wc -l)" 1
    grep -q '>one</text>' out.svg
    grep -q '>&lt;two&gt;</text>' out.svg

    run --separate-stderr -0 flamegraph --colors=module <<<'a;b 1'
    assert_contains "$stderr" "collapse with --module"
}

@test "a kernel frame with a source line keeps the kernel's colour" {
    flamegraph --colors=colorblind >out.svg <<<'f_[k]:read.c:9 1'
    assert_equal "$(fills f: <out.svg | awk '$1 > $2 && $2 > $3' | wc -l)" 1
}
