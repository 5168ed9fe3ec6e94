# Loaded by every bats file. Each test starts in an empty folder, with the programs on PATH.
# shellcheck disable=SC2034 # the variables are for the tests

bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
CASES=$ROOT/tests/cases
SAMPLES=$ROOT/samples
BIN=${BIN:-$ROOT/build/bin}
PATH=$BIN:$PATH

enter_empty_folder() {
    set -o pipefail
    mkdir "$BATS_TEST_TMPDIR/work"
    cd "$BATS_TEST_TMPDIR/work" || return
}

setup() {
    enter_empty_folder
}

# usage: assert_equal ACTUAL EXPECTED
assert_equal() {
    [ "$1" = "$2" ] && return
    printf 'expected:\n%s\nactual:\n%s\n' "$2" "$1" >&2
    return 1
}

# usage: assert_contains TEXT PART
assert_contains() {
    [[ $1 == *"$2"* ]] && return
    printf 'expected to find:\n%s\nin:\n%s\n' "$2" "${1:0:2000}" >&2
    return 1
}

# usage: assert_lacks TEXT PART
assert_lacks() {
    [[ $1 != *"$2"* ]] && return
    printf 'expected not to find:\n%s\nin:\n%s\n' "$2" "${1:0:2000}" >&2
    return 1
}

# The sum of the weights of the folded lines on standard input.
total_weight() {
    awk '{ sum += $NF } END { printf "%.0f\n", sum }'
}

# usage: assert_cases PROGRAM FOLDER EXTENSION
# Each NAME.EXTENSION, with the flags in NAME.args, must give NAME.folded.
assert_cases() {
    local input flags
    for input in "$CASES/$2"/*."$3"; do
        flags=()
        [ ! -f "${input%.*}.args" ] || read -ra flags <<<"$(cat "${input%.*}.args")"
        "$1" -q "${flags[@]}" "$input" | diff -u "${input%.*}.folded" - || return
    done
}

# usage: wait_for COMMAND...
# Until it succeeds, for up to 20 seconds.
wait_for() {
    for _ in {1..400}; do
        "$@" && return
        sleep 0.05
    done
    false
}

# Without the flag, perf waits up to a second at the end for its thread that follows BPF programs.
record_with_perf() {
    perf record -q --no-bpf-event "$@"
}

# Skips the test where perf may not record.
require_perf() {
    [ ! -e "$BATS_FILE_TMPDIR/perf-records" ] || return 0
    record_with_perf -e cpu-clock -o "$BATS_TEST_TMPDIR/probe.data" true >/dev/null 2>&1 ||
        skip "perf cannot record here"
    touch "$BATS_FILE_TMPDIR/perf-records"
}
