#!/usr/bin/env bats

load common

PROFILE='main;parse 1000
main;parse;parse;read_[k] 2000
main;emit;read_[k] 500
main;emit 1500'

@test "totals, then functions by self weight, with recursion counted once" {
    run -0 folded-top <<<"$PROFILE"
    assert_equal "$output" "Total: 5,000 in 4 stacks

 self   self%  total   total%  function
2,500  50.00%  2,500   50.00%  read_[k]
1,500  30.00%  2,000   40.00%  emit
1,000  20.00%  3,000   60.00%  parse
    0   0.00%  5,000  100.00%  main"
}

@test "--sort=total, --limit and --tsv" {
    run -0 folded-top --sort=total --tsv -n 2 <<<"$PROFILE"
    assert_equal "${output//$'\t'/|}" "self|self%|total|total%|function
0|0.00|5000|100.00|main
1000|20.00|3000|60.00|parse"
    run -0 folded-top -n 1 <<<"$PROFILE"
    assert_contains "$output" "(and 3 more)"
}

@test "--callers splits a function's weight" {
    run -0 folded-top --callers='^read$' <<<"$PROFILE"
    assert_equal "$output" "Total: 5,000 in 4 stacks

Frames that match ^read$: self 2,500, total 2,500

 self   self%  total  total%  caller
2,000  40.00%  2,000  40.00%  parse
  500  10.00%    500  10.00%  emit"
}

@test "--callees lists what a function calls" {
    run -0 folded-top --tsv --callees=main <<<"$PROFILE"
    assert_equal "${output//$'\t'/|}" "self|self%|total|total%|callee
1500|30.00|2000|40.00|emit
1000|20.00|3000|60.00|parse"
}

@test "a differential has the largest changes first" {
    printf 'a;same 50 50\na;gone 30 0\na;grew 30 50\n' >changes
    run -0 folded-top -n 2 changes
    assert_equal "$output" "Total: 110 -> 100 (-10) in 3 stacks

self_before  self_after  self_change  self_change%  function
         30           0          -30       -30.00%  gone
         30          50          +20       +20.00%  grew
(and 2 more)"
    run -0 folded-top --tsv changes
    assert_contains "${output//$'\t'/|}" "0|0|0|0.00|110|100|-10|-10.00|a"
}

@test "a name cannot add a column or drive the terminal" {
    run -0 folded-top --tsv <<<$'a\tb\ac 0.25'
    assert_contains "${output//$'\t'/|}" "0.25|100.00|0.25|100.00|a b?c"
}

@test "a pattern that is bad, or matches nothing" {
    run -2 folded-top --callers='a[' <<<"$PROFILE"
    assert_contains "$output" "missing terminating ] for character class at position 2"
    run -0 --separate-stderr folded-top --callees=nothing <<<"$PROFILE"
    assert_contains "$stderr" "no frame matches nothing"
}

@test "a name stays text for a spreadsheet and a terminal" {
    printf '=1+1 4\n"q 3\na\xc2\x9bb 2\nc\xe2\x80\xaed 1\n' >in
    assert_equal "$(folded-top --tsv in | cut -f5 | paste -sd' ')" "function '=1+1 '\"q a?b c?d"
    assert_equal "$(folded-top in | awk 'NR > 3 { print $5 }' | paste -sd' ')" '=1+1 "q a?b c?d'
}

@test "--tree indents callees under their callers, the heaviest first" {
    run -0 folded-top --tree <<<"$PROFILE"
    assert_equal "$output" "Total: 5,000 in 4 stacks

 self   self%  total   total%  share      function
    0   0.00%  5,000  100.00%  ██████████ main
1,000  20.00%  3,000   60.00%  ██████      parse
    0   0.00%  2,000   40.00%  ████         parse
2,000  40.00%  2,000   40.00%  ████          read_[k]
1,500  30.00%  2,000   40.00%  ████        emit
  500  10.00%    500   10.00%  █            read_[k]"
}

