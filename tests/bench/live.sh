#!/usr/bin/env bash
# usage: live.sh
# What recording at 997 Hz costs a busy program, beside perf record and samply where they run.
# RUNS and WORK_MS, the length of a run, make the figures steadier. Run it as root, so that it can
# also record as an ordinary user. perf folds after the recording, so its own CPU time leaves
# that out.
set -euo pipefail
export LC_ALL=C
RUNS=${RUNS:-3}
WORK_MS=${WORK_MS:-400}
# shellcheck source=measure.bash
source "$(dirname "$0")/measure.bash"

cc -O1 -g -pthread -D_GNU_SOURCE -o "$SCRATCH/crowd" "$(dirname "$0")/../workloads/crowd.c"
cp "$(command -v collapse-live)" "$SCRATCH"
chmod 777 "$SCRATCH"
cd "$SCRATCH"
CORES=$(nproc)
STEPS=$(./crowd steps 200 1 | awk -v ms="$WORK_MS" '{ printf "%.0f", 200 * ms / 1000 / $2 }')

labels=() recorders=() finishers=()

# usage: recorder LABEL COMMAND FINISHER
# COMMAND records what follows it into the file "out", and FINISHER then draws that.
recorder() {
    rm -f out
    $2 true >/dev/null 2>&1 || { echo "Left out, since it does not record here: $1" && return; }
    labels+=("$1") recorders+=("$2") finishers+=("$3")
}

LIVE='./collapse-live -q -o out --'
PERF='perf record -q -N -B -e cpu-clock -F 997 -o out'
recorder "collapse-live" "$LIVE" "flamegraph -q out"
recorder "collapse-live, as nobody" "setpriv --reuid=65534 --regid=65534 --clear-groups $LIVE" \
    "flamegraph -q out"
recorder "perf record -g" "$PERF -g --" "collapse-perfdata -q out | flamegraph -q"
recorder "perf record --call-graph dwarf" "$PERF --call-graph dwarf --" \
    "collapse-perfdata -q out | flamegraph -q"
recorder "samply, with no graph yet" "samply record -r 997 --save-only -o out --" true

# usage: work THREADS [RECORDER...]
work() {
    rm -f out
    "${@:2}" ./crowd steps "$STEPS" "$1" 2>/dev/null | grep -E '^[0-9. ]+$'
}

# Of the file "out". samply's does not say.
lost_samples() {
    case $(head -c 8 out | tr -d '\0') in
    PERFILE2) collapse-perfdata -q --header out ;;
    '# flamef') cat out ;;
    *) return 0 ;;
    esac | awk -F '[()]' '/missing=lost samples/ { lost += $2 } END { print lost + 0 }'
}

least() {
    sort -g | awk 'NR == 1 { print $1 }'
}

for ((run = 0; run < RUNS; run++)); do
    work 1 >>alone
    for i in "${!recorders[@]}"; do
        # shellcheck disable=SC2086 # several words
        work 1 ${recorders[i]} >>"one.$i"
    done
done

echo
echo "| Recorder | One busy thread slows by | Its own CPU time for each busy thread" \
    "| Lost with $CORES cores busy | Seconds from the end of a 50 ms command to the graph |"
echo '| --- | --- | --- | --- | --- |'
for i in "${!recorders[@]}"; do
    # shellcheck disable=SC2086
    read -r _ busy own < <(work "$CORES" ${recorders[i]})
    lost=$(lost_samples)
    rm out
    whole=$(seconds "${recorders[i]} ./crowd burn 50 && ${finishers[i]}")
    awk -v label="${labels[i]}" -v alone="$(least <alone)" -v recorded="$(least <"one.$i")" \
        -v busy="$busy" -v own="$own" -v lost="$lost" -v whole="$whole" 'BEGIN {
            printf "| %s | %.1f%% | %.1f%% | %s | %.2f |\n", label, 100 * (recorded / alone - 1),
                100 * own / busy, lost, whole - 0.05 }'
done
