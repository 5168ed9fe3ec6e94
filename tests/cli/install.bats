#!/usr/bin/env bats
# Installing and packaging, from a clone of the last commit that is gone before anything runs.

load common

can_run() {
    git -C "$ROOT" rev-parse HEAD >/dev/null 2>&1
}

setup() {
    can_run || skip "needs a git checkout"
    enter_empty_folder
}

setup_file() {
    can_run || return 0
    unset MAKEFLAGS MAKELEVEL BUILD CFLAGS
    export OUT=$BATS_FILE_TMPDIR

    git clone -q "file://$ROOT" "$OUT/clone"
    cd "$OUT/clone" || return
    make -s -j"$(nproc)" install-compat PREFIX="$OUT/my prefix"
    make -s install-compat DESTDIR="$OUT/staged"
    echo 'not ours' >"$OUT/staged/usr/local/bin/flamegraph.pl"
    make -s uninstall DESTDIR="$OUT/staged"
    make -s dist deb
    make -s -j"$(nproc)" static
    mv build/*.deb build/*.tar.gz "$OUT"
    cd "$OUT" && rm -rf clone
}

# usage: assert_draws FOLDER
assert_draws() {
    "$1/collapse-perf" "$SAMPLES/perf-script.txt" | "$1/flamegraph" >graph.svg
    xmllint --noout graph.svg
    grep -q '<title>do_syscall_64 (' graph.svg
}

@test "the installed programs draw a graph, and each has a man page and completion" {
    prefix="$OUT/my prefix"
    assert_draws "$prefix/bin"
    for program in "$BIN"/*; do
        name=$(basename "$program")
        [ -x "$prefix/bin/$name" ]
        [ -s "$prefix/share/man/man1/$name.1" ]
        [ -s "$prefix/share/bash-completion/completions/$name" ]
        [ -s "$prefix/share/zsh/site-functions/_$name" ]
    done
}

@test "a script that uses the old names runs unedited, also through perl" {
    cd "$OUT/my prefix/bin"
    ./stackcollapse-perf.pl --kernel "$SAMPLES/perf-script.txt" |
        perl flamegraph.pl --title 'Old name' | grep -c '>Old name<'
    ./flamegraph.pl -q --colors=cold "$SAMPLES/after.folded" | grep -c find_entry
    ./difffolded.pl -n "$SAMPLES/before.folded" "$SAMPLES/after.folded" |
        cmp - <(folded-diff -n "$SAMPLES/before.folded" "$SAMPLES/after.folded")
    for name in kernel crashbt tracecmd ftracelat; do
        assert_contains "$("./stackcollapse-$name.pl" --version)" "collapse-$name (flamefold)"
    done
    for name in bpftrace stap; do
        assert_contains "$("./stackcollapse-$name.pl" --version)" "collapse-bpftrace (flamefold)"
    done
    assert_contains "$(./stackcollapse.pl "$CASES/bpftrace/dtrace.txt")" 'unix`sys_syscall;'
    assert_contains "$(./stackcollapse-gdb.pl "$SAMPLES/gdb.txt")" ";start_thread;??;"
    assert_contains "$(./stackcollapse-elfutils.pl --tid "$CASES/threads/real/eu-stack.txt")" "TID="
    assert_contains "$(./stackcollapse-jstack.pl "$CASES/threads/real/jstack.txt")" "acceptor;"
}

@test "uninstall removes all of ours and nothing else" {
    assert_equal "$(cd "$OUT/staged" && find . -type f)" ./usr/local/bin/flamegraph.pl
}

@test "the package has its real dependencies, and its files draw a graph" {
    assert_equal "$(dpkg-deb -f "$OUT"/*.deb Package)" flamefold
    depends=$(dpkg-deb -f "$OUT"/*.deb Depends)
    assert_contains "$depends" libpcre2-8-0
    assert_contains "$depends" zlib1g
    dpkg-deb -x "$OUT"/*.deb root
    assert_draws root/usr/bin
    [ -s root/usr/share/man/man1/flamegraph.1.gz ]
}

@test "the static programs need no library" {
    tar -xzf "$OUT"/flamefold-*-static-*.tar.gz --strip-components=1
    assert_draws .
    for program in "$BIN"/*; do
        assert_contains "$(readelf -d "$(basename "$program")")" "no dynamic section"
    done
}

@test "the source archive builds with PCRE2 and zlib alone, and says what it skipped" {
    unset MAKEFLAGS MAKELEVEL BUILD
    tar -xzf "$OUT"/flamefold-*[0-9].[0-9].tar.gz --strip-components=1
    run -0 make -j"$(nproc)" CFLAGS=-O0 PERFDATA=no PPROF=no NCURSES=no JSON=no SVG=no
    assert_contains "$output" collapse-perfdata
    [ ! -e build/bin/collapse-perfdata ]
    assert_contains "$output" collapse-pprof
    run -2 build/bin/collapse-guess "$SAMPLES/go-cpu.pb"
    assert_contains "$output" "use collapse-pprof"
    assert_draws build/bin
}