@test "--tree says what --min-share left out, and keeps to the width" {
    run -0 folded-top --tree --min-share=50% <<<"$PROFILE"
    assert_equal "${#lines[@]}" 5
    assert_equal "${lines[4]}" "(and 2 subtrees under 50%; see --min-share)"
    COLUMNS=60 folded-top --tree <<<"a;$(printf 'long%.0s' {1..50}) 1" >out
    assert_equal "$(LC_ALL=C.UTF-8 wc -L <out)" 60
}

@test "a known unit is scaled, but not for programs" {
    printf '# flamefold unit=ns\na 55800000\nb 12\n' >in
    run -0 folded-top in
    assert_contains "$output" "55.8 ms  100.00%  55.8 ms  100.00%  a"
    assert_contains "$output" "12 ns"
    assert_contains "$(folded-top --tsv in)" $'55800000\t100.00'
    assert_contains "$(folded-top --countname=bytes <<<'a 1536')" "Total: 1.5 KiB"
}

@test "--relative gives the change over the function's own BEFORE" {
    run -0 folded-top --relative <<<$'a 100 10\nb 0 5\nc 50 75'
    assert_equal "$(awk 'NR > 3 { print $5, $6 }' <<<"$output")" "-90.00% a
+50.00% c
new b"
}

@test "--fail-above exits 3 and names what grew by more" {
    printf 'm;a 600 500\nm;b 400 460\n' >in
    run --separate-stderr -3 folded-top --fail-above=5% in
    assert_equal "$stderr" "folded-top: over the limit: b went 400 -> 460 (+60), up by 6.00% of BEFORE's total"
    assert_equal "$output" "$(folded-top in)"
    run -0 folded-top --fail-above=6% in
    run -3 folded-top --fail-above=5 <<<$'a 50 54\nb 50 54'
    assert_contains "$output" "the total went 100 -> 108"
}

@test "--fail-above passes nothing that is no differential" {
    run -2 folded-top --fail-above=5% <<<"$PROFILE"
    assert_contains "$output" "needs a differential"
    run -2 folded-top --fail-above=5% /dev/null
    run -2 folded-top --fail-above=5% <<<$'a 5 0\nb 7 0'
    assert_contains "$output" "AFTER has no stacks"
    run -2 folded-top --fail-above=5% <<<$'a 5 5\nb 7 7\nc 9'
    assert_contains "$output" "(at stdin:3)"
}

@test "--fail-above passes no damaged differential" {
    for damage in 'c;cut_sho' 'c 5 -9' '12'; do
        run -2 folded-top --fail-above=5% <<<$'a 5 5\nb 7 7\n'"$damage"
        assert_contains "$output" "stdin:3"
    done
    seq -f 'f%g 2 2' 50000 | gzip >whole.gz
    head -c -4 whole.gz >cut.gz
    run -1 folded-top --fail-above=5% -n1 cut.gz
    run -1 bash -o pipefail -c "trap '' PIPE; folded-top --fail-above=5% cut.gz | head -1"
}

@test "--fail-above fails even where its reader goes away and SIGPIPE is ignored" {
    seq -f 'f%g 1 2' 50000 >in
    run -3 bash -o pipefail -c "trap '' PIPE; folded-top --fail-above=5% in | head -1"
}

@test "figures give way to names in a narrow terminal" {
    COLUMNS=80 folded-top --tree --relative <<<'main;parse_request 100 150' >out
    assert_equal "$(tail -n +3 out)" "total_change  total_relative%  share      function
         +50          +50.00%  ██████████ main
         +50          +50.00%  ██████████  parse_request"
}

@test "--source is refused with --group" {
    run -2 folded-top --source=f --group=module <<<'f:f.c:3 1'
}

@test "--group=module adds up each library" {
    run -0 folded-top --tsv --group=module <<<$'main [app];init [liba.so] 3\nmain [app];init [libb.so];f [libb.so] 5'
    assert_equal "$(cut -f1,3,5 <<<"$output" | tr '\t' ' ')" "self total module
5 5 [libb.so]
3 3 [liba.so]
0 8 [app]"
}

