#!/usr/bin/env bash
# usage: run.sh BUILD
# Builds with musl-gcc into BUILD/musl, and expects the graph that the programs in BUILD/bin draw.
# Debian has no libraries for musl, so zlib and PCRE2 are its static ones, built for glibc.
set -euo pipefail

build=$1
musl=$build/musl
libraries=$(pkg-config --variable=libdir libpcre2-8)

mkdir -p "$musl/include"
ln -sf /usr/include/{pcre2.h,zlib.h,zconf.h,linux,asm-generic} \
    "/usr/include/$(gcc -print-multiarch)/asm" "$musl/include"
musl-gcc -c -o "$musl/fortify.o" tests/musl/fortify.c
make BUILD="$musl" CC=musl-gcc PERFDATA=no PPROF=no NCURSES=no TRACEDAT=no JSON=no SVG=no \
    CFLAGS='-O1 -Werror' CPPFLAGS="-isystem $musl/include" \
    LDFLAGS=-static LIBRARIES="$libraries/libpcre2-8.a $libraries/libz.a $musl/fortify.o" all

draw() {
    gzip -c samples/perf-script.txt | "$1/bin/collapse-guess" |
        "$1/bin/folded-filter" -q --keep='^[a-m]' | "$1/bin/flamegraph"
}

draw "$build" >"$musl/expected.svg"
draw "$musl" | cmp - "$musl/expected.svg"
echo "ok 1 - the programs that musl builds draw the same graph"
