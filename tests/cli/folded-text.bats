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
