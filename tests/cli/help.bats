#!/usr/bin/env bats
# What each program says of itself.

load common

flags_of() {
    "$1" --help=zsh | grep -oP "^ +'\*\K--[\w-]+"
}

@test "--help has examples, and --version a version" {
    for program in "$BIN"/*; do
        assert_contains "$("$program" -h)" "Examples:"
        [[ $("$program" --version) =~ ^$(basename "$program")\ \(flamefold\)\ [0-9.]+$ ]]
    done
}

@test "every flag is in the man page, which groff reads with no warning" {
    for program in "$BIN"/*; do
        page=$("$program" --help=man | groff -man -ww -Tascii -P-cbou 2>warnings)
        assert_equal "$(cat warnings)" ""
        for flag in $(flags_of "$program"); do
            assert_contains "$page" "$flag"
        done
    done
}

@test "every flag is in the manual" {
    for program in "$BIN"/*; do
        case ${program##*/} in
        collapse-perfdata) shares=(collapse-perf.md) ;;
        collapse-live) shares=(collapse-perf.md collapse-perfdata.md) ;;
        perf-to-svg) shares=(flamegraph.md collapse-perf.md collapse-perfdata.md collapse-live.md) ;;
        *) shares=() ;;
        esac
        pages=$(cd "$ROOT/docs" && cat "${program##*/}.md" every-program.md "${shares[@]}")
        for flag in $(flags_of "$program"); do
            [[ $pages == *"$flag"* ]] || echo "$program $flag" >>missing
        done
    done
    assert_equal "$(cat missing 2>/dev/null)" ""
}

@test "the manual's links lead somewhere" {
    for page in "$ROOT/README.md" "$ROOT"/docs/*.md; do
        while read -r target; do
            [ -e "$(dirname "$page")/$target" ] || echo "$page: $target" >>broken
        done < <(grep -oP '\]\(\K(?!https?:)[\w./-]+(?=[#)])' "$page")
    done
    assert_equal "$(cat broken 2>/dev/null)" ""
}

@test "the gallery's commands draw its pictures" {
    ln -s "$SAMPLES" samples
    grep '> [a-z]*\.svg$' "$ROOT/docs/gallery.md" |
        sed 's/> [a-z]*\.svg$/--no-javascript &/' | bash -e -o pipefail
    for picture in "$ROOT"/docs/images/*.svg; do
        diff <(grep -o '<title>.*</title>' "$picture") <(grep -o '<title>.*</title>' "${picture##*/}")
    done
}

# usage: complete_in_bash PROGRAM WORD...
complete_in_bash() {
    bash -c 'source <("$1" --help=bash); COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        "_flamefold_$1"; echo "${COMPREPLY[*]}"' bash "$@"
}

@test "bash completes flags and their values" {
    assert_equal "$(complete_in_bash collapse-perf --t)" "--tid --timeline --timestamps"
    assert_equal "$(complete_in_bash flamegraph --colors = ja)" "java"
    assert_equal "$(complete_in_bash flamegraph --sort w)" "weight"
    assert_equal "$(complete_in_bash flamegraph x.fol)" ""
}

@test "zsh completes flags and their values" {
    mkdir functions
    for program in "$BIN"/*; do
        "$program" --help=zsh >"functions/_$(basename "$program")"
        zsh -n "functions/_$(basename "$program")"
    done
    cat >session.zsh <<'SCRIPT'
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell 'fpath=(./functions $fpath); autoload compinit; compinit -uD; flamegraph() { echo $* >typed }'
zpty -w shell $'flamegraph --flamec\t--colors=ja\t; exit'
zpty -r shell >/dev/null
SCRIPT
    TERM=xterm timeout 30 zsh -f session.zsh || true
    assert_equal "$(cat typed)" "--flamechart --colors=java"
}
