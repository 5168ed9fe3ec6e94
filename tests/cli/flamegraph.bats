#!/usr/bin/env bats

load common

STACKS='a;b 10
a;c_[k] 5
a 5
z 80'

# usage: draw [FLAG...]
draw() {
    flamegraph "$@" <<<"$STACKS"
}

# The tooltips of the SVG on standard input, as scripts scrape them.
titles() {
    sed -n 's/^<title>\(.*\)<\/title>.*/\1/p'
}

# usage: rect_of NAME ATTRIBUTE
rect_of() {
    sed -n "s/^<title>$1 (.*<rect.* $2=\"\([^\"]*\)\".*/\1/p"
}

# usage: xml_text FILE XPATH
xml_text() {
    xmllint --xpath "string($2)" "$1"
}

@test "each case is well-formed and has the tooltips that it should" {
    for expected in "$CASES"/{folded,flamegraph}/*.titles; do
        flags=()
        [ ! -f "${expected%.*}.args" ] || read -ra flags <"${expected%.*}.args"
        flamegraph -q "${flags[@]}" "${expected%.*}.folded" -o graph.svg
        xmllint --noout graph.svg
        titles <graph.svg | LC_ALL=C sort | diff -u "$expected" -
    done
}

@test "frames have flamegraph.pl's places" {
    draw >graph.svg
    assert_contains "$(cat graph.svg)" 'width="1200" height="118" viewBox="0 0 1200 118"'
    assert_contains "$(cat graph.svg)" \
        '<title>b (10 samples, 10.00%)</title><rect x="69.0" y="37.0" width="118.0" height="15.0"'
    assert_equal "$(draw --inverted | rect_of all y) $(draw -i | rect_of b y)" '36.0 68.0'
    assert_equal "$(draw --width 220 --height 30 | rect_of z width)" 160.0
    assert_equal "$(draw --height 30 --fontsize 20 --subtitle s | rect_of all y)" 161.0
}

@test "the order of the lines does not matter" {
    flamegraph "$SAMPLES/after.folded" >sorted.svg
    sort -r "$SAMPLES/after.folded" | gzip | flamegraph | cmp - sorted.svg
}

@test "a label is cut to its frame, by --fontwidth" {
    STACKS=$'abcdefghijklmnop 5\nz 95'
    assert_contains "$(draw)" '>abcdef..</text>'
    assert_contains "$(draw --fontwidth 1)" '>ab..</text>'
}

@test "the heading names the kind of graph, unless --title does" {
    assert_contains "$(draw)" '>Flame Graph</text>'
    assert_contains "$(draw --inverted)" '>Icicle Graph</text>'
    assert_contains "$(draw --flamechart)" '>Flame Chart</text>'
    assert_contains "$(draw --flamechart --Title=Boot)" '>Boot</text>'
}

@test "text from the command line stays text" {
    text=$'<a href="x">&amp; ]]> -- -->\\ \'-'
    draw --title "$text" --subtitle "$text" --notes "$text" --countname "$text" \
        --nametype "$text" --fonttype "$text" -o graph.svg
    assert_equal "$(xml_text graph.svg '//*[@id="title"]')" "$text"
    assert_equal "$(xml_text graph.svg '//*[@id="subtitle"]')" "$text"
    assert_equal "$(xml_text graph.svg '//*[local-name()="desc"]')" "$text"
    assert_equal "$(xml_text graph.svg '//*[local-name()="title"]')" "all (100 $text, 100%)"
}

@test "--minwidth is in pixels or a percentage" {
    assert_equal "$(draw --minwidth 60 | titles | cut -d' ' -f1 | xargs)" 'all a b z'
    assert_equal "$(draw --minwidth 20% | titles | cut -d' ' -f1 | xargs)" 'all a z'
}

@test "a frame too narrow to draw stays in the file, unless --minwidth is given" {
    STACKS=$'needle 1\nhay 99999'
    assert_lacks "$(draw | titles)" needle
    assert_contains "$(draw)" needle
    assert_lacks "$(draw --minwidth 0.1)" needle
    assert_contains "$(draw --minwidth 0 | titles)" needle
}

@test "past a million frames the narrowest are cut, with a note" {
    seq 1000005 | sed 's/.*/a_name_of_some_length_& &/' >many.folded
    run --separate-stderr -0 flamegraph many.folded -o graph.svg
    assert_contains "$stderr" '5 narrow frames left out of this file'
    assert_equal "$(grep -xE 'a_name_of_some_length_[1-6]' graph.svg)" a_name_of_some_length_6
    xmllint --noout graph.svg
}

@test "--total sets the scale, unless the input weighs more" {
    assert_equal "$(draw --total 400 | titles | head -2)" \
        $'all (400 samples, 100%)\na (20 samples, 5.00%)'
    run --separate-stderr -0 draw --total 99
    assert_contains "$stderr" '--total is ignored, since the input weighs more: 100'
}

