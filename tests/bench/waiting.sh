#!/usr/bin/env bash
# usage: waiting.sh [RECORDING...]
# What recording waits costs a program that does nothing but switch, and what --wall adds to
# folding its recordings and any that are given.
set -euo pipefail
export LC_ALL=C
# shellcheck source=measure.bash
source "$(dirname "$0")/measure.bash"

CLOCK=(-e cpu-clock/freq=997/ --switch-events -m 16M)
SWITCHES=(-e context-switches/period=1/)

# usage: workload_seconds SWITCHES [RECORDER...]
# The least CPU time that two processes take to pass a word to and fro on one CPU.
workload_seconds() {
    local pipe="taskset -c 0 perf bench sched pipe -l $(($1 / 2)) >/dev/null"
    for ((run = 0; run < 5; run++)); do
        "${@:2}" bash -c "TIMEFORMAT='%U %S'; time $pipe" 2>&1
    done | awk '/^[0-9. ]+$/ && (!best || $1 + $2 < best) { best = $1 + $2 } END { print best }'
}

# usage: cost LABEL SWITCHES FILE FLAG...
cost() {
    local label=$1 count=$2 data=$SCRATCH/$3 alone recorded
    alone=$(workload_seconds "$count")
    recorded=$(workload_seconds "$count" perf record -q -N "${CLOCK[@]}" "${@:4}" -o "$data" --)
    awk -v label="$label" -v count="$count" -v a="$alone" -v b="$recorded" \
        -v size="$(stat -c %s "$data")" 'BEGIN {
            printf "| %s | %.1f | %.1f | %.0f |\n", label, (b - a) * 1e6 / count, b / a, size / count }'
    rm "$data.old"
}

# usage: compare TITLE COMMAND
# Without --wall, the command still reads the stacks of every event.
compare() {
    table "$1"
    row "without" "$2 -q --event-filter=context-switches"
    row "--wall" "$2 -q --wall"
    end_table
}

printf '| Recording | µs added to a switch | Times the CPU time | Bytes a switch |\n'
printf '| --- | --- | --- | --- |\n'
cost "no stacks of waits" 300000 bare.data -g
cost "frame pointers" 300000 fp.data "${SWITCHES[@]}" -g
cost "frame pointers and wakers" 300000 wakers.data -e sched:sched_switch -e sched:sched_waking -g
cost "DWARF" 30000 dwarf.data "${SWITCHES[@]}" --call-graph dwarf -m 128M

for data in "$SCRATCH"/{fp,dwarf}.data "$@"; do
    compare "collapse-perfdata ${data##*/}" "collapse-perfdata '$data'"
done
for data in "$SCRATCH/fp.data" "$@"; do
    perf script -i "$data" --no-inline --show-switch-events --show-task-events >"$SCRATCH/text"
    for threads in 1 2; do
        compare "collapse-perf -n$threads, the text of ${data##*/}" \
            "collapse-perf -n$threads '$SCRATCH/text'"
    done
done
