#!/bin/sh
# usage: setup.sh [GOAL...]
# Installs the Debian or Ubuntu packages that these make goals need, and that are missing.
set -eu

build='gcc libc6-dev pkg-config libpcre2-dev zlib1g-dev'
perfdata='libelf-dev libdw-dev libzstd-dev libiberty-dev liblzma-dev'
tracedat='libtracecmd-dev libtraceevent-dev libtracefs-dev libzstd-dev'
documents='libyajl-dev libexpat1-dev'
pprof='libprotobuf-c-dev protobuf-c-compiler'
terminal='libncurses-dev'
tests='libcmocka-dev libexpat1-dev bats binutils lld mold g++ git libxml2-utils xz-utils zstd parallel valgrind
    groff-base zsh locales dpkg-dev liblzma-dev libbz2-dev fonts-dejavu-core musl-tools dwz debuginfod
    redis-server postgresql nginx-light wrk iproute2 procps tmux trace-cmd libjemalloc-dev libgoogle-perftools4'
linters='clang clang-format clang-tidy shellcheck libcmocka-dev libexpat1-dev'
benchmarks='hyperfine time trace-cmd zstd g++'
fuzzers='clang libclang-rt-dev libexpat1-dev'

# Packages whose programs are often installed some other way.
unless_found() {
    command -v "$1" >/dev/null || echo "$2"
}

is_ubuntu() {
    grep -qs '^ID=ubuntu' /etc/os-release
}

node_packages() {
    unless_found node nodejs
    unless_found npm npm
}

perf_package() {
    if is_ubuntu; then unless_found perf linux-tools-generic; else unless_found perf linux-perf; fi
}

browser_package() {
    if is_ubuntu; then unless_found chromium chromium-browser; else unless_found chromium chromium; fi
}

firefox_package() {
    if is_ubuntu; then unless_found firefox firefox; else unless_found firefox-esr firefox-esr; fi
}

packages_for() {
    case $1 in
    test-extended | test-firefox) echo "$(packages_for test)" "$(firefox_package)" ;;
    test*) echo "$tests" "$(node_packages)" "$(perf_package)" "$(browser_package)" ;;
    lint*) echo "$linters" "$(node_packages)" ;;
    bench-viewer) echo "$(node_packages)" "$(browser_package)" ;;
    bench-terminal) echo tmux ;;
    bench*) echo "$benchmarks" "$(perf_package)" ;;
    fuzz) echo "$fuzzers" ;;
    deb) echo dpkg-dev ;;
    static) echo liblzma-dev libbz2-dev ;;
    esac
}

if ! command -v apt-get >/dev/null; then
    echo "setup: there is no apt-get here; docs/installing.md names the packages for Fedora." >&2
    exit 0
fi

wanted="$build $perfdata $tracedat $documents $pprof $terminal"
for goal in "$@"; do
    wanted="$wanted $(packages_for "$goal")"
done

set --
for package in $wanted; do
    if ! dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed'; then
        set -- "$@" "$package"
    fi
done
if [ $# -eq 0 ]; then
    echo "setup: all packages are there."
    exit 0
fi

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

echo "setup: installing $*"
as_root apt-get update -qq
as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