@test "--factor scales counts and leaves shares" {
    assert_contains "$(draw --factor 0.25 --count ms | titles)" 'c (1.25 ms, 5.00%)'
    assert_contains "$(draw --factor 1000 | titles)" 'z (80,000 samples, 80.00%)'
}

@test "--reverse, --sort, --flamechart and --base arrange the frames" {
    STACKS=$'m;z 1\nm;a 2\nm;z 4'
    names() { titles | cut -d' ' -f1,2 | tr -d '(' | xargs; }
    assert_equal "$(draw --reverse | names)" 'all 7 a 2 m 2 z 5 m 5'
    assert_equal "$(draw --sort weight | names)" 'all 7 m 7 z 5 a 2'
    assert_equal "$(draw --flamechart | names)" 'all 7 m 7 z 1 a 2 z 4'
    assert_equal "$(draw -q --base z | names)" 'all 5 z 5'
}

@test "a differential is red where it grew and blue where it shrank, or the reverse" {
    STACKS=$'a;up 10 20\na;down 20 10'
    assert_equal "$(draw | rect_of up fill) $(draw | rect_of down fill) $(draw | rect_of a fill)" \
        'rgb(255,60,60) rgb(100,100,255) rgb(255,255,255)'
    assert_equal "$(draw --negate | rect_of down fill)" 'rgb(255,60,60)'
    assert_contains "$(draw --negate --factor 2 | titles)" 'up (40 samples, 66.67%; -33.33%)'
    assert_equal "$(draw --colors colorblind | rect_of up fill)" 'rgb(230,120,0)'
    assert_contains "$(draw --no-diff | titles)" 'up 10 (20 samples, 66.67%)'
}

@test "a differential reports what vanished, in the picture and in a note" {
    run --separate-stderr -0 flamegraph "$CASES/folded/diff-columns.folded" -o graph.svg
    vanished='100 (25.00% of before) on paths that vanished'
    assert_contains "$stderr" "$vanished"
    assert_equal "$(xml_text graph.svg '//*[@id="vanished"]')" "$vanished"
}

@test "a palette brings its background, which --bgcolors replaces" {
    bottom() { sed -n 's/.*stop-color="\(.*\)" offset="95%".*/\1/p'; }
    for pair in hot:eeeeb0 java:eeeeb0 mem:e0ffe0 io:e0e0ff chain:e0e0ff orange:e8e8e8; do
        assert_equal "$(draw --color "${pair%:*}" | bottom)" "#${pair#*:}"
    done
    assert_equal "$(draw --bgcolor green | bottom)" '#e0ffe0'
    assert_equal "$(draw --bgcolors '#102030' | bottom)" '#102030'
}

@test "the colour options reach the picture" {
    draw --stroke-color '#010203' --uicolor '#040506' --colordiffusion >graph.svg
    assert_contains "$(cat graph.svg)" 'stroke: #010203'
    assert_contains "$(cat graph.svg)" 'fill: #040506'
    assert_equal "$(rect_of all fill <graph.svg)" 'rgb(230,60,35)'
    assert_lacks "$(flamegraph --stroke-color none --no-javascript <<<'a 1 2')" stroke
    assert_contains "$(draw --search-color '#0000ff')" '"search":255,'
}

@test "only --random changes from run to run" {
    flamegraph --hash "$SAMPLES/after.folded" | cmp - <(flamegraph --hash "$SAMPLES/after.folded")
    flamegraph --random "$SAMPLES/after.folded" >first.svg
    flamegraph --random "$SAMPLES/after.folded" >second.svg
    run -1 cmp -s first.svg second.svg
}

@test "--cp uses palette.map and adds to it" {
    printf 'b->rgb(1,2,3)\nother->rgb(4,5,6)\n' >palette.map
    draw --cp --random >first.svg
    assert_equal "$(rect_of b fill <first.svg)" 'rgb(1,2,3)'
    assert_equal "$(sed 's/->.*//' palette.map | paste -sd,)" ',a,b,c_[k],other,z'
    draw --cp --random | cmp - first.svg
}

@test "--nameattr gives links, tooltips and attributes" {
    printf 'b\thref=/b?x=1&amp;y=2&z\ttitle=<b>\tclass=k\ta_extra=rel="help"\nz\tcolour=red\n' >attrs
    run --separate-stderr -0 draw --nameattr attrs -o graph.svg
    assert_contains "$(cat graph.svg)" '<a xlink:href="/b?x=1&amp;y=2&amp;z" rel="help" target="_top">
<g class="k">
<title>&lt;b&gt;</title>'
    assert_contains "$stderr" '1 attribute ignored (at attrs:2)'
    run -1 draw --nameattr missing
}

@test "--no-javascript writes the picture alone, and inferno's other flags change nothing" {
    assert_lacks "$(draw --no-javascript)" '<script'
    assert_equal "$(draw --no-javascript | titles)" "$(draw | titles)"
    draw --pretty-xml --no-sort --deterministic --truncate-text-right --encoding latin1 |
        cmp - <(draw)
}

