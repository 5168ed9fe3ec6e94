#!/bin/bash
# usage: terminal.sh [FOLDED]
# Times folded-view in a tmux of 250 x 70. A time runs until tmux shows the result, so it includes
# tmux's own round trip, which the first row gives. INTERVALS sets the length of the live input.
set -euo pipefail

# shellcheck source=tests/bench/measure.bash
. "$(dirname "$0")/measure.bash"
trap 'terminal kill-server 2>/dev/null; rm -rf "$SCRATCH"' EXIT
export LC_ALL=C.UTF-8
INTERVALS=${INTERVALS:-3600}

terminal() {
    tmux -u -f /dev/null -S "$SCRATCH/socket" "$@"
}

wait_for_text() {
    local deadline=$((SECONDS + 30))
    until [[ $(terminal capture-pane -p) == *"$1"* ]]; do
        ((SECONDS < deadline)) || { echo "The screen never showed $1" >&2 && exit 1; }
    done
}

# usage: start ARGUMENTS
start() {
    terminal respawn-pane -k "exec '$(command -v folded-view)' $1"
    pid=$(terminal display -p '#{pane_pid}')
}

peak_megabytes() {
    awk '/^VmHWM/ { printf "%.0f", $2 * 1024 / 1e6 }' "/proc/$pid/status"
}

cpu_ms() {
    awk '{ printf "%.1f", $1 / 1e6 }' "/proc/$pid/schedstat"
}

# usage: step LABEL TEXT COMMAND...
step() {
    local began=${EPOCHREALTIME/./} cpu_before=0
    [ "$3" = start ] || cpu_before=$(cpu_ms)
    "${@:3}"
    wait_for_text "$2"
    printf '| %s | %d | %s | %s |\n' "$1" $(((${EPOCHREALTIME/./} - began) / 1000)) \
        "$(awk -v a="$(cpu_ms)" -v b="$cpu_before" 'BEGIN { print a - b }')" "$(peak_megabytes)"
}

# usage: key LABEL TEXT KEY...
key() {
    step "$1" "$2" terminal send-keys "${@:3}"
}

# usage: feed INTERVALS
# Each interval has the same 500 stacks, as a steady server's would.
feed() {
    for ((i = 0; i < $1; i++)); do printf '%s\n' "$batch"; done >&4
    echo "last_of_$1 1e17" >&4
}

folded=${1:-$SCRATCH/made-up.folded}
[ $# -gt 0 ] || awk 'BEGIN {
    for (stack = 0; stack < 64000; stack++) {
        for (depth = 0; depth < 24; depth++)
            printf "space::Class<int, long>::function_%d_%d;", depth, stack / 1.6 ^ (34 - depth) % 700
        print "leaf_" stack % 9000, 1 + stack % 7
    } }' >"$folded"

terminal new-session -d -x 250 -y 70 cat
terminal set-option -s escape-time 0
pid=$(terminal display -p '#{pane_pid}')
printf '| Step | ms | ms of CPU | Peak MB so far |\n| --- | --- | --- | --- |\n'
key 'tmux and cat alone' echoed echoed
step 'first screen' 'q Quit' start "'$folded'"
key 'select' 'self ' Up
key 'zoom' 'of the zoom' Enter
key 'open the prompt' 'Search:' /
key 'search' Matched a
key 'table' 'function, by self' Enter t
key 'callers and callees' 'callees of' Enter
key 'hide' Hidden: h
step 'idle for 2 s' Hidden: sleep 2
key 'clear the search' '' Escape
key 'reverse' Reversed: r
key 'search, reversed' Matched / a
key 'zoom, reversed' 'of the zoom' Up Enter

batch=$(head -n 500 "$folded" | cut -d ';' -f 1-6 | sed 's/$/;leaf 1/')
mkfifo "$SCRATCH/pipe"
exec 4<>"$SCRATCH/pipe"
start "'$SCRATCH/pipe'"
step 'live: a minute of intervals' last_of_60 feed 60
step "live: $INTERVALS more" "last_of_$INTERVALS" feed "$INTERVALS"
