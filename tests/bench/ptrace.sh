#!/usr/bin/env bash
# usage: ptrace.sh
# What sampling through ptrace costs a busy thread at each rate, and what idle threads cost the
# sampler. RUNS and WORK_MS, the length of a run, make the figures steadier.
set -euo pipefail
export LC_ALL=C
RUNS=${RUNS:-5}
WORK_MS=${WORK_MS:-500}
RATES=(99 299 997)
# shellcheck source=measure.bash
source "$(dirname "$0")/measure.bash"

for program in confine crowd planted; do
    cc -O1 -g -pthread -D_GNU_SOURCE -o "$SCRATCH/$program" "$(dirname "$0")/../workloads/$program.c"
done
cd "$SCRATCH"
LIVE=(./confine perf collapse-live -q -o out)
STEPS=$(./crowd steps 200 1 | awk -v ms="$WORK_MS" '{ printf "%.0f", 200 * ms / 1000 / $2 }')

# usage: fastest FILE
# Its lines have the seconds that passed, and the CPU seconds of the program and of the sampler.
fastest() {
    sort -g "$1" | sed -n 1p
}

for ((run = 0; run < RUNS; run++)); do
    ./crowd steps "$STEPS" 1 >>alone
    for rate in "${RATES[@]}"; do
        "${LIVE[@]}" -F "$rate" -- ./crowd steps "$STEPS" 1 >>"at.$rate"
    done
done

echo "| Rate | One busy thread slows by | The sampler's part of a core |"
echo '| --- | --- | --- |'
for rate in "${RATES[@]}"; do
    echo "$rate $(fastest alone) $(fastest "at.$rate")" |
        awk '{ printf "| %d Hz | %.1f%% | %.1f%% |\n", $1, 100 * ($5 / $2 - 1), 100 * $7 / $5 }'
done

./planted idle 60000 &
idle=$!
sleep 1
echo
echo "| With 1,000 idle threads and a busy one | The sampler's part of a core |"
echo '| --- | --- |'
TIMEFORMAT=%P
for flag in --header --wall; do
    percent=$({ time "${LIVE[@]}" $flag --ptrace -p $idle -- sleep 5; } 2>&1) || true
    echo "| ${flag/--header/CPU time} | $percent% |"
done
kill $idle