@test "with no stacks, the SVG says so and the status is 2" {
    for STACKS in '' 'a 0' 'just words'; do
        run --separate-stderr -2 draw -o graph.svg
        assert_contains "$stderr" 'ERROR: No stack counts found'
        assert_equal "$(xml_text graph.svg '//*[@id="error"]')" 'ERROR: No stack counts found'
    done
}

@test "a sum that overflows leaves no file" {
    STACKS=$'a 18446744073709551615\nb 1'
    run --separate-stderr -1 draw -o graph.svg
    assert_contains "$stderr" overflows
    assert_equal "$(ls)" ''
}

@test "a bad value is refused with its cure" {
    run --separate-stderr -2 draw --colors jaav
    assert_contains "$stderr" java
    for flag in --width=20 --height=0 --minwidth=x --factor=0 --total=-1 --bgcolors=#12 --uicolor=x; do
        run --separate-stderr -2 draw "$flag"
        assert_contains "$stderr" "$flag: wants"
    done
}

@test "text that is not yet folded is sent to its collapser" {
    run --separate-stderr -2 flamegraph "$SAMPLES/perf-script.txt"
    assert_contains "$stderr" collapse-perf
}

@test "depth has no limit" {
    { yes 'f;' | head -300000 | tr -d '\n' || true; echo 'leaf 1'; } >deep.folded
    assert_equal "$(flamegraph --reverse deep.folded | titles | wc -l)" 300002
}

@test "an empty value means the default, as wrappers of flamegraph.pl expect" {
    echo 'a;b 1' >in.folded
    flamegraph --title '' --bgcolors '' --total '' --nameattr '' in.folded |
        cmp - <(flamegraph in.folded)
}

@test "entities in a --nameattr title stand for their characters" {
    printf 'b\ttitle=x &amp; &lt;y&gt; & z\n' >attributes
    assert_contains "$(echo 'a;b 1' | flamegraph --nameattr attributes)" \
        '<title>x &amp; &lt;y&gt; &amp; z</title>'
}

@test "even a hairline has its title, rectangle and label" {
    printf 'wide 9998\nthin 2\n' | flamegraph >graph.svg
    assert_equal "$(xmllint --xpath 'count(//*[@id="frames"]/*[count(*) = 3])' graph.svg)" 3
}

@test "runs of --cp at the same time all add to palette.map" {
    for run in {1..8}; do
        seq -f "run$run-%g 1" 2000 | flamegraph --cp --minwidth=0 --no-javascript >"$run.svg" &
    done
    wait
    assert_equal "$(grep -c '^run' palette.map)" 16000
}

@test "a palette that is not known is refused, except under the Perl script's name" {
    run -2 flamegraph --colors=diff <<<'a 1'
    ln -s "$BIN/flamegraph" flamegraph.pl
    run --separate-stderr -0 ./flamegraph.pl --colors=diff <<<'a 1'
    assert_equal "$output" "$(flamegraph <<<'a 1')"
    assert_contains "$stderr" "there is no palette diff"
    run -0 flamegraph --as=flamegraph.pl --colors=diff <<<'a 1'
}

# usage: deep_timed_stacks GAP
# Two stacks of 2,000 frames that share only their thread, with 2,000 samples each, GAP seconds apart.
deep_timed_stacks() {
    awk -v gap="$1" 'BEGIN {
        print "# flamefold unit=ns clock=uptime"
        for (k = 0; k < 2; k++) {
            printf "t;"
            for (i = 0; i < 2000; i++) printf "s%d_%d;", k, i
            printf "@%.3f=1000000", k * gap / 2
            for (i = 1; i < 2000; i++) printf ",+%s", gap
            print " 2000000000"
        }
    }'
}

# usage: weight_of NAME <SVG
weight_of() {
    sed -n "s/^<title>$1 (\([0-9,]*\) .*/\1/p" | tr -d , | total_weight
}

@test "a flame chart with too many frames merges slices, and keeps all weight" {
    deep_timed_stacks 0.004 >in
    flamegraph --flamechart --no-javascript --minwidth=0.1% in >out.svg 2>err
    assert_contains "$(cat err)" "merges stacks within each 0.1% of its width"
    assert_contains "$(grep -m2 ' s</text>' out.svg)" ">1 s<"
    assert_equal "$(weight_of all <out.svg)" 4000000000
}

@test "a flame chart on which too much runs at once has no clock" {
    awk 'BEGIN { printf "a;@1~10"; for (i = 0; i < 10000; i++) printf ",+0"; print " 100010" }' >in
    flamegraph --flamechart in >out.svg 2>err
    assert_contains "$(cat err)" "too much ran at the same time"
    assert_equal "$(weight_of a <out.svg)" 100010
}
