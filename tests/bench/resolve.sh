#!/usr/bin/env bash
# usage: resolve.sh VMLINUX [FADDR2LINE]
# A thousand distinct frames, from all over the kernel. faddr2line takes about a second for each, so
# it gets only the first PEER_FRAMES of them.
set -euo pipefail
export LC_ALL=C TIMEFORMAT='%R s'
exec 2>&1 # for the times
vmlinux=${1:?give VMLINUX=FILE, a kernel with its debug information}

mapfile -t frames < <(nm -S "$vmlinux" |
    awk '$3 == "T" && $2 > "0000000000000040" && ++n % 10 == 0 && n <= 10000 { print $4 "+0x1c" }')
printf 'folded-resolve, %d frames: ' "${#frames[@]}"
time printf '%s 1\n' "${frames[@]}" | "$BIN/folded-resolve" -q --vmlinux="$vmlinux" >/dev/null

[ -n "${2:-}" ] || exit 0
frames=("${frames[@]:0:${PEER_FRAMES:-10}}")
printf 'faddr2line, %d frames: ' "${#frames[@]}"
time bash "$2" "$vmlinux" "${frames[@]}" >/dev/null 2>&1
