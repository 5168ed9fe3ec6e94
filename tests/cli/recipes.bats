#!/usr/bin/env bats
# Runs the commands of docs/recipes.md. Each test has the name of a heading there.

load common

RECIPES=$ROOT/docs/recipes.md

# usage: run_block N
# Runs the Nth block of commands under this test's heading.
run_block() {
    awk -v heading="$BATS_TEST_DESCRIPTION" -v wanted="$1" '
        /^```$/ { in_block = 0 }
        in_block && under == heading && blocks == wanted
        /^```sh$/ { in_block = 1; blocks++ }
        !in_block && sub(/^#+ /, "") { under = $0; blocks = 0 }' "$RECIPES" >block.sh
    [ -s block.sh ]
    PATH=$PWD/stand-ins:$PATH bash -e -o pipefail block.sh </dev/null
}

# usage: stand_in PROGRAM SCRIPT
stand_in() {
    mkdir -p stand-ins
    printf '#!/bin/bash\n%s\n' "$2" >"stand-ins/$1"
    chmod +x "stand-ins/$1"
}

build_app() {
    cc -O1 -g -fno-omit-frame-pointer "$CASES/recipes/wordcount.c" -o app
}

require_live() {
    collapse-live -q -e page-faults -- true >/dev/null || skip "collapse-live cannot record here"
}

teardown() {
    [ -z "$PID" ] || kill "$PID"
    [ -z "$OPEN_FOLDER" ] || rm -r "$OPEN_FOLDER"
}

@test "every block is run" {
    assert_equal "$(grep -cE '^ +(HOME=\S+ )?(run -[0-9] )?run_block [0-9]' "$BATS_TEST_FILENAME")" \
        "$(grep -c '^```sh$' "$RECIPES")"
}

@test "Node.js" {
    require_live
    cp "$CASES/recipes/app.js" .
    run_block 1
    assert_contains "$(cat node.svg)" "<title>fibonacci $PWD/app.js:2"
    assert_equal "$(grep -cE ';(JS:|LazyCompile:|v8::internal::|Builtin)' node.folded)" 0
}

@test "From egrep and sed" {
    stand_in perf "cat '$CASES/recipes/tiers.perf'"
    run_block 1
    run_block 2
    assert_equal "$(cat new.folded)" "node;render /srv/page.js:12 3"
    cmp old.folded new.folded
}

@test "Charge helpers to their callers" {
    printf 'main;f 1\nmain;f;strcmp@plt 2\nmain;f;intfunc7 3\nmain;f;intfunc8;g 4\n' >cpu.folded
    run -0 run_block 1
    assert_contains "$output" "6  60.00%     10  100.00%  f"
    run -0 run_block 2
    assert_contains "$output" "10  100.00%     10  100.00%  f"
}

@test "Before and after a change" {
    cp "$SAMPLES/before.folded" "$SAMPLES/after.folded" .
    run -0 run_block 1
    assert_contains "$output" "-147.00%  __strcmp_evex"
    assert_contains "$(cat diff.svg)" "<title>strcmp@plt (8 samples, 2.00%; -17.50%)"
    run_block 2
    assert_contains "$(cat vanished.svg)" "<title>strcmp@plt (78 samples, 6.55%; -"
}

@test "Fail a build on a regression" {
    require_perf
    build_app
    mkdir main branch
    printf '#!/bin/sh\nexec ./app 200000 4096\n' | tee main/app >branch/app
    chmod +x main/app branch/app
    # Each recording gets seconds of known weight, beside which the machine's noise is nothing.
    stand_in collapse-live "$BIN"'/collapse-live "$@" || exit
        [[ $2 == *main* ]] && seconds=10 || seconds=20
        printf "app;%s000000000\n" "parse 10" "print 10" "planted $seconds" >>"$2"'
    run -3 run_block 1
    assert_contains "$output" "over the limit: planted went 10.0 s -> 20.0 s"
    grep -E '\| +grew \| .planted. \|$' changes.md
    grep -q '<title>count_word ' changes.svg
}

@test "Instructions against cycles" {
    require_perf
    build_app
    # Clocks under the counters' names, so that this runs in a virtual machine too.
    stand_in perf 'set -- "${@/#cycles/cpu-clock/name=cycles/}"
        exec '"$(command -v perf)"' "${@/#instructions/task-clock/name=instructions/}"'
    run_block 1
    grep -qE '<title>count_word \([0-9,]+ cycles, [0-9.]+%; ' cpi.svg
    grep -q count_word instructions.folded
}

@test "A running server" {
    require_live
    command -v wrk >/dev/null && command -v nginx >/dev/null || skip "nginx or wrk is not installed"
    unshare --net true || skip "namespaces are not allowed here"
    seq 20000 >page.txt
    printf '%s\n' "daemon off; user $(id -un); worker_processes 2; pid nginx.pid; events {}" \
        "http { access_log off; gzip on; gzip_types *; server { listen 127.0.0.1:8080; root .; } }" >nginx.conf
    unshare --net sh -c 'ip link set lo up && exec nginx -e log -p "$PWD" -c nginx.conf' 3>&- &
    PID=$!
    wait_for test -s nginx.pid
    stand_in pidof "echo $PID"
    stand_in wrk "exec nsenter --net --target $PID $(command -v wrk) \"\$@\" -d1"
    run_block 1
    for name in ngx_master_process_cycle ngx_http_output_filter deflate; do
        assert_contains "$(cat nginx.svg)" "<title>$name ("
    done
    kill -0 "$PID"
}

@test "What a commit waits for" {
    record_with_perf -e cs:k -o probe.data true >/dev/null 2>&1 || skip "perf may not sample the kernel"
    local tools=(/usr/lib/postgresql/*/bin) as_owner=()
    [ -x "${tools[0]}/initdb" ] || skip "PostgreSQL is not installed"
    OPEN_FOLDER=$(mktemp -d /tmp/postgres.XXXXXX)
    export PGHOST=$OPEN_FOLDER PGPORT=5432 PGDATA=$OPEN_FOLDER/data PGUSER=postgres
    if [ "$(id -u)" = 0 ]; then
        chown postgres "$OPEN_FOLDER" # The server will not run as root.
        as_owner=(setpriv --reuid=postgres --regid=postgres --clear-groups)
    fi
    "${as_owner[@]}" "${tools[0]}/initdb" -N -A trust -U postgres
    # The delay makes each commit wait, however fast the disk is.
    "${as_owner[@]}" "${tools[0]}/pg_ctl" start -l "$OPEN_FOLDER/log" \
        -o "-h '' -k $PGHOST -c commit_delay=1000 -c commit_siblings=0" 3>&-
    PID=$(head -n 1 "$PGDATA/postmaster.pid")
    "${tools[0]}/pgbench" -q -i -I dtg
    stand_in pgbench "exec ${tools[0]}/pgbench -n -c 2 -t 10"

    HOME=$PWD run_block 1
    "${as_owner[@]}" "${tools[0]}/pg_ctl" stop -m immediate
    PID=
    assert_contains "$(cat commit.svg)" "<title>XLogFlush ("
    (($(grep ';XLogFlush;.*\[blocked\]' server.folded | total_weight) >= 10000000))
}

@test "One thread among idle ones" {
    printf '%s\n' 'postgres-1/1;select;[blocked] 90' 'postgres-2/2;CommitTransactionCommand 5' \
        'postgres-3/3;CommitTransactionCommand 20' 'postgres-3/3;secure_read;[blocked] 70' >server.folded
    run_block 1
    assert_contains "$(cat one.svg)" "<title>postgres-3/3 (90 samples, 100.00%)"
}

@test "Find a stall" {
    require_perf
    cp "$CASES/recipes/stall.c" .
    run_block 1
    assert_contains "$(cat stall.svg)" '"timeAxis":{'
    run -0 run_block 2
    assert_contains "$output" rehash_table
    collapse-perfdata --timestamps perf.data | folded-filter --until=+2s >before.folded
    assert_equal "$(grep -c rehash_table before.folded)" 0
    grep -q render_reply before.folded
}

@test "KCachegrind" {
    require_live
    command -v callgrind_annotate >/dev/null || skip "valgrind is not installed"
    build_app
    stand_in kcachegrind 'callgrind_annotate --threshold=100 --auto=yes "$1"'
    run -0 run_block 1
    assert_contains "$output" "wordcount.c:find_entry"
    assert_contains "$output" "while (entry && strcmp(entry->word, word) != 0)"
}

@test "A fleet" {
    command -v parallel >/dev/null || skip "GNU parallel is not installed"
    mkdir -p hosts/{db1,db2,web1}
    cp "$SAMPLES/kern.log" hosts/db1
    gzip <"$SAMPLES/kern.log" >hosts/db2/kern.log.2.gz
    head -n 200 "$SAMPLES/kern.log" | tee hosts/db2/kern.log >hosts/web1/kern.log
    HOME=$PWD run -0 run_block 1
    collapse-kernel --no_pid hosts/*/kern.log* | flamegraph | cmp - fleet.svg
}

@test "The hour in which a week went wrong" {
    "$CASES/recipes/make-week.sh" >kern.log
    local hung
    hung=$(grep -c 'blocked for more than' kern.log)
    run_block 1
    assert_contains "$(cat week.svg)" "<title>Hung Task Call Trace ($hung traces"
    folded-filter --since='2026-03-05 03:00' --until='2026-03-05 04:00' week.folded >hour.folded
    assert_equal "$(grep ^Hung hour.folded | total_weight)" "$hung"
    run -0 run_block 2
    assert_equal "$(grep -c ^hung-task <<<"$output")" "$hung"
}
