#!/bin/sh
# usage: count-tests.sh RESULT...
# Adds up the counts that run-test.sh left, and fails if a test has failed or none has run.
set -eu

awk '
    { passed += $1; failed += $2; skipped += $3 }
    $2 { print "Failed: " FILENAME }
    END {
        printf "%d passed, %d failed%s\n", passed, failed, skipped ? ", " skipped " skipped" : ""
        exit failed || !(passed + skipped)
    }' "$@" </dev/null