@test "--source lists a function's lines with their weights" {
    printf 'int f(void)\n{\n\treturn g();\n}\n' >f.c
    run -0 folded-top --source='^f$' <<<$'main:m.c:1;f:f.c:3;g:g.c:9 6\nmain:m.c:1;f:f.c:3 <0x10> 1\nf:f.c:4 3'
    assert_equal "$output" "Total: 10 in 3 stacks

f in f.c
self   self%  total  total%  line
                                1  int f(void)
                                2  {
   1  10.00%      7  70.00%     3      return g();
   3  30.00%      3  30.00%     4  }"
    run -0 folded-top --source=g <<<'g:g.c:9 6'
    assert_contains "$output" "cannot read the source file g.c"
}

# usage: list_source PATH [OPTION...]
list_source() {
    run -0 timeout 20 folded-top --source=f "${@:2}" <<<"f:$1:1 5"
}

@test "--source prints no file outside the working folder, by any path" {
    mkdir -p ../work2 "../it's here"
    echo 'int token;' | tee ../work2/a.c >"../it's here/a.c"
    ln -s ../work2/a.c link.c
    ln -s ../work2 folder
    for path in ../work2/a.c "${PWD}2/a.c" link.c folder/a.c "../it's here/a.c"; do
        list_source "$path"
        assert_lacks "$output" token
        advice=${output##*allow it with }
        eval "list_source \"\$path\" ${advice%%$'\n'*}"
        assert_contains "$output" "int token;"
    done
}

@test "--source prints no hidden file, key, pipe or file of /proc" {
    mkdir .git
    echo token | tee .env .hidden.c .git/hook.py credentials >secrets.json
    printf 'token\n-----BEGIN EC PRIVATE KEY-----\n' | tee id_ecdsa >key.c
    ln -s .env env.c
    mkfifo pipe.c
    for path in credentials secrets.json; do
        list_source "$path"
        assert_lacks "$output" token
        assert_contains "$output" "not named like source code"
    done
    for path in .env .hidden.c .git/hook.py id_ecdsa key.c env.c pipe.c /proc/self/environ; do
        FIRST=token list_source "$path" --source-dir=. --source-dir=/
        assert_lacks "$output" token
        assert_contains "$output" "not printing"
    done
}

@test "--source-dir finds source that has moved" {
    mkdir -p ../linux/mm
    echo 'int inner;' >../linux/mm/slab.c
    echo 'int outer;' >../linux/slab.c
    list_source /nowhere/build/mm/slab.c --source-dir=../linux
    assert_contains "$output" "int inner;"
    list_source slab.c --source-dir=../linux
    assert_contains "$output" "int outer;"
    run -2 folded-top --source=f --source-dir=../linux/slab.c /dev/null
}

@test "--source notes a file that is newer than the profile, or too short" {
    echo 'f:f.c:2 5' >in
    printf 'a\nb\n' >f.c
    touch -d '1 hour ago' f.c
    run --separate-stderr -0 folded-top --source=f in
    assert_equal "$stderr" ""
    touch -d '2 hours ago' in
    run -0 folded-top --source=f <in
    assert_contains "$output" "the profile is older than f.c"
    run -0 folded-top --source=f < <(echo 'f:f.c:3 5')
    assert_contains "$output" "past the end of f.c"
}

@test "--width counts the columns of wide and combining characters" {
    run -0 folded-top --width=24 <<<$'描画描画描画 2\ncafe\xcc\x81_cafe\xcc\x81 1'
    assert_equal "${lines[2]}" "66.67%  66.67%  描画描…"
    assert_equal "${lines[3]}" $'33.33%  33.33%  cafe\xcc\x81_ca…'
}

@test "every spelling of a unit is scaled" {
    for unit in us µs usecs microseconds; do
        run -0 folded-top --countname="$unit" <<<'a 1500'
        assert_equal "${lines[0]}" "Total: 1.5 ms in 1 stack"
    done
    run -0 folded-top --countname=minutes <<<'a 90'
    assert_equal "${lines[0]}" "Total: 90 minutes in 1 stack"
}

@test "--tree orders frames that weigh the same by what they weighed before" {
    printf 'm;a 1 0\nm;b 9 0\nm;c 5 5\nm;d 6 5\n' | folded-top --tree >"$BATS_TEST_TMPDIR/tree"
    [ "$(tail -n 4 "$BATS_TEST_TMPDIR/tree" | awk '{ printf "%s", $NF }')" = dcba ]
}
