#!/usr/bin/env bats
# Names for stripped binaries and for JIT code, on fresh recordings.

load common

setup() {
    enter_empty_folder
    export HOME=$PWD
    unset XDG_CACHE_HOME DEBUGINFOD_CACHE_PATH DEBUGINFOD_URLS
    require_perf
    SERVER=
    MAP=
}

teardown() {
    [ -z "$SERVER" ] || kill -KILL "$SERVER"
    [ -z "$MAP" ] || rm -f "$MAP"
}

record() {
    record_with_perf -N -g -e cpu-clock -F 1999 "$@"
}

# Builds app/$1, in which `hot` has `middle` and `inner` inlined. The header gives dwz its work.
build() {
    mkdir -p app
    cat >shared.h <<'C'
static inline __attribute__((always_inline)) void inner(void) { for (volatile int i = 0; i < 40000000; i++); }
static inline __attribute__((always_inline)) void middle(void) { inner(); }
C
    printf '#include <stdio.h>\n#include "shared.h"\n%s\n%s\n' \
        'static __attribute__((noinline)) void hot(void) { middle(); }' \
        "int main(void) { hot(); return fputs(\"\", stdout) == ${#1}00; }" >"$1.c"
    cc -O1 -g -fno-omit-frame-pointer -Wl,--build-id -o "app/$1" "$1.c"
}

# usage: split_off BINARY DEBUG_FILE
split_off() {
    mkdir -p "$(dirname "$2")"
    objcopy --only-keep-debug "$1" "$2"
    strip "$1"
}

build_id() {
    readelf -n "$1" 2>/dev/null | awk '/Build ID/ { print $3 }'
}

INLINED=";hot;middle;inner "

@test "dwz's file is found by a relative link, also from the cache and under --symfs" {
    build one && build three
    (cd app && mkdir dwz && dwz -m dwz/common -r one three)
    record_with_perf -g -e cpu-clock app/one
    assert_contains "$(collapse-perfdata --inline)" "$INLINED"

    mkdir -p "root$PWD"
    mv app "root$PWD"
    assert_contains "$(collapse-perfdata --inline --symfs=root)" "$INLINED"
}

@test "and by an absolute link under --symfs; without it there is a note, and no false frame" {
    build one && build three
    mkdir -p root/usr/lib/debug/.dwz "root$PWD"
    dwz -m root/usr/lib/debug/.dwz/app -M /usr/lib/debug/.dwz/app app/one app/three
    record app/one
    cp -r app "root$PWD"
    assert_contains "$(collapse-perfdata --inline --symfs=root)" "$INLINED"

    run -0 collapse-perfdata --inline
    assert_contains "$output" ";hot "
    assert_lacks "$output" "hot;hot"
    assert_contains "$output" "/app/one has debug information that refers to a dwz file"
}

