# The table behind the tests that hold for every program.

# PROGRAM, the FORMAT that it reads, its SAMPLE, and what stands before the input on its line.
PROGRAMS=(
    "collapse-guess     perf       perf-script.txt"
    "flamegraph         folded     after.folded"
    "folded-filter      folded     after.folded"
    "folded-diff        folded     after.folded      SAMPLES/before.folded"
    "folded-top         folded     after.folded"
    "folded-compare     folded     after.folded      SAMPLES/before.folded"
    "folded-callgrind   folded     after.folded"
)
[ ! -e "$BIN/collapse-perfdata" ] || PROGRAMS+=("perf-to-svg perfdata perf.data --output=-")
[ ! -e "$BIN/folded-resolve" ] || PROGRAMS+=("folded-resolve folded after.folded")
[ ! -e "$BIN/folded-pprof" ] || PROGRAMS+=("folded-pprof folded after.folded")
while IFS='(,)" ' read -r _ format program _ sample _; do
    [ ! -e "$BIN/$program" ] || PROGRAMS+=("$program $format $sample")
done < <(grep '^FORMAT' "$BATS_TEST_DIRNAME/../../collapse/formats.def" | tr -d '"')

# usage: for_each_program FUNCTION [FORMATS]
# Calls it with $program, $format and $sample set, for all but the readers of FORMATS.
for_each_program() {
    local row program format sample first_argument
    for row in "${PROGRAMS[@]}"; do
        read -r program format sample first_argument <<<"$row"
        [[ " $2 " != *" $format "* ]] || continue
        sample=$SAMPLES/$sample
        first_argument=${first_argument/SAMPLES/$SAMPLES}
        echo "-- $program ($format)"
        "$1"
    done
}

# usage: for_each_text_program FUNCTION
for_each_text_program() {
    for_each_program "$1" "perfdata pprof"
}

# usage: launch [ARGUMENT...]
# Runs $program under a cap on time and, where no sanitizer needs the address space, on memory.
launch() (
    [ -n "$SANITIZED" ] || ulimit -v "${MEMORY_KB:-600000}"
    exec timeout 60 "$program" ${first_argument:+"$first_argument"} "$@"
)
