#!/usr/bin/env bats
# folded-view, driven in a tmux of the test's own.
# shellcheck disable=SC2016 # the commands are for the shell in tmux

load common

setup() {
    enter_empty_folder
    command -v tmux >/dev/null || skip "tmux is not installed"
    export LC_ALL=C.UTF-8
    unset NO_COLOR COLUMNS LINES
    printf '%s\n' 'app;main;parse;lex 40' 'app;main;parse 10' 'app;main;draw;lex 20' \
        'app;main;draw;fill 25' 'app;idle 5' >small
}

teardown() {
    [ -n "$BATS_TEST_COMPLETED" ] || screen
    terminal kill-server 2>/dev/null || true
}

terminal() {
    tmux -u -f /dev/null -S "$BATS_TEST_TMPDIR/socket" "$@" 3>&- 7>&-
}

screen() {
    terminal capture-pane -p "$@"
}

has() {
    [[ $(screen) == *"$1"* ]]
}

lacks() {
    ! has "$1"
}

shows() {
    for text; do wait_for has "$text" || return; done
}

keys() {
    terminal send-keys "$@"
}

# usage: start COMMAND [COLUMNS LINES]
# Types the command into a shell. The file "status" gets its exit status.
start() {
    terminal new-session -d -x "${2:-80}" -y "${3:-24}" 'PS1="$ " HISTFILE= exec bash --norc --noediting'
    keys "stty -g >modes; $1; echo \$? >status" Enter
}

view() {
    start "$@"
    shows 'q Quit'
}

# The selected frame has this name, and its figures start so.
is_selected() {
    local details
    mapfile -t details < <(tail -n 3 <<<"$(screen)")
    [[ ${details[0]} == "$1" && ${details[1]} == "$2"* ]]
}

selects() {
    wait_for is_selected "$@"
}

exits() {
    wait_for test -s status
    assert_equal "$(cat status)" "$1"
}

has_normal_screen() {
    [ "$(terminal display -p '#{alternate_on}#{mouse_any_flag}#{keypad_cursor_flag}#{cursor_flag}')" = 0001 ]
}

assert_terminal_restored() {
    wait_for has_normal_screen
    keys 'stty -g >modes-after' Enter
    wait_for test -s modes-after
    cmp modes modes-after
}

# usage: table_equals FOLDED-TOP-ARGUMENT...
table_equals() {
    [ "$(screen | grep '% .*% ' | grep -v '^ *self' | grep -v '^total' | tr -s ' ' | sed 's/^ //')" = \
        "$(folded-top "$@" | grep '% .*% ' | grep -v '^ *self' | tr -s ' ' | sed 's/^ //')" ]
}

# usage: click BUTTON COLUMN LINE
click() {
    local press
    printf -v press '\e[<%d;%d;%dM\e[<%d;%d;%dm' "$@" "$@"
    keys -l "$press"
}

@test "frames are as wide as their shares, the heaviest first" {
    view 'NO_COLOR=1 folded-view small'
    assert_equal "$(screen | sed -n '17,21p' | sed 's/·/./g')" \
        "[lex...........................]        [fill..............][lex...........]
[parse.................................][draw..............................]
[main......................................................................][idl
[app...........................................................................]
▸all...........................................................................]"
    run -1 grep -P '\e\[4[0-8]' <(screen -e)
}

@test "the arrows select, Enter zooms, and Backspace and Esc go back" {
    view 'folded-view small'
    keys Up Up Up Right
    selects draw 'total 45 (45.00%)  self 0 (0.00%)'
    keys Enter Up
    selects fill 'total 25 (25.00%)  self 25 (25.00%)  55.56% of the zoom'
    lacks parse
    keys BSpace
    shows parse
    lacks idl
    keys Escape
    shows idl
}

@test "the mouse zooms in and out" {
    view 'TERM=xterm-256color folded-view small'
    click 0 50 18
    selects draw 'total 45'
    click 2 50 18
    selects main 'total 95'
}

