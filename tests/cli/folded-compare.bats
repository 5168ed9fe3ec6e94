#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031 # a helper runs a command and reads its output

load common

# usage: record FOLDER HEADER SCAN [PERCENT...]
# A run for each speed of the machine. scan weighs SCAN at 100%, and four others 10,000 each.
record() {
    local folder=$1 header=$2 scan=$3 percent name
    shift 3
    mkdir -p "$folder"
    for percent in "${@:-100}"; do
        {
            [ -z "$header" ] || echo "# flamefold $header"
            for name in hash parse; do echo "app;$name $((100 * percent))"; done
            echo "app;scan $((scan * percent / 100))"
            for name in sort write; do echo "app;$name $((100 * percent))"; done
        } >"$folder/$percent"
    done
}

# The verdict, the change and the name of each row.
verdicts() {
    folded-compare --tsv "$@" | awk -F'\t' 'NR > 1 { printf "%s %s %s;", $6, $3, $7 }'
}

@test "a function that grew is named, with its change over its own weight" {
    record old period=1 10000 96 98 100 102 104
    record new period=1 12000 96 98 100 102 104
    run -3 --separate-stderr folded-compare --fail-above=2% old new/
    assert_contains "${lines[0]}" "Runs: 5 before, 5 after | 250,000 samples"
    [[ ${lines[2]} =~ ^50,000\ +52,000\ +\+4.0%\ .*\ noise\ +\[total\]$ ]]
    [[ ${lines[3]} =~ ^10,000\ +12,000\ +\+20.0%\ +\+17\..%\ +\+2[23]\..%\ +grew\ +scan$ ]]
    assert_equal "${lines[4]}" "Within noise: 4 functions, which --all lists."
    assert_contains "${lines[5]}" "These runs could have shown about 6.9% in the total, 2."
    assert_contains "$stderr" "over the limit: scan went 10,000 -> 12,000 (+2,000), surely up by 17."
    run -0 folded-compare --fail-above=19% old new
    assert_equal "$(folded-compare --all --tsv old new | wc -l)" 7
}

@test "a slower machine blames no function, and fails on the total" {
    record old period=1 10000 98 100 102
    record new period=1 10000 147 150 153
    assert_equal "$(verdicts old new)" "grew +50.00 [total];"
    run -3 folded-compare --fail-above=2% old new
    assert_contains "$output" "over the limit: the total went 50,000 -> 75,000"
}

@test "a speed-up of most of the time blames nothing" {
    record old period=1 200000 98 100 102
    record new period=1 50000 98 100 102
    assert_equal "$(verdicts old new)" "shrank -62.50 [total];shrank -75.00 scan;"
    printf 'a 80000\nb 20000\n' >two-old
    printf 'a 20000\nb 20000\n' >two-new
    assert_equal "$(verdicts --countname=samples --fail-above=1% two-old two-new)" \
        "shrank -60.00 [total];shrank -75.00 a;"
}

@test "an unsteady function that is most of the time hides no regression" {
    record old period=1 10000 98 99 100 101 102
    record new period=1 12000 98 99 100 101 102
    for run in 98:4 99:9 100:5 101:12 102:7; do
        echo "app;collect ${run#*:}0000" | tee -a "old/${run%:*}" >>"new/$((200 - ${run%:*}))"
    done
    assert_contains "$(verdicts old new)" "[total];grew +20.00 scan;"
}

@test "new and vanished functions count if they have enough samples" {
    record old period=1 10000
    record new period=1 10000
    printf 'app;few 2\napp;gone 900\n' >>old/100
    printf 'app;few 8\napp;fresh 800\napp;rare 3\n' >>new/100
    assert_equal "$(verdicts old new)" "noise -0.18 [total];gone -100.00 gone;new +inf fresh;"
    run -3 folded-compare --fail-above=50% old new
    assert_contains "$output" "over the limit: fresh went 0 -> 800 (+800)"
    assert_contains "$output" "So few runs do not show how runs vary"
}

@test "units, rates and the numbers of runs may differ" {
    record old "unit=ms period=10" 10000 99 100 101
    mkdir new
    awk '!/^#/ { print $1, $2 * ($1 ~ /scan/ ? 2000 : 1000) }' old/100 |
        cat <(echo "# flamefold unit=us period=1000") - | gzip >new/only.gz
    assert_contains "$(verdicts old new)" ";grew +100.00 scan;"
    assert_contains "$(folded-compare --tsv old new)" $'\n10000000\t20000000\t+100.00\t'
}

