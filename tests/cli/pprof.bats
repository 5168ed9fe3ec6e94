#!/usr/bin/env bats
# collapse-pprof and folded-pprof. The profiles are Go's own, and the figures are `go tool pprof`'s.

load common

CPU=$SAMPLES/go-cpu.pb

# usage: weight_of PATTERN ARGUMENT...
weight_of() {
    collapse-pprof "${@:2}" | grep -E -- "$1" | total_weight
}

# usage: profile_with SAMPLE...
# A profile of the function f, whose location is 1. Each SAMPLE is that message's bytes, for printf.
profile_with() {
    printf '\n\4\10\1\20\1"\6\10\1"\2\10\1*\4\10\1\20\2'
    printf '2\0%s\5count%s\1f' 2 2
    for sample; do
        printf '%b' "\\x12\\x$(printf '%b' "$sample" | wc -c | xargs printf %02x)$sample"
    done
}

@test "the period is that of a sampled type, and 1 for the count of samples" {
    assert_equal "$(collapse-pprof "$CPU" | grep period)" "# flamefold unit=ns period=10000000"
    assert_equal "$(collapse-pprof --sample-index=samples "$CPU" | grep period)" "# flamefold unit=samples period=1"
    assert_lacks "$(collapse-pprof "$CASES/pprof/heap.pb")" period=
    assert_lacks "$(folded-pprof <<<'a 1000' | collapse-pprof)" period=
}

@test "Go's profiles fold to pprof's totals, under a header with their unit" {
    while read -r profile unit total; do
        run -0 --separate-stderr collapse-pprof "$profile"
        assert_equal "$stderr${lines[0]% period=*} $(total_weight <<<"$output")" "# flamefold unit=$unit $total"
    done <<END
$CPU ns 600000000
$CASES/pprof/heap.pb bytes 21502901
$CASES/pprof/allocs.pb bytes 69792672
$CASES/pprof/mutex.pb ns 3223426929
$CASES/pprof/goroutine.pb goroutine 6
END
}

@test "an inlined function is a frame, with its own line" {
    assert_equal "$(weight_of '^main.checkout;main.price;main.addTax ' "$CPU")" 400000000
    assert_contains "$(collapse-pprof --srcline --module "$CPU")" \
        ";main.price:shop/main.go:20 [shop];main.addTax:shop/main.go:15 [shop] 400000000"
}

@test "--sample-index takes a name or a number" {
    assert_equal "$(weight_of . --sample-index=samples "$CPU")" 60
    assert_equal "$(weight_of . --sample_index=0 "$CASES/pprof/mutex.pb")" 8
    run -2 collapse-pprof --sample-index=space "$CASES/pprof/heap.pb"
    assert_contains "$output" "the profile has: alloc_objects alloc_space inuse_objects inuse_space"
}

@test "files add up, but not time and bytes, and collapse-guess reads them" {
    gzip <"$CPU" >cpu.pb.gz
    assert_equal "$(weight_of . "$CPU" cpu.pb.gz)" 1200000000
    collapse-guess cpu.pb.gz | cmp - <(collapse-pprof "$CPU")
    assert_contains "$(collapse-pprof "$CPU" "$CASES/pprof/mutex.pb" 2>&1)" \
        "its delay is added to the cpu of the first"
    for reader in collapse-pprof collapse-guess; do
        run -2 "$reader" "$CPU" "$CASES/pprof/heap.pb"
        assert_contains "$output" "mixes the units ns and bytes"
    done
}

@test "profiles in units of one kind are converted" {
    folded-pprof --countname=ms -o ms.pb <<<'a 5000'
    folded-pprof --countname=ns -o ns.pb <<<'a 1000000000'
    printf '# flamefold unit=s\na 2\n' >s.folded
    for reader in collapse-pprof collapse-guess; do
        assert_equal "$("$reader" ms.pb ns.pb ms.pb 2>&1)" $'# flamefold unit=ns\na 11000000000'
    done
    assert_equal "$(collapse-guess ms.pb s.folded 2>&1)" $'# flamefold unit=ms\na 7000'
}

@test "a sample type that is all zero gets a note with the types that are not" {
    folded-pprof -o gone.pb <<<$'a 3 0\nb 4 0'
    run -0 collapse-pprof gone.pb
    assert_contains "$output" "type after is 0; --sample-index folds one of the types with values: before"
    assert_contains "$(collapse-guess gone.pb 2>&1)" "before (run collapse-pprof to give options)"
}

@test "a negative value is reported, and a sum past 2^64 fails" {
    run -0 collapse-pprof <(profile_with '\x08\x01\x10\x07' '\x10\x02' \
        '\x08\x01\x10\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01')
    assert_contains "$output" $'[no stack] 2\nf 7'
    assert_contains "$output" "1 sample left out for a negative value"

    most='\x08\x01\x10\xff\xff\xff\xff\xff\xff\xff\xff\x7f'
    run -1 collapse-pprof <(profile_with "$most" "$most" "$most")
    assert_contains "$output" "overflows the limit of 2^64 - 1"
}

