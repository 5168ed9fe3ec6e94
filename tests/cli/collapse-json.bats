#!/usr/bin/env bats

load common

# usage: trace PHASE,NAME,TIME[,DURATION]...
# Prints an array of events, with a comma after each and no closing bracket.
trace() {
    local event phase name time duration
    echo '['
    for event; do
        IFS=, read -r phase name time duration <<<"$event"
        echo "{\"ph\":\"$phase\",\"name\":\"$name\",\"ts\":$time${duration:+,\"dur\":$duration}},"
    done
}

# usage: assert_folds LINES NOTE
# Folds standard input. LINES are parted by commas, and weigh µs.
assert_folds() {
    run -0 --separate-stderr collapse-json
    assert_equal "$(sed '/^# /d; s/000$//' <<<"$output" | paste -sd,)" "$1"
    if [ -n "$2" ]; then assert_contains "$stderr" "$2"; else assert_equal "$stderr" ""; fi
}

@test "a case of each format" {
    assert_cases collapse-json json json
}

@test "node's own profiles put planted time and memory on their functions" {
    command -v node || skip "node is not installed"
    cat >app.js <<'END'
function spin() { for (const end = Date.now() + 300; Date.now() < end; ); }
function hoard() { globalThis.kept = []; for (let i = 0; i < 400; i++) kept.push(new Array(12500)); }
hoard();
spin();
END
    node --cpu-prof --cpu-prof-name=cpu --heap-prof --heap-prof-name=heap app.js
    spun=$(collapse-guess cpu | grep ';spin[; ]' | total_weight)
    ((spun > 150000000))
    held=$(collapse-guess heap | grep ';hoard[; ]' | total_weight)
    ((held > 15000000 && held < 80000000))
    assert_equal "$(collapse-json heap | grep -v '^# ' | total_weight)" \
        "$(grep -o '"selfSize":[0-9]*' heap | tr : ' ' | total_weight)"
}

@test "an array may lack its end, end in a comma, or be cut within an event" {
    assert_folds "a 2" "" < <(trace X,a,1,2)
    assert_folds "a 2" "" < <(trace X,a,1,2 && echo ']')
    assert_folds "a 2" "1 event left out for being cut" < <(trace X,a,1,2 && echo '{"ph":"X","na')
}

@test "balanced begins and ends pair by their nesting, whatever their names" {
    assert_folds "a 4,a;b 1" "" < <(trace E,x,5 B,a,0 B,b,1 E,y,2)
    assert_folds "a 4,a;b 1" "" < <(trace B,a,0 E,b,1 B,b,1 B,b,2 E,b,3 E,a,5)
}

@test "unbalanced ones pair by their names, and are counted" {
    assert_folds "a 2" "1 end event left out" < <(trace E,old,0 B,a,1 E,a,3)
    assert_folds "a 1,a;b 2,c 1" "1 event closed with" < <(trace B,a,0 B,b,1 E,a,3 X,c,7,1)
    assert_folds "a 2,a;b 3,a;b;c 1" "2 events closed with" < <(trace B,a,0 X,b,2 X,c,5,1)
}

@test "of two events that overlap, the one that loses less is cut" {
    assert_folds "a 2,a;b 8" "1 event cut short" < <(trace X,a,0,10 X,b,2,10)
    assert_folds "a 8,b 10" "1 event cut short" < <(trace X,a,0,10 X,b,8,10)
    assert_folds "a 9,b 10" "" < <(trace X,a,0,9.001 X,b,9,10)
}

@test "asynchronous events are counted" {
    assert_folds "a 2" "1 asynchronous event" < <(trace X,a,1,2 b,fetch,0 e,fetch,9)
}

@test "a trace with samples folds those, or under --events its events" {
    run -0 collapse-json "$CASES/json/chunks.json"
    assert_contains "$output" "1 event left out, since the trace has CPU samples"
    assert_contains "$(collapse-json -q --events "$CASES/json/chunks.json")" "RunTask 50000"
}

@test "--timestamps keeps spans and instants" {
    assert_contains "$(trace X,a,1000000,5 X,b,1000001,3 | collapse-json --timestamps)" "a;b;@1.000001~3000 3000"
    assert_contains "$(collapse-json -q --timestamps "$CASES/json/chunks.json")" ";draw;@0.00013=5000 5000"
}

@test "nodes that run in a circle stand on an unknown frame" {
    echo '{"nodes":[{"id":1,"callFrame":{"functionName":"a"},"hitCount":3,"children":[1]}]}' >in
    assert_equal "$(collapse-json in)" $'# flamefold unit=samples\n[unknown];a 3'
}

@test "a document on one line may be longer than a line of text" {
    awk 'BEGIN { printf "["; for (i = 0; i < 500000; i++)
        printf "{\"ph\":\"X\",\"name\":\"a\",\"ts\":%d,\"dur\":1},", i }' >long
    assert_folds "a 500000" "" <long
}

@test "damage, limits and other JSON" {
    run -1 collapse-json < <(head -n 5 "$CASES/json/events.json")
    assert_contains "$output" "cut short"
    assert_contains "$output" "inner 1000"
    run -1 collapse-json < <(cat "$CASES"/json/{heap,heap}.json)
    assert_contains "$output" "damaged in line 4"
    run -1 collapse-json < <(yes '[' | head -n 10001)
    assert_contains "$output" "limit of 10000 levels"
    run -1 collapse-json < <(printf '["' && head -c 20000000 /dev/zero | tr '\0' x)
    assert_contains "$output" "limit of 16 MiB"
    run -2 collapse-json <<<'{"name": "shop", "version": "1.0"}'
    run -2 collapse-json <<<'plain text'
    run -2 collapse-json <<<'{"snapshot":{"meta":{}}}'
    assert_contains "$output" "node --heap-prof"
}
