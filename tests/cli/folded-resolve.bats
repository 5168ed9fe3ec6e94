#!/usr/bin/env bats

load common

# usage: offset_of FILE FUNCTION LABEL
offset_of() {
    local symbols
    symbols=$(nm "$1")
    printf '%s+0x%x' "$2" $((0x$(grep " $3$" <<<"$symbols" | cut -c9-16) - 0x$(grep " $2$" <<<"$symbols" | cut -c9-16)))
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    export ROOT_FS=$PWD/root
    export VMLINUX=$ROOT_FS/usr/lib/debug/boot/vmlinux-6.1.0-test
    export MODULES=$ROOT_FS/usr/lib/debug/lib/modules/6.1.0-test
    mkdir -p "${VMLINUX%/*}" "$MODULES/drivers"
    cc -g -nostdlib -static -fno-pie -e work "$CASES"/resolve/{kernel,other}.c -o "$VMLINUX"
    cc -g -c -DMODULE='"6.1.0-test"' "$CASES/resolve/other.c" -o "$MODULES/drivers/my-disk.ko"
    FIRST=$(offset_of "$VMLINUX" work after_first)
    SECOND=$(offset_of "$VMLINUX" work after_second)
    NO_CALL=$(offset_of "$VMLINUX" work no_call)
    PROBE=$(offset_of "$MODULES/drivers/my-disk.ko" probe after_twin)
    export FIRST SECOND NO_CALL PROBE
}

# usage: assert_resolves STACK EXPECTED [FLAG...]
assert_resolves() {
    assert_equal "$(folded-resolve --vmlinux="$VMLINUX" "${@:3}" <<<"$1 1" 2>&1)" "$2 1"
}

@test "a return address is looked up at its call, with what is inlined there" {
    assert_resolves "app;$FIRST;end" "app;work:kernel.c:20;pause_briefly:kernel.c:8;end"
    assert_resolves "$SECOND/0x40;end" "work:kernel.c:21;end"
    assert_resolves "work+$((${SECOND#work+}));end" "work:kernel.c:21;end"
    assert_resolves "? $SECOND;end" "? work:kernel.c:21;end"
    assert_resolves "$SECOND;end" "work:$CASES/resolve/kernel.c:21;end" --full-paths
}

@test "an instruction that was struck is looked up where it is" {
    assert_resolves "$SECOND" "work:kernel.c:21"
    assert_resolves "$NO_CALL" "work:kernel.c:23"
    assert_resolves "Oops Call Trace;$SECOND" "Oops Call Trace;work:kernel.c:22"
    assert_resolves "$SECOND;asm_exc_page_fault+0x22" "work:kernel.c:22;asm_exc_page_fault+0x22" -q
}

@test "a module's frame is found with its name or without" {
    assert_resolves "$PROBE [my_disk];end" "probe:other.c:12 [my_disk];end" --modules="$MODULES"
    assert_resolves "$PROBE;end" "probe:other.c:12;end" --modules="$MODULES"
    assert_resolves "twin+0x0 [my_disk]" "twin:other.c:3 [my_disk]" --modules="$MODULES"

    mkdir split
    objcopy --only-keep-debug --compress-debug-sections "$MODULES"/drivers/*.ko split/my-disk.ko.debug
    assert_resolves "$PROBE;end" "probe:other.c:12;end" --modules=split
}

@test "with no flag, each stack gets the files of its own release" {
    run -0 --separate-stderr folded-resolve --symfs="$ROOT_FS" <<<"6.1.0-test;$SECOND;$PROBE;end 1
6.1.0-tes;$SECOND 2"
    assert_equal "$output" "6.1.0-tes;$SECOND 2
6.1.0-test;work:kernel.c:21;probe:other.c:12;end 1"
    assert_contains "$stderr" "1 frame left with no line (first $SECOND), since no vmlinux was found"

    cp "$VMLINUX" vmlinux
    assert_equal "$(folded-resolve <<<"6.1.0-test;$SECOND 1")" "6.1.0-test;work:kernel.c:21 1"
    assert_equal "$(folded-resolve -q <<<"6.2.0;$SECOND 1")" "6.2.0;$SECOND 1"
}

@test "a frame that cannot be placed for sure stays, and is counted" {
    mkdir other
    cc -g -c -DMODULE='"6.2.0"' "$CASES/resolve/other.c" -o other/my-disk.ko
    printf '%s 1\n' "6.2.0;$FIRST;$SECOND" "$PROBE" twin+0x1 work+0x1000 >in
    run -0 --separate-stderr folded-resolve --vmlinux="$VMLINUX" --modules=other in
    assert_equal "$output" "$(cat in)"
    assert_contains "$stderr" "2 frames left with no line (first $FIRST), since the stack names another release"
    assert_contains "$stderr" "(first $PROBE), since no debug file has the function"
    assert_contains "$stderr" "(first twin+0x1), since several functions have the name"
    assert_contains "$stderr" "(first work+0x1000), since the offset is past the function's end"
}

@test "headers, times, marks and differentials pass through, and equal stacks merge" {
    assert_resolves "$SECOND;${SECOND}_[k];end" "$SECOND;work_[k]:kernel.c:21;end"
    assert_resolves "$SECOND 7" "work:kernel.c:21 7"
    run -0 folded-resolve --vmlinux="$VMLINUX" <<<"# flamefold clock=uptime
$SECOND;end;@1=2 2
work+$((${SECOND#work+}));end;@3=2 2"
    assert_equal "$output" $'# flamefold clock=uptime\nwork:kernel.c:21;end;@1=2,+2 4'
}

@test "a vmlinux with no debug information is refused, and input with no offsets gets a note" {
    strip "$VMLINUX" -o stripped
    run -2 folded-resolve --vmlinux=stripped <<<"$FIRST 1"
    assert_contains "$output" "no ELF file with debug information"
    run -1 folded-resolve --vmlinux=missing <<<"$FIRST 1"
    run -0 folded-resolve <<<"main;work 1"
    assert_contains "$output" "no frame has an offset"
}
