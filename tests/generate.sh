#!/bin/sh
# usage: generate.sh FORMAT SHAPE COUNT
# Prints made-up input that is large in one way, for the tests and benchmarks of scale.
#   FORMAT  perf, ftrace, funcgraph, kernel, crash, bpftrace, threads, heap, json, svg or folded
#   SHAPE   stacks    COUNT distinct stacks, of a few names
#           siblings  COUNT functions under one caller
#           tasks     COUNT tasks (in a kernel log, each on its own host) with one stack
#           depth     one stack that is COUNT deep
set -eu

awk -v format="$1" -v shape="$2" -v count="$3" '
# Fills frame[1..depth], outermost first.
function make_stack(n,    i) {
    depth = 0
    frame[++depth] = "entry"
    if (shape == "stacks")
        for (i = 0; i < 7; i++) {
            frame[++depth] = "step_" n % 10
            n = int(n / 10)
        }
    else if (shape == "depth")
        while (depth < count)
            frame[++depth] = "again"
    else
        frame[++depth] = shape == "siblings" ? "work_" n : "work"
}

function perf(pid,    i) {
    printf "job%d %d 100.000001: 1 cycles:\n", pid, pid
    for (i = depth; i; i--)
        printf "\t%16x %s+0x1 (/bin/job)\n", 4096, frame[i]
    print ""
}

function ftrace(pid,    i) {
    printf "job-%d [001] ..... 100.000001: <stack trace>\n", pid
    for (i = depth; i; i--)
        print " => " frame[i]
}

# Indentation shows depth here, so the size of a deep trace is quadratic.
function funcgraph(pid,    i, prefix, indent) {
    prefix = "job-" pid " [001] 100.000001: "
    indent = "  "
    for (i = 1; i < depth; i++) {
        print prefix "funcgraph_entry:                   |" indent frame[i] "() {"
        indent = indent "  "
    }
    print prefix "funcgraph_entry:        1.000 us   |" indent frame[depth] "();"
    for (i = 1; i < depth; i++) {
        indent = substr(indent, 3)
        print prefix "funcgraph_exit:         1.000 us   |" indent "}"
    }
}

function kernel(pid,    i, prefix) {
    prefix = "Jun  4 17:21:03 host" pid " kernel: "
    print prefix "INFO: task job:" pid " blocked for more than 120 seconds."
    print prefix "Call Trace:"
    for (i = depth; i; i--)
        print prefix " " frame[i] "+0x1/0x9"
}

function crash(pid, n,    i) {
    printf "PID: %d  TASK: ffff8880%08x  CPU: 1  COMMAND: \"job\"\n", pid, n
    for (i = depth; i; i--)
        printf " #%d [ffffc90000001000] %s at ffffffff81001000\n", depth - i, frame[i]
    print ""
}

function bpftrace(pid,    i) {
    print "@["
    for (i = depth; i; i--)
        print "    " frame[i] "+1"
    printf ", job%d]: 1\n", pid
}

function threads(pid,    i) {
    printf "Thread %d (LWP %d \"job%d\"):\n", pid, pid, pid
    for (i = depth; i; i--)
        printf "#%d  0x0000000000401000 in %s () at job.c:1\n", depth - i, frame[i]
    print ""
}

function heap(pid,    i) {
    printf "==%d== 1 bytes in 1 blocks are definitely lost in loss record 1 of 1\n", pid
    for (i = depth; i; i--)
        printf "==%d==    by 0x401000: %s (job.c:1)\n", pid, frame[i]
}

# A trace may lack its closing bracket.
function json(pid, n,    i) {
    for (i = 1; i <= depth; i++)
        printf "%s{\"ph\":\"X\",\"name\":\"%s\",\"pid\":%d,\"tid\":%d,\"ts\":%d,\"dur\":1}\n",
            n == 1 && i == 1 ? "[" : ",", frame[i], pid, pid, n
}

function svg(n, last,    i, rectangle) {
    rectangle = "<g><title>%s (%d samples, %s%%)</title><rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"15\"/></g>\n"
    if (n == 1)
        printf "<svg version=\"1.1\">\n" rectangle, "all", last, "100", 1, 0, last
    for (i = 1; i <= depth; i++)
        printf rectangle, frame[i], 1, "0.01", n, 16 * i, 1
    if (n == last)
        print "</svg>"
}

function folded(pid,    i) {
    printf "job%d", pid
    for (i = 1; i <= depth; i++)
        printf ";%s", frame[i]
    print " 1"
}

BEGIN {
    for (n = 1; n <= (shape == "depth" ? 1 : count); n++) {
        make_stack(n)
        pid = shape == "tasks" || format == "crash" ? n : 1
        if (format == "perf") perf(pid)
        else if (format == "ftrace") ftrace(pid)
        else if (format == "funcgraph") funcgraph(pid)
        else if (format == "kernel") kernel(pid)
        else if (format == "crash") crash(pid, n)
        else if (format == "bpftrace") bpftrace(pid)
        else if (format == "threads") threads(pid)
        else if (format == "heap") heap(pid)
        else if (format == "json") json(pid, n)
        else if (format == "svg") svg(n, shape == "depth" ? 1 : count)
        else folded(pid)
    }
}'
