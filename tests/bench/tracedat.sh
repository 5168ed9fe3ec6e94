#!/usr/bin/env bash
# usage: tracedat.sh FILE.dat...
# Folds each trace.dat as it is, and through trace-cmd report. Recording one takes root.
set -euo pipefail
export LC_ALL=C
RUNS=${RUNS:-7}
PEER_RUNS=${PEER_RUNS:-1}
# shellcheck source=measure.bash
source "$(dirname "$0")/measure.bash"

if [ $# -eq 0 ]; then
    echo 'Name the recordings: make bench-tracedat INPUTS="a.dat b.dat"' >&2
    exit 2
fi

for file in "$@"; do
    program=collapse-ftracelat
    "$program" "$file" >/dev/null 2>&1 || program=collapse-tracecmd
    table "$program ${file##*/}"
    row "the file itself" "$program '$file'"
    peer_row trace-cmd "through trace-cmd report" "trace-cmd report -i '$file' | $program"
    end_table
done