@test "a search gives folded-top's share, and Enter and n go from the heaviest match" {
    view 'folded-view small'
    keys / 'lex|pars' Enter
    shows 'Matched 70.00%'
    assert_contains "$(folded-top --callers='lex|pars' small)" 'total 70'
    selects parse 'total 50'
    keys n
    selects lex 'total 20'
    keys s Down Enter
    shows '/^lex$  Matched 60.00%, and 44.44% of the zoom'
    keys / '('
    shows 'missing closing parenthesis'
}

@test "the table is folded-top's, in both orders and with units" {
    { echo '# flamefold unit=ms' && cat "$SAMPLES/after.folded"; } >timed
    view 'folded-view timed' 120 60
    keys t
    wait_for table_equals timed
    keys o
    wait_for table_equals --sort=total timed
}

@test "callers, one function, and hiding" {
    view 'folded-view small'
    keys r Up
    selects lex 'total 60 (60.00%)'
    keys f Down Right
    shows 'Callers and callees of lex'
    selects draw 'total 20 (20.00%)'
    keys Escape
    wait_for lacks 'and callees of'
    keys r t h
    folded-filter --hide='^lex$' small >hidden
    wait_for table_equals hidden
    keys H
    wait_for table_equals small
}

@test "frames narrower than a cell form a band that can be entered, however many they are" {
    { echo 'app;big 1000000' && seq -f 'app;tiny%03g 1' 500; } >narrow
    view 'folded-view narrow'
    shows ░
    keys Up Up Right
    selects 'Narrow frames, which Enter opens. The heaviest: tiny001' 'total 500 (0.05%)'
    keys Enter
    shows tiny006
    keys Right Right Right Right Right Right Enter
    shows tiny012
    keys / tiny500 Enter Enter
    selects tiny500 'total 1 (0.00%)  self 1 (0.00%)  100.00% of the zoom'
}

@test "reversed, a narrow frame has all its callers for a zoom, a search and the SVG" {
    printf '%s\n' 'app;big 1000000' 'app;far;near;rare 3' 'app;other;rare 1' >narrow
    view 'folded-view narrow'
    keys r w
    shows Wrote
    assert_contains "$(cat flamegraph.svg)" far
    keys Up Right Enter Up Up
    selects far 'total 3 (0.00%)  75.00% of the zoom'
    keys Escape
    shows big app
    keys r r / far Enter
    selects far 'total 3'
}

@test "reversed, a search counts and marks matches beyond frames that are too narrow to show" {
    printf '%s\n' 'app;big 3000' 'far;a;b;rare;big 2' 'far;c;d;odd;big 1' >narrow
    view 'NO_COLOR=1 folded-view narrow'
    keys r Up Enter / far
    shows 'Matched 0.10%, and 0.10% of the zoom'
    assert_contains "$(screen -e | grep ░)" $'\e[7m░'
    keys Enter Enter
    shows '[rare·' '[a·' '[b·'
}

@test "reversed, the leaves of an opened band have their callers, page after page" {
    { echo 'app;big 1000000' && seq 500 | awk '{ printf "by%03d;leaf%03d 1\n", $1, $1 }'; } >narrow
    view 'folded-view narrow'
    keys r Up Right Enter
    shows by001 by006
    keys / leaf300 Enter Enter
    shows by300
    keys BSpace Up Right Enter Right Right Right Right Right Right Enter
    shows by012
}

@test "a function that is brought back restores the zoom" {
    printf '%s\n' 'main;retry;query;parse 10' 'main;query;exec 50' >twice
    view 'folded-view twice'
    keys Up Up Right Up Enter Down h
    shows 'Hidden: retry' exec
    keys H
    wait_for lacks Hidden
    shows retry parse
    lacks exec
}

