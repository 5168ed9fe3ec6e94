#!/usr/bin/env bash
# usage: scale.sh [COUNT]
# Time and memory at one size and at ten times it, for each way in which an input can be large.
set -euo pipefail
export LC_ALL=C RUNS=${RUNS:-3}
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=measure.bash
source "$here/measure.bash"
usual=${1:-50000}

# usage: generate FORMAT SHAPE COUNT
generate() {
    if [ "$1" = perfdata ]; then
        "$here/../generate-perfdata.sh" "$2" "$3"
    else
        "$here/../generate.sh" "$@"
    fi
}

# usage: compare FORMAT COMMAND...
compare() {
    local format=$1 shapes=(stacks siblings tasks depth) shape count command small large
    shift
    [ "$format" != perfdata ] || shapes=(stacks siblings tasks mappings forks)
    for shape in "${shapes[@]}"; do
        count=$usual
        [ "$format $shape" != "funcgraph depth" ] || count=500
        generate "$format" "$shape" "$count" >"$SCRATCH/small"
        generate "$format" "$shape" $((10 * count)) >"$SCRATCH/large"
        for command in "$@"; do
            small=${command//FILE/$SCRATCH/small}
            large=${command//FILE/$SCRATCH/large}
            printf '| %s | %s | %d | %.3f | %.3f | %d | %d |\n' "${command%% FILE*}" "$shape" "$count" \
                "$(median_seconds "$small")" "$(median_seconds "$large")" \
                "$(peak_megabytes "$small")" "$(peak_megabytes "$large")"
        done
    done
}

echo '| Program | Shape | Count | Seconds | At 10 times | Peak MB | At 10 times |'
echo '| --- | --- | --- | --- | --- | --- | --- |'
compare perf 'collapse-perf FILE'
compare perfdata 'collapse-perfdata FILE --addrs --tid' \
    'collapse-perfdata --timestamps FILE --addrs --tid' 'collapse-perfdata --wall FILE --addrs --tid'
compare ftrace 'collapse-tracecmd --process_name FILE'
compare funcgraph 'collapse-ftracelat --process_name FILE'
compare kernel 'collapse-kernel --host FILE'
compare crash 'collapse-crashbt FILE'
compare bpftrace 'collapse-bpftrace FILE'
compare threads 'collapse-threads --process_name FILE'
compare folded 'flamegraph FILE' 'folded-filter --hide=_7 --reverse FILE' 'folded-diff FILE FILE' \
    'folded-compare --all --countname=samples FILE FILE' 'folded-top FILE' 'folded-callgrind FILE'
