#!/bin/sh
# Includes run one way: common/ knows nobody, collapse/ and render/ do not know each other, and
# one format does not know another. No files include each other in a circle, and no parser writes
# the call tree itself.
set -eu

status=0

# usage: forbid FOLDER PATTERN
forbid() {
    if grep -rnE --include='*.[ch]' "^#include \"($2)/" "$1"; then
        echo "$1 must not include these." >&2
        status=1
    fi
}

forbid common 'collapse|render|tests'
forbid collapse 'render|tests'
forbid render tests

# perf-to-svg drives the collapsers, and takes their option tables and perf.data's layout.
if grep -rnE --include='*.[ch]' '^#include "collapse/' render |
    grep -vE '^render/perf_to_svg/.*/(settings|layout)\.h"$'; then
    echo 'render must not include these.' >&2
    status=1
fi

formats=$(find collapse -name main.c -exec dirname {} \;)
for format in $formats; do
    [ "$format" = collapse/guess ] && continue
    others=$(echo "$formats" | grep -vx "$format")
    # collapse-live takes the flags of collapse-perfdata, and writes its format.
    [ "$format" = collapse/perf/live ] && others=$(echo "$others" | grep -vx collapse/perf/file)
    forbid "$format" "$(echo "$others" | paste -sd '|')"
done

forbid common/base 'common/(io|cli|profile|input|folded)'
forbid common/io 'common/(cli|profile|input|folded)'
forbid common/profile 'common/(cli|input|folded)'
forbid common/input 'common/folded'

forbid collapse/kernel/unwrap 'collapse/kernel/(classify|assemble|output)'
forbid collapse/kernel/classify 'collapse/kernel/(assemble|output)'
forbid collapse/kernel/assemble 'collapse/kernel/output'

# A .c and its .h count as one module. tsort fails on a circle, and names its members.
grep -rE --include='*.[ch]' '^#include ".*\.h"' common collapse render |
    sed -E 's/\.[ch]:#include "/ /; s/\.h".*//' | tsort >/dev/null || status=1

parsers=$(awk -F'"' '/^FORMAT/ { print "collapse/" $4 }' collapse/formats.def)
# shellcheck disable=SC2086 # a list of folders
if grep -rnE '\btree_(add|child|intern)\(|(->|\.)tree\.' $parsers collapse/perf/stage collapse/perf/records collapse/native \
    --exclude=main.c; then
    echo 'A parser yields its samples through common/input/sink.h.' >&2
    status=1
fi
exit "$status"