@test "a differential says what has no width, and b shows it, also on an open pipe" {
    printf '%s\n' 'app;scan 100 300' 'app;gone 100 0' 'app;same 200 200' >changes
    view '{ cat changes; sleep 60; } | NO_COLOR=1 folded-view'
    shows 'in self. Widths of after omit 25.00% of before' '[+scan' '[same'
    lacks gone
    keys Up Up
    selects scan 'total 100 -> 300 (+200) +40.00%'
    keys b d
    shows 'in total. Widths of before' '[-gone' '[+app'
    selects scan 'total 100 -> 300 (+200) +40.00%'
    keys t
    shows "$(folded-top --width=80 changes | grep gone)"
}

@test "a pipe is followed, with the zoom, the search and the account" {
    mkfifo pipe
    exec 7<>pipe
    printf '# flamefold %s\n' 'unit=ms period=10' program=shop 'missing=kernel frames' | tee all >&7
    view 'folded-view <pipe'
    shows 'No stacks yet' shop live 'Missing: kernel frames'
    tee -a all <small >&7
    shows '10 samples'
    keys Up Up Up Enter / lex Enter
    shows 'Matched 60.00%, and 80.00% of the zoom'

    # The zoomed frame is overtaken, and a line comes in two parts.
    printf 'app;main;draw;fill 50\napp;main;parse;ne' | tee -a all >&7
    shows 'Matched 40.00%, and 80.00% of the zoom'
    printf 'w 50\n' | tee -a all >&7
    shows 'Matched 30.00%, and 40.00% of the zoom'
    selects lex 'total 40.0 ms (20.00%)'
    keys / Enter t
    wait_for table_equals all
    exec 7>&-
    shows ended
    table_equals all
}

@test "a long name loses its arguments, its namespace, then its class" {
    name='outer::space::Cart<std::pair<int, char>>::total_price_[k]'
    printf '%s\n' "a;$name 38" "b;$name 22" "c;$name 14" "d;$name 6" >long
    view 'folded-view long'
    assert_equal "$(screen | sed -n 19p | tr -s ' ')" \
        '▏outer::space::Cart::total_price ▏..Cart::total_price ▏..total_price▏total'
    keys q
    exits 0
    printf '%s 1\n' 'java.util.concurrent.Map.get' 'net/http/internal.(*conn).serve' \
        '<alloc::Vec<T> as Drop>::drop' 'a_long_name_of_a_function.isra.0' >long
    keys 'folded-view long' Enter
    shows '▏..drop ' '▏a_long_name_of_a_..▏..Map.get ' '▏..(*conn).serve'
}

@test "names stay text" {
    printf 'a;%b 10\n' '\ec\e]title\a' '\r\b\xc2\x9b2J' '日本語日本語' 'שלום\xe2\x80\xae' '\xff%s%n' \
        '\xcc\x81e\xcc\x81' '👩\xe2\x80\x8d💻' >odd
    echo 'a;~last 10' >>odd
    view 'NO_COLOR=1 folded-view odd'
    row=$(screen | sed -n 19p)
    assert_equal "$(wc -L <<<"$row")" 80
    for label in '[?c?]tit..' '[???2J·' '[日本語..' '[שלום?·' '[?%s%n·' '[~last·'; do
        assert_contains "$row" "$label"
    done
}

@test "it draws in ASCII and in 8 colours, and follows a resize" {
    view 'LC_ALL=C TERM=xterm folded-view small'
    assert_contains "$(screen -e)" $'\e[43m'
    run -1 grep -P '[^ -~]' <(screen)
    terminal resize-window -x 20 -y 5
    shows 'Too small'
    terminal resize-window -x 250 -y 70
    keys Up Up Up Right
    selects draw 'total 45'
    assert_equal "$(screen | sed -n 64p | cut -c126-130)" '>draw'
}

