#!/usr/bin/env bash
# usage: [OTHER=FOLDER] run.sh [FOLDER]
# Times the programs beside `wc -l` and any peers on PATH. The folder may hold perf-*.txt,
# ftrace.txt and funcgraph.txt, each plain or as .zst. With no folder, perf records a build.
set -euo pipefail
export LC_ALL=C
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=measure.bash
source "$here/measure.bash"
inputs=$SCRATCH/inputs

record_own_input() {
    echo "No INPUTS folder: recording a build of flamefold." >&2
    perf record -q -g -F 10000 -e cpu-clock -o "$SCRATCH/perf.data" -- \
        make -s -C "$here/../.." BUILD="$SCRATCH/build" >/dev/null
    perf script --no-inline -i "$SCRATCH/perf.data" >"$inputs/perf-build.txt"
}

gather_inputs() {
    local file
    for file in "$1"/*.txt; do
        ln -s "$(realpath "$file")" "$inputs/"
    done
    for file in "$1"/*.txt.zst; do
        [ -e "${file%.zst}" ] || zstd -qd "$file" --output-dir-flat "$inputs"
    done
}

# usage: text_table TITLE FILE
text_table() {
    table "$1 ($(($(stat -L -c %s "$2") / 1000000)) MB)"
    row "wc -l" "wc -l '$2'"
}

bench_perf_text() {
    local text=$1 threads
    text_table "Fold $(basename "$text")" "$text"
    for threads in 1 2; do
        row "collapse-perf -n$threads" "collapse-perf -n$threads '$text'"
        row "collapse-perf -n$threads --timestamps" "collapse-perf -n$threads --timestamps '$text'"
        peer_row inferno-collapse-perf "inferno-collapse-perf -n$threads" \
            "inferno-collapse-perf -n$threads '$text'"
    done
    row "collapse-perf, from a pipe" "cat '$text' | collapse-perf"
    peer_row stackcollapse-perf.pl stackcollapse-perf.pl "stackcollapse-perf.pl '$text'"
    row "to SVG: collapse-perf, flamegraph" "collapse-perf '$text' | flamegraph"
    peer_row inferno-flamegraph "to SVG: inferno" \
        "inferno-collapse-perf '$text' | inferno-flamegraph"
    peer_row flamecrafter "to SVG: FlameCrafter" "flamecrafter '$text' '$SCRATCH/peer.svg'"
    end_table
}

bench_folded_form() {
    local folded=$SCRATCH/sorted.folded shuffled=$SCRATCH/shuffled.folded
    collapse-perf -q "$1" -o "$folded"
    shuf --random-source="$1" "$folded" >"$shuffled"
    collapse-perf -q --timestamps "$1" -o "$SCRATCH/timed.folded"
    text_table "The folded form of $(basename "$1")" "$folded"
    row flamegraph "flamegraph '$folded'"
    row "flamegraph, shuffled" "flamegraph '$shuffled'"
    row "flamegraph, with times" "flamegraph '$SCRATCH/timed.folded'"
    peer_row inferno-flamegraph inferno-flamegraph "inferno-flamegraph '$folded'"
    peer_row inferno-flamegraph "inferno-flamegraph, shuffled" "inferno-flamegraph '$shuffled'"
    peer_row flamegraph.pl flamegraph.pl "flamegraph.pl '$folded'"
    row "folded-filter, three patterns" \
        "folded-filter --hide='^v8::' --prune='^asm_' --replace='s/^JS:[*^~]/JS:/' '$folded'"
    row folded-diff "folded-diff '$folded' '$folded'"
    row folded-compare "folded-compare --countname=samples '$folded' '$folded'"
    row folded-top "folded-top '$folded'"
    row folded-callgrind "folded-callgrind '$folded'"
    end_table
}

bench_kernel_inputs() {
    local file=$inputs/ftrace.txt
    if [ -e "$file" ]; then
        text_table "Fold ftrace.txt" "$file"
        row "collapse-tracecmd --page_order" "collapse-tracecmd --page_order '$file'"
        peer_row stackcollapse-tracecmd.pl "stackcollapse-tracecmd.pl --page_order" \
            "stackcollapse-tracecmd.pl --page_order '$file'"
        end_table
    fi
    file=$inputs/funcgraph.txt
    if [ -e "$file" ]; then
        text_table "Fold funcgraph.txt" "$file"
        row collapse-ftracelat "collapse-ftracelat '$file'"
        end_table
        awk -f "$here/kernel-layout.awk" "$file" >"$SCRATCH/kernel-layout"
        file=$SCRATCH/kernel-layout
        text_table "Fold the same calls in the kernel's layout" "$file"
        row collapse-ftracelat "collapse-ftracelat '$file'"
        end_table
    fi
    file=$inputs/syslog
    "$here/make-syslog.sh" "$file"
    text_table "Fold a syslog" "$file"
    row "collapse-kernel --all_calltrace" "collapse-kernel --all_calltrace '$file'"
    peer_row stackcollapse-kernel.pl "stackcollapse-kernel.pl --all_calltrace" \
        "stackcollapse-kernel.pl --all_calltrace '$file'"
    end_table
}

# Dumps that are taken in a loop repeat their frames, so here a small file repeated is fair.
bench_dumps() {
    local file copies
    for file in "$here"/../cases/threads/real/*.txt; do
        copies=$((50000000 / $(stat -c %s "$file")))
        awk -v copies="$copies" '{ text = text $0 RS } END { while (copies--) printf "%s", text }' \
            "$file" >"$SCRATCH/dumps"
        text_table "Fold $(basename "$file"), repeated" "$SCRATCH/dumps"
        row collapse-threads "collapse-threads '$SCRATCH/dumps'"
        end_table
    done
}

bench_bpftrace() {
    local shape
    for shape in maps bcc memleak; do
        awk -v shape="$shape" -v bytes=50000000 -f "$here/make-bpftrace.awk" >"$SCRATCH/stacks"
        text_table "Fold varied stacks as $shape" "$SCRATCH/stacks"
        row collapse-bpftrace "collapse-bpftrace '$SCRATCH/stacks'"
        end_table
    done
}

shopt -s nullglob
mkdir "$inputs"
if [ $# -gt 0 ]; then gather_inputs "$1"; else record_own_input; fi
for text in "$inputs"/perf-*.txt; do
    bench_perf_text "$text"
    bench_folded_form "$text"
done
bench_kernel_inputs
bench_dumps
bench_bpftrace
