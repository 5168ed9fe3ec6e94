#!/usr/bin/env bats
# Files that earlier versions wrote, which every later one must open whole.

load common

STORED=$CASES/version-1

@test "plain folded files keep every stack and their weight" {
    for file in "$STORED"/*.folded; do
        total=$(total_weight <"$file")
        run --separate-stderr -0 folded-filter "$file"
        assert_equal "$stderr" ""
        assert_equal "$(total_weight <<<"$output")" "$total"
        diff <(sed 's/ [0-9]*$//' "$file" | sort -u) <(folded-filter "$file" | sed 's/ [0-9]*$//' | sort)
        assert_contains "$(flamegraph "$file" | tr -d ,)" "<title>all ($total samples 100%)"
    done
}

@test "a differential keeps both columns" {
    diff <(sort "$STORED/change.diff-folded") <(folded-filter "$STORED/change.diff-folded" | sort)
}

@test "palette.map gives its colours, and is written back as it was" {
    cp "$STORED/palette.map" .
    flamegraph --cp --colors=blue "$STORED/pages.folded" >out.svg
    assert_contains "$(grep '<title>do_syscall_64 ' out.svg)" 'fill="rgb(240,136,36)"'
    cmp palette.map "$STORED/palette.map"
}

@test "the header, the times and the account are passed on unchanged" {
    for file in "$CASES"/version-[23]/*; do
        run --separate-stderr -0 folded-filter "$file"
        assert_equal "$stderr" ""
        assert_equal "$output" "$(cat "$file")"
    done
}
