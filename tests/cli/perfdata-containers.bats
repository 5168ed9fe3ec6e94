#!/usr/bin/env bats
# Names from the files that a process really mapped, where its paths lead to others for us.

load common

setup() {
    enter_empty_folder
    export HOME=$PWD
    require_perf
    unshare --mount --pid --fork true || skip "namespaces are not allowed here"
    local source=$ROOT/tests/workloads/guest.c
    cc -shared -fPIC -DLIBRARY_FUNCTION=on_host -o libguest.so "$source"
    cc -shared -fPIC -DLIBRARY_FUNCTION=in_container -o other.so "$source"
    cc -o guest "$source" -L. -lguest -Wl,-rpath,"$PWD"
    CONTAINED=(unshare --mount sh -c 'mount --bind other.so libguest.so && exec "$@"' -)
    STARTED=()
}

teardown() {
    [ ${#STARTED[@]} = 0 ] || kill -KILL "${STARTED[@]}" || true
}

# Runs a command that makes the file `started`, until the test ends. Sets PID.
start() {
    rm -f started
    "$@" >/dev/null 3>&- &
    PID=$!
    STARTED+=("$PID")
    disown
    wait_for test -e started
}

record() {
    record_with_perf -g -e cpu-clock -F 1999 "$@"
}

@test "a library that is only a caller is the container's, with no flag" {
    start "${CONTAINED[@]}" ./guest 60000
    for flag in --no-buildid --buildid-mmap -g; do
        record "$flag" -p "$PID" -- sleep 0.3
        run --separate-stderr -0 collapse-perfdata
        assert_contains "$output" ";main;enter;in_container;spin"
        assert_lacks "$output" on_host
        assert_equal "$stderr" ""
    done
}

@test "the host's and a container's file of one path each keep their names" {
    start ./guest 60000
    host=$PID
    start "${CONTAINED[@]}" ./guest 60000
    record -p "$host,$PID" -- sleep 0.5
    run -0 collapse-perfdata --pid
    assert_contains "$(grep "^guest-$host;" <<<"$output")" ";on_host;spin"
    assert_contains "$(grep "^guest-$PID;" <<<"$output")" ";in_container;spin"
}

@test "a process that has ended is named through another of its container" {
    start "${CONTAINED[@]}" sh -c 'touch started; until [ -e go ]; do sleep 0.1; done
        ./guest 200; touch ended; exec sleep 60'
    record -p "$PID" -- sh -c 'touch go; until [ -e ended ]; do sleep 0.1; done'
    assert_contains "$(collapse-perfdata)" ";in_container;spin"
}

@test "a container that has ended never gets the host's names" {
    record "${CONTAINED[@]}" ./guest 200
    run -0 collapse-perfdata
    assert_contains "$output" ";main;[libguest.so];[libguest.so];spin"
    assert_contains "$output" "/libguest.so is not the file that was mapped, as in a container"

    mkdir -p "root$PWD"
    cp other.so "root$PWD/libguest.so"
    assert_contains "$(collapse-perfdata --symfs=root)" ";in_container;"
}

@test "nor does it when perf lists the host's build id for it" {
    cc -DLIBRARY_FUNCTION=in_container -c -o library.o "$ROOT/tests/workloads/guest.c"
    cc -o inner library.o "$ROOT/tests/workloads/guest.c"
    record unshare --mount sh -c 'mount --bind inner guest && exec ./guest 200'
    run -0 collapse-perfdata
    assert_contains "$output" "/guest is not the file that was mapped"
    assert_contains "$output" ";[guest];[guest] "
}

@test "a library that an upgrade has deleted is read from the process" {
    [ "$(id -u)" = 0 ] || skip "only root may open /proc/PID/map_files"
    start ./guest 60000
    mv other.so libguest.so
    record -p "$PID" -- sleep 0.3
    assert_contains "$(collapse-perfdata)" ";on_host;spin"
}

FIB='function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2) }'
PRIVATE_TMP=(unshare --mount --pid --kill-child sh -c 'mount -t tmpfs tmp /tmp && exec "$@"' -)

@test "node's map is found in its own /tmp, under its own pid" {
    command -v node >/dev/null || skip "there is no node"
    start "${PRIVATE_TMP[@]}" node --perf-basic-prof \
        -e "$FIB; fib(30); fs.writeFileSync('started', ''); for (;;) fib(30)"
    node=$(pgrep -P "$PID")
    record -p "$node" -- sleep 0.3
    assert_contains "$(collapse-perfdata)" "fib [eval]:1"
    assert_contains "$(collapse-perfdata --symfs="/proc/$node/root")" "fib [eval]:1"

    mkdir -p saved/tmp
    cp "/proc/$node/root/tmp/perf-1.map" saved/tmp
    kill -KILL "$node"
    wait_for test ! -e "/proc/$node/root/"
    assert_lacks "$(collapse-perfdata)" "fib [eval]:1"
    assert_contains "$(collapse-perfdata --process-root="$node:1:saved")" "fib [eval]:1"
}

@test "--process-root wants two pids and a folder" {
    run -2 collapse-perfdata --process-root=12:/
    assert_contains "$output" "as in 23861:1:/srv/rootfs"
    run -1 collapse-perfdata --process-root=12:1:nowhere
    assert_contains "$output" "check the path after --process-root"
}

@test "perf-to-svg names a container that ends with the recording" {
    for keep in "" --keep=kept.data; do
        perf-to-svg ${keep:+"$keep"} -o cpu.svg -- "${CONTAINED[@]}" ./guest 700
        grep -q in_container cpu.svg
        run -1 grep -q on_host cpu.svg
    done
}

@test "and the JIT code in it" {
    command -v node >/dev/null || skip "there is no node"
    perf-to-svg -o cpu.svg -- "${PRIVATE_TMP[@]}" node --perf-basic-prof \
        -e "$FIB; while (process.cpuUsage().user < 7e5) fib(25)"
    grep -qF 'fib [eval]:1' cpu.svg
}

# A root with Debian's redis-server under a path that the host lacks, and the libraries it needs.
make_redis_root() {
    local server
    server=$(realpath "$(command -v redis-server)")
    mkdir -p root/srv root/old
    cp "$server" root/srv/redis-server
    ldd "$server" | grep -o '/[^ ]*' | xargs cp -L --parents -t root
}

# usage: draw_redis SERVER_COMMAND...
draw_redis() {
    start unshare --net sh -c 'ip link set lo up && touch started && exec "$@"' - \
        "$@" --bind 127.0.0.1 --save ''
    local in_network=(nsenter --net --target "$PID")
    wait_for "${in_network[@]}" redis-cli ping
    perf-to-svg -p "$PID" -o redis.svg -- \
        "${in_network[@]}" redis-benchmark -q -t set -n 200000 -P 50 -r 10000 >/dev/null
    for name in main aeMain readQueryFromClient processCommand setGenericCommand; do
        grep -q "<title>$name (" redis.svg
    done
}

@test "Debian's redis under load, on the host and with a root of its own" {
    command -v redis-server >/dev/null || skip "there is no redis-server"
    draw_redis redis-server
    make_redis_root
    draw_redis unshare --mount sh -c \
        'mount --bind root root && cd root && pivot_root . old && exec /srv/redis-server "$@"' -
}
