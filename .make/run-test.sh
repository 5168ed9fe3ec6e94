#!/bin/sh
# usage: run-test.sh RESULT COMMAND...
# Runs one file of tests, whose COMMAND prints TAP. Prints one line if all pass, and all of the
# output if not. RESULT gets the counts "PASSED FAILED SKIPPED", which count-tests.sh adds up.
set -eu

result=$1
shift
mkdir -p "$(dirname "$result")"

# Standard input is no pipe, which `make -j` would give it and perf script would read.
start=$(date +%s)
status=0
"$@" >"$result.log" 2>&1 </dev/null || status=$?

# A file that crashes, or that runs no test, counts as one failure.
awk -v status="$status" '
    /^ *ok [0-9]+/ { if (tolower($0) ~ /# skip/) skipped++; else passed++ }
    /^ *not ok [0-9]+/ { failed++ }
    END {
        if (!failed && (status || !(passed + skipped))) failed = 1
        print passed + 0, failed + 0, skipped + 0
    }' "$result.log" >"$result"

read -r passed failed skipped <"$result"
[ "$failed" -eq 0 ] || cat "$result.log"
printf '  %-4s %s: %d of %d tests, %d s\n' "$([ "$failed" -eq 0 ] && echo OK || echo FAIL)" \
    "$result" "$passed" $((passed + failed + skipped)) $(($(date +%s) - start))
