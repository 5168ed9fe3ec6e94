#!/usr/bin/env bats
# How every program reads folded text. folded-filter prints what it has read.

load common

@test "each header holds for the lines that follow it" {
    printf '# flamefold unit=s\na 1.5\n# flamefold unit=µs\na 2\n# flamefold unit=ms\nb 3\n' >in
    assert_equal "$(folded-filter in)" $'# flamefold unit=µs\na 1500002\nb 3000'
}

@test "files in kb and in bytes add up in bytes" {
    run -0 folded-filter <(printf '# flamefold unit=kb\na 2\n') <(printf '# flamefold unit=bytes\na 5\n')
    assert_equal "$output" $'# flamefold unit=bytes\na 2053'
}

@test "times are converted with their weights" {
    printf '# flamefold unit=%s clock=uptime\na;@%s=2 2\n' ms 1 us 2 ms 3 >in
    assert_equal "$(folded-filter in | tail -n 1)" 'a;@1=2000,+1=2,+1=2000 4002'
}

@test "both weights of joined differentials are converted" {
    printf '# flamefold unit=%s\na 1 2\n' ms us >in
    assert_equal "$(folded-filter in | tail -n 1)" 'a 1001 2002'
}

@test "units that cannot be converted are refused, and so are lines whose unit is in doubt" {
    printf '# flamefold unit=%s\na 1\n' ns bytes >kinds
    run -2 folded-filter kinds
    assert_contains "$output" "kinds:3: the input mixes the units ns and bytes"

    printf 'a 1\n# flamefold unit=%s\n' ms ns >doubt
    run -2 folded-filter doubt
    assert_contains "$output" "doubt:1: this line has no unit"

    printf '# flamefold unit=s\na 1\n' >seconds
    printf '# flamefold unit=us\na 1\n' >micros
    echo 'a 2000' >plain
    run -2 folded-filter seconds plain micros
    assert_contains "$output" "plain: this file has no unit"
}

@test "a conversion that overflows is an error" {
    printf '# flamefold unit=%s\na %s\n' s 1e11 ns 1 >in
    run -1 folded-filter in
    assert_contains "$output" "overflows"
}

@test "times on different clocks are dropped, and the weights stay" {
    printf '# flamefold unit=ns clock=%s\na;@5=2 2\n' uptime calendar >in
    run -0 --separate-stderr folded-filter in
    assert_equal "$(grep -v '^# ' <<<"$output")" 'a 4'
    assert_contains "$stderr" "different clocks"
}

@test "a stack that ends in a semicolon belongs to its last name" {
    printf 'main (a.c);leaky (a.c); 2048\nmain (a.c);leaky (a.c);; 1\na;;b 2\n' >in
    assert_equal "$(folded-filter in)" $'a;;b 2\nmain (a.c);leaky (a.c) 2049'
}

@test "a file that is mostly other text is refused, even beside a folded one" {
    printf 'Starting up\nlistening on port 8080\nready\n' >log
    run -2 folded-filter "$SAMPLES/before.folded" log
    assert_contains "$output" "log: only 1 of 3 lines end in a weight"

    printf 'warning: lost some events\na;b 1\na;c 2\n' >noisy
    run -0 --separate-stderr folded-filter noisy
    assert_equal "$output" $'a;b 1\na;c 2'
}

@test "the accounts of joined profiles add up" {
    printf '# flamefold %s\n' 'unit=ms period=2' program=web event=cpu-clock duration=1.5 'missing=lost samples (3)' >a
    echo 'f 100' >>a
    printf '# flamefold %s\n' 'unit=us period=1000' 'program=db unit=kb' duration=2 'missing=lost samples (4)' >b
    echo 'f 50000' >>b
    expected=$(printf '# flamefold %s\n' 'unit=us period=1500' 'program=db unit=kb' program=web \
        event=cpu-clock duration=3.5 'missing=lost samples (7)')
    assert_equal "$(folded-filter a b)" "$expected"$'\nf 150000'
    assert_equal "$(folded-filter b a)" "$expected"$'\nf 150000'
    assert_equal "$(folded-filter --by-file b a | grep '^#')" "$expected"
}

@test "a period is dropped where some weight has none" {
    printf '# flamefold unit=ns period=5\na 10\n# flamefold unit=ns\na 10\n' >in
    assert_equal "$(folded-filter in)" $'# flamefold unit=ns\na 20'
}

@test "an account lists four programs, and marks that there were more" {
    printf '# flamefold program=%s\nf 1\n' e a d b c >in
    assert_equal "$(folded-filter in | folded-filter | sed -n 's/.*program=//p' | xargs)" 'a b c d ...'
}

@test "a differential keeps the period of each side, and scales it with BEFORE" {
    printf '# flamefold unit=ns period=10\n# flamefold duration=1\nf 100\n' >a
    printf '# flamefold unit=ns period=4\nf 200\n' >b
    assert_equal "$(folded-diff a b | folded-filter)" $'# flamefold unit=ns period=10,4\nf 100 200'
    assert_equal "$(folded-diff -n a b)" $'# flamefold unit=ns period=20,4\nf 200 200'
}

@test "a range of time shortens the account's duration" {
    printf '# flamefold unit=ns clock=uptime\n# flamefold duration=9\nf;@1~9000000000 9000000000\n' >in
    assert_contains "$(folded-filter --since=+4 in)" $'duration=5\n'
}