@test "Fedora's layout: .build-id leads to a debug file with a relative link to dwz's" {
    build one && build three
    debug=root/usr/lib/debug
    split_off app/one $debug/opt/one-1.0.debug
    split_off app/three $debug/opt/three-1.0.debug
    id=$(build_id app/one)
    mkdir -p $debug/.dwz "$debug/.build-id/${id:0:2}" "root$PWD"
    dwz -m $debug/.dwz/app -r $debug/opt/*
    ln -s ../../opt/one-1.0.debug "$debug/.build-id/${id:0:2}/${id:2}.debug"
    record app/one
    cp -r app "root$PWD"
    assert_contains "$(collapse-perfdata --inline --symfs=root)" "$INLINED"
}

@test "the names of Java's methods and OCaml's functions are demangled" {
    cat >names.c <<'C'
void method(void) __asm__("\"Ljava/util/Map$Entry;get([BLjava/lang/Object;)Z\"");
void function(void) __asm__("\"camlShop__Cart__$3e$3e$3d_12\"");
void method(void) { for (volatile int i = 0; i < 40000000; i++); }
void function(void) { method(); }
void caml_main(void) { function(); }
void Loop(void) { caml_main(); }
int main(void) { Loop(); }
C
    cc -o names names.c
    record ./names
    assert_contains "$(collapse-perfdata)" ';main;Loop;caml_main;Shop.Cart.>>=_12;java.util.Map$Entry.get '
}

# usage: fold_stubs COMPILER_FLAG...
fold_stubs() {
    cc -Wl,-z,norelro -fno-builtin -fPIE -pie "$@" -o stubs stubs.c
    record_with_perf -N -e cpu-clock:u -o perf.data ./stubs
    collapse-perfdata -q
}

@test "a PLT entry has its own function's name or none, in each linker's layout" {
    [ "$(uname -m)" = x86_64 ] || skip "the layouts are those of x86-64"
    # Samples seldom hit a stub's one jump, so the program makes it jump to itself.
    cat >stubs.c <<'C'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
extern void *_DYNAMIC[], *edata[];
static void end(int number) { _Exit(0); }
static int same(int x) { return x; }
static void *pick(void) { return same; }
int a(int) __attribute__((ifunc("pick"))), z(int) __attribute__((ifunc("pick")));
int main(int count, char **words)
{
    if (count > 1)
        return a(rand()) + z(atoi(words[1]));
#ifdef IN_PLT_GOT
    long (*volatile pointer)(long) = labs;
#endif
    count += labs(count);
    void *stub, *target = dlsym(RTLD_NEXT, "labs");
    __asm__("lea labs@PLT(%%rip), %0" : "=r"(stub));
    for (void **slot = _DYNAMIC; slot < edata; slot++)
        if (*slot == target)
            *slot = stub;
    signal(SIGVTALRM, end);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 50000}, NULL);
    return labs(count);
}
C
    assert_contains "$(fold_stubs)" ";labs@plt "
    assert_contains "$(fold_stubs -fcf-protection -Wl,-z,ibtplt)" ";labs@plt "
    assert_contains "$(fold_stubs -fuse-ld=lld)" ";labs@plt "
    assert_contains "$(fold_stubs -fuse-ld=mold -s -rdynamic)" ";labs@plt "
    assert_lacks "$(fold_stubs -DIN_PLT_GOT)" ";_init "
}

@test "debug sections that zstd has packed give lines and inlined functions" {
    build one
    objcopy --compress-debug-sections=zstd app/one || skip "objcopy knows no zstd"
    record app/one
    assert_contains "$(collapse-perfdata --inline --srcline)" ";hot:one.c:3;middle:shared.h:2;inner:shared.h:1 "
}

@test "split DWARF is read from .dwo files, and a note says when it cannot be" {
    build one
    cc -O1 -g -gsplit-dwarf -fno-omit-frame-pointer -o app/one one.c
    record app/one
    run -0 collapse-perfdata --inline
    assert_contains "$output" "$INLINED"
    assert_lacks "$output" "split debug"

    find . -name '*.dwo' -delete
    run -0 collapse-perfdata --inline
    assert_contains "$output" ";hot "
    assert_contains "$output" "/app/one has split debug information"
}

@test "a .dwp and -gsplit-dwarf=single give inlined functions, or a note that names them" {
    build one
    cc -O1 -gdwarf-4 -gsplit-dwarf -fno-omit-frame-pointer -o app/one one.c
    dwp -e app/one && find . -name '*.dwo' -delete
    record app/one
    run -0 collapse-perfdata --inline
    [[ $output = *"$INLINED"* ]] || assert_contains "$output" "a .dwp"

    command -v clang >/dev/null || skip "there is no clang"
    clang -O1 -g -gsplit-dwarf=single -fno-omit-frame-pointer -c one.c
    clang -o app/single one.o
    record app/single
    run -0 collapse-perfdata --inline
    [[ $output = *"$INLINED"* ]] || assert_contains "$output" "-gsplit-dwarf=single"
}

@test "with no build id, a binary that was written over gives no names, also after cp -p" {
    build one && build three
    record --no-buildid app/one
    assert_contains "$(collapse-perfdata)" ";hot "
    sleep 0.1
    sleep 0.1 # files are dated by a clock that ticks only every few ms
    cp -p app/three app/one
    run -0 collapse-perfdata
    assert_lacks "$output" ";hot "
    assert_contains "$output" "/app/one has changed since the recording"

    run --separate-stderr -0 collapse-perfdata --symfs=/
    assert_contains "$output" ";hot "
    assert_equal "$stderr" ""
}

@test "a later perf record, which links libc into its cache, costs an earlier one no names" {
    build one
    record --no-buildid -o first.data app/one
    record_with_perf --buildid-all -e cpu-clock -o second.data true
    run --separate-stderr -0 collapse-perfdata first.data
    assert_equal "$stderr" ""
}

@test "another host's files have names by their build ids, or under --symfs" {
    unshare --uts true || skip "namespaces are not allowed here"
    build one
    for flag in --buildid-mmap --no-buildid; do
        unshare --uts sh -c 'hostname elsewhere && exec "$@"' - \
            perf record -q -N -g -e cpu-clock:u "$flag" -o "${flag#--}.data" app/one
    done
    assert_contains "$(collapse-perfdata buildid-mmap.data)" ";hot "
    run -0 collapse-perfdata no-buildid.data
    assert_lacks "$output" ";hot "
    assert_equal "$(grep -c 'on another host' <<<"$output")" 1

    mkdir root
    run -0 collapse-perfdata --symfs=root no-buildid.data
    assert_contains "$output" "copy the recorded file to its whole path under root"
    assert_lacks "$output" "give --symfs"
    cp --parents "$PWD/app/one" root
    assert_contains "$(collapse-perfdata --symfs=root no-buildid.data)" ";hot "
}

@test "MiniDebugInfo names what .dynsym lacks" {
    build one
    objcopy --only-keep-debug app/one mini
    objcopy --strip-all --keep-symbol=hot mini
    xz mini
    objcopy --strip-all --add-section .gnu_debugdata=mini.xz app/one
    record app/one
    assert_contains "$(collapse-perfdata)" ";hot "
}

@test "the note on missing symbols names the module that weighs most" {
    build one
    strip app/one
    record app/one
    for flag in --all --addrs; do
        run -0 collapse-perfdata "$flag" -o stacks
        assert_contains "$output" "; most is in one ("
    done
}

@test "Ubuntu files the debug file of /usr/lib/X under /usr/lib/debug/lib/X" {
    build one
    split_off app/one root/usr/lib/debug/lib/one
    install -D app/one root/usr/lib/one
    ldd app/one | grep -o '/[^ ]*' | xargs cp -L --parents -t root
    chroot root /usr/lib/one || skip "chroot is not allowed here"
    record chroot root /usr/lib/one
    assert_contains "$(collapse-perfdata --symfs=root)" ";hot "
}

in_network() {
    nsenter --net --target "$SERVER" "$@"
}

is_served() {
    rm -rf probe
    DEBUGINFOD_CACHE_PATH=probe in_network debuginfod-find "$1" "$(build_id app/one)" &>/dev/null
}

# Serves ./served. It listens on every interface, and so gets a network with only a loopback.
start_debuginfod() {
    command -v debuginfod >/dev/null || skip "there is no debuginfod"
    unshare --net true || skip "namespaces are not allowed here"
    unshare --net sh -c 'ip link set lo up && touch started &&
        exec debuginfod -F -p 8002 -d :memory: served' >server.log 2>&1 3>&- &
    SERVER=$!
    disown
    export DEBUGINFOD_URLS=http://127.0.0.1:8002 no_proxy=127.0.0.1
    wait_for test -e started
    wait_for is_served debuginfo
    wait_for is_served executable
}

@test "only --debuginfod downloads, and its cache then serves without it" {
    build one
    split_off app/one served/one.debug
    cp app/one served
    start_debuginfod
    record app/one
    rm app/one

    run -0 in_network collapse-perfdata --inline
    assert_contains "$output" "/app/one is missing"
    [ ! -e .cache ]

    DEBUGINFOD_URLS=http://127.0.0.1:8003 DEBUGINFOD_CACHE_PATH=refused \
        run -0 in_network collapse-perfdata --debuginfod
    assert_contains "$output" "from debuginfod failed: Connection refused"

    assert_contains "$(in_network collapse-perfdata --inline --debuginfod)" "$INLINED"
    assert_contains "$(collapse-perfdata --inline)" "$INLINED"
}

@test "a download that takes long shows progress on a terminal" {
    build one
    split_off app/one served/one.debug
    cp app/one served
    start_debuginfod
    record app/one

    kill -STOP "$SERVER"
    in_network script -qfec 'collapse-perfdata --debuginfod -o stacks' terminal </dev/null >/dev/null 3>&- &
    wait_for grep -qs 'asking debuginfod\|127.0.0.1:8002' terminal
    kill -CONT "$SERVER"
    wait $!
    assert_contains "$(cat stacks)" ";hot "
}

@test "--debuginfod needs a server" {
    run -2 collapse-perfdata --debuginfod
    assert_contains "$output" "set DEBUGINFOD_URLS"
}

build_jit() {
    [ "$(uname -m)" = x86_64 ] || skip "the workload generates code for x86-64"
    cc -D_GNU_SOURCE "$@" -o jit "$ROOT/tests/workloads/jit.c"
}

# Each generated function that was seen, with the function that it called.
jit_calls() {
    grep -oE ';main;[^;]*;(under_first|under_second|after_move) ' | sort -u | tr -d '\n'
}

@test "jitdump: each sample gets the code that was there at its time" {
    build_jit
    record -k mono ./jit
    run --separate-stderr -0 collapse-perfdata
    assert_equal "$(jit_calls <<<"$output")" \
        ";main;first;under_first ;main;second;after_move ;main;second;under_second "
    assert_lacks "$stderr" ".dump"
}

@test "jitdump: DWARF stacks go on through generated code, by its table or its frame pointer" {
    for style in FRAMED FRAMELESS; do
        build_jit -D"$style"
        record -k mono --call-graph dwarf,2048 -F 499 ./jit
        assert_equal "$(collapse-perfdata | jit_calls)" \
            ";main;first;under_first ;main;second;after_move ;main;second;under_second "
    done
}

@test "jitdump: LLVM's unwind header comes first, and has the table's address" {
    build_jit -DFRAMELESS -DLIKE_LLVM
    record -k mono --call-graph dwarf,2048 -F 499 ./jit
    assert_equal "$(collapse-perfdata | jit_calls)" \
        ";main;first;under_first ;main;second;after_move ;main;second;under_second "
}

@test "jitdump: the code may lie in a memfd, or in a deleted file" {
    for place in -DIN_MEMFD '-DIN_FILE="code"'; do
        build_jit "$place"
        record -k mono ./jit
        run --separate-stderr -0 collapse-perfdata
        assert_equal "$(jit_calls <<<"$output")" \
            ";main;first;under_first ;main;second;after_move ;main;second;under_second "
        assert_equal "$stderr" ""
    done
}

@test "jitdump: a file with another inode is believed only under --symfs" {
    build_jit
    record -k mono ./jit
    dump=$(echo jit-*.dump)
    cp -p "$dump" copy && mv copy "$dump"
    run -0 collapse-perfdata
    assert_lacks "$output" ";first;"
    assert_contains "$output" "$dump may be another process's"
    assert_contains "$(collapse-perfdata --symfs=/)" ";first;under_first "
}

@test "a perf map is believed only if it was written while its process ran" {
    build_jit -DWITH_MAP
    MAP=$(record -o perf.data ./jit)
    assert_contains "$(collapse-perfdata)" ";from_map;under_first "
    sleep 1.5
    cp perf.data copy.data
    assert_contains "$(collapse-perfdata copy.data)" ";from_map;under_first "
    assert_contains "$(collapse-perfdata - < <(cat perf.data))" ";from_map;under_first "

    touch "$MAP"
    assert_lacks "$(collapse-perfdata)" from_map
    touch -d '1 minute ago' "$MAP"
    touch perf.data
    run -0 collapse-perfdata
    assert_lacks "$output" from_map
    assert_contains "$output" "$MAP may be another process's"
    assert_contains "$(collapse-perfdata --symfs=/)" ";from_map;under_first "
}

@test "a running process's map must be its user's, and no older than the process" {
    command -v node >/dev/null || skip "there is no node"
    [ "$(id -u)" = 0 ] || skip "only root may give a file away"
    node --perf-basic-prof -e 'function spin() { for (let i = 0; i < 1e7; i++); }
        for (let i = 0; i < 50; i++) spin(); fs.writeFileSync("started", ""); for (;;) spin()' 3>&- &
    SERVER=$!
    disown
    MAP=/tmp/perf-$SERVER.map
    wait_for test -e started
    record -p "$SERVER" -- sleep 0.2
    kill -STOP "$SERVER"
    touch "$MAP"
    assert_contains "$(collapse-perfdata)" "spin [eval]"
    chown nobody "$MAP"
    assert_lacks "$(collapse-perfdata)" "spin [eval]"
    chown root "$MAP"
    touch -d '1 minute ago' "$MAP"
    assert_lacks "$(collapse-perfdata)" "spin [eval]"
}

@test "the advice on a missing map fits the runtime, and works" {
    build_jit -DWITH_MAP
    rm "$(record -o perf.data ./jit)"
    run -0 collapse-perfdata
    assert_contains "$output" "stands for code in memory that no file backs"
    assert_lacks "$output" java

    command -v javac >/dev/null || skip "there is no JDK"
    echo 'class Spin { public static void main(String[] a) {
        for (long end = System.nanoTime() + 300000000; System.nanoTime() < end;); } }' >Spin.java
    javac Spin.java
    record -F 499 java Spin
    run -0 collapse-perfdata -o stacks
    assert_lacks "$output" node
    mapfile -t flags < <(grep -o -- '-XX:+[A-Za-z]*' <<<"$output")
    record -F 499 java "${flags[@]}" Spin
    MAP=/tmp/perf-$(collapse-perfdata --pid -q | sed -n '1s/^[^;]*-\([0-9]*\);.*/\1/p').map
    assert_contains "$(collapse-perfdata -q)" "Spin.main"
}