@test "w writes the zoomed stacks to a new file, and a failure does not end the view" {
    echo mine >flamegraph.svg
    view 'folded-view small'
    keys Up Up Up Enter w
    shows 'Wrote flamegraph-2.svg'
    assert_equal "$(cat flamegraph.svg)" mine
    assert_equal "$(grep -o '<title>.*samples' flamegraph-2.svg | cut -c8- | paste -sd ,)" \
        'all (50 samples,app (50 samples,main (50 samples,parse (50 samples,lex (40 samples'
    keys q
    exits 0
    keys 'folded-view small -o missing/x.svg' Enter
    shows 'q Quit'
    keys w
    shows 'cannot write missing/x.svg'
    keys Up
    selects app 'total 100'
}

@test "the terminal is as it was after q, which prints the notes on the input" {
    echo 'no weight' >>small
    view 'folded-view small'
    shows 'Notes on the input follow'
    keys q
    exits 0
    shows 'folded-view: 1 line left out'
    assert_terminal_restored
}

@test "the terminal is as it was after Ctrl-Z and Ctrl-C" {
    view 'folded-view small'
    keys C-z
    shows Stopped
    assert_terminal_restored
    keys fg Enter
    shows 'q Quit'
    keys Up
    selects app 'total 100'
    lacks 'Painted over'
    keys C-c
    rm modes-after
    assert_terminal_restored
}

@test "the terminal is as it was after SIGTERM" {
    view 'sh -c '\''echo $$ >pid; exec folded-view small'\'
    kill "$(cat pid)"
    exits 143
    assert_terminal_restored
}

@test "the terminal is as it was after an error, whose message stays" {
    mkfifo pipe
    exec 7<>pipe
    printf '# flamefold unit=ms\na 1\n' >&7
    view 'folded-view <pipe'
    echo '# flamefold unit=bytes' >&7
    exits 2
    shows 'mixes the units ms and bytes'
    assert_terminal_restored
}

@test "a note of the program before it does not wreck the screen" {
    mkfifo go
    view '{ cat small; cat go >&2; sleep 60; } | folded-view'
    before=$(screen | sed 2d)
    printf 'recorder: note\n%.0s' 1 2 3 >go
    shows 'Painted over a note'
    is_as_before() { [ "$(screen | sed 2d)" = "$before" ]; }
    wait_for is_as_before
}

@test "the last notes of the program before it stay until a key" {
    mkfifo stop go
    view '{ cat small stop; exec >&-; cat go notes >&2; } | folded-view'
    : >stop
    shows ended
    printf 'recorder: note %s\n' 1 2 >notes
    : >go
    shows 'Press any key' $'\nrecorder: note 1\nrecorder: note 2'
    keys q
    wait_for lacks 'recorder:'
    selects all 'total 100'
    lacks 'Painted over'
}

@test "before the screen opens, Ctrl-C stops only the recorder" {
    echo 'trap "cat small; exit" INT; touch ready; while :; do sleep 0.1; done' >recorder
    start 'sh recorder | sh -c '\''echo $$ >pid; exec folded-view'\'
    wait_for test -e ready -a -s pid
    wait_for grep -Pzq '(?s)Name:\sfolded-view.*SigCgt:\s\w*[2367abef]\n' "/proc/$(cat pid)/status"
    keys C-c
    selects all 'total 100'
}

@test "files add up, also gzipped or with CRLF, and a missing one exits 1" {
    gzip -k small
    sed 's/$/\r/' small >crlf
    view 'cat small.gz | folded-view small.gz crlf -'
    selects all 'total 300'
    keys q
    exits 0
    rm status
    keys 'folded-view small missing; echo $? >status' Enter
    exits 1
    shows 'cannot read missing'
}

@test "with no terminal, or with the wrong kind of input, it exits 2" {
    run -2 folded-view small
    assert_contains "$output" 'folded-top --tree'
    start "cat '$SAMPLES/perf-script.txt' | folded-view" 200 24
    exits 2
    shows collapse-perf
}