@test "noise is known from times, from the spread of runs, or not at all" {
    printf 'a;@1=10%s 5000\n' "$(printf ',+0.01%.0s' {1..499})" | sed 'p;s/^a/b/p;s/^b/c/' >old.timed
    { cat old.timed && head -n 1 old.timed; } >new.timed
    assert_contains "$(verdicts old.timed new.timed)" ";grew +100.00 a;"

    record old unit=ns 10000 98 100 102
    record new unit=ns 15000 98 100 102
    assert_contains "$(verdicts old new)" ";grew +50.00 scan;"
    assert_equal "$(verdicts -q old/100 new/100)" "unknown +10.00 [total];"
    assert_contains "$(folded-compare old/100 new/100)" "The noise is not known"
    run -2 folded-compare --fail-above=1% old/100 new/100
}

@test "waits are judged by their own length, whatever the code around them does" {
    record old unit=ns 10000 98 100 102
    record new unit=ns 10000 49 50 51
    for run in old/* new/*; do echo "app;read;[blocked] 20000${run: -1}" >>"$run"; done
    assert_equal "$(verdicts --fail-above=1% old new)" "shrank -10.00 [total];"
    sed -i 's/blocked] 2/blocked] 3/' new/*
    assert_equal "$(verdicts old new)" "grew +30.00 [total];grew +50.00 [blocked];"
    sed -i '/blocked\|^#/!d' old/* new/*
    assert_equal "$(verdicts old new)" "grew +50.00 [total];grew +50.00 [blocked];"
}

@test "--exact takes any change for real" {
    record old "" 10000
    record new "" 10001
    assert_equal "$(verdicts --exact old new)" "grew +0.00 [total];grew +0.01 scan;"
    run -0 folded-compare --exact --fail-above=0.01% old new
    run -3 folded-compare --exact --fail-above=0.009% old new
    run -0 folded-compare --exact --fail-above=0% old old
}

# usage: assert_refused WORDS [BEFORE AFTER]
assert_refused() {
    run -2 --separate-stderr folded-compare --fail-above=2% "${2:-old}" "${3:-new}"
    assert_equal "$output" ""
    assert_contains "$stderr" "$1"
}

@test "a broken job never passes" {
    record old "unit=ns period=1" 10000 98 100 102
    mkdir new
    assert_refused "the folder new has no runs"
    cp old/* new
    head -n 1 old/100 >new/100
    assert_refused "new/100 has no stacks"
    head -c -9 old/100 >new/100
    assert_refused "new/100 is damaged"
    head -n 3 old/100 >new/100
    assert_refused "new/100 has under half the weight of new/98"
    assert_refused "new/100 looks cut" old/100 new/100
    folded-diff old/98 old/100 >new/100
    assert_refused "new/100 is a differential"
    sed s/unit=ns/unit=cycles/ old/100 >new/100
    assert_refused "ns and cycles"
    sed 1d old/100 >new/100
    assert_refused "names its unit"
    printf '# flamefold unit=ns period=1\napp;usage 3\n' >early
    assert_refused "AFTER has next to no weight" old early
    echo "# flamefold event=cpu-clock" >>old/98
    echo "# flamefold event=wall clock" >>old/100
    assert_refused "record all alike"
    gzip <new/98 | head -c -10 >new/100
    run -1 folded-compare --fail-above=2% new/98 new/100
}

@test "names stay text in Markdown" {
    printf 'a|b<i> 1\n`@c` 1\n' >old
    run -0 folded-compare --all --markdown old old
    assert_equal "$(tr -s ' ' <<<"${lines[2]}")" "| ---: | ---: | ---: | ---: | ---: | ---: | --- |"
    assert_contains "$output" '| `a\|b<i>` |'
    assert_contains "$output" '| ``` `@c` ``` |'
}

@test "--diff pools the runs, takes out the machine, and names the real changes" {
    record old period=1 10000 99 101
    record new period=1 15000 109 110 111
    run -0 folded-compare --diff old new
    assert_equal "$output" "# flamefold period=1.65,1
# flamefold changed=scan;
app;hash 33000 33000
app;parse 33000 33000
app;scan 33000 49500
app;sort 33000 33000
app;write 33000 33000"
}