@test "a DWARF stack goes on by frame pointer through code that only a perf map names" {
    build_jit -DFRAMED
    record --call-graph dwarf,2048 -F 499 ./jit
    dump=$(echo jit-*.dump)
    rm "$dump"
    mkdir -p root/tmp "root$PWD"
    cp jit "root$PWD"
    echo '1 7fffffffffff from_map' >"root/tmp/perf-${dump//[^0-9]/}.map"
    run -0 collapse-perfdata -q --symfs=root
    assert_contains "$output" ";main;from_map;under_first "
}

@test "jitdump of Python" {
    python3 -c 'import sys; sys.exit(sys.version_info < (3, 13))' || skip "-X perf_jit needs Python 3.13"
    printf '%s\n' 'import os' 'def inner(): sum(range(10 ** 7))' 'def outer(): inner()' 'outer()' \
        'print(os.getpid())' >work.py
    pid=$(record -o perf.data -k mono --call-graph dwarf -F 499 python3 -X perf_jit work.py)
    run -0 collapse-perfdata
    rm "/tmp/jit-$pid.dump"
    grep -q ';Py_BytesMain;.*;py::outer:.*;py::inner:' <<<"$output"
}

@test "jitdump: another clock, a cut, damage and a missing file" {
    build_jit
    record ./jit
    dump=$(echo jit-*.dump)
    run -0 collapse-perfdata
    assert_contains "$output" "so that code has no names; use perf record -k mono"
    assert_contains "$output" ";main;second;after_move "
    assert_lacks "$output" ";second;under_first "

    # A dump that is newer than its recording would not be believed.
    rm "$dump"
    record -k mono ./jit
    dump=$(echo jit-*.dump)
    truncate -s -70 "$dump" && touch perf.data
    run -0 collapse-perfdata
    assert_contains "$output" ";main;first;under_first "
    assert_contains "$output" "$dump is not written to its end"

    printf junk | dd of="$dump" conv=notrunc status=none && touch perf.data
    run -0 collapse-perfdata
    assert_contains "$output" "$dump is damaged"

    rm "$dump"
    run -0 collapse-perfdata
    assert_contains "$output" "$dump is missing"
}

