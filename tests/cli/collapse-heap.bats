#!/usr/bin/env bats
# The real tools, on a program that leaks 10,000,000 bytes in cache_fill and 16 elsewhere.

load common

setup_file() {
    cc -g -o "$BATS_FILE_TMPDIR/leak" "$ROOT/tests/workloads/leak.c"
}

# usage: record_with LIBRARY SETTING [PROGRAM]
record_with() {
    [ -z "$(LD_PRELOAD=$1 env true 2>&1)" ] || skip "$1 is not installed"
    env "$2" LD_PRELOAD="$1" "${3:-$BATS_FILE_TMPDIR/leak}" 2>/dev/null
}

# The folded lines on standard input, each from main on.
from_main() {
    grep -v '^# ' | sed 's/.*;main\b/main/'
}

LEAKS='main 8
main;log_open 8
main;serve;cache_fill 10000000'

@test "gperftools, from a file, a pipe and collapse-guess" {
    record_with libtcmalloc.so.4 HEAPPROFILE=app
    run -0 --separate-stderr collapse-heap app.0001.heap
    assert_equal "${lines[0]}$stderr" "# flamefold unit=bytes"
    assert_equal "$(from_main <<<"$output")" "$LEAKS"
    assert_equal "$(gzip <app.0001.heap | collapse-guess 2>&1)" "$output"
    assert_contains "$(collapse-heap --objects --srcline app.0001.heap)" ";cache_fill:leak.c:9 100"
}

@test "jemalloc's samples are scaled up to jeprof's total" {
    record_with libjemalloc.so.2 MALLOC_CONF=prof:true,prof_final:true,lg_prof_sample:17
    compgen -G 'jeprof.*.heap' || skip "this jemalloc has no profiler"
    collapse-heap jeprof.*.heap | from_main >folded
    leaked=$(grep '^main;serve;cache_fill ' folded | total_weight)
    ((leaked > 5000000 && leaked < 18000000))
    assert_contains "$(jeprof --text --show_bytes "$BATS_FILE_TMPDIR/leak" jeprof.*.heap)" \
        "Total: $(total_weight <folded) B"
}

@test "a program that was rebuilt since gives no names, even to a pipe or a later copy" {
    cp "$BATS_FILE_TMPDIR/leak" app
    record_with libtcmalloc.so.4 HEAPPROFILE=app ./app
    mkdir -p "old$PWD" && cp app "old$PWD"
    cc -O2 -o other "$ROOT/tests/workloads/leak.c" && cat other >app
    cp app.0001.heap copy.heap
    for input in app.0001.heap copy.heap <(cat app.0001.heap); do
        run -0 collapse-heap "$input"
        assert_contains "$output" ";[app];[app];[app] 10000000"
        assert_contains "$output" "app is missing, or may not be the file that was mapped"
    done
    assert_contains "$(collapse-heap -q --symfs=old app.0001.heap)" "main;serve;cache_fill 10000000"
}

@test "a function does not lend its name to the twin whose place it has taken" {
    [ "$(uname -m)" = x86_64 ] || skip "calls are followed only on x86-64"
    twins='#include <stdlib.h>
        void *kept;
        void ONE(void) { kept = malloc(500); }
        void TWO(void) { kept = malloc(500); }
        int main(void) { leak(); }'
    cc -DONE=leak -DTWO=idle -o app -x c - <<<"$twins"
    record_with libtcmalloc.so.4 HEAPPROFILE=app ./app
    assert_contains "$(collapse-heap <(cat app.0001.heap))" ";main;leak 500"
    cc -DONE=idle -DTWO=leak -o other -x c - <<<"$twins" && cat other >app
    assert_contains "$(collapse-heap <(cat app.0001.heap))" ";[app];[app] 500"
}

