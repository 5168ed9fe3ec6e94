#!/usr/bin/env bats

load common

@test "frames in any order, with captions of each style, and too narrow to have a width" {
    assert_cases collapse-svg svg svg
    assert_contains "$(collapse-svg "$CASES/svg/no-width.svg" 2>&1)" "1 frame counted as part of a caller"
}

@test "folded text comes back exactly and with no note, however it was drawn" {
    { echo '# flamefold unit=ns' && collapse-perf --all "$SAMPLES/perf-script.txt" &&
        printf '%s\n' 'a <&>" (1 ns, 100%);é 0.25' 'all;all 18446744'; } | folded-filter >expected
    grep -qF '_[k]' expected
    for flag in --hash --inverted --flamechart --no-javascript --width=30 --total=9000000000000; do
        flamegraph --minwidth=0 "$flag" expected | collapse-guess 2>&1 | diff expected -
    done
}

@test "a flame chart with a track for each thread" {
    printf '%s\n' '# flamefold unit=ns clock=uptime' 'a;b;@1~500 500' 'c;d;e;@1~900 900' >timed
    assert_equal "$(flamegraph --flamechart timed | collapse-svg)" $'# flamefold unit=ns\na;b 500\nc;d;e 900'
}

@test "frames that were not drawn stay in their callers, with a note" {
    run -0 --separate-stderr collapse-svg < <(printf 'a;b 99\na;c;d 1\ne 1\n' | flamegraph --minwidth=50)
    assert_equal "$output" $'[hidden] 1\na 1\na;b 99'
    assert_contains "$stderr" "3 frames counted as part of a caller"
    run -0 collapse-svg < <(sed 's/x="895.0"/x="600.0"/' "$CASES/svg/any-order.svg")
    assert_contains "$output" "too narrow to be drawn stay in their callers"
}

@test "a differential gives its widths, with a note" {
    run -0 --separate-stderr collapse-svg < <(printf 'a;b 1 5\na;c 4 2\n' | flamegraph)
    assert_equal "$output" $'a;b 5\na;c 2'
    assert_contains "$stderr" "is a differential"
}

@test "no entity is expanded, and no file is read" {
    echo '<!ENTITY name "secret">' >own.dtd
    frames='<svg id="a"><title>all (1 ns, 100%)</title><rect y="9"/><title>f&name; (1 ns, 9%)</title><rect y="8"/></svg>'
    run -2 collapse-svg <<<"<!DOCTYPE svg [<!ENTITY name SYSTEM 'own.dtd'>]>$frames"
    assert_contains "$output" "no entity is expanded"
    run -0 collapse-svg <<<"<!DOCTYPE svg SYSTEM 'own.dtd'>$frames"
    assert_equal "${lines[1]}" "f 1"
}

@test "damage, limits and other pictures" {
    run -1 collapse-svg < <(head -n -20 "$SAMPLES/graph.svg")
    assert_contains "$output" "the SVG is cut short"
    for start in '<svg id="a"><title>' '<svg id="a"><g id="'; do
        run -1 collapse-svg < <(echo "$start" && head -c 20000000 /dev/zero | tr '\0' x)
        assert_contains "$output" "limit of 16 MiB"
    done
    run -2 collapse-guess <<<'<svg version="1.1"><title>Logo</title><rect width="9"/></svg>'
    assert_contains "$output" "this is no flame graph"
}
