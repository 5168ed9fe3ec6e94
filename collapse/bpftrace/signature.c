#include "common/input/signature.h"

const struct signature bpftrace_signature = {
    .verdict = "this is bpftrace, bcc, DTrace or SystemTap output; use collapse-bpftrace",
    .clues =
        (const struct clue[]){
            /* bpftrace: "@us[comm," before a stack, and ", comm]: 3" after one */
            {CLUE_PROOF, "^[> ]*+(?:@\\w*\\[(?:\\(|.*,|.* =)?|(?:@\\w*\\[.*|[,}].*)?\\]: \\d+)$"},
            /* a frame of DTrace or SystemTap, bcc's task, and memleak's heading */
            {CLUE_PROOF,
             "^>*+\\s++(?:[\\w.+-]++`[^\\s`][^`]*(?<! \\d)(?<! \\d\\d)$|0x[0-9a-f]++ : \\S+\\+0x|"
             "- {16}\\S.* \\(\\d+\\)$|(?:waker|target): {10})|"
             "^\\s*+\\d+ bytes in \\d+ allocations from stack$"},
            /* a frame of DTrace that has lost its indent */
            {CLUE_PROOF, "^[\\w.+-]++`\\w++\\+0x[0-9a-f]++$"},
            {CLUE_PROOF,
             "^(?:Attach(?:ing|ed) \\d+ probes?(?:\\.\\.\\.)?$|Tracing \\d+ functions for \"|"
             "CPU +ID +FUNCTION:NAME$)"},
            /* a bare function, or a count */
            {CLUE_HINT, "^(?: {2,4}[A-Za-z_][\\w.]*|\\s+\\d+)$"},
            {0},
        },
    .has_priority = true, /* its frames may be in perf's layout or the kernel's */
};