@test "jitdump: one that is not written to its end gives way to a perf map" {
    build_jit
    record -k mono ./jit
    dump=$(echo jit-*.dump)
    mkdir -p root/tmp "root$PWD"
    cp jit "$dump" "root$PWD"
    echo '1 7fffffffffff from_map' >"root/tmp/perf-${dump//[^0-9]/}.map"
    assert_contains "$(collapse-perfdata -q --symfs=root)" ";first;under_first "
    for size in -70 0; do
        truncate -s "$size" "root$PWD/$dump"
        run -0 collapse-perfdata --symfs=root
        assert_contains "$output" ";from_map;under_first "
        assert_lacks "$output" "$dump"
    done
}

@test "jitdump of node, through perf-to-svg" {
    command -v node >/dev/null || skip "there is no node"
    perf-to-svg -e cpu-clock -o cpu.svg -- node --perf-prof \
        -e 'function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2) } fib(34)'
    grep -qF 'fib [eval]:1' cpu.svg
}

# usage: build_vmlinux BUILD_ID
# As in a real one, `_text` is only a label at the first function. The second covers all the rest.
build_vmlinux() {
    cat >vmlinux.s <<'S'
    .text
    .globl _text, startup, whole_kernel
    .type startup, %function
    .type whole_kernel, %function
_text:
startup: .byte 0, 0
    .size startup, 2
whole_kernel: .byte 0
    .size whole_kernel, 0x10000000
S
    cc -nostdlib -static -Wl,-e,startup,--build-id=0x"$1" -o image vmlinux.s
}