@test "a signal handler and a coroutine are not taken for a rebuild" {
    cat >app.c <<'END'
#include <signal.h>
#include <stdlib.h>
#include <ucontext.h>
void *kept;
char stack[1 << 20];
ucontext_t back, context;
void handle(int signal) { kept = malloc(7000); }
void work(void) { raise(SIGUSR1); }
int main(void)
{
    signal(SIGUSR1, handle);
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    context.uc_link = &back;
    makecontext(&context, work, 0);
    return swapcontext(&back, &context);
}
END
    cc -o app app.c || skip "this C library has no coroutines"
    record_with libtcmalloc.so.4 HEAPPROFILE=app ./app
    run -0 --separate-stderr collapse-heap app.0001.heap
    assert_contains "$output" ";handle 7000"
    assert_equal "$stderr" ""
}

@test "a leak report that is cut before its summary says so" {
    for report in memcheck sanitizer; do
        run -0 collapse-heap < <(sed -E '/LEAK SUMMARY|SUMMARY: .*leaked/,$d' "$CASES/heap/$report.txt")
        assert_contains "$output" "ends before its summary"
    done
}

@test "a dump that is cut before its maps says so" {
    run -0 collapse-heap <<<$'heap profile: 1: 8 [1: 8] @ heapprofile\n1: 8 [1: 8] @ 0x10 0x20'
    assert_contains "$output" "[unknown];[unknown] 8"
    assert_contains "$output" "ends before its MAPPED_LIBRARIES"
}

# Any word that happens to point into a block, such as a count of cycles in the dynamic loader,
# makes memcheck call the block "possibly lost". So the kinds of leaks are added up here.
@test "memcheck" {
    valgrind --leak-check=full --show-leak-kinds=all --log-file=log "$BATS_FILE_TMPDIR/leak"
    assert_equal "$(collapse-guess log 2>&1 | from_main | folded-filter)" "$LEAKS"
}

@test "massif's peak is that of ms_print" {
    valgrind -q --tool=massif --peak-inaccuracy=0 --massif-out-file=out "$BATS_FILE_TMPDIR/leak"
    assert_equal "$(collapse-guess out 2>&1 | from_main)" \
        $'[below threshold] 16\nmain;serve;cache_fill 9900000\nmain;serve;scratch 300000'
    assert_contains "$(ms_print out)" "(10,200,016B) (heap allocation functions)"
    run -2 collapse-heap --objects out
}

@test "LeakSanitizer, with no note on threads from collapse-guess" {
    cc -g -fsanitize=address -o leak "$ROOT/tests/workloads/leak.c" || skip "no AddressSanitizer"
    ASAN_OPTIONS='' ./leak 2>report || true
    grep -q 'Direct leak' report || skip "LeakSanitizer cannot run here"
    assert_equal "$(collapse-guess report 2>&1 | from_main)" "$LEAKS"
    assert_contains "$(collapse-threads report 2>&1)" "collapse-heap weighs its bytes"
}

@test "stored reports: kinds of leaks, C++ names, and missing symbols" {
    assert_cases collapse-heap heap txt
}

@test "massif with no peak, or cut within it" {
    run -0 collapse-heap < <(sed 's/=peak/=detailed/' "$SAMPLES/massif.out")
    assert_contains "$output" "marks no peak"
    run -0 collapse-heap < <(sed '/=peak/,${/cache_fill/q}' "$SAMPLES/massif.out")
    assert_equal "$(from_main <<<"$output")" $'[unknown] 300016\n[unknown];cache_fill 9900000'
}

@test "two processes' reports may interleave, behind a log's prefix" {
    sed 's/^==[0-9]*==/10:00:01 job: ==7==/' "$CASES/heap/memcheck-all.txt" |
        paste -d '\n' - "$CASES/heap/memcheck.txt" | collapse-heap >both
    collapse-heap "$CASES"/heap/memcheck{,-all}.txt | cmp - both
}

@test "the stack of an error is no leak's" {
    printf '%s\n' '==7==ERROR: AddressSanitizer: heap-use-after-free' '    #0 0x10 in wrong a.c:1' >error
    sed '/SUMMARY/d' "$CASES/heap/sanitizer.txt" | cat - error | collapse-heap |
        cmp - "$CASES/heap/sanitizer.folded"
}

@test "Go's heap profile as text names the cure" {
    run -2 collapse-guess <<<'heap profile: 1: 16 [2: 32] @ heap/1048576'
    assert_contains "$output" "use collapse-pprof"
}
