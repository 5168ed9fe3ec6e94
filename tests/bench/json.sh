#!/usr/bin/env bash
# usage: [MEGABYTES=500] json.sh [FILE...]
# Times collapse-json on the files, or on a made-up trace with the fields that Chrome writes.
set -euo pipefail
export LC_ALL=C
RUNS=${RUNS:-3}
# shellcheck source=measure.bash
source "$(dirname "$0")/measure.bash"

# Eight threads take turns. An event is written when it ends, so each thread's must be sorted.
make_trace() {
    awk -v bytes="$((${MEGABYTES:-500} * 1000000))" '
    function call(id, depth,    start, callees, line) {
        start = now++
        for (callees = depth < 12 ? int(rand() * 2.9) : 0; callees; callees--)
            call((id * 7 + int(rand() ^ 6 * 3)) % 3000, depth + 1)
        now += 1 + int(rand() * 40)
        line = sprintf(EVENT, id % 90, now - start, id, tid, now - start, start, start)
        print line
        written += length(line) + 1
    }
    BEGIN {
        EVENT = "{\"args\":{\"src_file\":\"base/file_%d.cc\"},\"cat\":\"toplevel\",\"dur\":%d," \
            "\"name\":\"Task::Step%d\",\"ph\":\"X\",\"pid\":7796,\"tid\":%d,\"tdur\":%d," \
            "\"ts\":89%010d,\"tts\":%d},"
        srand(1)
        print "{\"traceEvents\":["
        for (now = 1; written < bytes; tid = (tid + 1) % 8)
            call(1, 1)
        print "{}]}"
    }'
}

if [ $# -eq 0 ]; then
    make_trace >"$SCRATCH/trace.json"
    set -- "$SCRATCH/trace.json"
fi
for file; do
    table "Fold ${file##*/} ($(($(stat -L -c %s "$file") / 1000000)) MB)"
    row "wc -l" "wc -l '$file'"
    row collapse-json "collapse-json '$file'"
    end_table
done
