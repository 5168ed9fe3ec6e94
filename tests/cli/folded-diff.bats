#!/usr/bin/env bats

load common

# The expected files are what difffolded.pl prints, sorted.
@test "it agrees with difffolded.pl" {
    cd "$CASES/diff"
    folded-diff before.folded after.folded | diff -u plain.expected -
    folded-diff -q -n before.folded after.folded | diff -u normalize.expected -
    folded-diff -s before.folded after.folded | diff -u strip-hex.expected -
    folded-diff -q -ns before.folded after.folded | diff -u both.expected -
}

@test "each column is its file again" {
    folded-diff "$SAMPLES/before.folded" - <"$SAMPLES/after.folded" >both 2>notes
    sed -E 's/ [0-9]+$//' both | folded-filter | cmp - "$SAMPLES/before.folded"
    sed -E 's/ [0-9]+( [0-9]+)$/\1/' both | folded-filter | cmp - "$SAMPLES/after.folded"
    [ ! -s notes ]
}

@test "-n says what rounding took, and --fractions keeps it" {
    printf 'a 1\nb 7\n' >before
    printf 'b 4\n' >after
    run -0 --separate-stderr folded-diff -n before after
    assert_equal "$output" "b 3 4"
    assert_contains "$stderr" "25.00% of BEFORE's weight, and 1 stack whole; --fractions"

    run -0 folded-diff -n --fractions before after
    assert_equal "$output" $'a 0.5 0\nb 3.5 4'
}

@test "-n keeps fractional weights fractional, and huge ones exact" {
    run -0 folded-diff -n <(printf 'a 1\nb 3\n') <(echo 'a 0.5')
    assert_equal "$output" $'a 0.125 0.5\nb 0.375 0'

    run -0 folded-diff -n <(printf 'a 1e18\nb 2e18\n') <(echo 'a 18446744073709551615')
    assert_equal "$output" $'a 6148914691236517205 18446744073709551615\nb 12297829382473034410 0'
}

@test "-n does not scale BEFORE away when AFTER is empty" {
    run -0 --separate-stderr folded-diff -n <(echo 'a 5') /dev/null
    assert_equal "$output" "a 5 0"
    assert_contains "$stderr" "AFTER has no weight"
}

@test "-n cannot scale to a total that overflows" {
    run -1 folded-diff -n <(echo 'a 1') <(printf 'a 1e19\nb 1e19\n')
    assert_contains "$output" "overflows"
}

@test "it wants two files" {
    run -2 folded-diff "$SAMPLES/after.folded"
    assert_contains "$output" "BEFORE and AFTER"
    run -2 folded-diff - - </dev/null
    assert_contains "$output" "only one"
}

@test "a leaf with an empty name leaves a differential one" {
    printf 'a; 1\nb 2\n' >before
    printf 'a; 3\nb 4\n' >after
    assert_contains "$(folded-diff before after | folded-top)" "Total: 3 -> 7 (+4)"
}

@test "units of one kind are converted to the smaller" {
    printf '# flamefold unit=ns\napp;work 1000000000\n' >in-ns
    printf '# flamefold unit=ms\napp;work 5000\n' >in-ms
    assert_equal "$(folded-diff in-ns in-ms)" $'# flamefold unit=ns\napp;work 1000000000 5000000000'
    assert_equal "$(folded-diff in-ms in-ns)" $'# flamefold unit=ns\napp;work 5000000000 1000000000'
    folded-diff in-ns in-ms >slower
    run -3 folded-top --fail-above=10% slower
}

@test "units of different kinds are refused" {
    run -2 --separate-stderr folded-diff <(printf '# flamefold unit=ns\na 1\n') \
        <(printf '# flamefold unit=cycles\na 1\n')
    assert_equal "$output" ""
    assert_contains "$stderr" "mixes the units ns and cycles"
}

@test "-n compares the shapes of two events, in AFTER's unit" {
    run -0 folded-diff -n <(printf '# flamefold unit=ns\na 1\nb 3\n') \
        <(printf '# flamefold unit=cycles\na 6\nb 2\n')
    assert_equal "$output" $'# flamefold unit=cycles\na 2 6\nb 6 2'
}

@test "a damaged side gives no differential" {
    seq 20000 | awk '{ print "app;f" $1 " 10" }' >whole
    gzip <whole | head -c 20000 >cut.gz
    run -1 --separate-stderr folded-diff whole cut.gz
    assert_equal "$output" ""
    assert_contains "$stderr" "no differential is written"
    run -1 --separate-stderr folded-diff cut.gz whole
    assert_equal "$output" ""
}
