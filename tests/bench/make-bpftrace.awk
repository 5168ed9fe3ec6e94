# usage: awk -v shape=maps|bcc|memleak -v bytes=N -f make-bpftrace.awk
# Prints made-up stacks as a tool prints them every second. Each is a random walk through a call
# graph of 3,000 functions, so lines recur, as real ones do, and whole entries seldom.

function put(line) {
    print line
    written += length(line) + 1
}

function frame(id) {
    if (shape == "maps")
        return "    function_" id "+" id % 200
    if (shape == "bcc")
        return "    function_" id
    return sprintf("\t\t0x000055b14a%06x\tfunction_%d+0x%x [job]", id * 64, id, id % 200)
}

function entry(    depth, i, count) {
    depth = 6 + int(rand() * 18)
    for (i = 1; i <= depth; i++)
        ids[i] = i == 1 ? 1 : (ids[i - 1] * 7 + int(rand() ^ 6 * 3)) % 3000
    count = 1 + int(rand() * 5000)
    put(shape == "maps" ? "@[" : shape == "bcc" ? "" : "\t" count * 64 " bytes in " count " allocations from stack")
    for (i = depth; i; i--)
        put(frame(ids[i]))
    if (shape == "maps")
        put(", job]: " count)
    else if (shape == "bcc")
        put("    -                job (132)\n        " count)
}

BEGIN {
    srand(1)
    for (n = 0; written < bytes; n++) {
        if (n % 500 == 0)
            put(shape == "memleak" ? "[11:28:24] Top 500 stacks with outstanding allocations:" : "")
        entry()
    }
}