@test "vmlinux is found wherever perf looks, if it is the recorded build" {
    record_with_perf -N -g -e cpu-clock dd if=/dev/zero of=/dev/null bs=1M count=2000 status=none
    id=$(perf buildid-list | awk '$2 == "[kernel.kallsyms]" { print $1 }')
    [ -n "$id" ] || skip "perf may not sample the kernel here"
    build_vmlinux "$id"
    release=$(uname -r)
    for path in vmlinux root/boot/vmlinux{,"-$release"} "root/lib/modules/$release/build/vmlinux" \
        root/usr/lib/debug/{"boot/vmlinux-$release"{,.debug},"lib/modules/$release/vmlinux"} \
        "root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug" \
        ".cache/debuginfod_client/$id/debuginfo"; do
        mkdir -p root
        install -D image "$path"
        assert_contains "$(collapse-perfdata -q --symfs=root)" ";whole_kernel "
        rm "$path"
    done

    build_vmlinux 0123456789abcdef
    mv image vmlinux
    assert_lacks "$(collapse-perfdata -q --symfs=root)" whole_kernel
}

# A mark could win only if it comes after the function in the table, so there are many of both.
@test "a mark of no size does not take the name of the function at its address" {
    for name in f{1..16}; do
        echo "__asm__(\".text; .globl MARK_$name; .type MARK_$name, %object; MARK_$name:\");"
        echo "void $name(void) { for (volatile int i = 0; i < 10000000; i++); }"
    done >marked.c
    echo "int main(void) { $(printf 'f%d(); ' {1..16}) }" >>marked.c
    cc -O0 -o marked marked.c
    assert_equal "$(nm marked | awk '/ (MARK_)?f9$/ { print $1 }' | uniq | wc -l)" 1
    record -o data ./marked
    run -0 collapse-perfdata -q data
    assert_contains "$output" ";main;f"
    assert_lacks "$output" MARK_
}