@test "a profile that is cut, joined or inconsistent fails" {
    run -1 collapse-pprof <(head -c 500 "$CPU")
    assert_contains "$output" "it is cut short or corrupt"
    run -1 collapse-pprof <(cat "$CPU" "$CPU")
    assert_contains "$output" "as when files are joined"
    run -1 collapse-pprof <(profile_with '\x08\x02\x10\x07')
    assert_contains "$output" "a location, function or mapping that it lacks"
    run -1 collapse-pprof <(profile_with '\x08\x01')
    assert_contains "$output" "one value for each type"
}

@test "a profile that inflates past the limit is refused, though it has no end" {
    { profile_with '\x10\x01' && printf '2\xff\xff\xff\xff\x7f'; } | gzip >start.gz
    head -c 16M /dev/zero | gzip -1 >zeros.gz
    run -1 collapse-pprof <(cat start.gz && while cat zeros.gz 2>/dev/null; do :; done)
    assert_contains "$output" "over the limit of 256 MiB"
}

@test "what folded-pprof writes reads back with its unit, lines, modules, marks and times" {
    cat >in <<'END'
# flamefold unit=ns clock=uptime
main:job.c:9 [job];read [libc.so.6];vfs_read_[k];@12.5=1000,+0.001 2000
main:job.c:9 [job];wait;@12.6~70000 70000
END
    folded-pprof in -o out.pb.gz
    gzip -t out.pb.gz
    collapse-pprof --srcline --module --timestamps out.pb.gz | diff - in
}

@test "any name comes back as it was, with or without flags" {
    LC_ALL=C sort >in <<'END'
./a.js:parse:22 1
./a.js:render:40 2
node;JS:* /a.js:1:1 3
node;JS:* /b.js:9:1 4
node;JS:*fib /n.js:1:13_[j] 5
host:db:5432;q 6
f_[k]:scan.c:31 (discriminator 2);g:??:? 7
run (app.py:12);[libz.so.1];[libz.so.1 <9a10>];h [xfs] <0x00ff>_[k] 8
folded:x;;y 9
END
    folded-pprof in -o out.pb
    collapse-pprof out.pb | tail -n +2 | diff - in
    collapse-pprof --srcline --module out.pb | tail -n +2 | diff - in
}

@test "a profile that an earlier release wrote opens whole" {
    assert_equal "$(collapse-pprof --srcline --module "$CASES/pprof/released.pb.gz")" \
        $'# flamefold unit=us\nmain:job.c:9 [job];read [libc.so.6];vfs_read_[k] 20'
}

@test "fractions come back, in a smaller unit where pprof knows one" {
    while read -r unit weight expected; do
        run -0 collapse-pprof <(folded-pprof --countname="$unit" <<<"a $weight")
        assert_equal "${lines[*]}" "# flamefold unit=$expected"
    done <<'END'
samples 0.4 samples a 0.4
cycles 2.000000001 cycles a 2.000000001
ms 0.25 us a 250
s 0.0000005 ns a 500
us 0.0004 ns a 0.4
kb 1.5 kb a 1.5
END
}

@test "memory follows the stacks of a profile, and not its samples" {
    printf '\x12\x04\x08\x01\x10\x01%.0s' {1..1024} >samples
    for _ in {1..11}; do cat samples samples >twice && mv twice samples; done
    limit=$([ -n "$SANITIZED" ] && echo unlimited || echo 100000)
    run -0 bash -c "ulimit -v $limit && exec collapse-pprof" < <(profile_with && cat samples)
    assert_equal "${lines[1]}" "f $((1024 << 11))"
}

@test "--countname gives the unit, and a differential has two sample types" {
    assert_equal "$(folded-pprof --countname=bytes <<<'a;b 3' | collapse-pprof)" $'# flamefold unit=bytes\na;b 3'
    folded-pprof <<<$'a;b 3 5\na;c 4 0' >diff.pb.gz
    assert_equal "$(weight_of . diff.pb.gz) $(weight_of . --sample-index=before diff.pb.gz)" "5 7"
}

@test "what pprof cannot hold is reported" {
    assert_contains "$(folded-pprof --countname=ns -o out <<<'a 20000.5' 2>&1)" "1 weight rounded"
    assert_equal "$(weight_of . out)" 20001
    assert_contains "$(folded-pprof -o out <<<'a 9000000000000000000.25' 2>&1)" "1 weight rounded"
    run -1 folded-pprof -o out <<<'a 9223372036854775808'
    assert_contains "$output" "limit of 2^63 - 1"
}

@test "a stack 100,000 deep goes there and back" {
    "$ROOT/tests/generate.sh" folded depth 100000 >in
    (ulimit -s 512 && folded-pprof in | collapse-pprof | tail -n 1 | cmp - in)
}

@test "folded-pprof writes nothing binary to a terminal" {
    assert_contains "$(script -qec "folded-pprof $SAMPLES/after.folded" /dev/null </dev/null)" "name a file with -o"
}
